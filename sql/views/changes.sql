-- Each time that a page was `added` to the searchable ones, `edited` by its site or `removed`, with its score then.
-- Grain: one row per url and change of it.
-- Reads: change_log, version_spans
-- Columns: url text, host text, change text, reason text, changed_at timestamptz, round integer, score double
-- Columns: title text, previous_title text, hash text, previous_hash text
select
    url, host, change, reason, changed_at, round, score, title, previous_title,
    lower(hex(content_hash)) as hash, lower(hex(previous_hash)) as previous_hash
from change_log
where change != 'reparsed'
    and not (change = 'edited' and (url, commit) in (select (url, commit) from version_spans where not is_last))
