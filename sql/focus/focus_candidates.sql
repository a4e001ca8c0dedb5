-- The live pages, with what the user says of each and how it was last classified.
-- Grain: one row per url.
-- Reads: focus_pages
-- Takes: stored_documents, focus_parses, focus_examples, focus_marks, focus_redirects
with examples as (
    select coalesce(final_url, url) as url, min(topic) as example_of, bool_or(is_good) as is_good_example
    from focus_examples
    left join focus_redirects using (url)
    group by all
),
live as (
    select url, parse_segment, first_round, text_hash from stored_documents where kind = 'page'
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
left join focus_pages as judged on judged.url = live.url
