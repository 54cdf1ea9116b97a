"""What the folders' cases.csv files say of the files that were found."""

from pathlib import Path

from rag_assets.ingest.roots import locate
from rag_assets.ingest.scan import Scan, scan
from rag_assets.pipeline.metadata.sheet import SHEET_NAME, read_sheet
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode
from rag_store.files.names import printable
from rag_store.records import CaseFields, Root
from rag_store.workspace import Workspace


def listed_fields(found: Scan, roots: list[Root], workspace: Workspace) -> tuple[dict[Path, CaseFields], list[str]]:
    """The nearest sheet wins. Files below a sheet that cannot be read are left out, and keep what they had."""
    fields, problems = dict.fromkeys(found.files, CaseFields()), []
    folders = {folder for file in found.files for folder in file.parents}
    for folder in sorted(folder for folder in folders if locate(folder / SHEET_NAME, roots)):
        for path in sorted(folder.glob("[cC][aA][sS][eE][sS].[cC][sS][vV]")):
            # The sheet may well list files that this batch was not asked about.
            whole = found if any(folder.is_relative_to(one) for one in found.listed) else scan([folder], workspace.home)
            below = {
                printable(file.relative_to(folder)).replace("\\", "/"): file
                for file in whole.files
                if file.is_relative_to(folder)
            }
            try:
                sheet = read_sheet(decode(path.read_bytes()), list(below), workspace.settings.date_order)
            except (UnreadableFile, OSError) as error:
                problems.append(f"{printable(path)}: {error}")
                fields = {file: given for file, given in fields.items() if not file.is_relative_to(folder)}
                continue
            problems += [f"{printable(path)}, {problem}" for problem in sheet.problems]
            fields |= {below[name]: given for name, given in sheet.fields.items()}
    return fields, problems
