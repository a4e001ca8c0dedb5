-- A row of `models` for each host with pages, which no settings match, so that its template is learnt again.
-- Grain: one row per host.
-- Reads: models
-- Takes: found_documents
select * from (select * from models limit 0)
union all by name
select distinct host, '' as learner, false as is_behind from found_documents
where body_segment is not null and host != ''
