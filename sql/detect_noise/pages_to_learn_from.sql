-- The sampled pages of the hosts that must be learnt now.
-- Grain: one row per url.
-- Reads: sample_changes, sampled_pages
select * from sampled_pages
where host in (select host from sample_changes where must_learn and len(sample) >= $settings.noise.min_pages)
