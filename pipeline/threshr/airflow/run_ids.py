"""The ids of the runs that threshr starts, such as `docs__round-2__5f0c…`.

A run's place in its chain is in its id and not in its configuration, since Airflow offers to trigger that again.
"""

import hashlib
import re

SCHEDULED = "recrawl"
_OWN = re.compile(r".+__(?:round-(?P<place>[1-9]\d{0,5})|(?P<purpose>[a-z]+))__[0-9a-f]{12}")


def first_run_id(name: str, purpose: str, origin: str) -> str:
    """It follows from its `origin`, so that Airflow refuses it if the same thing is asked for twice."""
    return f"{name}__{purpose}__{digest(origin)}"


def next_run_id(name: str, run_id: str) -> str:
    return first_run_id(name, f"round-{place_in_chain(run_id) + 1}", run_id)


def place_in_chain(run_id: str) -> int:
    return int(own["place"] or 1) if (own := _OWN.fullmatch(run_id)) else 1


def is_from_form(run_id: str) -> bool:
    """Or from the REST API."""
    return not _OWN.fullmatch(run_id)


def is_scheduled(run_id: str) -> bool:
    return bool((own := _OWN.fullmatch(run_id)) and own["purpose"] == SCHEDULED)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
