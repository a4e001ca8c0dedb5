-- The hosts whose template and patterns the round looks at again. That reads all of a host's pages, so it waits until a
-- tenth as many answers have come, or for the catch-up. A pattern that is not proven cannot wait.
-- Grain: one row per host.
-- Reads: crawldb, documents, host_states, last_responses, models, pattern_evidence
with waiting as (
    select host, 1 as answers, 0 as pages from last_responses
    union all
    select host, unreviewed_answers, 0 from host_states where {{is_open_host}}
    union all
    select host, 0, 1 from documents
)
select host from waiting group by host having sum(answers) > 0 and ($is_catch_up or sum(answers) * 10 >= sum(pages))
union
select host
from (select host, unnest(patterns) as pattern from crawldb semi join last_responses using (url))
anti join (select host, pattern from pattern_evidence where quota is null) using (host, pattern)
where $settings.patterns.learn
union
select host from models where {{is_open_host}} and ({{has_other_learner}} or (is_behind and $is_catch_up))
