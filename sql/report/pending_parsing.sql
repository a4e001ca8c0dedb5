-- The work that needs no fetch: pages to parse again, pages to hide, and hosts to learn again.
-- Grain: one row.
-- Reads: documents, models
select
    count(*) filter (body_segment is not null and {{needs_reparse}}) as stale_pages,
    count(*) filter (
        body_segment is not null and parse_segment is not null and parser_version is distinct from $version
    ) as pages_of_other_versions,
    count(*) filter (searchable and (
        expires_at <= $as_of
        or {{why_left_out}} is not null
            and replaced_at <= $as_of - to_seconds($settings.recrawl.hold_seconds)
    )) as expired_pages,
    (select count(*) from models where is_behind or {{has_other_learner}}) as hosts_to_learn
from documents
