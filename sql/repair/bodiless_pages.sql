-- The pages that have no stored body: their document's is lost, or both are.
-- Grain: one row per url.
-- Reads: documents, lost_bodies
-- Takes: found_urls
select url from lost_bodies
union
select url from found_urls anti join documents using (url) where status = 'fetched' or downloaded_at is not null
