-- How much of each judged page's text is its own, in characters. A sentence is `borrowed` if it is at home on another
-- page, and `repeated` if a page that the site prefers has it, but for any words of the URL.
-- Grain: one row per page.
-- Reads: judged_sentences, shared_sentences
-- Materialized: view
with holders as (
    select
        rank, hash, min(other_rank) filter (is_source) as source, min(other_rank) filter (is_earlier) as earlier,
        bool_or(is_source and is_found_here) as leads_to_source,
        bool_or(is_earlier and is_namesake) as is_in_namesake
    from shared_sentences
    group by rank, hash
),
sentences as (
    select
        judged_sentences.*, holders.source, holders.leads_to_source, holders.source is not null as is_borrowed,
        coalesce(holders.earlier, masked.earlier) as earlier_page,
        hash_without_echoes is not distinct from 0 as is_echo, earlier_page is not null or is_echo as is_repeated,
        coalesce(holders.is_in_namesake, masked.is_in_namesake, false) or is_echo as repeats_namesake,
        role = 'prose' and not is_label as is_telling
    from judged_sentences
    left join holders using (rank, hash)
    left join holders as masked on masked.rank = judged_sentences.rank and masked.hash = hash_without_echoes
)
select
    rank,
    sum(if(role in ('title', 'link'), 0, size)) as length,
    sum(if(role in ('title', 'link') or is_borrowed or is_repeated, 0, size)) as own_length,
    sum(if(role in ('fact', 'price', 'phrase') and not (is_borrowed or is_echo or is_label), size, 0)) as own_lines,
    sum(if(repeats_namesake, size, 0)) / sum(size) as namesake_share,
    sum(if(role = 'prose', size, 0)) as prose,
    sum(if(is_telling, size, 0)) as prose_length,
    sum(if(is_telling and not is_borrowed, size, 0)) as own_prose,
    sum(if(is_telling and not (is_borrowed or is_in_entry), size, 0)) as unlisted_prose,
    sum(if(role = 'prose' and pages = 1, size, 0)) as unique_prose,
    sum(if(role = 'prose' and is_borrowed, size, 0)) as borrowed_prose,
    sum(if(role = 'prose' and is_borrowed and is_in_entry, size, 0)) as quoted_prose,
    count_if(role = 'entry') as entries,
    count_if(role = 'entry' and not is_borrowed) as own_entries,
    count(distinct source) filter (is_telling) as sources,
    bool_or(role = 'prose' and leads_to_source) as leads_to_source,
    bool_or(is_telling and is_quoted and not is_in_entry) as is_listed_elsewhere,
    bool_or(role = 'price' and not is_in_entry) as has_price,
    bool_and(
        role in ('masked', 'entry', 'title') or role = 'link' and not is_in_entry or is_repeated and not is_telling
    ) as only_repeats,
    bool_or(role = 'title' and is_repeated) as repeats_title,
    bool_or(role = 'title' and is_link_text) as is_named_by_link,
    bool_or(is_in_entry and is_title) as quotes_title,
    bool_or(role = 'title' and is_echo) as has_echo_for_title,
    bool_or(role = 'title' and hash_without_echoes is not null) as has_echo_in_title,
    min(source) filter (role = 'entry') as earlier_list,
    arg_min(source, position) filter (is_telling) as first_source,
    arg_min(earlier_page, position) as earlier_page
from sentences
group by rank
