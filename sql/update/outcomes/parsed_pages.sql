-- The round's parses, without their text.
-- Grain: one row per url.
-- Takes: round_parses
select
    url, host, kind, type, body_segment, segment as parse_segment, body_hash, text_hash, content_hash,
    earlier_text_hash, earlier_content_hash, sketch, skeleton, canonical, parser, parser_version, problem, error,
    page_kind as seeming_kind, is_kind_ruled, demerits, copy_hash, text_length, expires_at,
    left(title, 300) as last_title, truncated, matched_rules
from round_parses
