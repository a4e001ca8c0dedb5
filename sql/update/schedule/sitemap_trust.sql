-- What a sitemap's lastmod says of each URL: that it has changed, or that it has not and can be believed.
-- Grain: one row per url.
-- Reads: host_states, url_statuses
-- Materialized: view
select
    *,
    -- The page changed while its lastmod did not. The sitemap has until it is next read to say so.
    coalesce(
        coalesce(sitemap_lastmod, lastmod) = lastmod
            and (lastmod_doubted or (was_edited and due_reason is distinct from 'sitemap' and lastmod <= fetched_at)),
        false
    ) as is_doubted,
    lastmod_doubted and sitemap_lastmod = lastmod as sitemap_has_lied,
    coalesce(sitemap_lastmod != lastmod, sitemap_lastmod > fetched_at, false)
        and status != 'new' as sitemap_says_changed,
    coalesce(sitemap_lastmod <= fetched_at, false) and not is_doubted
        and host not in (select host from host_states where lastmod_lied) as sitemap_says_unchanged
from url_statuses
