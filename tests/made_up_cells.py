"""A crawl whose pages are only the cells that a test makes up."""

import zlib

from threshr.execution.workspace import Workspace
from threshr.pages.version import PARSER_VERSION
from threshr.records.cells import Cell
from threshr.store.batches import write_rows
from threshr.store.commits import PendingCommit
from threshr.store.folder import CrawlFolder
from threshr.store.schemas import STATE
from threshr.store.segments import Segment
from threshr.store.shell_tables import write_table_views

ORIGIN = "http://farm.test"


def cell(text, type="text", value=None, unit="", measure="", scale=1.0, origin="label", block=None):
    return Cell("", 0, 0, "", 0, text, type, value, unit, measure, scale, origin, block)


def amount(text, value, unit="", measure="", scale=1.0, type="number", **others):
    return cell(text, type, str(value), unit, measure, scale, **others)


def row(table, columns, number=0, key=None):
    """The cells of one row. A value is a cell, a text, or a list of texts. Rows that say the same have one key."""
    cells = []
    for name, value in columns.items():
        if isinstance(value, list):
            cells += [cell(item, "list")._replace(column_name=name) for item in value]
        elif value is not None:
            cells.append((cell(value) if isinstance(value, str) else value)._replace(column_name=name))
    key = zlib.crc32(repr(cells).encode()) if key is None else key
    return [one._replace(table_name=table, row_number=number, row_key=key, position=at) for at, one in enumerate(cells)]


def set_pages(crawl, pages, **documents):
    """Make `pages`, a list of cells for each path, all that the crawl holds. A keyword gives a column by path."""
    workspace = Workspace.open(CrawlFolder(crawl.location))
    with workspace.tables() as tables:
        segment, commit = Segment(workspace.folder, tables.commit.last_segment + 1), PendingCommit(tables)
        parses = [
            {"url": ORIGIN + path, "cells": cells and [one._asdict() for one in cells]} for path, cells in pages.items()
        ]
        usual = {"host": "farm.test", "searchable": True, "page_kind": "content", "parse_segment": segment.number}
        usual |= {"body_segment": 0, "parser": workspace.parse_fingerprint, "parser_version": PARSER_VERSION}
        rows = [
            usual | {"url": ORIGIN + path} | {name: own[path] for name, own in documents.items() if path in own}
            for path in pages
        ]
        commit.add({"parses": write_rows(segment, "parses", parses)})
        commit.replace("documents", tables.put(STATE["documents"], rows))
        commit.finish("update", logs_changes=False, last_segment=segment.number)
    with workspace.tables() as tables:
        write_table_views(tables)
