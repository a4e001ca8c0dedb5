"""`threshr explain`."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import msgspec

from threshr.cli.options import json_option, with_crawl
from threshr.cli.output import fact_lines, local_time
from threshr.cli.reporting import refusal_lines
from threshr.crawl import Crawl
from threshr.output.wording import counted
from threshr.records.printable import printable
from threshr.records.reasons import in_words

if TYPE_CHECKING:
    from threshr.operations.correcting.correction import Correction
    from threshr.operations.explain import Explanation


@click.command()
@click.argument("url")
@json_option
@with_crawl
def explain(crawl: Crawl, url: str, as_json: bool) -> None:
    """Say why a URL is or is not in the index, and why each block of its page was kept or dropped.

    Beside each verdict stand the lines of threshr.toml that would reverse it. Try them with `threshr crawl --dry-run`.
    """
    found = crawl.explain(url)
    click.echo(msgspec.json.encode(found) if as_json else printable("\n".join(_explanation_lines(found))))


def _explanation_lines(found: "Explanation") -> Iterator[str]:
    yield found.url
    yield f"Not in the index ({found.reason}): {in_words(found.reason)}." if found.reason else "In the index."
    yield from _correction_lines(found.correction)
    yield from (f"The crawl knows {url}" for url in found.similar)
    is_refused = any(one.example == found.url for one in found.refusals)
    if is_refused:
        yield from refusal_lines(found.refusals)
    if not (facts := found.facts):
        return
    if found.is_preview:
        yield "Its blocks are a preview: the stored page was parsed under other settings, until the next run."
    page = facts["page"] or {}
    yield from fact_lines(
        {
            "Title": page.get("title"),
            "Kind": page.get("kind"),
            "Status": facts["status"],
            "Failed because": facts["failure"] and in_words(facts["failure"]),
            "Error": facts["error"],
            "Read in part": facts["truncated"],
            "Alias of" if facts["status"] == "new" else "Redirects to": facts["redirect_to"],
            "Duplicate of": page.get("duplicate_of"),
            "Nearly the same as": page.get("near_duplicate_of"),
            "Deletion held since": facts["held_since"] and local_time(facts["held_since"]),
            "Score": f"{facts['score']:.4g}" + (f", boost {page['boost']:.4g}" if page else ""),
            "Promise": facts["promise"] and f"{facts['promise']:.3f}",
            "Focus": facts["verdict"] and _verdict(facts["verdict"]),
            "Depth": str(facts["depth"]),
            "Next fetch": local_time(facts["next_fetch_at"]),
            "Its links": found.links and f"{len(found.links):,}, of which {sum(s for *_, s in found.links):,} score",
        }
    )
    yield from _correction_lines(found.kind_correction, *found.title_corrections)
    if found.fields:
        yield "\nIts fields:"
    for name, value, origin in found.fields:
        yield f"  {name:<12} {textwrap.shorten(value[:300], 100, placeholder='…')}  (from {origin})"
    if facts["patterns"]:
        yield "\nIts URL patterns:"
    for one in facts["patterns"] or ():
        evidence = ", ".join(
            f"{one[name]:,} {name}" for name in ("content", "leads", "repeats", "useless") if one[name]
        )
        yield f"  {one['verdict']:<10}  {one['pattern']}  ({evidence}; {one['unfetched']:,} unfetched)"
    if facts["fetches"]:
        yield "\nFetches:"
    for fetch in facts["fetches"] or ():
        parts = (
            local_time(fetch["fetched_at"]),
            fetch["outcome"],
            fetch["http_status"],
            fetch["reason"],
            fetch["detail"],
        )
        yield "  " + "  ".join(str(part) for part in parts if part)
    if facts["inlinks"]:
        yield f"\nLinked from {counted(facts['inlink_count'], 'page')}:"
    for link in facts["inlinks"] or ():
        yield f'  {"scores  " if link["use_for_scoring"] else "no score"}  {link["from_url"]}  "{link["anchor"]}"'
    if found.refusals and not is_refused:
        yield from refusal_lines(found.refusals, "\nIts links that are not requested, since each")
    yield from _block_lines(found)


def _block_lines(found: "Explanation") -> Iterator[str]:
    for run in found.runs:
        features = None
        for block in found.blocks[run.start : run.stop]:
            if features != (features := block.features):
                named = f" [{' > '.join(features)}]" if features else ""
                yield f"\n{'KEPT' if block.kept else 'DROPPED'}: {block.reason}{named}"
            yield f"  {'+' if block.kept else '-'} {textwrap.shorten(block.text[:300], 100, placeholder='…')}"
        yield from _correction_lines(run.correction)
    if found.runs_left_out:
        runs = counted(found.runs_left_out, "run")
        yield f"\nThe page is too large to find a selector for its last {runs}. The Page screen finds any one."


def _correction_lines(*corrections: "Correction | None") -> Iterator[str]:
    for one in filter(None, corrections):
        also = f", and {counted(one.also, 'other block')} of this page" if one.also else ""
        yield f"  To {one.does}{also}:"
        yield textwrap.indent(one.toml, "    ")


def _verdict(verdict: dict[str, Any]) -> str:
    relevance = "" if verdict["relevance"] is None else f"relevance {verdict['relevance']:.2f}"
    standing = {True: "on it", False: "off it", None: "not judged"}[verdict["is_relevant"]]
    return ", ".join(filter(None, [standing, relevance, verdict["topic"]]))
