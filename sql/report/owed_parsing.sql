-- The work that is owed without any fetch: pages to parse again, anchors to gather, and hosts to learn again.
-- Grain: one row.
select
    (select count(*) from documents where body_segment is not null and (stale or parser != $parser)) as stale_pages,
    (select count(*) from documents where anchors_stale and searchable) as stale_anchors,
    (select count(*) from models where is_behind or learner != $parser) as hosts_behind
