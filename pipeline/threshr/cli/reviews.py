"""The hosts' reviews in a terminal: a few lines for each, or one in full."""

from collections.abc import Iterator, Sequence

from threshr.cli.output import local_time
from threshr.output.wording import counted, percent
from threshr.records.reviews import HEADINGS, ColumnShare, HostReview

_MAX_HOSTS, _MAX_FINDINGS, _MAX_TABLES, _MAX_COLUMNS = 5, 2, 3, 6


def brief_reviews(reviews: Sequence[HostReview]) -> Iterator[str]:
    for review in reviews[:_MAX_HOSTS]:
        yield _heading(review)
        for topic, heading in HEADINGS.items():
            if findings := review.about(topic)[:_MAX_FINDINGS]:
                yield f"  {heading}:"
                yield from (f"{one.count:>7,}  {one.words}, e.g. {one.examples[0]}" for one in findings)
        if tables := sorted(review.by_table().values(), key=lambda columns: not any(c.has_fallen for c in columns)):
            yield f"  Rows, and each column's share filled{' (in the last run)' if review.last_run_at else ''}:"
            yield from map(_table_line, tables[:_MAX_TABLES])
    if reviews:
        yield f"For a host's whole review: threshr status --host {reviews[0].host}"


def full_review(review: HostReview) -> Iterator[str]:
    yield _heading(review)
    for topic, heading in HEADINGS.items():
        yield f"{heading}:{'' if review.about(topic) else ' none'}"
        for one in review.about(topic):
            yield f"{one.count:>7,}  {one.words}"
            yield from (f"{'':9}{url}" for url in one.examples)
    for table, columns in review.by_table().items():
        width = max(len(one.column) for one in columns)
        yield f"Table {table}, {counted(columns[0].rows, 'row')}:\n filled  last run"
        for column in columns:
            last = "" if column.last_share is None else percent(column.last_share)
            yield f"{percent(column.share):>7}{last:>10}  {column.column:<{width}}  e.g. {column.example}"
    yield from (f"problem: {problem}" for problem in review.problems)


def _heading(review: HostReview) -> str:
    size = f"{counted(review.content_pages, 'content page')}, {counted(review.text_length, 'character')} of text"
    last = f" ({review.last_text_length:,} at {local_time(review.last_run_at)})" if review.last_run_at else ""
    return f"Review of {review.host}: {size}{last}"


def _table_line(columns: list[ColumnShare]) -> str:
    """The columns that have lost most come first, and the example is the first one's."""
    worst_first = sorted(columns, key=lambda one: (not one.has_fallen, min(one.share - (one.last_share or 0), 0)))
    shares = [
        f"{one.column} {percent(one.share)}" + ("" if one.last_share is None else f" ({percent(one.last_share)})")
        for one in worst_first[:_MAX_COLUMNS]
    ]
    shares += [f"{len(columns) - _MAX_COLUMNS:,} more"] * (len(columns) > _MAX_COLUMNS)
    return f"{columns[0].rows:>7,}  {columns[0].table}: {', '.join(shares)}, e.g. {worst_first[0].example}"
