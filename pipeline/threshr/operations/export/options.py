"""Refuse the options of an export that do not go together, before anything is written."""

from collections.abc import Collection
from pathlib import Path

from threshr.errors import UsageError, suggest

FORMATS = ("jsonl", "csv", "parquet", "markdown", "llms-txt", "warc")
_TABLE_FORMATS = ("csv", "jsonl", "parquet")
_OF_PAGES = ("duplicates", "since", "chunks", "kind", "cursor", "overlap", "no-links", "no-images", "vectors", "full")
_OF_CHANGES = ("since", "cursor")


def checked_format(format: str | None, folder: str | None, given: Collection[str]) -> str:
    """The format to write. `given` names the options that are set, as the command line spells them."""
    if format is None:
        format = "markdown" if folder else "jsonl"
    if format not in FORMATS:
        raise UsageError(f'there is no export format "{format}".', suggest(format, FORMATS, "Formats"))
    if folder:
        _check_folder(format, folder, given)
    if "table" in given:
        _check_table(format, given)
    else:
        _check_pages(format, given)
    return format


def _check_folder(format: str, folder: str, given: Collection[str]) -> None:
    if format != "markdown":
        llms_name = "llms-full.txt" if "full" in given else "llms.txt"
        example = Path(folder, {"llms-txt": llms_name, "warc": "pages.warc.gz"}.get(format, f"pages.{format}"))
        raise UsageError(f"is a folder, and {format} is one file.", f"name the file, as in -o {example}.", folder)
    if option := _first(("table", "chunks", "fields"), given):
        cause = f"a folder gets a Markdown file for each whole page, so --{option} does not go with it."
        raise UsageError(cause, f"name a file, or leave out --{option}.")
    if option := _first(_OF_CHANGES, given):
        fix = f"leave out --{option}. Only the files that changed are written anyway."
        raise UsageError("a folder holds all of an export's pages, not only the changes.", fix)


def _check_table(format: str, given: Collection[str]) -> None:
    if option := _first(_OF_PAGES, given):
        raise UsageError(f"--{option} is for pages, not for a table's rows.", f"leave out --{option} or --table.")
    if format not in _TABLE_FORMATS:
        raise UsageError(f'a table cannot be written as "{format}".', "use --format csv, jsonl or parquet.")


def _check_pages(format: str, given: Collection[str]) -> None:
    is_chunked = "chunks" in given
    if format == "llms-txt" and (option := _first(_OF_CHANGES, given)):
        raise UsageError("llms.txt describes a site as it is, not its changes.", f"leave out --{option}.")
    if "full" in given and format != "llms-txt":
        raise UsageError("only llms.txt has a full form.", "add --format llms-txt, or leave out --full.")
    if "overlap" in given and not is_chunked:
        raise UsageError("only chunks can overlap.", "add --chunks, or `chunk_words` in Python.")
    if is_chunked and format not in ("jsonl", "markdown"):
        raise UsageError(f"chunks cannot be written as {format}.", "use --format jsonl or --format markdown.")
    if "fields" in given and (format not in ("csv", "jsonl") or is_chunked):
        fix = "use --format csv or jsonl, without --chunks."
        raise UsageError("fields can be chosen only for a table of whole pages.", fix)
    if "vectors" in given and not (is_chunked and format == "jsonl"):
        raise UsageError("only chunks in JSON lines can have vectors.", "use --chunks and --format jsonl.")
    if "cursor" in given and format != "jsonl":
        raise UsageError(f"{format} has no place for the next cursor.", "use --format jsonl, or --since.")


def _first(options: tuple[str, ...], given: Collection[str]) -> str | None:
    return next((option for option in options if option in given), None)
