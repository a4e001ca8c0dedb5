-- Measure each region of a host over its sampled pages.
-- noise_blocks has a row per block of text, numbered through the whole sample by position.
-- noise_boxes has a row per element, which holds the blocks from first up to past.
-- Grain: one row per region that stands on two distinct pages or more.
-- Takes: noise_blocks, noise_boxes
with first_sightings as (
    select page, plain, page = min(page) over (partition by title, exact) as is_new from noise_blocks
),
-- A version or a print view adds next to nothing to an earlier page of its title, and must not count again.
distinct_pages as (
    select page from first_sightings
    group by page
    having sum(plain * is_new::int) >= $least_novelty * sum(plain) and bool_or(is_new)
),
blocks as materialized (
    select position, page, region, wording, size, plain, own, is_heading, is_card, is_record, exact
    from noise_blocks semi join distinct_pages using (page)
),
wordings as (
    -- A record that lists show in full is at home on the smallest page that has it.
    select region, wording, count(distinct page) as pages, min_by(page, (page_size, page)) as home
    from blocks
    join (select page, sum(size) as page_size from blocks group by page) using (page)
    group by region, wording
),
text_regions as (
    select region, count(distinct page) as pages from blocks group by region
),
weighed_blocks as (
    select
        position, page, size, plain, is_heading, is_card, is_record, exact,
        case
            when wordings.pages <= greatest(2, $rare_share * text_regions.pages) then own // wordings.pages
            when wordings.pages * 2 < text_regions.pages and page = home then own
            else 0
        end as fresh,
        if(wordings.pages > 1 and wordings.pages * 2 >= text_regions.pages, size, 0) as fixed
    from blocks
    join wordings using (region, wording)
    join text_regions using (region)
),
-- Running totals within a page: what a box holds is the difference between its two ends.
marks as materialized (
    select
        page,
        position + 1 as position,
        (sum(size) over so_far)::bigint as size,
        (sum(plain) over so_far)::bigint as plain,
        (sum(fixed) over so_far)::bigint as fixed,
        (sum(size * is_record) over so_far)::bigint as record,
        (sum(size * is_card) over so_far)::bigint as card,
        (sum(exact % 1000003 * is_card) over so_far)::bigint as card_digest,
        (sum(fresh) over so_far)::bigint as fresh,
        (sum(fresh * (1 - is_heading)) over so_far)::bigint as prose
    from weighed_blocks
    window so_far as (partition by page order by position rows unbounded preceding)
),
page_totals as (
    select page, max(prose) as prose from marks group by page
),
boxes as (
    select
        box.page, box.region, box.first, box.past,
        coalesce(b.size, 0) - coalesce(a.size, 0) as size,
        coalesce(b.plain, 0) - coalesce(a.plain, 0) as plain,
        coalesce(b.fixed, 0) - coalesce(a.fixed, 0) as fixed,
        coalesce(b.record, 0) - coalesce(a.record, 0) as record,
        coalesce(b.card, 0) - coalesce(a.card, 0) as card,
        coalesce(b.card_digest, 0) - coalesce(a.card_digest, 0) as card_digest,
        coalesce(b.fresh, 0) - coalesce(a.fresh, 0) as fresh,
        coalesce(b.prose, 0) - coalesce(a.prose, 0) as prose,
        coalesce(a.fresh - a.prose, 0) as heading_before,
        coalesce(a.prose, 0) as prose_before,
        page_totals.prose - coalesce(b.prose, 0) as prose_after,
        coalesce(d.prose, 0) - coalesce(c.prose, 0) as parent_prose,
        coalesce(d.fresh, 0) = coalesce(b.fresh, 0) as ends_parent,
        page_totals.prose as page_prose
    from noise_boxes as box
    join page_totals using (page)
    left join marks as a on a.page = box.page and a.position = box.first
    left join marks as b on b.page = box.page and b.position = box.past
    left join marks as c on c.page = box.page and c.position = box.parent_first
    left join marks as d on d.page = box.page and d.position = box.parent_past
),
regions_by_page as (
    select
        region, page,
        count(*) as boxes,
        sum(size) as size,
        sum(plain) as plain,
        max(plain) as most_plain,
        sum(fixed) as fixed,
        sum(record) as record,
        sum(card) as card,
        max(card_digest) filter (card > 0) as card_digest,
        sum(fresh) as fresh,
        sum(fresh) > sum(prose) as has_heading,
        any_value(page_prose) >= $least_prose as has_prose,
        sum(prose) * 2 > any_value(page_prose) as is_main,
        max(prose) > $core_share * max(parent_prose) as is_core,
        bool_or(least(prose_before, prose_after) > $amid_share * page_prose) as is_amid,
        bool_and(heading_before + prose_before = 0) as opens_page,
        bool_and(prose_before < prose_after) as is_before,
        bool_and(ends_parent) as ends_parent,
        min(first) filter (size > 0) as example_first,
        min(past) filter (size > 0) as example_past
    from boxes
    group by region, page
)
select
    region,
    count(*) as pages,
    count(*) filter (has_prose) as prose_pages,
    count(*) filter (has_prose and is_main) as main_pages,
    count(*) filter (has_prose and is_main and is_core) as core_pages,
    sum(boxes) as boxes,
    sum(size) as size,
    quantile_disc(most_plain, 0.9) as most_plain,
    quantile_disc(fresh, 0.8) as most_fresh,
    1 - sum(plain) / greatest(sum(size), 1) as link_share,
    sum(fixed) / greatest(sum(size), 1) as fixed_share,
    sum(fresh) / greatest(sum(size), 1) as fresh_share,
    sum(record) / greatest(sum(size), 1) as record_share,
    sum(card) / greatest(sum(size), 1) as card_share,
    (count(distinct card_digest) - 1) / greatest(count(card_digest), 1) as card_variety,
    count(*) filter (fixed > 0) / count(*) as with_fixed,
    count(*) filter (has_heading) / count(*) as with_heading,
    count(*) filter (has_prose and is_amid) / count(*) as amid,
    count(*) filter (opens_page) / count(*) as opens_page,
    count(*) filter (is_before) / count(*) as before,
    count(*) filter (ends_parent) / count(*) as ends_parent,
    min(example_first) as example_first,
    min(example_past) as example_past
from regions_by_page
group by region
having count(*) > 1
order by region
