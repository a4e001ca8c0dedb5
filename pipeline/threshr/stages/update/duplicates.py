"""Which documents are searchable, and which are copies of others."""

from threshr.execution.round import Round
from threshr.scoring.filters import ScoringChain
from threshr.stages.update.cold_part import ALIKE_BITS, ColdPart
from threshr.store.sql_files import Relation

MIN_CONTAINED_CHARS = 60  # a shorter text may stand in another page by chance
MAX_LABEL_CHARS = 60  # a longer line says something, so a page that alone has it is no copy
SHARED_WORDS = 0.8  # of a page in another format; the rest are its markup, link targets and column names


def mark_duplicates(round_: Round, scored_urls: Relation, cold: ColdPart) -> Relation:
    recrawl = round_.settings.recrawl
    round_.tables.make(
        "update/duplicates/classified_documents",
        contained_pages=_contained_pages(round_, scored_urls),
        now=round_.workspace.clock(),
        as_of=round_.plan.as_of,
        hold_count=recrawl.hold_count,
        hold_share=recrawl.hold_share,
        hold_seconds=recrawl.hold_seconds,
    )
    expressions = ScoringChain(round_.settings).expressions()
    return round_.tables.make(
        "update/duplicates/visible_documents",
        scored_urls=scored_urls,
        init_score=expressions.init_score,
        boost=expressions.boost,
        now=round_.workspace.clock(),
        alike_bits=ALIKE_BITS,
        hide_near=round_.settings.duplicates.hide_near,
        is_split=bool(cold.ranges),
        has_compared=cold.has_compared,
        boost_tolerance=round_.settings.index.boost_tolerance,
    )


def _contained_pages(round_: Round, scored_urls: Relation) -> Relation:
    tables = round_.tables
    pairs = tables.make("update/duplicates/possible_copies", scored_urls=scored_urls, alike_bits=ALIKE_BITS)
    segments = tables.column(pairs, "distinct unnest([parse_segment, original_segment])")
    if not segments:
        return tables.put({"url": "text", "contained_in": "text"}, [])
    return tables.make(
        "update/duplicates/contained_pages",
        candidate_parses=tables.in_segments("parses", segments, round_.files("parses")),
        min_chars=MIN_CONTAINED_CHARS,
        max_label_chars=MAX_LABEL_CHARS,
        shared_words=SHARED_WORDS,
    )
