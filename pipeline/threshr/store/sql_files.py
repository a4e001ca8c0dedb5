"""The queries in sql/, and what each declares in its opening comments. docs/developing.md explains the headers."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, reduce
from itertools import takewhile

from threshr.shipped import shipped, sql_text
from threshr.store.database import quoted

_DECLARATION = re.compile(r"^-- (Reads|Takes|Columns|Only with|Otherwise|Materialized): (.*)$", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\$(?P<value>[a-z][\w.]*)|\{\{(?P<expression>[\w.]+)\}\}")
_TABLE = r"\b(?P<keyword>(?<!distinct )from|join)\s+(?P<table>\w+)\b(?!\.)(?P<alias>\s+as\b)?"
_SUBSTITUTED = re.compile(f"{_PLACEHOLDER.pattern}|{_TABLE}")
_NOT_MODELS = ("expressions", "format_2", "noise", "ready", "web")


@dataclass(frozen=True, slots=True)
class Relation:
    """Rows that a query can read."""

    source: str  # what follows `from`
    rows: int | None = field(default=None, compare=False)  # their number, if it is known without a query


def filtered(rows: Relation, where: str) -> Relation:
    return rows if rows.rows == 0 else Relation(f"(select * from {rows.source} where {where})")


def replaced(rows: Relation, column: str) -> Relation:
    """`column` is as in `true as stale`."""
    return Relation(f"(select * replace ({column}) from {rows.source})", rows.rows)


def union(*parts: Relation) -> Relation:
    parts = tuple(part for part in parts if part.rows != 0) or parts[:1]
    if len(parts) == 1:
        return parts[0]
    return Relation("(" + " union all by name ".join(f"select * from {part.source}" for part in parts) + ")")


def no_rows(columns: Mapping[str, str]) -> Relation:
    nulls = ", ".join(f'null::{kind} as "{name}"' for name, kind in columns.items())
    return Relation(f"(select {nulls} where false)", 0)


class Expression(str):
    """SQL that is pasted into a query, such as a scoring filter's. Never crawled or typed text."""


def literal(value: object) -> str:
    """A value as SQL. DuckDB would plan a query twice if its values were bound."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value)
        case int():
            return str(int(value)) if value >= 0 else f"({int(value)})"
        case float():
            return f"({value:.17e})" if math.isfinite(value) else f"('{value}'::double)"
        case datetime():
            return f"('{value.isoformat()}'::timestamptz)"
        case str():
            return (
                f"concat_ws(chr(0), {', '.join(map(quoted, value.split(chr(0))))})" if "\0" in value else quoted(value)
            )
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return f"map({literal(list(value))}, {literal(list(value.values()))})"
    raise TypeError(f"{value!r} is no value for SQL")


@dataclass(frozen=True)
class SqlFile:
    path: str
    text: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def description(self) -> str:
        """Its purpose and grain."""
        opening = takewhile(lambda line: line.startswith("-- "), self.text.splitlines())
        return " ".join(line.removeprefix("-- ") for line in opening if not _DECLARATION.match(line))

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The stored tables and the models that it reads."""
        return self._declared("Reads")

    @cached_property
    def takes(self) -> tuple[str, ...]:
        """The relations that Python gives it."""
        return self._declared("Takes")

    @cached_property
    def columns(self) -> dict[str, str]:
        return dict(column.split(" ", 1) for column in self._declared("Columns"))

    @cached_property
    def driver(self) -> str | None:
        """The relation without whose rows it is not run. It is then its `otherwise`, or else empty."""
        return next(iter(self._declared("Only with")), None)

    @cached_property
    def otherwise(self) -> str | None:
        return next(iter(self._declared("Otherwise")), None)

    @cached_property
    def materialized(self) -> str:
        """A `table` is computed once, and a `view` at each use. `if small` is a table only in a small crawl."""
        is_shown = self.path.startswith(("state/", "views/", "format_2/"))
        return next(iter(self._declared("Materialized")), "view" if is_shown else "table")

    @cached_property
    def code(self) -> str:
        """Its query without comments, and with the shared expressions in place."""
        shared = sql_folder("expressions")
        text = re.sub(r"(?:^| )-- .*", "", self.text, flags=re.MULTILINE)
        return re.sub(r"\{\{(\w+)\}\}", lambda found: shared[found[1]].code if found[1] in shared else found[0], text)

    @cached_property
    def parameters(self) -> frozenset[str]:
        return frozenset((value or sql).partition(".")[0] for value, sql in _PLACEHOLDER.findall(self.code))

    def query(self, inputs: Mapping[str, Relation], parameter: Callable[[str], object]) -> str:
        """The query with its inputs and its parameters in place. It is one pass, so no value is read as SQL."""

        def substituted(found: re.Match[str]) -> str:
            if table := found["table"]:
                rows = inputs.get(table)
                return f"{found['keyword']} {rows.source}{found['alias'] or f' as {table}'}" if rows else found[0]
            name, *attributes = (found["value"] or found["expression"]).split(".")
            value = reduce(getattr, attributes, parameter(name))
            if found["value"]:
                return literal(value)
            if not isinstance(value, Expression):
                raise TypeError(f"sql/{self.path}.sql needs an expression for {found['expression']}")
            return value

        return "".join(part if isinstance(part, str) else substituted(part) for part in self._parts)

    @cached_property
    def _parts(self) -> list[str | re.Match[str]]:
        """Its code, cut where something may be put in."""
        parts: list[str | re.Match[str]] = []
        end = 0
        for found in _SUBSTITUTED.finditer(self.code):
            parts += [self.code[end : found.start()], found]
            end = found.end()
        return [*parts, self.code[end:]]

    def _declared(self, kind: str) -> tuple[str, ...]:
        lines = (names for its_kind, names in _DECLARATION.findall(self.text) if its_kind == kind)
        return tuple(name for names in lines for name in re.split(r", (?![^(]*\))", names))


@cache
def sql_file(path: str) -> SqlFile:
    """The query in `sql/<path>.sql`."""
    return SqlFile(path, sql_text(path))


@cache
def sql_folder(name: str) -> dict[str, SqlFile]:
    return {file.stem: sql_file(f"{name}/{file.stem}") for file in sorted((shipped("sql") / name).glob("*.sql"))}


@cache
def model_paths() -> dict[str, str]:
    """The file that defines each name."""
    root = shipped("sql")
    paths = (file.relative_to(root).with_suffix("") for file in root.rglob("*.sql"))
    return {path.name: path.as_posix() for path in paths if path.parts[0] not in _NOT_MODELS}


def model(name: str) -> SqlFile | None:
    return sql_file(model_paths()[name]) if name in model_paths() else None


@cache
def dependencies(name: str) -> frozenset[str]:
    """A name, with every relation and parameter that its rows depend on, directly or not."""
    if (file := model(name)) is None:
        return frozenset([name])
    inputs = filter(None, (*file.reads, *file.takes, file.driver, file.otherwise))
    return file.parameters.union([name], *map(dependencies, inputs))


def public_views() -> dict[str, SqlFile]:
    return sql_folder("views")


def ready_queries() -> dict[str, SqlFile]:
    return sql_folder("ready")
