-- Each page's present body, and the one before it that the deletion guard of format 2 remembered.
-- Grain: one row per url and accepted_at.
-- Reads: documents, recent_losses
select url, host, lost_at - interval 1 second as accepted_at, body_segment, body_hash
from recent_losses
where body_segment is not null
union all
select url, host, now(), body_segment, body_hash from documents
