"""Store the files that are attached to a document, so that a batch can read each as a document of its own."""

import hashlib
from itertools import count
from pathlib import PurePosixPath, PureWindowsPath

from rag_assets.pipeline.parsed.blocks import Block, ParsedDocument, Unread
from rag_assets.pipeline.parsed.characters import one_line
from rag_assets.pipeline.reading.formats import SUFFIXES
from rag_store.files.atomic import write_file
from rag_store.language.text import counted
from rag_store.records import Attachment
from rag_store.workspace.versions import VersionFiles

MAX_NAME_LENGTH = 120
MAX_LISTED = 30


def store_attachments(parsed: ParsedDocument, files: VersionFiles) -> None:
    """Write the attachments that can be read, and record them in `parsed`, with the others as unread."""
    limit, names = files.workspace.settings.max_attachments, list[str]()
    for file in parsed.attachments[:limit]:
        names.append(name := _unused_name(file.name, names))
        if not file.data:
            parsed.unread.append(Unread(what=f"the attachment “{name}”, which is empty, damaged or too large"))
        elif PurePosixPath(name).suffix.lower() not in SUFFIXES:
            parsed.unread.append(Unread(what=f"the attachment “{name}”, which is of a type that is not read"))
        else:
            attachment = Attachment(name=name, sha256=hashlib.sha256(file.data).hexdigest(), size=len(file.data))
            write_file(files.attachment(attachment), file.data)
            parsed.attached.append(attachment)
    if (over := len(parsed.attachments) - limit) > 0:
        parsed.unread.append(
            Unread(what=f"{counted(over, 'attachment')} over the limit of {limit} (the setting max_attachments)")
        )
    if names and (sources := [source for source in parsed.source if not source.error]):
        # This also gives some text to a cover that has none, which would otherwise be blocked with all that it holds.
        text = f"Attached files: {', '.join(names[:MAX_LISTED])}."
        parsed.blocks.append(Block(kind="footnote", text=text, page=sources[-1].page))
        sources[-1].restated.append(text)


def _unused_name(given: str, taken: list[str]) -> str:
    """Return the name without any folders, with "(2)", "(3)" and so on added if it is taken."""
    path = PurePosixPath(PureWindowsPath(one_line(given)).name.lstrip(".") or "attachment")
    stem, suffix = path.stem[:MAX_NAME_LENGTH], path.suffix[:MAX_NAME_LENGTH]
    return next(name for n in count(1) if (name := f"{stem}{f' ({n})' * (n > 1)}{suffix}") not in taken)
