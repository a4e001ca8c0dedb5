-- The given seeds that are not seeds yet, with their scores.
-- Grain: one row per url.
-- Reads: crawldb
-- Takes: seeds
with fresh as (
    select url, host, 0 as depth, score, 0.0 as cash, metadata, interval_seconds, interval_is_fixed
    from seeds
    where url not in (select url from crawldb where is_seed and filtered is distinct from 'removed')
)
select * replace ({{scoring.injected_score}} as score) from fresh
