"""Print what `crawl --dry-run` found."""

from collections.abc import Iterator

import click

from threshr.cli.output import print_table, say
from threshr.output.wording import counted, shortened, value_in_words
from threshr.records.previews import CHANGES, Preview, Sample
from threshr.records.printable import printable

_MAX_CHARS = 110


def print_preview(preview: Preview) -> None:
    if preview.urls or not preview.effects:
        print_table(["url", "effect", "reason"], [row.values() for row in preview.urls])
    about = "About " if preview.is_estimate else ""
    for at, effect in enumerate(preview.effects):
        lines = [""] * bool(at or preview.urls) + [
            f"{about}{counted(effect.pages, 'page')} would {CHANGES[effect.change]}:"
        ]
        click.echo(printable("\n".join([*lines, *(line for sample in effect.samples for line in _lines(sample))])))
    for note in preview.notes:
        say(note)
    changed = len({url for effect in preview.effects for url in effect.urls})
    pages = f"{'At least ' * preview.is_estimate}{counted(changed, 'stored page')}"
    say(f"{pages} and {counted(len(preview.urls), 'URL')} would change. Nothing was fetched or written.")


def _lines(sample: Sample) -> Iterator[str]:
    yield f"  {sample.url}" + (f", and {sample.alike:,} more in the same way" if sample.alike else "")
    for sign, lines in (("-", sample.lost), ("+", sample.gained)):
        yield from (f"    {sign} {shortened(line, _MAX_CHARS)}" for line in lines)
    if sample.more_lines:
        yield f"    and {counted(sample.more_lines, 'more line')}"
    for name, values in sample.values.items():
        old, new = (shortened(value_in_words(one), 80) for one in values)
        yield f"    {' '.join(name.split())}: {old} -> {new}"
