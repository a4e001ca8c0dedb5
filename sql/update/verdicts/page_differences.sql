-- How each page with no sentence to itself differs from a few others, in characters: from those with which it shares
-- most, the one that led to it, and the one at its own path. A `banner` is a label above the text that they share.
-- Grain: one row per page and other page.
-- Reads: compared_pages, held_sentences, judged_sentences, originals, possible_copies, shared_sentences
-- Materialized: view
with pairs as (
    select rank, other_rank
    from shared_sentences
    where rank in (select rank from possible_copies)
        and other_rank in (select rank from originals where not lists) and role in ('prose', 'fact', 'title')
    group by rank, other_rank
    qualify row_number() over (partition by rank order by sum(size) desc, other_rank) <= 5
    union
    select page.rank, originals.rank
    from (select rank, unnest([found_via, split_part(url, '?', 1)]) as url from compared_pages) as page
    join (select url, stands_for from compared_pages) as parent using (url)
    join originals on originals.url = parent.stands_for
    where page.rank in (select rank from possible_copies) and page.rank != originals.rank
),
theirs as (
    select * from held_sentences where rank in (select other_rank from pairs)
),
matched as (
    select
        pairs.rank, other_rank, if(own.role = 'price', 'fact', own.role) as role, own.size, own.position, is_label,
        pages, own.hash_without_echoes is not null as has_echo, own.slot = same.slot as has_same_slot,
        same.hash is null and echoed.hash is null and own.hash_without_echoes is distinct from 0 as is_own
    from pairs
    join judged_sentences as own on own.rank = pairs.rank
    left join theirs as same on same.rank = other_rank and same.hash = own.hash
    left join theirs as echoed on echoed.rank = other_rank and echoed.hash = own.hash_without_echoes
    where own.role not in ('entry', 'title', 'masked')
),
openings as (
    select rank, other_rank, min(position) as opening from matched where role = 'prose' and not is_own group by all
)
select
    rank, other_rank,
    sum(if(role = 'prose', size, 0)) as prose,
    sum(if(role = 'prose' and not is_own, size, 0)) as shared_prose,
    sum(if(role in ('prose', 'fact') and not is_own, size, 0)) as shared,
    sum(if(role in ('prose', 'fact') and not (is_own or is_label), size, 0)) as shared_without_labels,
    sum(if(role in ('prose', 'fact') and has_same_slot, size, 0)) as shared_in_place,
    sum(if(role = 'prose' and is_own and not is_label, size, 0)) as own_prose,
    sum(if(role = 'fact' and is_own and not has_echo, size, 0)) as other_facts,
    sum(if(role = 'fact' and is_own and not (has_echo or is_label), size, 0)) as own_facts,
    sum(if(role in ('fact', 'phrase') and is_own and not is_label, size, 0)) as own_lines,
    sum(if(is_own and is_banner, size, 0)) as banner,
    bool_or(is_own and is_banner is not true and not (role = 'link' and pages > 1)) as differs
from (
    select *, is_label and role != 'fact' and position < opening as is_banner
    from matched
    left join openings using (rank, other_rank)
)
group by rank, other_rank
