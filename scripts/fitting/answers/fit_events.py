"""Fits the classifier of a case's own events, to labelled reports and to the invented, model-labelled events.tsv.

Give a file of labels, and then the workspaces that hold its reports. Each line of the file is {"file", "text",
"is_event"}, where `text` is that of a statement from `dated_statements`.
"""

import csv
import json
import sys
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled import WEIGHTS
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, cross_val_predict

from rag_query.cases.dated import dated_statements
from rag_query.cases.log_rows import row_time
from rag_query.cases.own_events import Setting, report_vectors, section_vectors
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog
from rag_store.index import open_index
from rag_store.models.signature import Array
from rag_store.workspace import Workspace

INVERSE_PENALTIES = (0.3, 1, 3, 10)
INVENTED = "events.tsv"


class Example(NamedTuple):
    source: str
    file: str
    vector: Array
    is_event: bool


def kit_of(home: Path) -> Toolkit:
    workspace = Workspace.open(home)
    return Toolkit(workspace, Catalog(workspace), partial(open_index, workspace))


def report_examples(home: Path, labels: dict[tuple[str, str], bool]) -> Iterator[Example]:
    """Yield the labelled statements of a workspace, each once."""
    kit, unused = kit_of(home), dict(labels)
    for document in kit.catalog.live.values():
        dated = dated_statements(document, document.incident_date, kit.catalog)
        for index, vector in report_vectors(dated, document.incident_date, kit):
            if (is_event := unused.pop((document.file, dated[index].text), None)) is not None:
                yield Example(str(home), document.file, vector, is_event)


def invented_examples(kit: Toolkit) -> Iterator[Example]:
    """Yield the examples of events.tsv, where consecutive lines with one heading are a section."""
    with Path(__file__).with_name(INVENTED).open(encoding="utf-8") as file:
        lines = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for _, group in groupby(lines, key=itemgetter("heading")):
        section = list(group)
        vectors = section_vectors([line["text"] for line in section], list(map(invented_setting, section)), kit)
        for line, vector in zip(section, vectors, strict=True):
            yield Example(INVENTED, INVENTED, vector, line["is_event"] == "yes")


def invented_setting(line: dict[str, str]) -> Setting:
    """Return the setting of a line of events.tsv. A text with semicolons is a table's row."""
    return Setting(
        heading=line["heading"],
        days_after=int(line["days_after"]) if line["days_after"] else None,
        has_time=row_time(line["text"].replace(";", "|"), ["Time"]) is not None,
        is_a_row=";" in line["text"],
    )


def main(label_file: Path, homes: list[Path]) -> None:
    lines = map(json.loads, label_file.read_text("utf-8").splitlines())
    labels = {(line["file"], line["text"]): line["is_event"] for line in lines}
    examples = [example for home in homes for example in report_examples(home, labels)]
    examples += invented_examples(kit_of(homes[0]))
    sources, files, rows, are_events = map(np.array, zip(*examples, strict=True))
    vectors = csr_matrix(rows)

    def loss_left_out(classifier: LogisticRegression) -> float:
        shares = cross_val_predict(
            classifier, vectors, are_events, groups=files, cv=GroupKFold(5), method="predict_proba"
        )
        return float(log_loss(are_events, shares))

    classifier = min((LogisticRegression(C=inverse, max_iter=1000) for inverse in INVERSE_PENALTIES), key=loss_left_out)
    taken = cross_val_predict(classifier, vectors, are_events, groups=files, cv=LeaveOneGroupOut())
    print(f"With C = {classifier.C}, and each document left out:")
    for source in [*dict.fromkeys(sources), "all reports"]:
        among = sources != INVENTED if source == "all reports" else sources == source
        right, events = (taken & are_events)[among].sum(), are_events[among].sum()
        print(
            f"{source}: precision {right / taken[among].sum():.3f}, recall {right / events:.3f} "
            f"({events} events in {among.sum()} statements of {len(set(files[among]))} documents)"
        )
    classifier.fit(vectors, are_events)
    np.save(WEIGHTS / "events.npy", np.c_[classifier.coef_, classifier.intercept_].astype(np.float16))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
