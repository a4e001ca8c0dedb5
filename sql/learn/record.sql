-- This round's rows of `models`, and the stored pages whose parse met a verdict that has flipped.
-- Grain of `round_models`: one row per host. Of `round_stale`: one row per url.
create or replace table round_models as
select host, learnt.model, description, sample, $learner as learner, false as is_behind
from sample_changes
left join learnt using (host)
where must_learn
union all by name
select models.* replace (sample_changes.is_behind as is_behind)
from models
join sample_changes using (host)
where not must_learn and models.is_behind != sample_changes.is_behind
union all by name
-- A host with no page left has nothing to learn from.
select * replace ($learner as learner, false as is_behind)
from models
anti join sample_changes using (host)
where learner != $learner or (is_behind and $is_last);

create or replace table round_stale as
with flips as (
    select host, flipped from learnt where flipped is null or len(flipped) > 0
    union all
    select host, null from sample_changes anti join learnt using (host) where must_learn and model is not null
),
exposed as (
    select url, parse_segment, flipped
    from documents
    join flips using (host)
    where type = 'html' and parse_segment is not null and not stale
)
select url from exposed where flipped is null
union all
select exposed.url
from (select * from exposed where flipped is not null) as exposed
join parses on parses.url = exposed.url and segment = parse_segment
where list_has_any(depends_on, flipped)
