-- For each host that may need learning, a bounded sample of its distinct pages, spread over its sections.
-- Grain of `sampled`: one row per url. Of `sample_changes`: one row per host.
create or replace table sampled as
with new_pages as (
    select url, host, body_hash, segment as body_segment
    from new_bodies
    where host != '' and (coalesce(content_type, '') = '' or content_type ilike '%html%' or content_type ilike '%octet%')
),
open_hosts as (
    select host from new_pages
    union
    select host from models where learner != $learner or (is_behind and $is_last)
),
candidates as (
    select url, host, body_hash, body_segment
    from documents
    semi join open_hosts using (host)
    anti join new_bodies using (url)
    where type = 'html' and kind = 'page' and body_segment is not null
    union all
    select * from new_pages
),
distinct_pages as (
    select *, substr(url, strpos(url, host) + len(host)) as path
    from candidates
    qualify row_number() over (partition by host, body_hash order by len(url), url) = 1
),
host_sizes as (
    select host, count(*) as pages from distinct_pages group by host
),
learnable_hosts as (
    select host from models where model is not null union select host from host_sizes where pages >= $min_pages
),
quotas as (
    -- Many hosts share one allowance, and each earns more as it grows.
    select
        host,
        least($sample_size, greatest(
            $narrow_size, 4 * $min_pages, pages // $pages_a_sampled_one,
            $full_samples * $sample_size // greatest((select count(*) from learnable_hosts), 1)
        )) as quota
    from host_sizes
),
sectioned as (
    select *, regexp_extract(path, '^/([^/?]+)/.', 1) as section, md5(path) as lot from distinct_pages
),
spread as (
    -- A section's share grows with the root of its size: small ones are seen, and large ones still weigh more.
    select
        *,
        row_number() over (partition by host, section order by lot)
            / sqrt(count(*) over (partition by host, section)) as turn
    from sectioned
)
select url, host, body_hash, body_segment, ('0x' || body_hash[:15])::bigint as page_key, quota
from spread
join quotas using (host)
qualify row_number() over (partition by host order by turn, lot) <= quota;

create or replace table sample_changes as
with samples as (
    select host, list(page_key order by page_key) as sample, quota from sampled group by host, quota
),
compared as (
    select
        host, samples.sample, model, learner, quota, quota < $sample_size as is_narrow,
        len(samples.sample) - coalesce(len(list_intersect(samples.sample, models.sample)), 0) as unseen,
        coalesce(len(models.sample), 0) as seen
    from samples
    left join models using (host)
)
select
    host, sample, model, learner,
    unseen > 0 and unseen >= if(is_narrow, $narrow_final_change, $final_change) * seen as is_behind,
    learner is distinct from $learner
        or (unseen > 0 and model is null and seen < 4 * $min_pages)
        or (is_behind and ($is_last or (select count(*) from sampled) <= $few_pages))
        or (is_behind and not $is_hurried
            and unseen >= least($growth * seen, quota * if(is_narrow, $narrow_change, $change))) as must_learn
from compared;

create or replace table wanted_sample as
select * from sampled
where host in (select host from sample_changes where must_learn and len(sample) >= $min_pages and $learns)
