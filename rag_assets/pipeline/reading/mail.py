"""Read an e-mail, saved as EML or as Outlook's MSG, with its attachments."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from itertools import groupby
from typing import Any

from rag_assets.pipeline.parsed.blocks import AttachedFile, Block, ParsedDocument, SourceText, Unread, estimated_pages
from rag_assets.pipeline.parsed.captions import attach_captions
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.parsed.texts import texts_of
from rag_assets.pipeline.reading.html import html_blocks
from rag_assets.pipeline.reading.plain import read_text
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode
from rag_store.language.text import words

MAX_LOGO_BYTES = 4000  # a picture in the body that is no larger is a signature's logo or icon


@dataclass(frozen=True)
class Mail:
    """An e-mail's subject, its other headers by label, the blocks of its body, and its attachments."""

    subject: str
    headers: dict[str, Any]
    body: list[Block]
    attachments: list[AttachedFile]


def read_eml(data: bytes) -> ParsedDocument:
    """Return an EML file as a parsed document, or raise UnreadableFile."""
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_policy())
    for part in message.walk():
        if encoding := part["Content-Transfer-Encoding"]:  # the standard library leaves "base64 " undecoded
            part.replace_header("Content-Transfer-Encoding", encoding.strip())
    if not any(name in message for name in ("From", "Subject", "Date")):
        raise UnreadableFile("it is named .eml but has no sender, subject or date; save the e-mail again")
    headers = {name: message[name] for name in ("From", "To", "Cc")} | {
        "Sent": getattr(message["Date"], "datetime", None)
    }
    parts = list(_parts(message))
    body = [block for part in parts if _is_body(part) for block in _body_blocks(part)]
    parsed = _document(Mail(str(message["Subject"] or ""), headers, body, _attachments(parts)))
    parsed.unread = _unread(message, parsed)
    return parsed


def _policy() -> Any:
    """Return a policy that takes addresses as plain text, since the standard one fails on some that are malformed."""
    registry = HeaderRegistry()
    for name in ("from", "to", "cc"):
        registry.map_to_type(name, UnstructuredHeader)  # type: ignore[arg-type]
    return email.policy.default.clone(header_factory=registry)


def _parts(part: Any) -> Iterator[Any]:
    """Yield the parts that a mail program shows. Of alternatives, that is the last, and an attached e-mail is one part."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    parts = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        parts = [part for part in parts if part.is_multipart() or _is_body(part)][-1:]
    yield from (leaf for child in parts for leaf in _parts(child))


def _is_body(part: Any) -> bool:
    return (
        part.get_content_type() in ("text/plain", "text/html") and not part.is_attachment() and not part.get_filename()
    )


def _is_decoration(part: Any) -> bool:
    is_logo = part.get_content_maintype() == "image" and part["Content-ID"] and not part.is_attachment()
    return part.get_content_subtype().endswith("-signature") or bool(is_logo and len(_bytes(part)) <= MAX_LOGO_BYTES)


def _bytes(part: Any) -> bytes:
    return bytes(part.get_payload(0).as_bytes() if part.is_multipart() else part.get_payload(decode=True) or b"")


def _body_blocks(part: Any) -> list[Block]:
    try:
        # Mail programs give these two names to Windows-1252 and to UTF-8.
        is_named = part.get_content_charset() not in (None, "us-ascii", "iso-8859-1")
        text = part.get_content() if is_named else decode(_bytes(part))
    except LookupError as error:
        raise UnreadableFile(f"its text is in an unknown character set ({part.get_content_charset()})") from error
    return html_blocks(text) if part.get_content_subtype() == "html" else _text_blocks(text)


def _text_blocks(text: str) -> list[Block]:
    """Return a plain body's blocks, without the marks that quote an earlier e-mail. A greeting is no heading."""
    lines = []
    for is_marked, group in groupby(text.splitlines(), lambda line: line[:1] == ">"):
        run = list(group)
        is_quote = is_marked and not all(re.match(r"> ?\d", line) for line in run)  # "> 14 µm" is a bound
        lines += [line.lstrip("> ") for line in run] if is_quote else run
    blocks = read_text("\n".join(lines)).blocks
    return [block.model_copy(update={"kind": "paragraph"}) if block.kind == "heading" else block for block in blocks]


