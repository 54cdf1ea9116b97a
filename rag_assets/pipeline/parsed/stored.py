"""Save and load a parsed document in its version's folder."""

import gzip

from rag_assets.pipeline.parsed.blocks import ParsedDocument
from rag_store.errors import naming_damage
from rag_store.files.atomic import write_file
from rag_store.workspace.versions import VersionFiles

PARSED_FILE = "parsed.json.gz"


def store_parsed(files: VersionFiles, parsed: ParsedDocument) -> None:
    """Write the parsed document to the version's folder as gzipped JSON."""
    write_file(files.folder / PARSED_FILE, gzip.compress(parsed.model_dump_json(exclude_defaults=True).encode(), 1))


def load_parsed(files: VersionFiles) -> ParsedDocument:
    """Return the parsed document that `store_parsed` wrote for this version."""
    with naming_damage(path := files.folder / PARSED_FILE):
        return ParsedDocument.model_validate_json(gzip.decompress(path.read_bytes()))
