-- The pages that would change, before and after. Text and fields count only for one that is a page both times.
-- Grain: one row per url.
-- Reads: documents, guard_verdicts, reached_pages, visible_documents
-- Takes: fresh_parses, host_parses
with readings as (
    select
        old.url, old.title as old_title, new.title as new_title, old.fields as old_fields, new.fields as new_fields,
        if(old.text != new.text, old.text, '') as old_text, if(old.text != new.text, new.text, '') as new_text,
        len(old.cells) as old_cells, len(new.cells) as new_cells,
        [(cell.table_name, cell.column_name, cell.text) for cell in coalesce(old.cells, [])]
            != [(cell.table_name, cell.column_name, cell.text) for cell in new.cells] as has_other_cells
    from host_parses as old
    join fresh_parses as new on new.url = old.url
    join reached_pages on reached_pages.url = old.url and parse_segment = old.segment
),
standings as (
    select
        url, before.hidden is null and after.hidden is null as is_page,
        coalesce(before.page_kind, 'content') as old_kind, coalesce(after.page_kind, 'content') as new_kind,
        coalesce(before.searchable, false) as was_searchable, after.searchable,
        coalesce(before.hidden, if(before.verdict = 'view', 'view', null),
            if(before.duplicate_of is null, 'near_duplicate', 'duplicate')) as old_reason,
        coalesce(after.hidden, after.problem, if(after.verdict in ('view', 'utility'), after.verdict, null),
            if(coalesce(after.duplicate_of, after.contained_in) is null, 'near_duplicate', 'duplicate')) as new_reason,
        url in (select url from guard_verdicts where is_held) as is_held
    from documents as before
    join visible_documents as after using (url)
)
select standings.*, readings.* exclude (url), coalesce(is_read, false) as is_read
from standings
left join readings using (url)
left join reached_pages using (url)
where is_read is not false and (
    was_searchable != searchable or is_held or is_page and (
        old_kind != new_kind or old_title != new_title or old_fields != new_fields or old_text != new_text
            or has_other_cells
    )
)
order by url
