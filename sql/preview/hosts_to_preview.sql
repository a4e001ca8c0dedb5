-- The hosts whose templates the next run learns again, those with most touched pages first.
-- Grain: one row per host.
-- Reads: models, sample_changes
-- Takes: touched_pages
select
    host, sample_changes.model, len(sample_changes.sample) as sample_size, touched is not null as is_touched,
    sample_changes.sample is distinct from models.sample and len(sample_changes.sample) >= $settings.noise.min_pages
        as has_other_sample
from sample_changes
left join models using (host)
left join (select host, count(*) as touched from touched_pages group by host) using (host)
where must_learn
order by touched desc nulls last, host
