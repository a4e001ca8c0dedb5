-- How far each host's sample has changed, and whether it must be learnt now, or before the crawl ends.
-- Grain: one row per host.
-- Reads: models, sampled_pages
with samples as (
    select host, list(page_key order by page_key) as sample, quota, most_are_new from sampled_pages group by all
),
compared as (
    select
        host, samples.sample, model, learner, learner_version, quota, most_are_new, is_behind as was_behind,
        quota < $settings.noise.sample_size as is_narrow,
        len(samples.sample) - coalesce(len(list_intersect(samples.sample, models.sample)), 0) as unseen,
        coalesce(len(models.sample), 0) as seen
    from samples
    left join models using (host)
)
select
    host, sample, model, learner, was_behind,
    unseen > 0 and unseen >= if(is_narrow, $narrow_final_change, $final_change) * seen as is_behind,
    {{has_other_learner}}
        or (unseen > 0 and model is null and seen < 4 * $settings.noise.min_pages)
        or (is_behind and ($may_catch_up or (select count(*) from sampled_pages) <= $few_pages))
        -- It is to be learnt before the crawl ends anyway, and those pages would then be parsed twice.
        or (is_behind and not $is_out_of_time and most_are_new)
        or (is_behind and not $is_out_of_time
            and unseen >= least($growth * seen, quota * if(is_narrow, $narrow_change, $change))) as must_learn
from compared
