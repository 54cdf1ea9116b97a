"""Prints the totals of the records and precedent searches of the labelled sets given as arguments, and no misses."""

import json
import sys
from pathlib import Path

from labels import labels_in, marks, print_totals

from rag_query import Library


def main(folder: Path) -> None:
    labels = labels_in(folder)
    with Library(folder / "home") as library:
        marked = [
            marks(labels[document.file], library.facts(document.doc_id), document.stated)
            for document in library.documents()
        ]
        for search in map(json.loads, (folder / "searches.jsonl").read_text("utf-8").splitlines()):
            files = [precedent.file for precedent in library.precedents(search["text"], limit=3).cases]
            marked.append(
                {"precedent first": [files[:1] == [search["file"]]], "precedent in three": [search["file"] in files]}
            )
    print(folder.name)
    print_totals(marked)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        main(Path(argument))
