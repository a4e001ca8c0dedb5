-- Each page's classification: the new one, or else its last.
-- Grain: one row per url.
-- Reads: focus_candidates, focus_pages
-- Takes: classifications
with classified as (
    select
        url, first_round as round, example_of is not null as is_example, mark, in_language,
        if(is_unjudged and classifications.url is null, null, text_hash) as text_hash,
        if($has_topic, coalesce(classifications.relevance, focus_candidates.relevance), null) as relevance,
        if($has_topic, coalesce(classifications.on_topic, focus_candidates.on_topic), null) as on_topic,
        if(classifications.url is null, focus_candidates.topic, classifications.topic) as topic,
        if(classifications.url is null, focus_candidates.layer, classifications.layer) as layer,
        coalesce(classifications.hub, focus_candidates.hub) as hub
    from focus_candidates
    left join classifications using (url)
)
select
    classified.*,
    -- The index holds the topic, the relevance and `is_relevant`. Rounding spares most pages a resending.
    if(
        earlier.url is not null
        and classified.topic is not distinct from earlier.topic
        and round(classified.relevance, 2) is not distinct from round(earlier.relevance, 2)
        and least(classified.on_topic, classified.in_language)
            is not distinct from least(earlier.on_topic, earlier.in_language),
        earlier.verdict_commit,
        $commit
    ) as verdict_commit
from classified
left join focus_pages as earlier using (url)
