"""Keep the index and the vectors in step with the crawl."""