def _attachments(parts: list[Any]) -> list[AttachedFile]:
    return [_attachment(part) for part in parts if not _is_body(part) and not _is_decoration(part)]


def _attachment(part: Any) -> AttachedFile:
    suffix = (
        ".eml"
        if part.get_content_type() == "message/rfc822"
        else mimetypes.guess_extension(part.get_content_type()) or ""
    )
    name = part.get_filename() or "attachment"
    return AttachedFile(name=name if "." in name[-6:] else name + suffix, data=_bytes(part))


def _unread(message: Any, parsed: ParsedDocument) -> list[Unread]:
    """Return what the message holds and `parsed` lacks, going by the message's own structure."""
    is_cut = any(
        type(defect).__name__ == "CloseBoundaryNotFoundDefect" for part in message.walk() for defect in part.defects
    )
    plain = message.get_body(("plain",))
    wanted = words(_bytes(plain).decode("ascii", "replace")) if plain else []
    read = set(words(parsed.source[0].text))
    found = {
        "the end of the e-mail, which is cut off": is_cut,
        "an attached file": sum(
            part.is_attachment() and not _is_decoration(part) for part in message.iter_attachments()
        )
        > len(parsed.attachments),
        "a part of the e-mail's text": sum(word in read for word in wanted) < len(wanted) / 2,
    }
    return [Unread(what=what) for what, is_missing in found.items() if is_missing]


def read_msg(data: bytes) -> ParsedDocument:
    """Return an MSG file as a parsed document, or raise UnreadableFile."""
    import extract_msg

    try:
        with extract_msg.openMsg(data) as opened:
            message: Any = opened
            html = message.getStream("__substg1.0_10130102") or (message.rtfBody and message.htmlBody)
            body = html_blocks(decode(html)) if html else _text_blocks(message.body or "")
            headers = {"From": message.sender, "To": message.to, "Cc": message.cc, "Sent": message.date}
            files = [file for attachment in message.attachments if (file := _outlook_attachment(attachment))]
            return _document(Mail(message.subject or "", headers, body, files))
    except (extract_msg.exceptions.ExMsgBaseException, OSError, ValueError, AttributeError) as error:
        raise UnreadableFile(f"it is damaged, or is not an Outlook e-mail ({error})") from error


def _outlook_attachment(attachment: Any) -> AttachedFile | None:
    """Return an Outlook attachment, or None for a logo. One that is only a link to a file has no bytes."""
    name = attachment.longFilename or attachment.shortFilename or attachment.displayName or "attachment"
    if attachment.type.name == "MSG":
        return AttachedFile(name=f"{name.removesuffix('.msg')}.msg", data=attachment.data.exportBytes())
    data = attachment.data if attachment.type.name == "DATA" else b""
    return None if attachment.hidden and len(data) <= MAX_LOGO_BYTES else AttachedFile(name=name, data=data)


def _document(mail: Mail) -> ParsedDocument:
    subject = one_line(mail.subject)
    values = {
        label: f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else value
        for label, value in mail.headers.items()
    }
    blocks = [Block(kind="heading", text=subject, level=0)] if subject else []
    blocks += [Block(kind="paragraph", text=one_line(f"{label}: {value}")) for label, value in values.items() if value]
    blocks += attach_captions(mail.body)
    text = "\n".join(text for block in blocks for text in texts_of(block))
    return ParsedDocument(
        title=subject or None,
        page_count=estimated_pages(text),
        page_basis="estimated",
        blocks=blocks,
        source=[SourceText(page=None, text=text)],
        attachments=mail.attachments,
    )
