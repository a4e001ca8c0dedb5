"""PageRank over the real links, by power iteration in DuckDB."""

from threshr.scoring.opic import Opic
from threshr.store.tables import Tables

MAX_ITERATIONS = 200
TOLERANCE = 1e-7


class PageRank(Opic):
    """OPIC orders the frontier while the crawl runs; when it ends, every score is replaced by PageRank's."""

    def rank(self, tables: Tables) -> None:
        """Leave the view `ranked_crawldb`. The mean score of a live URL is 1."""
        tables.run("scoring/landings", {"crawldb": "crawldb"})
        tables.run("scoring/pagerank_graph")
        for _ in range(MAX_ITERATIONS):
            if tables.row("scoring/pagerank_step", damping=self.settings.scoring.damping)["moved"] < TOLERANCE:
                break
