-- An expression over a row of crawldb: the most seconds that it waits for its next fetch after an outage, or null.
-- The wait grows with the outage, so pages come back soon after their site does, and dead ones cost few requests.
case when outage_since is not null then greatest(86400, epoch(fetched_at - outage_since) / 4) end
