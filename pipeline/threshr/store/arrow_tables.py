"""Turn Python rows into Arrow tables, by the SQL types of their columns."""

from typing import Any

import msgspec

from threshr.store.schemas import TIME


def arrow_type(sql_type: str) -> Any:
    import pyarrow as pa

    if sql_type.endswith("[]"):
        return pa.list_(arrow_type(sql_type[:-2]))
    if sql_type.startswith("struct("):
        members = (member.split() for member in sql_type[7:-1].split(","))
        return pa.struct([(name, arrow_type(kind)) for name, kind in members])
    names = {"text": "string", "blob": "binary", "boolean": "bool", "smallint": "int16", "integer": "int32"}
    names |= {"bigint": "int64", "ubigint": "uint64", "double": "float64"}
    return pa.timestamp("us", "UTC") if sql_type == TIME else pa.type_for_alias(names[sql_type])


def arrow_table(columns: dict[str, str], rows: Any) -> Any:
    """Build a table from dicts, or from tuples or structs in the order of `columns`."""
    import pyarrow as pa

    schema = pa.schema([(name, arrow_type(kind)) for name, kind in columns.items()])
    if not rows or isinstance(rows[0], dict):
        return pa.Table.from_pylist(rows, schema)
    if isinstance(rows[0], msgspec.Struct):
        rows = map(msgspec.structs.astuple, rows)
    return pa.table(list(zip(*rows, strict=True)), schema=schema)
