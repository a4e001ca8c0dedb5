-- Where the parses of the pages to send are stored, with their anchors and what a focused crawl makes of them.
-- Grain: one row per url.
-- Reads: focus
-- Takes: unsent_changes, their_parses, their_anchors
with wanted as (
    select * from unsent_changes where action = 'upsert'
),
anchored as (
    select wanted.url, anchors
    from their_anchors
    join wanted on wanted.url = their_anchors.url and anchor_segment = segment
),
verdicts as (
    -- Rounded as for `verdict_commit`, in sql/focus/next_focus_pages.sql.
    select url, topic, round(relevance, 2) as relevance, is_relevant
    from focus
    where topic is not null or is_relevant is not null
)
select wanted.url, wanted.kind, boost, anchors, text_length, file, file_row, topic, relevance, is_relevant
from wanted
left join their_parses on their_parses.url = wanted.url and segment = parse_segment
left join anchored on anchored.url = wanted.url
left join verdicts on verdicts.url = wanted.url
