-- Each sentence of a judged page with another page that has it. That page `is_source` if the sentence is at home
-- there: this one quotes it in an entry, or gathers what smaller pages say. It `is_earlier` if the site prefers it,
-- and it has the sentence in the same way.
-- Grain: one row per page, hash and other page.
-- Reads: compared_pages, judged_sentences
with sized_pages as (
    select compared_pages.*, coalesce(prose, prose_length, text_length) as prose
    from compared_pages
    left join (
        select rank, sum(if(role = 'prose' and not is_label, size, 0)) as prose from judged_sentences group by rank
    ) using (rank)
)
select
    page.rank, hash, role, size, other.rank as other_rank, other.found_via = page.url as is_found_here,
    other.title = page.title as is_namesake,
    not holder.is_in_entry and role != 'title' and case
        when role = 'entry' then other.rank < page.rank
        when page.type = 'html' and other.type != 'html' then false
        -- Of a thread and its posts, the level that has names keeps the text.
        when other.is_numbered and page.has_named_peers and page.parameters <= other.parameters
            and not contains(other.title_words, page.title_words) then false
        when starts_with(page.url, other.url) and not is_in_entry then true
        when page.title != other.title then is_in_entry or other.prose < page.prose
        -- A page's print view may be smaller than the page, and is no source of it.
        else not is_in_entry and other.prose < page.prose and list_contains(other.names, page.name) is not true
    end as is_source,
    other.rank < page.rank and case
        when role = 'title' then other.title = page.title
        when not holder.is_in_entry then true
        else is_in_entry and (role != 'link' or other.title = page.title or other.shape = page.shape)
    end as is_earlier
from (select rank, hash, role, size, is_in_entry, unnest(holders) as holder from judged_sentences) as sentence
join sized_pages as page on page.rank = sentence.rank
join sized_pages as other on other.rank = holder.rank
where other.rank != page.rank and other.problem is null
