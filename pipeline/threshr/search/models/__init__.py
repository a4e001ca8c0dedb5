"""The probabilistic models that re-weight or re-order the default ranking, over either back end."""

from pkgutil import resolve_name
from typing import Any

# By the setting that turns each on. Nothing imports their modules, so the default ranking cannot come to need them.
_OPTIONAL = {
    "bim": "threshr.search.models.bim:bim_clauses",
    "diverse": "threshr.search.models.diversity:diversify",
}


def optional_model(name: str) -> Any:
    return resolve_name(_OPTIONAL[name])
