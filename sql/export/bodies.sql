-- Where the bodies of the located pages lie, with their titles and their hosts' models, host by host.
-- Grain: one row per url.
select url, located.host, file, file_row, title, language
from located
left join (select url, title, language from pages) using (url)
order by located.host, file, file_row
