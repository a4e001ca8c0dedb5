-- The patterns that leave URLs unfetched.
-- Grain: one row per host and pattern.
-- Reads: next_patterns
select host, pattern, alias_regex is not null as is_alias from next_patterns where quota = 0 or is_alias
