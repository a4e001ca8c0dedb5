-- The live pages, with what the user says of each, and the links that the focus may follow.
-- Grain of `candidates`: one row per url. Of `followable`: one row per from_url and to_url, after redirects.
create or replace table candidates as
with examples as (
    select coalesce(landing, url) as url, min(topic) as example_of, bool_or(is_good) as is_good_example
    from focus_examples
    left join landings using (url)
    group by all
),
live as (
    select url, parse_segment, first_round, text_hash from {{documents}} where kind = 'page'
)
select
    live.*,
    example_of, is_good_example, focus_marks.mark,
    if($language = '', null, language = $language) as in_language,
    judged.relevance, judged.on_topic, judged.topic, judged.layer, judged.hub,
    judged.relevance is null or judged.text_hash is distinct from live.text_hash as is_unjudged
from live
join focus_parses on focus_parses.url = live.url and segment = parse_segment
left join examples on examples.url = live.url
left join focus_marks on focus_marks.url = live.url
left join focus_pages as judged on judged.url = live.url;

create or replace table followable as
select from_url, coalesce(landing, to_url) as to_url, max(anchor) as anchor, bool_or(use_for_scoring) as is_content
from focus_outlinks
semi join {{documents}} as held on held.url = from_url and parse_segment = segment
left join landings on landings.url = to_url
where follow
group by all
