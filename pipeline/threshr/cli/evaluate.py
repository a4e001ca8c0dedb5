"""`threshr evaluate`."""

import json
from pathlib import Path
from typing import Any

import click

from threshr.cli.options import with_crawl
from threshr.cli.output import print_table, say
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.search.judgments import read_judgments, read_queries
from threshr.search.searcher import MAX_RESULTS
from threshr.settings.loading import parse_assignments

_FILE = click.Path(path_type=Path)
_RANK = click.IntRange(1, MAX_RESULTS)


@click.command()
@click.option("--queries", type=_FILE, required=True, help="A file of `id<TAB>query` lines.")
@click.option("--qrels", type=_FILE, required=True, help="A file of `query 0 document grade` lines.")
@click.option("--compare", multiple=True, metavar="KEY=VALUE", help="A setting of a second run, to test against.")
@click.option("--cutoff", type=_RANK, default=10, show_default=True, help="The rank at which P, R, F and nDCG stop.")
@click.option("--depth", type=_RANK, default=1000, show_default=True, help="Results a query, for MAP and MRR.")
@click.option("--curve", type=_FILE, help="Draw the precision-recall curve in this .png, .svg or .pdf file.")
@click.option("--format", "form", type=click.Choice(["table", "jsonl"]), default="table", show_default=True)
@with_crawl
def evaluate(
    crawl: Crawl,
    queries: Path,
    qrels: Path,
    compare: tuple[str, ...],
    cutoff: int,
    depth: int,
    curve: Path | None,
    form: str,
) -> None:
    """Measure the ranking against relevance judgments.

    A judgment names a page by its URL, or an added document by its id.
    """
    from statistics import fmean

    from threshr.search import evaluation  # late, so that `threshr search` starts fast
    from threshr.search.curves import draw_curves

    if curve and curve.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError("a curve cannot be drawn in this format.", "end its name in .png, .svg or .pdf.", str(curve))
    asked, judgments = read_queries(queries), read_judgments(qrels)
    crawls = {"current": crawl}
    if compare:
        given = click.get_current_context().params
        crawls[" ".join(compare)] = Crawl(given["folder"], settings=given["settings"] | parse_assignments(compare))
    judged = {query_id: query for query_id, query in asked.items() if query_id in judgments}
    runs = {name: evaluation.rank_all(one.searcher(), judged, max(depth, cutoff)) for name, one in crawls.items()}
    scores = [evaluation.measure(run, judgments, cutoff) for run in runs.values()]

    rows: list[dict[str, Any]] = []
    for name, values in scores[0].items():
        rows.append({"measure": name, "value": fmean(values.values())})
        if compare:
            other = fmean(scores[1][name].values())
            p_value = evaluation.p_value(values, scores[1][name])
            rows[-1] |= {"compared": other, "change": other - rows[-1]["value"], "p_value": p_value}
    if form == "jsonl":
        click.echo("\n".join(map(json.dumps, rows)))
    else:
        cells = [[f"{cell:.4f}" if isinstance(cell, float) else cell for cell in row.values()] for row in rows]
        print_table(["measure", *runs, "change", "p-value"] if compare else ["measure", "value"], cells)
    say(f"Means over the {len(scores[0]['MAP']):,} of {len(asked):,} queries that have a relevant document.")
    if unasked := judgments.keys() - asked.keys():
        say(f"Judged but not in {queries}, and so left out: {len(unasked):,}, such as {min(unasked)!r}.")
    if not any(scores[0]["MRR"].values()):
        say("No relevant document was found. Check that the judgments name pages by their URL, or documents by id.")
    if curve:
        curves = {name: evaluation.interpolated_precision(run, judgments) for name, run in runs.items()}
        draw_curves(curves, curve)
