-- The documents, with the page that contains each.
-- Grain: one row per url.
-- Reads: contained_pages, proposed_documents
-- Only with: contained_pages
-- Otherwise: proposed_documents
select proposed_documents.* replace (
    coalesce(contained_pages.contained_in, proposed_documents.contained_in) as contained_in
)
from proposed_documents
left join contained_pages using (url)
