-- What a compaction keeps: live bodies, parses, links and anchors, and each URL's recent fetches.
-- Grain: that of each table.
create or replace table kept_responses as
with numbered as (
    select
        file, file_row, responses.host, fetched_at,
        has_body and documents.url is not null as is_live,
        row_number() over (partition by responses.url order by fetched_at desc) as age
    from responses
    left join documents on documents.url = responses.url
        and body_segment = segment
        and documents.body_hash = responses.body_hash
)
select file, file_row, is_live from numbered
where is_live or (age <= $most_fetches and fetched_at > $now - to_seconds($history_seconds));

create or replace view kept_history as
select * replace (null as body, false as has_body)
from responses
semi join (select * from kept_responses where not is_live) using (file, file_row);

create or replace view kept_outlinks as
select * from outlinks semi join documents on url = from_url and parse_segment = segment;

create or replace view kept_inlink_anchors as
select * from inlink_anchors semi join documents on documents.url = inlink_anchors.url and anchor_segment = segment;

create or replace table kept_parses as
select file, file_row from parses semi join documents on documents.url = parses.url and parse_segment = segment;

create or replace view compacted_documents as
select * replace (
    if(body_segment is null, null, {{segment}}) as body_segment,
    if(parse_segment is null, null, {{segment}}) as parse_segment,
    if(anchor_segment is null, null, {{segment}}) as anchor_segment
)
from documents
