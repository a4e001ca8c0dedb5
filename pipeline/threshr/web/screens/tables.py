"""Tables: the crawl's tables, the rows of one, and its download."""

import tempfile
from collections.abc import Iterator
from itertools import islice
from math import ceil
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from threshr.operations.catalog import NO_TABLES, column_named, layout_named, typed_columns
from threshr.operations.table_rows import Paging, shown_rows
from threshr.web.inputs import Parameters
from threshr.web.rendering import render
from threshr.web.shown import Shown

PAGE_SIZE, MAX_LISTED = 50, 200
_DOWNLOADS = {
    "csv": ("CSV", "text/csv; charset=utf-8"),
    "jsonl": ("JSON lines", "application/jsonl"),
    "parquet": ("Parquet", "application/vnd.apache.parquet"),
}
router = APIRouter()


class Asked(Parameters):
    name: str = ""
    sort: str = ""  # a column, after a minus for the greatest first
    page: int = Field(1, ge=1, le=10**7)


@router.get("/tables")
def tables(request: Request, shown: Shown, asked: Annotated[Asked, Query()]) -> Response:
    layouts, stale_pages = shown.catalog()
    if not asked.name:
        listed = [layout.table for layout in islice(layouts.values(), MAX_LISTED)]
        return render(request, "tables", tables=listed, count=len(layouts), stale_pages=stale_pages, why_none=NO_TABLES)
    layout = layout_named(layouts, asked.name)
    sort = asked.sort or "url"
    sort_by = column_named(layout.table, sort.removeprefix("-"))
    last_page = ceil(layout.table.rows / PAGE_SIZE)
    if asked.page > last_page:
        raise HTTPException(404, f"The table ends at page {last_page:,}.")
    offset = (asked.page - 1) * PAGE_SIZE
    rows = shown.read(lambda: shown_rows(shown.workspace, layout, Paging(sort, offset, PAGE_SIZE)))
    return render(
        request,
        "table",
        screen="tables",
        table=layout.table,
        columns=typed_columns(layout.table),
        rows=rows,
        asked=asked,
        sort_by=sort_by,
        descending=sort.startswith("-"),
        offset=offset,
        last_page=last_page,
        downloads={format: label for format, (label, _) in _DOWNLOADS.items()},
        stale_pages=stale_pages,
    )


@router.get("/download")
def download(shown: Shown, table: str = "", format: str = "csv") -> Response:
    def written() -> IO[bytes]:
        """To a file first, so that a failure is an error page, and not a download that is cut short."""
        file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            shown.crawl.export(file, format, table=table)
        except BaseException:
            file.close()
            raise
        return file

    file = shown.read(written)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(table, safe='')}.{format}",
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(_content(file), headers=headers, media_type=_DOWNLOADS[format][1])


def _content(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")
