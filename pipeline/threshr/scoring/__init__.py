"""Scores from links: the scoring extension point, OPIC and PageRank."""
