"""Convert a Word file to HTML with mammoth, after rewriting what mammoth would drop: equations, boxes and charts."""

import io
import re
from html import escape
from typing import Any
from zipfile import ZipFile

from lxml import etree

from threshr.documents import formulas
from threshr.documents.converters import RUNNING_TEXT_CLASS, Converted
from threshr.documents.converters.graphics import Graphics, graphics_in
from threshr.documents.converters.numbering import with_numbers
from threshr.documents.converters.word_styles import EMPTY_LINE, LISTING_STYLE, Styles, text_run

_STORY = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_RUNNING = re.compile(r"word/(?:header|footer)\d*\.xml")
_PLACEHOLDER = re.compile("\ufdd0(\\d+)\ufdd1")  # Unicode keeps these two for a program's own use
_STYLES = f"p.Title => h1:fresh\np.{LISTING_STYLE} => pre:separator('\\n')"
# By an element's name: its form in TeX, and the children that fill it.
_FORMS = {
    "f": (r"\frac{{{}}}{{{}}}", "num den"),
    "sSup": ("{}^{{{}}}", "e sup"),
    "sSub": ("{}_{{{}}}", "e sub"),
    "sSubSup": ("{}_{{{}}}^{{{}}}", "e sub sup"),
    "sPre": ("{{}}_{{{}}}^{{{}}}{}", "sub sup e"),
    "limLow": ("{}_{{{}}}", "e lim"),
    "limUpp": ("{}^{{{}}}", "e lim"),
    "bar": (r"\overline{{{}}}", "e"),
    "func": ("{} {}", "fName e"),
}


def read_docx(archive: ZipFile) -> Converted:
    import mammoth

    inserts: list[str] = []  # HTML that passes mammoth by, with a placeholder for each
    parts = (f"word/{name}.xml" for name in ("styles", "numbering"))
    styles = Styles(*(_parsed(archive.read(part) if part in archive.NameToInfo else b"<none/>") for part in parts))
    rewritten, running = io.BytesIO(), []
    with ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            content = b"" if name.startswith(("word/media/", "word/embeddings/")) else archive.read(name)
            if _STORY.fullmatch(name):
                _rewrite(story := _parsed(content), Graphics(archive, name), inserts)
                styles.mark_listings(story)
                styles.add_numbers(story)
                content = etree.tostring(story, encoding="utf-8")
            elif _RUNNING.fullmatch(name):
                running += ["".join(one.itertext("{*}t", with_tail=False)) for one in _parsed(content).iter("{*}p")]
            copy.writestr(name, content)
    html = mammoth.convert_to_html(rewritten, convert_image=lambda image: [], style_map=_STYLES).value
    # A disabled box only shows a state, so it counts as text.
    html = with_numbers(re.sub(r'<input (?=[^<>]*type="checkbox")', "<input disabled ", html.replace(EMPTY_LINE, "")))
    html = _PLACEHOLDER.sub(lambda found: "".join(inserts[int(found[1]) : int(found[1]) + 1]), html)
    html += "".join(f'<div class="{RUNNING_TEXT_CLASS}">{escape(text)}</div>' for text in dict.fromkeys(running))
    return Converted("docx", html)


def _parsed(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True))


def _rewrite(root: Any, graphics: Graphics, inserts: list[str]) -> None:
    def placeholder(html: str) -> Any:
        inserts.append(html)
        return text_run(root, f"\ufdd0{len(inserts) - 1}\ufdd1")

    word = f"{{{etree.QName(root).namespace}}}"
    for graphic, relationship in reversed(graphics_in(root)):
        if (paragraph := next(graphic.iterancestors(f"{word}p"), None)) is not None:
            paragraph.addnext(own := etree.Element(f"{word}p"))
            own.append(placeholder(f"</p>{graphics.html(relationship)}<p>"))
    for choices in list(root.iter("{*}AlternateContent")):  # each holds the same box twice, for new and old readers
        if choices.find("{*}Choice//{*}txbxContent") is not None:
            for fallback in choices.findall("{*}Fallback"):
                choices.remove(fallback)
    for box in reversed(list(root.iter("{*}txbxContent"))):
        if (paragraph := next(box.iterancestors(f"{word}p"), None)) is not None:
            for child in reversed(list(box)):
                paragraph.addnext(child)
    for hidden in root.findall(f".//{word}r/{word}rPr/{word}vanish"):
        run = hidden.getparent().getparent()
        if hidden.get(f"{word}val") not in ("0", "false") and run.getparent() is not None:
            run.getparent().remove(run)
    for equation in list(root.iter("{*}oMath")):
        parent = equation.getparent()
        is_display = etree.QName(parent).localname == "oMathPara"
        script = (
            f'<script type="math/tex{"; mode=display" * is_display}">{_tex(equation, 0).replace("<", "< ")}</script>'
        )
        (parent if is_display else equation).addprevious(placeholder(script))
    etree.strip_elements(root, "{*}oMathPara", "{*}oMath")


def _tex(element: Any, depth: int) -> str:
    """Office's own markup for mathematics, as TeX."""
    if element is None or not isinstance(element.tag, str):
        return ""
    name = etree.QName(element).localname
    if name.endswith("Pr") or name == "del":
        return ""
    if name == "r" or depth > formulas.MAX_DEPTH:
        return formulas.literal("".join(element.itertext("{*}t", with_tail=False)))

    def part(child: str) -> str:
        return _tex(element.find(f"{{*}}{child}"), depth + 1)

    def parts(outer: Any) -> list[str]:
        return [_tex(child, depth + 1) for child in outer.findall("{*}e")]

    def option(child: str, usual: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{child}")
        return usual if found is None else str(next(iter(found.attrib.values()), usual))

    if name in _FORMS:
        form, children = _FORMS[name]
        texts = [part(child) for child in children.split()]
        if name == "f" and option("type", "") == "noBar":
            return formulas.matrix([[text] for text in texts])
        return form.format(formulas.grouped(texts[0]) if form.startswith(("{}^", "{}_")) else texts[0], *texts[1:])
    if name == "rad":
        return r"\sqrt" + (f"[{degree}]" if (degree := part("deg")) else "") + f"{{{part('e')}}}"
    if name == "nary":
        limits = "".join(f"{sign}{{{text}}}" for sign, child in (("_", "sub"), ("^", "sup")) if (text := part(child)))
        return f"{formulas.literal(option('chr', '∫'))}{limits} {part('e')}"
    if name == "d":
        opening, between, closing = map(formulas.literal, map(option, ("begChr", "sepChr", "endChr"), "(|)"))
        return opening + between.join(parts(element)) + closing
    if name == "acc":
        return rf"\{formulas.ACCENTS.get(option('chr', '^'), 'hat')}{{{part('e')}}}"
    if name in ("m", "eqArr"):
        rows = [parts(row) for row in element.findall("{*}mr")] or [[line] for line in parts(element)]
        return formulas.matrix(rows)
    return "".join(_tex(child, depth + 1) for child in element)
