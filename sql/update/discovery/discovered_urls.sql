-- The URLs that the round's links, redirects and robots.txt files lead to.
-- `barren` counts the steps since the last page with new text; a long chain of them is a trap.
-- Grain: one row per url.
-- Reads: classified_documents, fetch_results, pattern_evidence, round_links, round_urls, user_urls
-- Takes: host_updates
with source_pages as (
    select
        url,
        coalesce(round_urls.depth, origin.depth) as depth,
        coalesce(round_urls.barren, origin.barren) as barren,
        coalesce(round_urls.metadata, origin.metadata) as metadata,
        coalesce(round_urls.metadata, round_urls.seed_metadata, origin.metadata, origin.seed_metadata) as seed_metadata,
        coalesce(round_urls.is_sitemap, origin.is_sitemap) as is_sitemap,
        round_urls.is_added,
        round_urls.is_listed,
        round_urls.shape,
        round_urls.host,
        fetch_results.redirect_to,
        fetch_results.outcome,
        hops,
        row_number() over (order by len(url), url) as place
    from round_urls
    full join fetch_results using (url)
    left join (select url as via, depth, barren, metadata, seed_metadata, is_sitemap from round_urls) as origin
        using (via)
),
steps_without_new_text as (
    -- A copy or a view counts as five steps, and a page that is empty or differs only in its digits as one.
    select
        url,
        kind as source_kind,
        case
            when kind != 'page' or problem in ('empty', 'needs_javascript') then 1
            when contained_in is not null or {{repeats_text}} then 5
            when verdict = 'alike' or {{repeats_skeleton}} then 1
        end as step
    from classified_documents
    where host in (select host from round_urls) and parse_segment is not null
),
seeded_sites as (
    select regexp_replace(host, '^www\.', '') as site from user_urls where is_seed
),
candidates as (
    select
        -- A feed's next page is more of the same feed, and so no deeper.
        to_url as url, depth + if(source_kind = 'feed' and kind = 'next', 0, 1) as depth,
        kind = 'sitemap' as is_sitemap,
        -- A chain of pages that keep leading to new content, as a gallery's do, is no trap.
        if(is_productive, 0, coalesce(barren + step, 0)) as barren,
        place, anchor, verdict as link_verdict, source_kind != 'page' as is_listed,
        if(outcome in ('ok', 'unchanged'), lastmod, null) as lastmod,
        -- A site that has seeds of its own takes nothing from another's.
        case
            when seed_metadata is null then null
            when split_part(to_url, '/', 3) = split_part(from_url, '/', 3)
                or regexp_extract(to_url, '//(?:www\.)?([^/]*)', 1) not in (select site from seeded_sites)
                then seed_metadata
        end as seed_metadata
    from round_links
    join source_pages on source_pages.url = from_url
    join steps_without_new_text using (url)
    left join (
        select host, pattern as shape, (content + leads) * 2 >= tried as is_productive from pattern_evidence
    ) using (host, shape)
    -- Blogs give every post a feed of its comments, so only a seed's feeds are read.
    where is_current and follow and is_added is not true and (kind != 'feed' or depth = 0)
    union all by name
    select redirect_to as url, depth, barren + 2 * (1 + hops) as barren, is_sitemap, metadata,
        seed_metadata, place, is_listed
    from source_pages
    where outcome = 'redirect'
    union all by name
    select url, depth, barren, is_sitemap, metadata, seed_metadata from source_pages where hops > 0
    union all by name
    select unnest(sitemaps) as url, 0 as depth, 0 as barren, true as is_sitemap, seed_metadata
    from host_updates
    join (
        select host, min_by(coalesce(metadata, seed_metadata), (depth, len(url), url)) as seed_metadata
        from round_urls
        -- Not of a host that was only asked for another's sitemap.
        where not is_sitemap or not follow_only
        group by host
    ) using (host)
),
reached as (
    select
        url, coalesce(min(depth), 0) as depth, coalesce(min(barren), 0) as barren,
        coalesce(bool_or(is_sitemap), false) as is_sitemap, max(lastmod) as lastmod, min(metadata) as metadata,
        min(place) as place, min_by(anchor, place) as anchor,
        min_by(seed_metadata, (depth, place)) as seed_metadata,
        max(link_verdict) as link_verdict, coalesce(bool_or(is_listed), false) as is_listed
    from candidates
    group by url
)
select * exclude (place) from reached left join (select place, url as found_via from source_pages) using (place)
