"""PageRank over the real links, by power iteration in DuckDB."""

from threshr.scoring.opic import Opic
from threshr.store.commits import commit_tables
from threshr.store.sql_files import Relation
from threshr.store.tables import Tables

MAX_ITERATIONS = 200
TOLERANCE = 1e-7


class PageRank(Opic):
    """OPIC orders the frontier while the crawl runs; when it ends, every score is replaced by PageRank's."""


def commit_pagerank(tables: Tables) -> None:
    """Replace every score and boost. The mean score of a live URL is 1."""
    ranks = tables.keep(Relation(f"(select node, 1::double as rank from {tables['nodes'].source})"))
    for _ in range(MAX_ITERATIONS):
        earlier, ranks = ranks, tables.make("next_ranks", ranks=ranks)
        tables.db.execute(f"drop table {earlier.source}")
        if tables.column(ranks, "coalesce(avg(moved), 0)")[0] < TOLERANCE:
            break
    ranked = tables.given(ranks=ranks, commit=tables.commit.number + 1)
    edited = {"crawldb": ranked["ranked_urls"], "documents": ranked["boosted_documents"]}
    commit_tables(tables, "pagerank", edited, is_ranked=True)
