"""Crawling only what matters: topics, languages and discovery."""
