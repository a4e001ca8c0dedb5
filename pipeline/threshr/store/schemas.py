"""The columns of every stored table.

A table may gain a column, which older files read as null. Any other change needs a migration: see docs/developing.md.
"""

from typing import Annotated, Any, get_args, get_origin, get_type_hints

import msgspec

from threshr.records.pages import Outlink, ParsedPage, Sentence
from threshr.store.manifest import Shard

TIME = "timestamptz"
PAIRS = "struct(name text, value text)[]"
ROBOTS = "struct(origin text, text text, expires_at double, problem text)[]"
WITNESSES = (
    "struct(url text, lines text[], size bigint, shows_logout boolean, shows_login boolean, has_teaser boolean,"
    " obeys_robots boolean, was_denied boolean)[]"
)
_SQL_TYPES = {str: "text", bool: "boolean", int: "bigint", float: "double", list[str]: "text[]", list[int]: "bigint[]"}


def columns_of(record: type[msgspec.Struct]) -> dict[str, str]:
    """A record's fields as columns. `Annotated[int, "integer"]` names a type other than the usual."""

    def sql_type(hint: Any) -> str:
        if get_origin(hint) is Annotated:
            return str(get_args(hint)[1])
        return _SQL_TYPES.get(hint) or sql_type(get_args(hint)[0])  # of `X | None`

    return {name: sql_type(hint) for name, hint in get_type_hints(record, include_extras=True).items()}


