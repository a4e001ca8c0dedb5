"""Know a banner that comes or goes before enough of its host's pages have shown it to be template."""

from threshr.noise import Cleaned


def banner_lines(version: Cleaned, other: Cleaned) -> set[str]:
    """The lines of each outermost part that the `other` version lacks, above the heading or below the footer."""
    others = _outer_parts(other)
    return {line for name, lines in _outer_parts(version).items() if others and name not in others for line in lines}


def lines_around_text(version: Cleaned) -> set[str]:
    """Those above the heading, or in a part such as a footer or a side column."""
    outline, blocks = version.outline, version.document.blocks
    around = (block for at, block in enumerate(blocks) if at < (outline.heading or 0) or outline.is_aside(at))
    return {line for block in around for line in block.text.split("\n")}


def _outer_parts(cleaned: Cleaned) -> dict[tuple[str, str, str], list[str]]:
    """The children of the boxes that hold the heading and all of the template, with their lines if they lie outside."""
    document, heading = cleaned.document, cleaned.outline.heading
    kept = {block.box for block in cleaned.blocks}
    dropped = [at for at, block in enumerate(document.blocks) if block.box not in kept]
    if heading is None or not dropped:
        return {}
    first, last = min(dropped[0], heading), max(dropped[-1], heading)
    end = last if "footer" in cleaned.outline.parts_around(last) else len(document.blocks)
    frames = {index for index, box in enumerate(document.boxes) if box.start <= first and last < box.end}
    parts: dict[tuple[str, str, str], list[str]] = {}
    for box in document.boxes:
        if box.parent in frames:
            blocks = document.blocks[box.start : box.end] if box.end <= heading or box.start > end else ()
            parts.setdefault((box.tag, box.classes, box.id), []).extend(
                line for block in blocks for line in block.text.split("\n")
            )
    return parts
