"""A parsed document among its version's files."""

import gzip

from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.files.atomic import write_file
from rag_store.workspace.versions import VersionFiles

PARSED = "parsed.json.gz"


def store_parsed(files: VersionFiles, parsed: ParsedDocument) -> None:
    write_file(files.folder / PARSED, gzip.compress(parsed.model_dump_json(exclude_defaults=True).encode(), 1))


def load_parsed(files: VersionFiles) -> ParsedDocument:
    return ParsedDocument.model_validate_json(gzip.decompress((files.folder / PARSED).read_bytes()))
