-- How much of what is stored has been superseded.
-- Grain: one row.
-- Reads: crawldb, documents, page_versions, parses, responses
select
    (select count(parse_segment) from documents) as live_parses,
    (select count(*) from parses) as stored_parses,
    (select count(fetched_at) from crawldb) as fetched_urls,
    (select count(body_hash) from page_versions
        where accepted_at > $now - to_seconds($settings.recrawl.history_seconds))
        as earlier_bodies,
    (select count(*) from responses) as stored_responses
