-- The pages that are a copy or a part of one other page. Two pages of the same sort, such as two variants of a product,
-- differ in any line. Another form of a page, such as its diff or its source, may also have a few lines about itself.
-- Grain: one row per page.
-- Reads: compared_pages, held_sentences, judged_sentences, measured_pages, shared_sentences
with candidates as (
    select rank from measured_pages where verdict = 'content' and may_be_copy
),
originals as (
    select compared_pages.*, coalesce(measured_pages.verdict, compared_pages.verdict) in ('listing', 'view') as lists
    from compared_pages
    left join measured_pages using (rank)
    where problem is null and compared_pages.url = stands_for
        and coalesce(measured_pages.verdict, compared_pages.verdict) != 'utility'
),
nearest as (
    select rank, other_rank
    from shared_sentences
    where rank in (from candidates) and other_rank in (select rank from originals where not lists)
        and role in ('prose', 'fact', 'title')
    group by rank, other_rank
    qualify row_number() over (partition by rank order by sum(size) desc, other_rank) <= 5
    union
    select page.rank, originals.rank
    from (select rank, unnest([found_via, split_part(url, '?', 1)]) as url from compared_pages) as page
    join (select url, stands_for from compared_pages) as parent using (url)
    join originals on originals.url = parent.stands_for
    where page.rank in (from candidates) and page.rank != originals.rank
),
theirs as (
    select * from held_sentences where rank in (select other_rank from nearest)
),
matched as (
    select
        nearest.rank, other_rank, if(own.role = 'price', 'fact', own.role) as role, own.size, own.position, is_label, pages,
        own.hash_without_echoes is not null as has_echo, own.slot = same.slot as has_same_slot, same.position as other_position,
        same.hash is not null or own.hash_without_echoes = 0 or echoed.rank is not null as is_shared
    from nearest
    join judged_sentences as own on own.rank = nearest.rank
    left join theirs as same on same.rank = other_rank and same.hash = own.hash
    left join theirs as echoed on echoed.rank = other_rank and echoed.hash = own.hash_without_echoes
    where own.role not in ('entry', 'title', 'masked')
),
openings as (
    select rank, other_rank, min(position) as opening from matched where is_shared and role = 'prose' group by all
),
differences as (
    select
        rank, other_rank,
        sum(if(role = 'prose', size, 0)) as prose,
        sum(if(role = 'prose' and is_shared, size, 0)) as shared_prose,
        sum(if(role in ('prose', 'fact') and is_shared and not is_label, size, 0)) as shared_text,
        sum(if(role = 'prose' and has_same_slot, size, 0)) as prose_in_place,
        sum(if(role = 'prose' and is_own and not is_label, size, 0)) as own_prose,
        sum(if(role = 'fact' and is_own and not has_echo, size, 0)) as facts,
        sum(if(role = 'fact' and is_own and not has_echo and not is_label, size, 0)) as own_facts,
        sum(if(role in ('fact', 'phrase') and is_own and not is_label, size, 0)) as own_lines,
        sum(if(role = 'fact' and is_shared, size, 0)) as shared_facts,
        sum(if(is_own and is_banner, size, 0)) as banner,
        count_if(is_own and not is_banner and not (role = 'link' and pages > 1)) as other_lines
    from (
        select *, is_shared is not true as is_own, is_label and role != 'fact' and position < opening as is_banner
        from matched
        left join openings using (rank, other_rank)
    )
    group by rank, other_rank
),
compared as (
    select
        differences.*, page.url, other.url as original, other.lists as is_of_listing,
        page.type != 'html' and other.type = 'html' as is_download,
        page.text_length > other.text_length as is_longer,
        is_download and other.lists and page.stem = other.stem as is_exported_list,
        starts_with(page.url, other.url) and regexp_matches(page.url[len(other.url):len(other.url) + 1], '[/?&]')
            as is_child,
        page.type = other.type and (page.shape = other.shape or prose_in_place * 2 > shared_prose) as is_same_sort,
        contains(page.title, other.title) and other.title not in ('', page.title) as adds_to_its_title,
        adds_to_its_title or page.title = other.title or contains(other.title, page.title) and shared_text > 0
            as has_its_title,
        (page.namesakes > 4 or page.is_numbered and page.series != other.series or has_echo_for_title or is_download)
            and (shared_text > 0 or other_lines = 0) as lacks_title,
        contains(page.url, other.name) as has_its_name,
        case
            when page.demerits != other.demerits then other.demerits < page.demerits
            when starts_with(page.url, other.url) or starts_with(other.url, page.url) then other.url < page.url
            else (other.depth, other.rank) < (page.depth, page.rank)
        end as is_preferred
    from differences
    join compared_pages as page using (rank)
    join measured_pages using (rank)
    join originals as other on other.rank = other_rank
    where page.type != 'html' or other.type = 'html'
),
covered as (
    select *, is_same_sort and banner > 0 and other_lines = 0 as has_only_banner
    from compared
    where is_exported_list and own_prose = 0 or (has_its_title or lacks_title) and own_prose <= if(is_download, 0.2 * prose, 0) and case
        when is_of_listing then is_child and has_its_title and shared_text = 0 and facts = 0 and own_lines <= 200
        when other_lines = 0 then shared_prose + shared_facts > 0 or has_its_title and not adds_to_its_title
        when is_same_sort and not is_child then false
        when own_lines > if(is_child, 400, 200) + shared_prose + shared_facts then false
        when is_same_sort then facts = 0 and (has_its_title or shared_text > 0)
        when shared_prose + shared_facts = 0 then has_its_title and has_its_name and own_facts = 0
        else own_facts = 0 or is_download or own_facts * 2 < shared_prose
    end
)
select
    copy.rank, min_by(copy.original, (-copy.shared_prose, copy.other_rank)) as original,
    bool_and(copy.is_of_listing) as is_of_listing
from covered as copy
left join covered as reverse on reverse.rank = copy.other_rank and reverse.other_rank = copy.rank
where case
    when copy.has_only_banner and copy.is_longer then true
    when reverse.has_only_banner and copy.banner = 0 then false
    else copy.is_preferred or copy.adds_to_its_title and not copy.is_same_sort and not starts_with(copy.original, copy.url)
end
group by copy.rank
