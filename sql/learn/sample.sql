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
select url, host, body_hash, body_segment, ('0x' || body_hash[:15])::bigint as page_key
from spread
qualify row_number() over (partition by host order by turn, lot) <= $sample_size;

create or replace table sample_changes as
with samples as (
    select host, list(page_key order by page_key) as sample from sampled group by host
),
compared as (
    select
        host, samples.sample, model, learner,
        len(samples.sample) - coalesce(len(list_intersect(samples.sample, models.sample)), 0) as unseen,
        coalesce(len(models.sample), 0) as seen
    from samples
    left join models using (host)
)
select
    host, sample, model, learner,
    unseen > 0 and unseen >= $final_change * seen as is_behind,
    learner is distinct from $learner
        or (unseen > 0 and model is null and seen < 4 * $min_pages)
        or (is_behind and ($is_last or (select count(*) from sampled) <= $few_pages))
        or (is_behind and unseen >= least($growth * seen, $sample_size / 2)) as must_learn
from compared;

create or replace table wanted_sample as
select * from sampled
where host in (select host from sample_changes where must_learn and len(sample) >= $min_pages and $learns)
