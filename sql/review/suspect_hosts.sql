-- The hosts on which something may have fallen: it had when their figures were stored, or an old page has changed.
-- Grain: one row per host.
-- Reads: host_figures, unmeasured_pages
select host from host_figures where has_fall and not is_earlier
union
select host from unmeasured_pages where has_figures
