"""Convert EPUB and RTF files to HTML, and old Office files to new ones."""

import posixpath
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from selectolax.lexbor import LexborHTMLParser

from threshr.documents.charsets import decode
from threshr.documents.converters import Converted, link, paragraphs, stated_title, xml_member

# A mark in RTF, and its text as far as its group, its paragraph or the mark ends.
_RTF_MARKED = re.compile(
    r"(?<!\\)\\(super|sub|strike)1?(?![a-z\d]) ?"
    r"((?:[^\\{}]|\\[^a-z]|\\(?!nosupersub|strike0|plain|par|cell|super|sub)[a-z]){1,2000})"
)
# striprtf keeps only text, so the tags pass through it as characters that Unicode keeps for a program's own use.
_RTF_STAND_INS = {"super": "\ufdd0\ufdd1", "sub": "\ufdd2\ufdd3", "strike": "\ufdd4\ufdd5"}
_RTF_TAGS = dict(enumerate(["<sup>", "</sup>", "<sub>", "</sub>", "<s>", "</s>"], 0xFDD0))
# A document must not make LibreOffice run its macros, or fetch what it links to.
_LOCKED_PROFILE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop></item></oor:items>"""


def read_epub(archive: ZipFile) -> Converted:
    path = xml_member(archive, "META-INF/container.xml").find(".//rootfile").get("full-path")
    package, folder, names = xml_member(archive, path), posixpath.dirname(path), set(archive.namelist())
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iter("item")
    }
    chapters = [name for ref in package.iter("itemref") if (name := files.get(ref.get("idref"), "")) in names]
    locked = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in names else b""
    if any(name.encode() in locked for name in chapters):
        return Converted("epub", problem="encrypted")
    html = []
    for name in chapters:
        text = re.sub(r"<(?:title|script)\b[^<>]*/>", "", decode(archive.read(name), "", markup=True)[0])
        if (body := LexborHTMLParser(text).body) is not None:
            for inner_link in body.css('a[href]:not([href^="http"])'):  # to another chapter, which has no address
                del inner_link.attrs["href"]
            html.append(body.inner_html or "")
    return with_metadata(Converted("epub", "".join(html)), archive, path)


def read_rtf(body: bytes, content_type: str) -> Converted:
    from striprtf.striprtf import rtf_to_text

    rtf = body.decode("latin-1")

    def field(name: str) -> str:
        found = re.search(rf"\{{\\{name} ([^{{}}]*)\}}", rtf)
        return str(rtf_to_text(found[1], errors="replace")) if found else ""

    made = re.search(r"\\creatim\\yr(\d{4})\\mo(\d\d?)\\dy(\d\d?)", rtf)
    links = "".join(link(url) for url in re.findall(r'HYPERLINK "([^"]+)"', rtf))
    with_marks = _RTF_MARKED.sub(lambda found: found[2].join(_RTF_STAND_INS[found[1]]), rtf)
    html = paragraphs(rtf_to_text(with_marks, errors="replace").replace("\n", "\n\n")).translate(_RTF_TAGS) + links
    return Converted(
        "rtf", html, field("title"), field("author"), f"{made[1]}-{made[2]:0>2}-{made[3]:0>2}" if made else ""
    )


def with_metadata(converted: Converted, archive: ZipFile, name: str) -> Converted:
    """Add the Dublin Core metadata that Office, OpenDocument and EPUB files all carry."""
    if name in archive.namelist():
        root = xml_member(archive, name)

        def first(*tags: str) -> str:
            return next((text for tag in tags if (text := root.findtext(f".//{tag}", "").strip())), "")

        is_epub = converted.type == "epub"
        converted.title, converted.author = stated_title(first("title")), first("initial-creator", "creator")
        converted.published = first("date") if is_epub else first("created", "creation-date")
        converted.modified, converted.language = "" if is_epub else first("modified", "date"), first("language")
    return converted


def convert_legacy(body: bytes, old: str) -> bytes | Converted:
    """Convert .doc to .docx, or .ppt to .pptx, with LibreOffice. On failure, return the problem."""
    program = shutil.which("soffice") or shutil.which("libreoffice")
    if not program:
        return Converted(old, problem="needs_libreoffice")
    profile = Path(tempfile.gettempdir(), "libreoffice")  # this process's own, and kept for its next document
    if not profile.exists():
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_LOCKED_PROFILE)
    with tempfile.TemporaryDirectory() as scratch:
        given, made = Path(scratch, f"file.{old}"), Path(scratch, f"file.{old}x")
        given.write_bytes(body)
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", f"{old}x"]
        subprocess.run([program, *options, "--outdir", scratch, given], stdin=subprocess.DEVNULL, check=False)
        return made.read_bytes() if made.exists() else Converted(old, problem="damaged_or_encrypted")
