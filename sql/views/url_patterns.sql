-- What was learnt of each host's URL patterns. Of the `tried` URLs, `content` gave a new page, `leads` led to one,
-- `repeats` gave a known one again, and `useless` gave nothing new. `unfetched` URLs are still unknown.
-- Grain: one row per host and pattern.
-- Reads: crawldb, pattern_evidence
-- Columns: host text, pattern text, verdict text, tried bigint, content bigint, leads bigint, repeats bigint
-- Columns: useless bigint, unfetched bigint, example text, last_tried_at timestamptz
with waiting as (
    select host, pattern, count(*) as unfetched
    from (select host, unnest(patterns) as pattern from crawldb where status = 'new' and excluded is null)
    group by host, pattern
)
select
    pattern_evidence.host,
    pattern_evidence.pattern,
    case
        when alias_regex is not null then 'alias'
        when quota = 0 then 'retired'
        when content + leads >= 3 and (content + leads) * 2 >= tried then 'productive'
        else 'unproven'
    end as verdict,
    tried, content, leads, repeats, useless, coalesce(unfetched, 0) as unfetched, example, last_tried_at
from pattern_evidence
left join waiting on waiting.host = pattern_evidence.host and waiting.pattern = pattern_evidence.pattern
