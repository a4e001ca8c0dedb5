"""What one DAG run is asked to do. Whoever may trigger a run may not thereby reach the server's files or secrets."""

import logging
import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from threshr.errors import UsageError, suggest
from threshr.settings.keys import split_key
from threshr.settings.loading import load_settings, parse_assignments
from threshr.store.unfinished_run import UnfinishedRun

ROUND_DAG, RECRAWL_DAG = "threshr_round", "threshr_recrawl"
DEFAULT_ROUNDS, MAX_ROUNDS = 100, 100_000
MAX_TOP_N = 10**7
MAX_SEEDS, MAX_OVERRIDES, MAX_LINE_CHARS = 1000, 100, 2000
Line = Annotated[str, Meta(max_length=MAX_LINE_CHARS)]
Addresses = Annotated[list[Line], Meta(max_length=MAX_SEEDS)]
_ADDRESSES = f"up to {MAX_SEEDS:,} addresses, one a line, each of up to {MAX_LINE_CHARS:,} characters"
_EXPECTED = {
    "name": "the crawl's name, such as my-docs",
    "seeds": _ADDRESSES,
    "like": "true or false",
    "rounds": f"a whole number from 1 to {MAX_ROUNDS:,}",
    "top_n": f"a whole number from 1 to {MAX_TOP_N:,}",
    "overrides": f"up to {MAX_OVERRIDES} lines of key=value, each of up to {MAX_LINE_CHARS:,} characters",
    "refresh": "true or false",
    "refresh_prefix": f"one address of up to {MAX_LINE_CHARS:,} characters",
    "remove_seeds": _ADDRESSES,
}
# None of these names a file, a variable or a server, or lifts a guard.
_FORM_SETTINGS = re.compile(
    r"""(generate|noise|duplicates|scoring|recrawl|patterns|store)\.\w+
    | parse\.(?!\w*_(url|file|env)$)\w+
    | scope\.(within|allow_domains|deny_domains|rules|rewrite|follow_only|keep|inherit|max_\w+)
    | fetch\.(delay|round_seconds|threads|timeout|deadline|tries|contact|user_agent|max_\w+)
    | fetch\.(robots_tokens|accept_language)
    | focus\.(like|language|mode|distance|context_layers|threshold|min_harvest)
    | render\.(mode|deadline|max_loads|megabytes)
    | index\.(backend|name|boost_tolerance|shards|replicas|timeout|retries)
    | search\.(model|boost|excluded_weight|pseudo_feedback|expansion_terms|diverse)
    | search\.(semantic|semantic_weight|min_similarity|embedding_tokens)
    | dask\.workers
    | hosts\.(within|delay|interval|include|exclude|title|headers|render|rules|max_depth|max_pages)""",
    re.VERBOSE,
)
log = logging.getLogger(__name__)


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A run is given every field, even an empty one: Airflow's form for triggering it again shows no others."""

    name: str
    seeds: Addresses | None = None
    rounds: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] = DEFAULT_ROUNDS
    top_n: Annotated[int, Meta(ge=1, le=MAX_TOP_N)] | None = None
    overrides: Annotated[list[Line], Meta(max_length=MAX_OVERRIDES)] | None = None
    like: bool = False
    refresh: bool = False
    refresh_prefix: Line | None = None
    remove_seeds: Addresses | None = None

    @classmethod
    def read(cls, params: Mapping[str, Any]) -> "Request":
        try:
            return msgspec.convert(params, cls)
        except msgspec.ValidationError as error:
            named = re.search(r"(?:field `|`\$\.)(\w+)", str(error))
            field = named[1] if named else ""
            if field in _EXPECTED:
                raise UsageError(f"the field {field} cannot be used.", f"give {_EXPECTED[field]}.") from None
            fix = suggest(field, _EXPECTED, "Fields")
            raise UsageError(f"the run's configuration cannot be used: {error}.", fix) from None

    def followed(self) -> "Request":
        """The next round's request: the settings and the limits, without what is done once."""
        return Request(self.name, rounds=self.rounds, top_n=self.top_n, overrides=self.overrides)

    def going_on_with(self, stopped: UnfinishedRun | None, *, or_refuse: bool = False) -> "Request":
        """With that run's settings, if they are open to the form, as every DAG run's must be."""
        if stopped is None or not (stopped.overrides or stopped.withheld):
            return self
        given = parse_assignments(stopped.overrides).items()
        closed = [*stopped.withheld, *(key for key, value in given if not is_open_to_the_form(split_key(key), value))]
        if closed:
            cause = f"the last run was given {closed[0]}, which a run in Airflow cannot be."
            if or_refuse:
                raise UsageError(cause, "run `threshr resume`, which prints the command that goes on.")
            log.warning("%s goes on under its own settings, since %s", self.name, cause)
            return self
        return msgspec.structs.replace(self, overrides=list(stopped.overrides))

    def sources(self) -> list[str]:
        """The lines of seeds, for `read_seeds`. Each has its scheme, so that none can be taken for a file."""
        from threshr.urls.normalise import Normaliser
        from threshr.urls.seeds import looks_like_file, typed_url

        lines = [line for line in _filled(self.seeds) if not line.startswith("#")]
        for line in filter(looks_like_file, lines):
            fix = "write it as https://example.org/. For a file of seeds, use `threshr inject`."
            raise UsageError(f"the seed {line[:200]!r} is not a URL.", fix)
        return [line if "://" in line else typed_url(line, Normaliser()) for line in lines]

    def prefix(self) -> str:
        return (self.refresh_prefix or "").strip()

    def urls_to_remove(self) -> list[str]:
        return _filled(self.remove_seeds)

    def settings(self) -> dict[str, Any]:
        chosen: dict[str, Any] = parse_assignments(_filled(self.overrides))
        load_settings(None, chosen)
        for dotted, value in chosen.items():
            if not is_open_to_the_form(split_key(dotted), value):
                fix = "give one `section.key=value` a line. Files, variables, servers and guards go in the crawl's "
                raise UsageError(f"{dotted[:200]} cannot be set from the form.", f"{fix}threshr.toml or the DAG file.")
        if self.like and not self.sources():
            raise UsageError("the seeds are called examples, but there are none.", "give their addresses under Seeds.")
        return chosen | ({"generate.top_n": self.top_n} if self.top_n else {})


def in_the_forms_terms(error: UsageError) -> UsageError:
    where = "Other settings" if error.where.startswith("--set ") else error.where
    return UsageError(error.cause, error.fix, where)


def is_open_to_the_form(key: tuple[str, ...], value: str) -> bool:
    if key == ("dask", "scheduler"):
        return value in ("auto", "local")
    named = key[:1] + key[2:3] if key[0] == "hosts" else key[:2]
    return bool(_FORM_SETTINGS.fullmatch(".".join(named)))


def _filled(lines: list[str] | None) -> list[str]:
    return [line.strip() for line in lines or () if line.strip()]
