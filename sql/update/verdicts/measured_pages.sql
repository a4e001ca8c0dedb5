-- What each judged page adds to its host, and the verdict that follows, but for whether it is a copy of one page.
-- Grain: one row per page.
-- Reads: compared_pages, judged_sentences, shared_sentences
with sources as (
    select rank, hash, min(other_rank) as source, bool_or(is_found_here) as is_found_here
    from shared_sentences
    where is_source
    group by rank, hash
),
repeated as (
    select rank, hash, min(other_rank) as earlier from shared_sentences where is_earlier group by rank, hash
),
sentences as (
    select
        judged_sentences.*, source, is_found_here, source is not null as is_borrowed,
        coalesce(repeated.earlier, masked.earlier) as earlier_page,
        earlier_page is not null or hash_without_echoes is not distinct from 0 as is_repeated,
        role in ('fact', 'price', 'phrase') and not is_borrowed and hash_without_echoes is distinct from 0 as is_own_line
    from judged_sentences
    left join sources using (rank, hash)
    left join repeated using (rank, hash)
    left join repeated as masked on masked.rank = judged_sentences.rank and masked.hash = hash_without_echoes
),
measures as (
    select
        rank,
        count_if(role = 'entry') as entries,
        count_if(role = 'entry' and not is_borrowed) as own_entries,
        sum(if(role = 'prose', size, 0)) as prose,
        sum(if(role = 'prose' and is_borrowed, size, 0)) as borrowed_prose,
        sum(if(role = 'prose' and is_borrowed and is_in_entry, size, 0)) as quoted_prose,
        sum(if(role = 'prose' and not is_borrowed and not is_label, size, 0)) as own_prose,
        sum(if(role = 'prose' and pages = 1, size, 0)) as unique_prose,
        sum(if(is_own_line and not is_label, size, 0)) as own_lines,
        sum(if(is_own_line and (role != 'phrase' or not is_label), size, 0)) as own_facts,
        sum(if(role in ('title', 'link'), 0, size)) as length,
        sum(if(role in ('title', 'link') or is_borrowed or is_repeated, 0, size)) as own_length,
        count(distinct source) filter (role = 'prose' and not is_label) as sources,
        bool_or(role = 'prose' and is_found_here) as leads_to_source,
        min(source) filter (role = 'entry') as listed_in,
        min_by(source, position) filter (role = 'prose' and not is_label and is_borrowed) as first_source,
        bool_or(role = 'prose' and is_quoted and not is_in_entry and not is_label) as is_listed_elsewhere,
        bool_and(
            role in ('masked', 'entry', 'title') or role = 'link' and not is_in_entry
            or is_repeated and (role != 'prose' or is_label) and (role != 'price' or is_in_entry)
        ) as only_repeats,
        sum(if(role = 'prose' and not is_label, size, 0)) as prose_length,
        bool_or(role = 'price' and not is_in_entry) as has_price,
        bool_or(role = 'title' and is_repeated) as repeats_title,
        arg_min(earlier_page, position) as earlier_page,
        bool_or(role = 'title' and is_link_text) as is_named_by_link,
        bool_or(role = 'title' and hash_without_echoes = 0) is true as has_echo_for_title
    from sentences
    group by rank
),
kinds as (
    select
        *,
        seeming_kind = 'listing'
            or quoted_prose > 0 and not is_listed_elsewhere and quoted_prose >= 2 * own_prose
            or entries > 1 and unique_prose = 0 and own_prose * 3 < text_length and namesakes > 2 as lists,
        -- All that it says is in other formats or in their markup.
        if(type = 'html', 0, 0.2 * prose) as max_own_prose
    from measures
    join (select * exclude (prose_length) from compared_pages) using (rank)
)
select
    rank, url, prose_length, lists, coalesce(if(lists, listed_in, first_source), earlier_page) as source, has_echo_for_title, unique_prose <= max_own_prose as may_be_copy,
    own_length * 2 <= length as is_variant,
    own_length * 10 <= length and (repeats_title or has_echo_for_title) and not has_price as is_in_doubt,
    -- A link that calls it by its title shows that it is a page about the error.
    problem = 'soft_404' and (is_named_by_link or is_called_by_title) and unique_prose > 0 as is_no_error,
    case
        when is_kind_ruled then seeming_kind
        when lists and entries = 0 and not is_seed then 'utility'
        -- An emptied list, which is still the only way to other pages.
        when length + entries = 0 and url in (select found_via from compared_pages where url = stands_for)
            then 'listing'
        when earlier_page is not null and not is_seed and (
            only_repeats and (repeats_title or type != 'html')
            -- The results of a query, under the query's own words.
            or has_echo_for_title and not contains(lower(stem), title) and parameters > 0 and not has_price
                and own_length * 2 < length
        ) then 'view'
        when lists then if(own_entries = 0 and entries > 0 and unique_prose = 0, 'view', 'listing')
        when sources > 1 and own_prose <= max_own_prose and own_lines <= borrowed_prose
            then if(is_seed or leads_to_source and namesakes = 1, 'listing', 'view')
        when own_length + own_facts + prose = 0 and type = 'html' and namesakes > 1 and not (is_seed or is_named_by_link)
            then 'utility'
        else 'content'
    end as verdict
from kinds
