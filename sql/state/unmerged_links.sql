-- What links have brought each URL that was cold or unknown, since its range was last merged. The parts commute.
-- A URL with no `depth` was paid or given anchors, but no link that may be followed leads to it.
-- Grain: one row per url.
-- Reads: link_deltas, settlements, url_ranges
select
    url, min(depth) as depth, min(barren) as barren, bool_or(is_sitemap) as is_sitemap,
    arg_max(lastmod, stamp) as lastmod, min(metadata) as metadata,
    arg_min(found_via, stamp) as found_via, arg_min(anchor, stamp) as anchor,
    arg_min(seed_metadata, stamp) as seed_metadata,
    coalesce(max(link_verdict), if(bool_or(is_harmful), {{marked}}, null)) as link_verdict, bool_or(is_listed) as is_listed,
    coalesce(sum(cash), 0) as cash, coalesce(sum(score * kept), 0) as score, max(forwards) as forwards,
    arg_max(anchor_hash, anchor_segment) as anchor_hash, max(anchor_segment) as anchor_segment
from link_deltas
asof join url_ranges on url >= first_url
join settlements using (stamp)
where stamp >= merged_in
group by url
