-- The rows of `models` that the round changes.
-- Grain: one row per host.
-- Reads: models, sample_changes
-- Takes: learnt_models
select
    host, learnt_models.model, description, sample, error,
    $parser as learner, $version as learner_version, false as is_behind
from sample_changes
left join learnt_models using (host)
where must_learn
union all by name
select models.* replace (sample_changes.is_behind as is_behind)
from models
join sample_changes using (host)
where not must_learn and models.is_behind != sample_changes.is_behind
union all by name
-- A host with no page left has nothing to learn from.
select * replace ($parser as learner, $version as learner_version, false as is_behind)
from models
anti join sample_changes using (host)
where {{is_open_host}} and ({{has_other_learner}} or (is_behind and $may_catch_up))
