-- For each host that may need learning, a bounded sample of its distinct pages, spread over its layouts.
-- `most_are_new` says that the round brings most of the host's pages, and more of them than a full sample has.
-- Grain: one row per url.
-- Reads: documents, host_states, models, new_bodies, reviewed_hosts
with new_pages as (
    select url, host, body_hash, segment as body_segment, false as is_unlisted, true as is_new
    from new_bodies
    where host != '' and host in (select host from reviewed_hosts)
        and (coalesce(content_type, '') = '' or content_type ilike '%html%' or content_type ilike '%octet%')
),
open_hosts as (
    select host from new_pages
    union
    select host from host_states semi join reviewed_hosts using (host) where unreviewed_answers > 0
    union
    select host from models where {{has_other_learner}} or (is_behind and $may_catch_up)
),
candidates as (
    select url, host, body_hash, body_segment,
        coalesce(problem in ('noindex', 'utility') or verdict in ('copy', 'view'), false) as is_unlisted,
        false as is_new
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
    qualify (host, body_hash) is distinct from lag((host, body_hash)) over (order by host, body_hash, len(url), url)
),
host_sizes as (
    select host, count(*) as pages, count(*) filter (is_new) as new_count from distinct_pages group by host
),
learnable_hosts as (
    select host from models where model is not null
    union
    select host from host_sizes where pages >= $settings.noise.min_pages
),
quotas as (
    -- With many hosts, each gets a smaller sample, in proportion to its size.
    select
        host,
        least($settings.noise.sample_size, greatest(
            $narrow_size, 4 * $settings.noise.min_pages, pages // $pages_per_sampled_page,
            $full_samples * $settings.noise.sample_size // greatest((select count(*) from learnable_hosts), 1)
        )) as quota,
        new_count > greatest(pages / 2, $settings.noise.sample_size) as most_are_new
    from host_sizes
),
sectioned as (
    -- Layouts and languages show in the address: its first folder after any language, and its first parameter.
    -- Pages that are not indexed share one section, however many sorts of address they have.
    select
        *,
        if(is_unlisted, '?', concat(
            regexp_extract(path, '^((/[a-z]{2}([-_][a-zA-Z]{2,4})?)?/[^/?]+)/.', 1),
            regexp_extract(path, '\?[a-zA-Z_]+'),
            regexp_extract(path, '[?&](lang|language|locale|hl)=[a-zA-Z_-]+|\.[a-z]{2}\.html?$')
        )) as section,
        md5(path) as lot
    from distinct_pages
),
spread as (
    -- A section's share grows with the root of its size: small ones are seen, and large ones still weigh more.
    select
        *,
        row_number() over (partition by host, section order by lot)
            / sqrt(count(*) over (partition by host, section)) as turn,
        is_unlisted and row_number() over (partition by host, section order by lot) > $settings.noise.min_pages
            as is_spare
    from sectioned
)
select url, host, body_hash, body_segment, ('0x' || body_hash[:15])::bigint as page_key, quota, most_are_new
from spread
join quotas using (host)
qualify row_number() over (partition by host order by is_spare, turn, lot) <= quota
