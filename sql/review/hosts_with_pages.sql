-- The hosts that have pages, or figures of pages that they had.
-- Grain: one row per host.
-- Reads: documents, host_figures
select host from documents where searchable and host != '' union select host from host_figures