# The files of these lie in the generation of the commit that wrote them. Most are rewritten whole when they change.
STATE: dict[str, dict[str, str]] = {
    # Queries read it as `crawldb`, which adds what a closed shard's URLs have been paid since.
    "shard_urls": {
        "url": "text",
        "host": "text",
        "status": "text",  # of the last fetch: new, fetched, redirected, gone, blocked, skipped or failed
        "reason": "text",
        "filtered": "text",  # why the filters refuse it
        "excluded": "text",  # that, or the limit that it is past
        "follow_only": "boolean",
        "is_seed": "boolean",
        "is_sitemap": "boolean",
        "is_added": "boolean",  # brought in, and never fetched
        "metadata": "text",
        "depth": "integer",
        "barren": "integer",  # steps since the last page with new text, weighted as in update/discovery/
        "found_round": "integer",
        "score": "double",
        "cash": "double",
        "paid": "double",  # cash sent along its present links, kept so that it can be taken back
        "paid_round": "integer",
        "next_fetch_at": TIME,
        "due_reason": "text",  # user or sitemap, if either asked for the next fetch
        "interval_seconds": "double",
        "interval_is_fixed": "boolean",
        "fetched_at": TIME,
        "downloaded_at": TIME,
        "http_status": "smallint",
        "etag": "text",
        "last_modified": "text",
        "redirect_to": "text",
        "lastmod": TIME,
        "lastmod_doubted": "boolean",  # the page changed, and no sitemap has said so yet
        "tries": "integer",
        "failures": "integer",
        "failing_since": TIME,
        "held_since": TIME,  # when the deletion guard deferred its deletion
        "outage_since": TIME,  # the same, but kept after the hold ends, until the page is seen to change
        "promise": "double",  # how soon a focused crawl should fetch it
        "off_focus": "text",  # why the focus refuses it
        "patterns": "text[]",  # as urls/shapes.py gives them
        "found_via": "text",  # the page or redirect that first led to it
        "is_listed": "boolean",  # by a sitemap or a feed
        "is_named": "boolean",  # by a `+` rule
        "seed_metadata": "text",  # of the seed that it was found from
        "link_verdict": "smallint",  # whether its links would do harm, as records/harm.py numbers it
        "is_allowed": "boolean",  # all the same, by a `+` rule
        "shard": "integer",
        "fetch_seconds": "double",  # what its last fetch took
        "sampled_at": TIME,  # when it was chosen to be fetched in spite of its patterns
    },
    # What is stored for a URL. The row outlives the page, so that `export --since` can tell of its deletion.
    "documents": {
        "url": "text",
        "host": "text",
        "kind": "text",
        "type": "text",
        "first_round": "integer",
        "body_segment": "integer",
        "parse_segment": "integer",
        "anchor_segment": "integer",
        "body_hash": "text",
        "text_hash": "bigint",
        "content_hash": "bigint",
        "anchor_hash": "bigint",
        "sketch": "ubigint",  # SimHash
        "skeleton": "bigint",  # hash of the text without digits
        "canonical": "text",
        "parser": "text",  # fingerprint of the settings that it was parsed under
        "stale": "boolean",
        "problem": "text",  # why the parse is no searchable page
        "hidden": "text",  # that, or any other reason why it is not in `pages`
        "duplicate_of": "text",
        "near_duplicate_of": "text",
        "searchable": "boolean",
        "was_searchable": "boolean",
        "init_score": "double",
        "boost": "double",
        "changed_at": TIME,
        "parser_version": "integer",  # of the code that parsed it
        "parsed_at": TIME,
        "error": "text",  # what went wrong in reading or cleaning it
        "page_kind": "text",
        "text_length": "bigint",
        "expires_at": TIME,
        "contained_in": "text",  # the page of which it is a copy or a part
        "edited_at": TIME,  # when the site last changed it, or brought it back
        "noted_boost": "double",  # its boost when that last moved by enough to tell the index
        "boost_commit": "integer",
        "anchors_commit": "integer",
        "first_seen_at": TIME,
        "last_title": "text",  # for the log of changes
        # The deletion guard's memory. sql/update/guard/rechecked_pages.sql explains the columns.
        "checked_in": "integer",
        "replaced_at": TIME,
        "fate": "text",
        "copy_hash": "bigint",
        "demerits": "bigint[]",
        "seeming_kind": "text",  # as parsed. `page_kind` is what its host has made of it
        "is_kind_ruled": "boolean",
        "verdict": "text",  # copy, or as sql/update/verdicts/page_verdicts.sql gives it
        "is_judged": "boolean",  # since it was last parsed
        "prose_length": "bigint",  # of its sentences, without those that its host repeats as labels
        "gave": "text",  # its `verdict` when a searchable body was first replaced or dropped
        "truncated": "text",  # what was left out of it, as past a limit
        "matched_rules": "text[]",  # the user's selectors and rules that found something in it
        # What its verdict rests on, as sql/update/verdicts/page_measures.sql gives it.
        "measures": "struct(own_length bigint, own_prose bigint, quoted_prose bigint, unlisted_prose bigint)",
    },
    "host_states": {
        "host": "text",
        "unit": "text",
        "next_allowed_at": "double",
        "backoff": "double",
        "crawl_delay": "double",
        "paused_until": "double",
        "pause_reason": "text",
        "pauses": "integer",
        "silent_rounds": "integer",
        "robots": ROBOTS,
        "sitemaps": "text[]",
        "lastmod_lied": "boolean",
        "rendered_layouts": "text[]",
        "static_layouts": "text[]",
        "refused_login": "text",
        "witnesses": WITNESSES,
        "public_pages": "integer",
        "stopped_patterns": "text[]",
        "unreviewed_answers": "integer",  # since its template and patterns were last looked at
        "sitemap_guessed_at": "double",
        "sheet_segments": "integer[]",
    },
    "models": {
        "host": "text",
        "model": "text",  # null: too little evidence
        "description": "struct(kind text, region text, example text, pages integer, share double, reason text)[]",
        "sample": "bigint[]",
        "learner": "text",  # fingerprint of the settings that it was learnt under
        "is_behind": "boolean",  # the sample has changed enough to learn again before the crawl ends
        "learner_version": "integer",  # of the code that learnt it
        "error": "text",  # why learning failed
    },
    "round_log": {
        "round": "integer",
        "started_at": TIME,
        "finished_at": TIME,
        "listed": "integer",
        "fetched": "integer",
        "unchanged": "integer",
        "redirected": "integer",
        "gone": "integer",
        "skipped": "integer",
        "failed": "integer",
        "changed": "integer",
        "held": "integer",
        "discovered": "integer",
        "bytes": "bigint",
    },
    "focus_pages": {
        "url": "text",
        "round": "integer",
        "text_hash": "bigint",
        "is_example": "boolean",
        "mark": "boolean",
        "in_language": "boolean",  # null: its language is unknown
        "relevance": "double",
        "on_topic": "boolean",
        "topic": "text",
        "layer": "integer",
        "hub": "double",
        "verdict_commit": "integer",  # the last that changed what the index holds of this row
    },
    "focus_weights": {"term": "text", "weight": "double"},
    # sql/update/patterns/next_patterns.sql explains the columns.
    "pattern_evidence": {
        "host": "text",
        "pattern": "text",
        **dict.fromkeys(["tried", "content", "leads", "repeats", "useless", "quota"], "bigint"),
        "example": "text",
        "last_tried_at": TIME,
        "alias_regex": "text",
        "yield": "double",
        "seconds": "double",
    },
    # Each commit appends to it. sql/changes/new_changes.sql explains the columns.
    "change_log": {
        "url": "text",
        "host": "text",
        "commit": "integer",
        "round": "integer",
        "changed_at": TIME,
        "change": "text",
        "reason": "text",
        "content_hash": "bigint",
        "score": "double",
        "title": "text",
        "previous_title": "text",
        "previous_hash": "bigint",
    },
    # Each commit appends a row for each page whose accepted body it changes. A page that was dropped has no body.
    "page_versions": {
        "url": "text",
        "host": "text",
        "accepted_at": TIME,
        "body_segment": "integer",
        "body_hash": "text",
    },
    # Each commit appends the pages that it edits or removes, as they were last parsed.
    "replaced_pages": {
        "url": "text",
        "host": "text",
        "commit": "integer",
        "seen_at": TIME,
        "replaced_at": TIME,
        "kind": "text",
        "title": "text",
        "text": "text",
        "text_hash": "bigint",
        "fields": "text",
        "body_hash": "text",
        "read_under": "text",  # the parser's fingerprint and version, unless it is HTML
    },
    # Each host and its searchable pages at the end of the latest run that changed it, and at the end of the one before,
    # which `is_earlier`. The models in sql/review/ explain the columns.
    "host_figures": {
        "host": "text",
        "is_earlier": "boolean",
        "measured_at": TIME,
        "rounds": "integer",
        "pages": "bigint",
        "shown_columns": "text[]",
        "user_names": "text[]",  # those that the settings gave to tables and columns
        "fruitful_patterns": "text[]",
        "has_fall": "boolean",  # so that a check need not compare the pages of the other hosts
    },
    "page_figures": {
        "url": "text",
        "host": "text",
        "is_earlier": "boolean",
        "parsed_at": TIME,
        "edited_at": TIME,
        "parser": "text",
        "parser_version": "integer",
        "content_hash": "bigint",
        "page_kind": "text",
        "text_length": "bigint",
        "is_held": "boolean",
        "filled": "struct(key text, value bigint)[]",
    },
    # What a round's links brought the URLs of closed shards.
    "inbox": {
        "shard_key": "text",  # its host and its URL
        "commit": "integer",
        "depth": "integer",
        "barren": "integer",
        "is_sitemap": "boolean",
        "is_listed": "boolean",
        "lastmod": TIME,
        "metadata": "text",
        "seed_metadata": "text",
        "found_via": "text",
        "anchor": "text",
        "link_verdict": "smallint",
        "cash": "double",
    },
    # The seeded, added and removed URLs. A round needs the seeds for its scope, and no fetch could bring any back.
    "user_urls": {
        "url": "text",
        "host": "text",
        "is_seed": "boolean",
        "is_added": "boolean",
        "filtered": "text",
        "metadata": "text",
    },
}
SHARDED = ("shard_urls", "documents")  # one file for each shard
SHARD_COLUMNS = columns_of(Shard)

