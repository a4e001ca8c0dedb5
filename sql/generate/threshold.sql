-- Roughly the priority that the best $share of the due URLs reach.
-- Grain: one row.
select approx_quantile({{sort_value}}, (1 - $share)::float) as priority from due where not is_sitemap
