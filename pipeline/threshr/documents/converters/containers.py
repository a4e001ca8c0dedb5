"""Zip, OLE and tar files: find which format one holds, or else unpack it as an archive."""

import bz2
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from typing import IO

from threshr.documents.converters import (
    MAX_UNPACKED_BYTES,
    Converted,
    Part,
    mail,
    office,
    sheets,
    slides,
    stated_title,
    word,
)
from threshr.documents.converters.graphics import workbook_charts
from threshr.documents.converters.open_document import read_open_document

_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
_OPEN_TYPES = {"text": "odt", "presentation": "odp", "spreadsheet": "ods", "graphics": "odg"}


def read_zip(body: bytes, content_type: str) -> Converted:
    archive = zipfile.ZipFile(io.BytesIO(body))
    members, names = archive.infolist(), set(archive.namelist())
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        return Converted("zip", problem="too_large")
    if any(member.flag_bits & 1 for member in members):
        return Converted("zip", problem="encrypted")
    declared = archive.read("mimetype").decode(errors="replace").strip() if "mimetype" in names else ""
    folders = {name.partition("/")[0] for name in names} if "[Content_Types].xml" in names else set()
    if "word" in folders:
        return office.with_metadata(word.read_docx(archive), archive, "docProps/core.xml")
    if "ppt" in folders:
        return office.with_metadata(slides.read_pptx(body, archive), archive, "docProps/core.xml")
    if "xl" in folders:
        converted = sheets.read_workbook(body, "xlsx")
        converted.html += workbook_charts(archive)
        return office.with_metadata(converted, archive, "docProps/core.xml")
    if type_name := _OPEN_TYPES.get(declared.removeprefix(_OPEN_DOCUMENT).removesuffix("-template")):
        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            return Converted(type_name, problem="encrypted")
        is_sheet = type_name == "ods"
        converted = sheets.read_workbook(body, "ods") if is_sheet else read_open_document(archive, type_name)
        return office.with_metadata(converted, archive, "meta.xml")
    if "META-INF/container.xml" in names:
        return office.read_epub(archive)
    files = [member for member in members if not member.is_dir()]
    return _unpacked("zip", ((file.filename, file) for file in files), archive.open)


def read_ole(body: bytes, content_type: str) -> Converted:
    import olefile

    with olefile.OleFileIO(io.BytesIO(body)) as ole:
        streams, about = {path[0].lower() for path in ole.listdir()}, ole.get_metadata()
    if streams & {"encryptedpackage", "encryptedsummary"}:
        return Converted("ole", problem="encrypted")
    if "__properties_version1.0" in streams:
        return mail.read_msg(body)
    if streams & {"workbook", "book"}:
        converted = sheets.read_workbook(body, "xls")
    elif streams & {"worddocument", "powerpoint document"}:
        old = "doc" if "worddocument" in streams else "ppt"
        modern = office.convert_legacy(body, old)
        converted = read_zip(modern, "") if isinstance(modern, bytes) else modern
        converted.type = old
    else:
        return Converted("ole", problem="unsupported_type")
    codec = "utf-8" if (about.codepage or 0) % 65536 == 65001 else "cp1252"
    converted.title = converted.title or stated_title((about.title or b"").decode(codec, "replace").strip("\0"))
    converted.author = converted.author or (about.author or b"").decode(codec, "replace").strip("\0")
    for name, moment in (("published", about.create_time), ("modified", about.last_saved_time)):
        setattr(converted, name, moment.isoformat() if moment and moment.year > 1980 else "")
    return converted


def read_tar(body: bytes, content_type: str) -> Converted:
    for magic, name, unpacker in ((b"BZh", "bzip2", bz2.open), (b"\xfd7zXZ", "xz", lzma.open)):
        if body.startswith(magic):
            inner = unpacker(io.BytesIO(body)).read(MAX_UNPACKED_BYTES + 1)
            if len(inner) > MAX_UNPACKED_BYTES:
                return Converted(name, problem="too_large")
            return (
                read_tar(inner, "")
                if inner[257:262] == b"ustar"
                else Converted(name, parts=[Part("content", "", inner)])
            )
    with tarfile.open(fileobj=io.BytesIO(body), mode="r:") as archive:
        files = [member for member in archive if member.isfile()]
        if sum(member.size for member in files) > MAX_UNPACKED_BYTES:
            return Converted("tar", problem="too_large")
        return _unpacked("tar", ((file.name, file) for file in files), archive.extractfile)


def _unpacked(
    type_name: str, members: Iterable[tuple[str, object]], opener: Callable[..., IO[bytes] | None]
) -> Converted:
    """Read an archive's members as parts. Nothing is written to disk, so a member's name is only a label."""
    visible = ((name, member) for name, member in members if not _is_hidden(name))
    parts = (Part(name, "", file.read()) for name, member in visible if (file := opener(member)))
    return Converted(type_name).add_parts(parts)


def _is_hidden(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.rpartition("/")[2].startswith(".")
