"""`threshr search`."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from threshr.cli.options import with_crawl
from threshr.cli.output import say
from threshr.crawl import Crawl
from threshr.errors import UsageError
from threshr.operations.search import parse_filters
from threshr.output.wording import counted, highlighted_runs, printable_line
from threshr.records.printable import printable
from threshr.search import Hit, Results
from threshr.search.judgments import read_queries
from threshr.search.searcher import MAX_RESULTS


# Unknown options are words of the query, so that `threshr search --eval` searches.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--queries", type=click.Path(path_type=Path), help="A file of `id<TAB>query` lines, in plain words.")
@click.option("--limit", type=click.IntRange(1, MAX_RESULTS), default=10, show_default=True, help="Results a query.")
@click.option("--page", type=click.IntRange(min=1), default=1, help="Which page of --limit results to show.")
@click.option("--offset", type=click.IntRange(min=0), default=0, help="Results to skip.")
@click.option("--format", "form", type=click.Choice(["table", "jsonl", "trec"]), default="table", show_default=True)
@click.option("--filter", "filters", multiple=True, metavar="FIELD=VALUE", help="A value, LOW..HIGH, or <, <=, >, >=.")
@click.option(
    "--facet", "facets", multiple=True, metavar="FIELD", help="Count results by a field, such as host, or a column."
)
@click.option("--relevant", multiple=True, metavar="URL", help="A result that was right. Repeatable.")
@click.option("--not-relevant", multiple=True, metavar="URL", help="A result that was wrong. Repeatable.")
@click.option("--like", metavar="URL", help="Find pages like this one.")
@click.option("--diverse", is_flag=True, default=None, help="Vary the results, for a query with several meanings.")
@click.option("--profile", metavar="NAME", help="Rank for this profile; see `threshr profile`.")
@click.option("--refine", is_flag=True, help="Offer words that would narrow the search.")
@click.option("--sort", metavar="[-]FIELD", help="Order by a date or a number; with - before it, highest first.")
@click.option("--correct/--no-correct", default=True, help="Whether a word that no page holds is respelt.")
@click.option("--as-you-type", is_flag=True, help="Take the last word as unfinished.")
@click.option("--passages", is_flag=True, help="Give the best passages, whole, instead of pages.")
@with_crawl
def search(
    crawl: Crawl,
    /,
    *,
    words: tuple[str, ...],
    queries: Path | None,
    limit: int,
    page: int,
    offset: int,
    form: str,
    filters: tuple[str, ...],
    refine: bool,
    **options: Any,
) -> None:
    """Search the crawl.

    A query may hold "a phrase", pre*, +word, -word, site:example.org, lang:de, type:pdf, FIELD:VALUE and price:<20.
    FIELD may be a column of the crawl's tables. The rest is text.
    """
    if bool(words or options["like"]) == bool(queries):
        raise UsageError("give either a query or --queries FILE.", 'for example: threshr search "crop rotation"')
    _check_for_misspelt_options(words)
    options |= {"limit": limit, "offset": offset + (page - 1) * limit, "filters": parse_filters(filters)}
    options |= {"plain": bool(queries), "snippets": form != "trec", "suggestion": not queries}
    searcher = crawl.searcher()
    for query_id, query in (read_queries(queries) if queries else {"1": " ".join(words)}).items():
        results = searcher.search(query, refinements=8 if refine else 0, **options)
        if form == "trec":
            lines = [_trec_line(query_id, hit) for hit in results]
        elif form == "jsonl":
            lines = [_json_line(query_id if queries else None, hit) for hit in results]
        else:
            lines = [printable_line(f"{query_id}: {query}")] * bool(queries) + [_for_people(hit) for hit in results]
        if lines:
            click.echo("\n".join(lines))
        if not queries and (form == "table" or not results):
            say(_summary(results))
        for note in _notes(results):
            click.echo(printable_line(note), err=form != "table")
        for message in _messages(results):
            say(printable_line(f"{query_id}: {message}" if queries else message))


def _check_for_misspelt_options(words: tuple[str, ...]) -> None:
    options = [name for parameter in search.params for name in parameter.opts if name.startswith("--")]
    for word in words if len(words) > 1 else ():
        if re.fullmatch(r"--[a-z]\S*", word):
            if close := get_close_matches(word.partition("=")[0], options, n=1, cutoff=0.8):
                raise UsageError(f"there is no option {word}.", f"use {close[0]}, or put the whole query in quotes.")
            say(f"{word} is not an option, so it is searched for as text.")


def _trec_line(query_id: str, hit: Hit) -> str:
    url = re.sub(r"\s", lambda space: quote(space[0]), hit.url)
    return printable(f"{query_id} Q0 {url} {hit.rank} {hit.score:.8g} threshr")


def _json_line(query_id: str | None, hit: Hit) -> str:
    row = {name: getattr(hit, name) for name in Hit.__slots__}
    line = json.dumps(row if query_id is None else {"query_id": query_id, **row}, ensure_ascii=False)
    return line if line.isprintable() else json.dumps(json.loads(line))


def _for_people(hit: Hit) -> str:
    runs = highlighted_runs(hit.snippet, hit.highlights)
    passage = "".join(click.style(printable(text), bold=True) if is_bold else printable(text) for text, is_bold in runs)
    title = " › ".join(dict.fromkeys(filter(None, [hit.title or hit.url, hit.section])))
    lines = [click.style(printable_line(title), bold=True), click.style(printable_line(hit.link), fg="cyan")]
    lines += filter(None, passage.split("\n"))
    return f"{hit.rank:>2}. " + "\n    ".join(lines) + "\n"


def _summary(results: Results) -> str:
    if not results:
        return f"This is past the last of {counted(results.total, 'result')}." if results.total else "No page matches."
    return f"{results[0].rank}-{results[-1].rank} of {counted(results.total, 'result')}."


def _notes(results: Results) -> Iterator[str]:
    for name, counts in results.facets.items():
        yield f"{name}: " + (", ".join(f"{value} ({pages:,})" for value, pages in counts.items()) or "none")
    if results.refinements:
        yield "Narrow it with: " + ", ".join(refinement.word for refinement in results.refinements)


def _messages(results: Results) -> Iterator[str]:
    if results.corrections:
        yield f"Searched for {', '.join(f'{new} instead of {old}' for old, new in results.corrections.items())}."
    elif results.suggestion:
        yield f"Did you mean: {results.suggestion}"
    yield from results.notices
