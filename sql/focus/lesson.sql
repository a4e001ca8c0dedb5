-- The pages that this step learns from and judges: all that are labelled, the unjudged, and then the best and a sample.
-- Grain: one row per url.
create or replace table lesson as
with ranked as (
    select
        url, parse_segment, example_of, mark, in_language, is_unjudged,
        example_of is not null or mark is not null as is_labelled,
        least(
            row_number() over (order by hub * relevance desc nulls last, url),
            row_number() over (order by hash(url, $round))
        ) as place
    from candidates
)
select * from ranked
qualify is_labelled or row_number() over (partition by is_labelled, is_unjudged order by place, url)
    <= if(is_unjudged, $most_new, $most_old);

select lesson.url, coalesce(title, ''), left(coalesce(text, ''), $letters), example_of, mark, in_language
from lesson
join focus_parses on focus_parses.url = lesson.url and segment = parse_segment
order by lesson.url
