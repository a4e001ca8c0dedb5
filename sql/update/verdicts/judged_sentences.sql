-- The sentences of the pages to judge: those that wait for a verdict, and those that share a rare sentence with one.
-- Each has its first few `holders`, and `is_label` if three pages of different titles say it of themselves.
-- Grain: one row per page and hash.
-- Reads: compared_pages, held_sentences, unjudged_pages
with waiting as (
    select rank from compared_pages
    where url in (select stands_for from compared_pages semi join unjudged_pages using (url))
),
neighbours as (
    select unnest(min(rank, 30)) as rank
    from held_sentences
    where hash in (select hash from held_sentences semi join waiting using (rank))
    group by hash
),
own as (
    select * from held_sentences where rank in (from waiting union from neighbours)
),
shared as (
    select
        hash, count(*) as pages, bool_or(is_in_entry) as is_quoted, bool_or(role = 'link') as is_link_text,
        list(distinct own_title) filter (own_title is not null) as titles,
        min_by(own_title, (len(own_title), own_title)) filter (own_title != '') as shortest_title,
        min_by({'rank': rank, 'is_in_entry': is_in_entry}, (is_in_entry, rank), 6) as holders
    from (
        select *, if(is_in_entry or type != 'html', null, title) as own_title
        from held_sentences
        join compared_pages using (rank)
    )
    where hash in (select hash from own)
    group by hash
)
select own.*, pages, is_quoted, is_link_text, is_label, if(pages > 1, holders, null) as holders
from own
join (
    -- The titles of a page's views and replies usually hold its own.
    select *, coalesce(len([title for title in titles if not contains(title, shortest_title)]) > 1, false) as is_label
    from shared
) using (hash)
