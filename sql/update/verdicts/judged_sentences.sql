-- The sentences of the pages to judge: those that wait for a verdict, and those that share a rare sentence with one.
-- Each has its first few `holders`, and `is_label` if three pages of different titles say it of themselves.
-- Grain: one row per page and hash.
-- Reads: compared_pages, held_sentences, unjudged_pages
with waiting as (
    select rank from compared_pages
    where url in (select stands_for from compared_pages semi join unjudged_pages using (url))
),
met as materialized (
    select rank, hash from held_sentences where hash in (select hash from held_sentences semi join waiting using (rank))
),
-- Lists are gathered only for the sentences that several pages have. DuckDB cannot spill lists to disk, and after a
-- reparse every page waits.
neighbours as (
    select unnest(min(rank, 30)) as rank
    from met
    where hash in (select hash from met group by hash having count(*) > 1)
    group by hash
),
own as (
    select * from held_sentences where rank in (from waiting union from neighbours)
),
holdings as materialized (
    select rank, hash, role, is_in_entry from held_sentences where hash in (select hash from own)
),
counted as (
    select
        hash, count(*) as pages, bool_or(is_in_entry) as is_quoted, bool_or(role = 'link') as is_link_text,
        bool_or(role = 'title') as is_title
    from holdings
    group by hash
),
shared as (
    select
        hash, bool_or(role = 'prose') as is_prose,
        min_by({'rank': rank, 'is_in_entry': is_in_entry}, (is_in_entry, rank), 6) as holders,
        list(distinct {'parameters': parameters, 'size': len(title), 'title': title})
            filter (not is_in_entry and type = 'html' and title != '') as sayers
    from holdings
    join compared_pages using (rank)
    where hash in (select hash from counted where pages > 1)
    group by hash
),
labelled as (
    -- A page's views and replies do not count: they have more parameters, or titles that hold its own.
    select
        * exclude (sayers, first),
        coalesce(len([
            sayer for sayer in sayers
            if not (is_prose and sayer.parameters > first.parameters or contains(sayer.title, first.title))
        ]) > 1, false) as is_label
    from (select *, list_min(sayers) as first from shared)
)
select own.*, pages, is_quoted, is_link_text, is_title, coalesce(is_label, false) as is_label, holders
from own
join counted using (hash)
left join labelled using (hash)
