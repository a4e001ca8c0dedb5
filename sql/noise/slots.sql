-- Measure what each slot of a host does over its sampled pages.
-- noise_blocks has a row per block of text, numbered through the whole sample by position.
-- noise_boxes has a row per element, which holds the blocks from first up to past.
-- Grain: one row per slot that stands on two distinct pages or more, or that holds a control.
-- Takes: noise_blocks, noise_boxes, noise_pages
with first_sightings as (
    select page, plain, page = min(page) over (partition by title, exact) as is_new
    from noise_blocks join noise_pages using (page)
),
-- A version or a print view adds next to nothing to an earlier page of its title, and must not count again.
distinct_pages as (
    select page from first_sightings
    group by page
    having sum(plain * is_new::int) >= $min_novelty * sum(plain) and bool_or(is_new)
),
pages as (
    select *, count(*) over (partition by layout) as layout_pages, count(*) over () as host_pages
    from noise_pages semi join distinct_pages using (page)
),
page_blocks as materialized (
    select noise_blocks.*, heading, card_weight, layout from noise_blocks join pages using (page)
),
-- A window could count these, at several times the cost. A page has one layout, so the layouts' counts add up.
slot_counts as (
    select slot, layout, count(distinct page) as slot_layout_pages,
        sum(slot_layout_pages) over (partition by slot)::bigint as slot_pages
    from page_blocks
    group by slot, layout
),
text_counts as (
    select slot, exact, layout, count(distinct page) as text_layout_pages,
        sum(text_layout_pages) over (partition by slot, exact)::bigint as text_pages
    from page_blocks
    group by slot, exact, layout
),
wording_counts as (
    select slot, wording, count(*) as all_pages, count_if(is_unlisted)::bigint as unlisted_pages
    from (select slot, wording, page, bool_or(not is_listed) as is_unlisted from page_blocks group by all)
    group by slot, wording
),
counted_blocks as (
    -- What a listing shows of a page does not make it any less that page's own.
    select *, if(is_listed, all_pages, unlisted_pages) as wording_pages
    from page_blocks
    left join slot_counts using (slot, layout)
    left join text_counts using (slot, exact, layout)
    left join wording_counts using (slot, wording)
),
weighed_blocks as (
    select
        page, position, size, plain, is_card, is_control, is_sentence,
        -- On the pages of one layout, or on all that have the slot.
        text_pages > 1 and text_pages >= $nearly_all * slot_pages
            or slot_layout_pages >= $min_layout_pages and text_layout_pages >= $nearly_all * slot_layout_pages
            as is_constant,
        is_record or (is_fact and not is_constant) as is_kept_fact,
        if(is_constant or wording_pages > 1 and wording_pages * 2 >= slot_pages, 0, 1 / wording_pages) as rarity,
        rarity * size as rare,
        if(sayable > 0 and not is_control, wording % 1000003, 0) as digest,
        rarity * sayable as own,
        -- A listing is for its entries, as an article is for its prose.
        own * (1 - is_heading) * (1 - is_control)
            + if(position > heading and is_listed, rarity * (size - sayable) * if(is_card, card_weight, 2) / 100, 0) as weight
    from counted_blocks
),
-- Running totals within a page: what a box holds is the difference between its two ends.
marks as materialized (
    select
        page,
        position + 1 as position,
        (sum(size) over so_far)::bigint as size,
        (sum(plain) over so_far)::bigint as plain,
        (sum(size * is_constant::int) over so_far)::bigint as constant,
        (sum(size * is_kept_fact::int) over so_far)::bigint as fact,
        (sum(size * is_card) over so_far)::bigint as card,
        (sum(size * is_control) over so_far)::bigint as control,
        (sum(size * is_sentence) over so_far)::bigint as sentence,
        (sum(digest) over so_far)::bigint as digest,
        (sum(round(rare)::bigint) over so_far)::bigint as rare,
        (sum(round(100 * own)::bigint) over so_far)::bigint as own,
        (sum(round(100 * weight)::bigint) over so_far)::bigint as weight
    from weighed_blocks
    window so_far as (partition by page order by position rows unbounded preceding)
),
boxes as materialized (
    select
        box.page, box.slot, box.first, box.past, is_wrapper, heading, page_weight, page_size,
        coalesce(b.size, 0) - coalesce(a.size, 0) as size,
        coalesce(b.plain, 0) - coalesce(a.plain, 0) as plain,
        coalesce(b.constant, 0) - coalesce(a.constant, 0) as constant,
        coalesce(b.fact, 0) - coalesce(a.fact, 0) as fact,
        coalesce(b.card, 0) - coalesce(a.card, 0) as card,
        coalesce(b.control, 0) - coalesce(a.control, 0) as control,
        coalesce(b.sentence, 0) - coalesce(a.sentence, 0) as sentence,
        coalesce(b.digest, 0) - coalesce(a.digest, 0) as digest,
        coalesce(b.rare, 0) - coalesce(a.rare, 0) as rare,
        (coalesce(b.own, 0) - coalesce(a.own, 0)) / 100 as own,
        coalesce(b.weight, 0) - coalesce(a.weight, 0) as weight,
        coalesce(a.weight, 0) as weight_before,
        page_weight - coalesce(b.weight, 0) as weight_after
    from noise_boxes as box
    join pages using (page)
    -- A page that says nothing of its own does not show where content stands.
    join (
        select page, max(weight) as page_weight, max(size) as page_size
        from marks
        group by page
        having max(own + weight) > 0
    ) using (page)
    left join marks as a on a.page = box.page and a.position = box.first
    left join marks as b on b.page = box.page and b.position = box.past
),
-- A page's body is the smallest box around blocks that holds most of what the page alone says.
bodies as (
    select page, max(first) as body_first, min(past) as body_past
    from boxes
    where weight >= $nearly_all * page_weight and page_weight > 0 and (is_wrapper or past > first + 1)
    group by page
),
slots_by_page as (
    select
        slot, page,
        count(*) as boxes,
        sum(size) as size,
        sum(plain) as plain,
        max(plain) as most_plain,
        sum(constant) as constant,
        sum(fact) as fact,
        sum(card) as card,
        sum(control) as control,
        sum(sentence) as sentence,
        sum(digest) as digest,
        sum(rare) as rare,
        sum(own) as own,
        bool_or(heading between first and past - 1) as has_heading,
        sum(weight) * 2 > any_value(page_weight) as is_main,
        sum(size) < any_value(page_size) as is_framed,
        bool_and(past <= if(heading < 0, body_first, heading) or first >= body_past and first > heading) as is_outside,
        bool_and(weight_after <= $edge_share * page_weight) as is_last,
        bool_and(weight_before <= $edge_share * page_weight) as is_first,
        min(first) filter (size > 0) as example_first,
        min(past) filter (size > 0) as example_past
    from boxes
    left join bodies using (page)
    group by slot, page
),
placed as (
    select *, if(layout_pages >= $min_layout_pages, count(*) over (partition by slot, layout) / layout_pages, 0) as share
    from slots_by_page join pages using (page)
)
select
    slot,
    count(*) as pages,
    greatest(max(share), count(*) / any_value(host_pages)) as regularity,
    count(*) / any_value(host_pages) as spread,
    median(boxes) as boxes,
    sum(size) / sum(boxes) as size,
    quantile_disc(most_plain, 0.9) as most_plain,
    1 - sum(plain) / greatest(sum(size), 1) as links,
    sum(constant) / greatest(sum(size), 1) as constant,
    avg(rare / greatest(size, 1)) as rare,
    avg(own / greatest(size, 1)) as own,
    sum(fact) / greatest(sum(size), 1) as facts,
    sum(card) / greatest(sum(size), 1) as cards,
    sum(control) / greatest(sum(size), 1) as controls,
    sum(sentence) / greatest(sum(size), 1) as sentences,
    (count(distinct digest) - 1) / count(*) as variety,
    avg(has_heading::int) as heading,
    avg((is_main and is_outside is not true)::int) as main,
    avg(is_framed::int) as framed,
    coalesce(avg(is_outside::int), 0) as outside,
    avg(is_first::int) as first,
    avg(is_last::int) as last,
    min(example_first) as example_first,
    min(example_past) as example_past
from placed
group by slot
having count(*) > 1 or sum(control) > 0
order by slot
