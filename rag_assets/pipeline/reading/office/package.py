"""Open the ZIP package of an Office file, in the form that the libraries for it accept."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from rag_store.errors import UnreadableFile
from rag_store.settings import Settings

_FOLDERS = {"Word": "word/", "Excel": "xl/", "PowerPoint": "ppt/"}
_STRICT = re.compile(rb'(?<=["\'])http://purl\.oclc\.org/ooxml/(\w+)/([\w/]+)(?=["\'])')
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, SyntaxError)


@dataclass(frozen=True)
class Link:
    """A relationship from one part to another. `kind` is the last word of its type, such as "image" or "chart"."""

    kind: str
    target: str


@dataclass(frozen=True)
class Package:
    """An Office file's parts by name. `file` holds its bytes, as ordinary OOXML with no link to a missing part."""

    file: IO[bytes]
    archive: zipfile.ZipFile

    def xml(self, part: str) -> Any:
        return etree.fromstring(self.archive.read(part), _PARSER)

    def links(self, part: str) -> dict[str, Link]:
        """Return the links from a part (or from the package, given "") to other parts, by their ids."""
        name = posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")
        return {
            link.get("Id"): Link(link.get("Type", "").rpartition("/")[2], _target_of(link, name))
            for link in (self.xml(name) if name in self.archive.NameToInfo else [])
            if link.get("TargetMode") != "External"
        }

    def linked(self, part: str, *kinds: str) -> list[str]:
        """Return the names of the parts of these kinds that a part links to."""
        return [link.target for link in self.links(part).values() if link.kind in kinds]

    @property
    def main(self) -> str:
        """The name of the document's, workbook's or presentation's own part."""
        return next(iter(self.linked("", "officeDocument")), "")


@contextmanager
def open_package(data: bytes, program: str, settings: Settings) -> Iterator[Package]:
    """Yield the package of a "Word", "Excel" or "PowerPoint" file.

    Raise UnreadableFile if it is another kind of archive, unpacks to too much, or proves damaged while it is in use.
    """
    try:
        package = Package(file := io.BytesIO(data), zipfile.ZipFile(file))
        check_unpacked_size(package.archive, settings)
        if not any(name.startswith(_FOLDERS[program]) for name in package.archive.namelist()):
            article = "an" if program == "Excel" else "a"
            raise UnreadableFile(f"it is named as {article} {program} file but is some other ZIP archive")
        yield _mended(package)
    except _DAMAGE as error:
        raise UnreadableFile(f"the {program} file is truncated or damaged ({error})") from error


def check_unpacked_size(archive: zipfile.ZipFile, settings: Settings) -> None:
    """Raise UnreadableFile if the archive's members are together over the limit."""
    if (size := sum(member.file_size for member in archive.infolist()) / 1e6) > settings.max_unpacked_mb:
        raise UnreadableFile(
            f"it unpacks to {size:,.0f} MB, over the limit of {settings.max_unpacked_mb:g} (the setting max_unpacked_mb)"
        )


def _target_of(link: Any, links_part: str) -> str:
    folder = posixpath.dirname(posixpath.dirname(links_part))
    return posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/")


def _mended(package: Package) -> Package:
    """Return the package with Strict namespaces made the ordinary ones, and without links to missing parts.

    Office opens both kinds of file, and the libraries neither.
    """
    archive, changed = package.archive, {}
    for name in (name for name in archive.namelist() if name.endswith(".rels")):
        links = package.xml(name)
        for link in list(links):
            if link.get("TargetMode") != "External" and _target_of(link, name) not in archive.NameToInfo:
                links.remove(link)
                changed[name] = etree.tostring(links)
    is_strict = bool(_STRICT.search(archive.read("_rels/.rels")))
    if not changed and not is_strict:
        return package
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            content = changed.get(name) or archive.read(name)
            copy.writestr(name, _STRICT.sub(_transitional, content) if name.endswith((".xml", ".rels")) else content)
    return Package(file, zipfile.ZipFile(file))


def _transitional(strict: re.Match[bytes]) -> bytes:
    return b"http://schemas.openxmlformats.org/%s/2006/%s" % (
        strict[1],
        strict[2].replace(b"Properties", b"-properties"),
    )
