"""Commands that begin at one URL, need no crawl and store nothing."""
