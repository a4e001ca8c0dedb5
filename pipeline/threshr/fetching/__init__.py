"""Fetching one partition politely: host queues, HTTP, robots.txt and DNS."""
