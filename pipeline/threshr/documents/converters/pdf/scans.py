"""Find a PDF's scanned pages, read them by OCR, and say which could not be read and why."""

import math
import shutil
import subprocess
import time
from itertools import groupby
from typing import Any

import pypdfium2.raw as raw

from threshr.documents.converters import seconds_left
from threshr.documents.converters.pdf.lines import Page, lines_of
from threshr.documents.converters.pdf.tesseract import PROGRAM, Tesseract
from threshr.documents.converters.pdf.words import Word

DPI = 300
MAX_PIXELS = 18_000_000  # of a page: A3 at that resolution
MAX_STAMP_WORDS = 25
MARGIN = 0.1  # of a page's height, where a scanner or a clerk puts a stamp
MAX_RANGES = 5  # of pages, that a loss names
TIME_SHARE = 0.9  # of the time that is left; the rest is for laying out what was read

Loss = tuple[str, str]  # the reason if nothing else is read, and what to say of the pages
_NO_ENGINE = ("needs_ocr", "OCR is not installed: run `apt install tesseract-ocr` or `brew install tesseract`")
_NO_TIME = ("too_slow", "OCR ran out of time: raise parse.convert_seconds")
_ILLEGIBLE = ("scanned", "OCR could not make out all the text")


def is_scan(page: Any, words: list[Word]) -> bool:
    """It has a picture and no text, or is one picture with a stamp in its margin, such as a page number."""
    _, bottom, _, top = page.get_bbox()
    margin = MARGIN * (top - bottom)
    if len(words) > MAX_STAMP_WORDS or any(bottom + margin < one.y < top - margin and not one.turns for one in words):
        return False
    least = 0.7 * math.prod(page.get_size()) if words else 0
    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return any((box[2] - box[0]) * (box[3] - box[1]) >= least for box in boxes)


def read_scans(pdf: Any, pages: list[Page], scans: list[int]) -> dict[Loss, list[int]]:
    """Give those pages the lines that OCR finds. Return the numbers of those that lack some, by the cause."""
    if not shutil.which(PROGRAM):
        return {_NO_ENGINE: [at + 1 for at in scans]}
    deadline = time.monotonic() + TIME_SHARE * seconds_left()
    losses: dict[Loss, list[int]] = {}
    engine = None
    for done, at in enumerate(scans):
        try:
            engine = engine or Tesseract(deadline)
            loss = _read_scan(engine, pdf[at], pages[at])
        except subprocess.TimeoutExpired:
            return losses | {_NO_TIME: [at + 1 for at in scans[done:]]}
        except subprocess.CalledProcessError as error:
            said = error.stderr.decode(errors="replace").strip().rpartition("\n")[2][:100]
            loss = ("converter_crashed", f"Tesseract failed, or needed more than parse.convert_megabytes ({said})")
        if loss:
            losses.setdefault(loss, []).append(at + 1)
    return losses


def _read_scan(engine: Tesseract, drawn: Any, page: Page) -> Loss | None:
    for stamp in drawn.get_objects([raw.FPDF_PAGEOBJ_TEXT]) if page.lines else ():  # it has been read already
        raw.FPDFPageObj_SetIsActive(stamp, False)
    scale = min(DPI / 72, math.sqrt(MAX_PIXELS / max(math.prod(drawn.get_size()), 1)))
    picture = drawn.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False).to_pil()
    drawn.close()
    reading = engine.read(picture, scale)
    page.lines = lines_of(reading.words) + page.lines
    if reading.missing:
        package = f"tesseract-ocr-{reading.missing.replace('_', '-')}"
        return "needs_ocr", f"OCR lacks the language: run `apt install {package}` or `brew install tesseract-lang`"
    return _ILLEGIBLE if reading.illegible else None


def in_words(losses: dict[Loss, list[int]]) -> str:
    return "; ".join(f"on {_pages(numbers)}, {cause}" for (_, cause), numbers in losses.items())


def _pages(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda one: one[1] - one[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MAX_RANGES])
    more = sum(map(len, runs[MAX_RANGES:]))
    return f"page{'s' * (len(numbers) > 1)} {named}" + f" and {more:,} more" * bool(more)
