-- The pages that were searchable, or lately lost, and of which the round knows more. For one that it would take out
-- of the index or change, `replaced_at` is when that first happened. Its `fate` is the page that it became or leads
-- to, or null if it is plainly lost: it is gone or hidden, or has lost most of its text.
-- Grain: one row per url.
-- Reads: classified_documents, crawldb, documents, fetch_results, guard_candidates, round_log, scored_urls
-- Takes: round_parses
-- Only with: guard_candidates
-- Columns: url text
with earlier_runs as (
    select coalesce(max(round), 0) as last_round from round_log where finished_at <= $as_of
),
growth as (
    select host, last_round, count(*) as pages_now, count_if(first_round <= last_round) as pages_before
    from classified_documents, earlier_runs
    group by all
),
compared as (
    select
        before.url, before.host, held_since, outcome, fetch_results.redirect_to, before.searchable,
        before.replaced_at as earlier_replaced_at, before.fate as earlier_fate,
        after.fault is not null as is_hidden,
        after.body_hash is distinct from before.body_hash as has_other_body,
        coalesce(changed, false) as changed,
        after.text_length * 2 < before.text_length as has_shrunk,
        bit_count(xor(after.sketch, before.sketch)) <= {{alike_bits}} and after.sketch != 0
            or after.skeleton = before.skeleton as is_alike,
        after.text_hash, after.body_hash,
        -- An error page may have a URL for each page that failed, as in /error?from=/about.
        target.skeleton != before.skeleton and (
            bit_count(xor(target.sketch, before.sketch)) > {{alike_bits}} or target.sketch = 0
        ) as leads_to_other_text,
        (before.parser, before.parser_version) is not distinct from (after.parser, after.parser_version)
            as is_read_alike,
        -- A first crawl hides many pages as it learns their site, and so does the run that follows a first look.
        before.first_round <= last_round and not {{has_grown}} as is_settled
    from documents as before
    join (select *, {{why_left_out}} as fault from classified_documents) as after using (url)
    join scored_urls using (url)
    join growth on growth.host = before.host
    left join fetch_results using (url)
    left join classified_documents as target on target.url = fetch_results.redirect_to
    where before.url in (select url from guard_candidates) and excluded is null and not follow_only
),
new_texts as (
    -- Error pages differ in an id, a time or the address that they echo. The words beside a time are its day or month.
    select url, md5(regexp_replace(
        left(text, 5000), '(?i)([a-z,]+ )?([!-~]*/\S*|[!-~]*(\d|\b[a-f]{6,}\b)[!-~]*)( [a-z]+\b)?', '', 'g'
    )) as text_without_ids
    from round_parses
    where url in (select url from compared where changed and not is_alike)
),
judged as (
    select
        *,
        case
            -- A page that failed for longer than `recrawl.failing_grace` has been kept that long already.
            when not searchable or outcome = 'failed' and has_other_body then false
            when has_other_body then is_hidden or changed
            else is_hidden and coalesce(is_settled, false)
        end as is_replaced
    from compared
    left join new_texts using (url)
    left join (select url, outage_since from crawldb where outage_since is not null) using (url)
)
select
    url, host, body_hash, has_other_body, is_replaced,
    -- An error page with a new id is no end of an outage.
    if(is_alike and held_since is null, outage_since, null) as lasting_outage_since,
    case
        when is_replaced then coalesce(held_since, $now)
        -- A lost page that is still lost, or an edit that stands.
        when if(searchable, held_since is null and not has_other_body, is_hidden) then earlier_replaced_at
    end as replaced_at,
    case
        when not is_replaced then earlier_fate
        when outcome = 'redirect' then if(leads_to_other_text, split_part(redirect_to, '?', 1), redirect_to)
        when not (is_hidden or has_shrunk) then coalesce(text_without_ids, text_hash::text)
    end as fate
from judged
