-- The bodies that a round brought: each URL's last response, if it had one.
-- Grain: one row per url.
-- Reads: last_responses
select url, host, via, content_type, body_hash, size, segment, file, file_row from last_responses where outcome = 'ok'
