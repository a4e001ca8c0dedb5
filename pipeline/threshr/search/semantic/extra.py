"""Import what the extra `semantic` installs."""

from contextlib import suppress
from importlib import import_module
from typing import Any

from threshr.errors import UsageError


def extra_module(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        fix = "run `pip install 'threshr[semantic]'`, on every Dask worker too, or set search.semantic=false."
        raise UsageError(f"search by meaning needs the extra `semantic`: {error}.", fix) from error


def graph_class() -> Any:
    """USearch's index. It makes some symbols global, and importing ONNX Runtime after that ends the process."""
    with suppress(ImportError):  # another embedder may not need it
        import_module("onnxruntime")
    return extra_module("usearch.index").Index
