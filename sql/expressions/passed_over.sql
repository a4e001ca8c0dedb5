-- An expression over a row of crawldb, joined to retired_patterns: why a new URL is not fetched, or else null.
case
    when status != 'new' or is_seed or due_reason is not null or sampled_at is not null then null
    when redirect_to is not null then 'alias'
    when depth = 0 or is_sitemap or is_listed or is_named then null
    when {{is_retired}} then 'retired_pattern'
end
