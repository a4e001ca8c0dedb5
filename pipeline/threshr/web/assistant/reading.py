"""The answer of the tool `read`."""

import json
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from urllib.parse import unquote

from threshr.errors import UsageError
from threshr.operations.export.contents import Content, Row
from threshr.operations.export.one_page import stored_content
from threshr.output.chunks import MarkedText
from threshr.output.cutting import count_words, cut
from threshr.output.inline import Style
from threshr.output.sections import headings_to, link_to, trail
from threshr.output.wording import counted, shortened
from threshr.records.structure import Section
from threshr.store.stamps import stamp_of
from threshr.web.assistant.writing import dates, link, quoted
from threshr.web.shown import ShownCrawl

MAX_WORDS = 20_000  # of a part
MAX_OUTLINE = 60  # lines


def read(shown: ShownCrawl, url: str, section: str, part: int, max_words: int) -> str:
    row, content = _content(shown, url, stamp_of(shown.folder.head()))
    marked = MarkedText(content.document, content.blocks, content.comments, Style(images=False))
    sections, notes = marked.structure.sections, []
    fragment = "" if "#" in row["url"] else unquote(url.partition("#")[2])
    chosen = _named(sections, section or fragment)
    if section and not chosen:
        raise _no_such_section(sections, section)
    if fragment and not chosen:
        notes.append(f"No section begins at #{quoted(fragment)}, so this is the whole page.")
    start, end = (chosen.start, _end_of(chosen, sections, len(marked.text))) if chosen else (0, len(marked.text))
    starts = _part_starts(marked, start, end, max_words)
    if part > len(starts):
        cause = f"there {'is' if len(starts) == 1 else 'are'} only {counted(len(starts), 'part')} of that size."
        raise UsageError(cause, f"give a part from 1 to {len(starts)}.")
    name = trail(row["title"] or "", headings_to(sections, chosen))
    about = [*dates(json.loads(row["fields"] or "{}")), f"part {part} of {len(starts)}, of up to {max_words:,} words"]
    heading = f"{link(name, link_to(row['url'], chosen.anchor if chosen else ''))} ({', '.join(about)})"
    inner = [one for one in sections if start <= one.start < end and one != chosen and one.kind not in ("rest", "page")]
    outline = _outline(inner, starts) if part == 1 and len(inner) > (0 if chosen else 1) else ""
    text = marked.markdown(starts[part - 1], starts[part] if part < len(starts) else end)
    if part < len(starts):
        notes.append(f"It goes on in part={part + 1}.")
    return "\n\n---\n\n".join(filter(None, [f"{heading}\n\n{outline}".strip(), text, " ".join(notes)]))


@lru_cache(maxsize=2)
def _content(shown: ShownCrawl, url: str, _commit: str) -> tuple[Row, Content]:
    """A long PDF takes seconds to read, and is asked for part after part."""
    return stored_content(shown.workspace, url)


def _named(sections: Sequence[Section], name: str) -> Section | None:
    """By its fragment, or else by its heading. Of the sections with one fragment, the first owns it."""
    fragment, words = unquote(name.strip().removeprefix("#")), name.strip("# ").casefold().split()
    by_fragment = (one for one in sections if fragment and one.anchor == fragment)
    by_heading = (one for one in sections if words and one.heading.casefold().split() == words)
    return next(by_fragment, None) or next(by_heading, None)


def _no_such_section(sections: Sequence[Section], name: str) -> UsageError:
    names = {*(one.heading for one in sections), *(one.anchor for one in sections)}
    guess = "".join(f'did you mean "{one}"? Or ' for one in get_close_matches(name[:200], names, n=1))
    return UsageError(f'the page has no section "{shortened(name, 100)}".', f"{guess}read the page for its outline.")


def _end_of(chosen: Section, sections: Sequence[Section], text_end: int) -> int:
    """With its subsections. What a PDF's page leads to is that page."""
    later = (one for one in sections if one.start > chosen.start)
    if chosen.kind == "page":
        return next((one.start for one in later if one.anchor != chosen.anchor), text_end)
    outside = (one for one in later if one.depth < chosen.depth + (one.kind not in ("rest", "page")))
    return next((one.start for one in outside), text_end)


def _part_starts(marked: MarkedText, start: int, end: int, max_words: int) -> list[int]:
    """As many whole pieces in each as fit."""
    starts, words = [start], 0
    for piece in cut(marked.text, marked.structure, max_words):
        if start < piece.end and piece.start < end:
            size = count_words(marked.text, max(piece.start, start), min(piece.end, end))
            if words + size > max_words:
                starts.append(piece.start)
                words = 0
            words += size
    return starts


def _outline(sections: Sequence[Section], part_starts: Sequence[int]) -> str:
    """As many levels as fit."""
    sizes = Counter(one.depth for one in sections)
    top = min(sizes)
    fitting = (depth for depth in sizes if sum(sizes[above] for above in range(top, depth + 1)) <= MAX_OUTLINE)
    deepest = max(fitting, default=top)
    listed, lines, anchor = [one for one in sections if one.depth <= deepest][:MAX_OUTLINE], ["Outline:", ""], ""
    for one in listed:
        about = [f"#{quoted(one.anchor)}"] * (one.anchor not in ("", anchor))
        about += [f"part {sum(start <= one.start for start in part_starts)}"] * (len(part_starts) > 1)
        lines.append(f"{'  ' * (one.depth - top)}- {quoted(one.heading, 100)}" + f" ({', '.join(about)})" * bool(about))
        anchor = one.anchor
    if left_out := len(sections) - len(listed):
        lines += ["", f"{counted(left_out, 'more section')}: read a section for its own outline."]
    return "\n".join(lines)
