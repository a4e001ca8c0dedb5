-- An expression over a `host` and its `crawl_delay`: the seconds between two of its requests.
greatest({{own_delay}}, crawl_delay)
