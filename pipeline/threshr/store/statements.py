"""Parse each query once. Every round runs the same ones, and in a small round parsing is a fifth of their cost."""

import itertools
import threading

import duckdb

MAX_STATEMENTS = 500
_statements: dict[str, duckdb.Statement] = {}


def parsed(db: duckdb.DuckDBPyConnection, query: str) -> duckdb.Statement:
    """The query's one statement, which any connection can run."""
    if (statement := _statements.get(query)) is None:
        [statement] = db.extract_statements(query)
        if "read_parquet" not in query:  # no file is read the same way for long
            if len(_statements) >= MAX_STATEMENTS:
                _statements.clear()
            _statements[query] = statement
    return statement


class SchemaNames:
    """Names for scratch schemas. They are used again, so that a query's text is the same in every round."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._lock = threading.Lock()

    def take(self) -> str:
        with self._lock:
            name = next(name for number in itertools.count() if (name := f"scratch_{number}") not in self._taken)
            self._taken.add(name)
        return name

    def give_back(self, name: str) -> None:
        with self._lock:
            self._taken.discard(name)


schema_names = SchemaNames()
