-- An expression over a row of crawldb: why it is not to be fetched, or null.
coalesce(filtered, case
    when is_seed then null
    when (link_verdict in $refusing or reason = 'sent_back') and is_allowed is not true then 'harmful_link'
    when depth > {{max_depth}} and not is_sitemap then 'max_depth'
    when barren > $settings.scope.max_barren and status = 'new' and due_reason is null then 'trap_barren'
    when status = 'new' and (depth > 0 or is_sitemap) and $settings.focus.is_set then off_focus
end)
