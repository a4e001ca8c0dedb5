-- Enough seeds to give the scope: all if it goes $by_path, or else one of each origin.
-- Grain: one row per url.
-- Reads: user_urls
select min(url) as url
from user_urls
where is_seed and host != ''
group by host, starts_with(url, 'https'), if($by_path, url, '')
