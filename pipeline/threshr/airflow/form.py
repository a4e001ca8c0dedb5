"""The trigger form of `threshr_round`.

No field has a pattern, since Airflow would answer a mistake with the regex. `Request` explains it in words instead.
"""

from airflow.sdk import Param

from threshr.airflow import request


def round_form() -> dict[str, Param]:
    return {
        "name": Param(
            type="string",
            title="Crawl name",
            description="Such as my-docs: lower-case letters and digits, joined by dashes, dots or underscores. "
            "A new name starts a crawl, and a known one goes on with it.",
        ),
        "seeds": _lines(
            "Seeds",
            "Where to start: one address a line, such as example.org. "
            "The crawl follows links within these sites. A known crawl needs none.",
        ),
        "like": Param(
            False,
            type="boolean",
            title="The seeds are examples",
            description="Crawl for more pages like them, from now on. "
            "A new crawl may go to any site, and a known one keeps its scope.",
        ),
        "rounds": Param(
            request.DEFAULT_ROUNDS,
            type="integer",
            title="Round limit",
            description="Each round is one run, and follows links one step further. "
            "Rounds go on until nothing is left to fetch, or this many have run.",
            minimum=1,
            maximum=request.MAX_ROUNDS,
        ),
        "top_n": Param(
            None,
            type=["integer", "null"],
            title="Pages a round (topN)",
            description="The most pages that one round fetches, best first. Empty keeps the crawl's own setting.",
            minimum=1,
            maximum=request.MAX_TOP_N,
        ),
        "overrides": _lines(
            "Other settings",
            "One key=value a line, such as fetch.delay=2 or scope.max_pages=500. "
            "A new crawl keeps them. For a known crawl they last for these rounds.",
        ),
        "refresh": Param(
            False,
            type="boolean",
            title="Refresh now",
            description="Fetch every page of a known crawl again, whether or not it is due.",
        ),
        "refresh_prefix": Param(
            None,
            type=["string", "null"],
            title="Refresh only under",
            description="Fetch again only the pages whose address starts so, such as example.org/news/.",
        ),
        "remove_seeds": _lines(
            "Seeds to remove",
            "One address a line. Pages that only these seeds brought into the scope leave the index, and stay stored.",
        ),
    }


def _lines(title: str, description: str) -> Param:
    return Param(None, type=["array", "null"], title=title, description=description, items={"type": "string"})