# The columns that are still read of the tables that only formats 1 and 2 have.
_STAMP = {"stamp": "integer"}  # the commit that wrote the row
FORMAT_2 = dict.fromkeys(["hot_urls", "range_urls", "url_deltas"], STATE["shard_urls"] | _STAMP)
FORMAT_2 |= dict.fromkeys(
    ["hot_documents", "range_documents", "document_deltas"], STATE["documents"] | _STAMP | {"kept_until": TIME}
)
FORMAT_2 |= {
    "copied_user_urls": STATE["user_urls"],
    "url_ranges": {"first_url": "text", "merged_in": "bigint"},
    "settlements": _STAMP | dict.fromkeys(["kept", "dividend", "score_dividend"], "double"),
    "link_deltas": STATE["inbox"] | _STAMP | {"url": "text", "is_harmful": "boolean"},
    "recent_losses": STATE["page_versions"] | {"lost_at": TIME, "fate": "text"},
    **{name: {} for name in ("queued_urls", "queued_documents", "cold_evidence")},
}
# What formats 1 and 2 stored in these tables, and is no longer read.
DROPPED = {"parses": "parents", "pattern_evidence": "inert_regex"}

# Written once, into a segment. A `segment` column comes from the folder's name, or from a joined file's `origin`.
SEGMENT: dict[str, dict[str, str]] = {
    "responses": {
        "url": "text",
        "host": "text",
        "round": "integer",
        "fetched_at": TIME,
        "outcome": "text",
        "reason": "text",
        "detail": "text",
        "is_robots": "boolean",
        "via": "text",
        "hops": "integer",
        "seconds": "double",
        "address": "text",
        "request_headers": PAIRS,
        "http_version": "text",
        "http_status": "smallint",
        "http_reason": "text",
        "headers": PAIRS,
        "content_type": "text",
        "etag": "text",
        "last_modified": "text",
        "redirect_to": "text",
        "size": "bigint",
        "body_hash": "text",
        "has_body": "boolean",
        "body": "blob",
        "rendered": "blob",
        "is_sheet": "boolean",
        "styles": "text",
    },
    "parses": columns_of(ParsedPage),
    "outlinks": columns_of(Outlink),
    "sentences": columns_of(Sentence),
    "inlink_anchors": {"url": "text", "anchors": "struct(anchor text, pages integer)[]"},
}

# What one stage leaves for the next.
WORKING: dict[str, dict[str, str]] = {
    "fetch_list": {
        "url": "text",
        "host": "text",
        "unit": "text",
        "etag": "text",
        "last_modified": "text",
        "body_hash": "text",
        "tries": "integer",
        "priority": "double",
        "position": "integer",
        "found_via": "text",
    },
    "new_models": STATE["models"],
    "page_cache": {"document": "blob", "parse": "blob", "model": "text"},
    "newly_stale": {"url": "text"},
}

TABLES = STATE | SEGMENT | WORKING | FORMAT_2


def columns_read(table: str) -> dict[str, str]:
    """A scan of a segment's table also says where each row lies."""
    return TABLES[table] | ({"segment": "integer", "file": "text", "file_row": "bigint"} if table in SEGMENT else {})
