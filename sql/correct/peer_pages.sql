-- A few other pages of a URL's host, by preference from its section and at its depth.
-- Grain: one row per url.
-- Reads: documents
select url, host, body_segment, body_hash
from documents
where host = $host and url != $url and type = 'html' and kind = 'page' and body_segment is not null
order by
    searchable desc, len(split(url, '/')) != len(split($url, '/')), split_part(url, '/', 4) != split_part($url, '/', 4),
    md5(url)
limit $max_rows
