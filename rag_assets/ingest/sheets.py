"""Reading the case fields that cases.csv files give for the scanned files."""

from pathlib import Path
from typing import NamedTuple

from rag_assets.ingest.roots import locate
from rag_assets.ingest.scan import Scan, scan
from rag_assets.pipeline.metadata.sheet import SHEET_NAME, read_sheet
from rag_store.errors import UnreadableFile
from rag_store.files.encoding import decode
from rag_store.files.names import printable
from rag_store.language.case_keys import merge_case_fields
from rag_store.records import CaseFields, Root
from rag_store.team_records import client_key
from rag_store.workspace import Workspace

NO_FIELDS = CaseFields()


class SheetProblem(NamedTuple):
    """A fault of a cases.csv as a whole, or of the row whose line the `cause` begins with."""

    path: Path
    cause: str

    def __str__(self) -> str:
        return f"{printable(self.path)}{',' if self.cause.startswith('line ') else ':'} {self.cause}"


def listed_fields(
    scanned: Scan, roots: list[Root], workspace: Workspace
) -> tuple[dict[Path, CaseFields], list[SheetProblem]]:
    """Return the case fields that cases.csv files ("sheets") give for each file, and the problems in those sheets.

    The nearest sheet wins, and the rules for folders fill in what a file's own row leaves out. Files below a sheet that
    cannot be read are left out, and so keep the fields that they had; so do those that a row may or may not mean.
    """
    fields, problems = dict.fromkeys(scanned.files, NO_FIELDS), []
    rules = dict(fields)
    folders = {folder for file in scanned.files for folder in file.parents}
    for folder in sorted(folder for folder in folders if locate(folder / SHEET_NAME, roots)):
        for path in sorted(folder.glob("[cC][aA][sS][eE][sS].[cC][sS][vV]")):
            # The sheet may well list files that this batch was not asked about.
            folder_scan = (
                scanned
                if any(folder.is_relative_to(listed) for listed in scanned.listed)
                else scan([folder], workspace.home)
            )
            by_relative_path = {
                printable(file.relative_to(folder)).replace("\\", "/"): file
                for file in folder_scan.files
                if file.is_relative_to(folder)
            }
            try:
                sheet = read_sheet(decode(path.read_bytes()), list(by_relative_path), workspace.settings.date_order)
            except (UnreadableFile, OSError) as error:
                problems.append(SheetProblem(path, str(error)))
                fields = {file: case_fields for file, case_fields in fields.items() if not file.is_relative_to(folder)}
                continue
            problems += [SheetProblem(path, problem) for problem in sheet.problems]
            for name, rule in sheet.rules.items():
                for layer in (fields, rules):
                    layer[by_relative_path[name]] = _over(rule, layer.get(by_relative_path[name], NO_FIELDS))
            for name, row in sheet.fields.items():
                fields[by_relative_path[name]] = _over(row, rules.get(by_relative_path[name], NO_FIELDS))
            for file in (by_relative_path[name] for name in sheet.doubtful - sheet.fields.keys()):
                if not fields.get(file, NO_FIELDS).client_id:
                    fields.pop(file, None)
    return fields, problems


def _over(near: CaseFields, far: CaseFields) -> CaseFields:
    """Return the nearer fields, filled in from the farther unless those are another client's."""
    is_other = near.client_id and far.client_id and client_key(near.client_id) != client_key(far.client_id)
    return near if is_other else merge_case_fields(near, far)
