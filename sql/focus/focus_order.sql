-- Each unfetched URL's priority, which is stored as `promise`, and why the focus refuses it, if it does.
-- Grain: one row per url.
-- Reads: focus_candidates, followable_links, next_focus_pages
-- Takes: focus_redirects, known_urls, link_priorities
with recursive seeds as (
    select coalesce(final_url, url) as url from known_urls left join focus_redirects using (url) where is_seed
),
standing as (
    select
        url,
        coalesce(in_language, true) and coalesce(on_topic, true) as is_on_focus,
        case
            when $hard_language and not in_language then 'off_language'
            when $hard_topic and not on_topic then 'off_topic'
        end as fault
    from next_focus_pages
),
-- A seed is always expanded, unless it is only there as an example of what is not wanted.
starts as (
    select url from seeds where url not in (select url from focus_candidates where not is_good_example)
    union
    select url from standing where if($hard_language or $hard_topic, fault is null, is_on_focus)
),
-- How many pages that are off the focus lie between a URL and the last page that is on it.
reach(url, gap) as (
    select to_url, 0 from followable_links semi join starts on starts.url = from_url
    union
    select to_url, gap + 1 from reach join followable_links on from_url = reach.url where gap < $farthest
),
gaps as (
    select url, min(gap) as gap from reach group by url
),
faults as (
    select to_url as url, min(fault) as fault
    from followable_links
    join standing on standing.url = from_url
    group by to_url
),
-- Sites keep a language in a folder, so the share of a folder's pages in the language predicts its other URLs.
folders as (
    select regexp_extract(url, '^[^?]*/') as folder, (count_if(in_language) + 0.5) / (count(in_language) + 1) as rate
    from next_focus_pages
    group by folder
)
select
    known.url,
    if(
        $has_topic,
        coalesce(link_priorities.promise, known.promise),
        (1 + coalesce(rate, 0.5)) / pow(2, 1 + coalesce(gap, $farthest + 1))
    ) as promise,
    case
        when is_sitemap then 'focus_sitemap'
        when ($hard_language or $hard_topic) and coalesce(gap > $distance, true)
            then coalesce(fault, if($hard_language, 'off_language', 'off_topic'))
    end as off_focus
from known_urls as known
left join gaps using (url)
left join faults using (url)
left join link_priorities using (url)
left join folders on folder = regexp_extract(known.url, '^[^?]*/')
-- Depth 0 is a seed, its redirect, or a URL that discovery asked for.
where status = 'new' and not is_seed and (depth > 0 or is_sitemap)
