-- Each page's verdict, and each unfetched URL's promise and refusal.
-- Grain: one row per url.
create or replace table next_focus_pages as
select
    url, first_round as round, example_of is not null as is_example, mark, in_language,
    if(is_unjudged and verdicts.url is null, null, text_hash) as text_hash,
    if($has_topic, coalesce(verdicts.relevance, candidates.relevance), null) as relevance,
    if($has_topic, coalesce(verdicts.on_topic, candidates.on_topic), null) as on_topic,
    if(verdicts.url is null, candidates.topic, verdicts.topic) as topic,
    if(verdicts.url is null, candidates.layer, verdicts.layer) as layer,
    coalesce(verdicts.hub, candidates.hub) as hub
from candidates
left join focus_verdicts as verdicts using (url);

create or replace table focus_order as
with recursive seeds as (
    select coalesce(landing, url) as url from {{crawldb}} left join landings using (url) where is_seed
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
    select url from seeds where url not in (select url from candidates where not is_good_example)
    union
    select url from standing where if($hard_language or $hard_topic, fault is null, is_on_focus)
),
-- How many pages that are off the focus lie between a URL and the last page that is on it.
reach(url, gap) as (
    select to_url, 0 from followable semi join starts on starts.url = from_url
    union
    select to_url, gap + 1 from reach join followable on from_url = reach.url where gap < $farthest
),
gaps as (
    select url, min(gap) as gap from reach group by url
),
faults as (
    select to_url as url, min(fault) as fault from followable join standing on standing.url = from_url group by to_url
),
-- Sites keep a language in a folder, so its record so far speaks for the rest of it.
folders as (
    select regexp_extract(url, '^[^?]*/') as folder, (count_if(in_language) + 0.5) / (count(in_language) + 1) as rate
    from next_focus_pages
    group by folder
)
select
    known.url,
    if(
        $has_topic,
        coalesce(promises.promise, known.promise),
        (1 + coalesce(rate, 0.5)) / pow(2, 1 + coalesce(gap, $farthest + 1))
    ) as promise,
    case
        when is_sitemap then 'focus_sitemap'
        when ($hard_language or $hard_topic) and coalesce(gap > $distance, true)
            then coalesce(fault, if($hard_language, 'off_language', 'off_topic'))
    end as off_focus
from {{crawldb}} as known
left join gaps using (url)
left join faults using (url)
left join focus_promises as promises using (url)
left join folders on folder = regexp_extract(known.url, '^[^?]*/')
-- Depth 0 is a seed, its redirect, or a URL that discovery asked for.
where status = 'new' and not is_seed and (depth > 0 or is_sitemap);

create or replace view focused_crawldb as
with ordered as (
    select known.* replace (focus_order.promise as promise, focus_order.off_focus as off_focus)
    from {{crawldb}} as known
    left join focus_order using (url)
)
select * replace ({{excluded}} as excluded) from ordered
