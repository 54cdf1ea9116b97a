"""Fits the ranking of precedents to the searches of the labelled sets given as arguments.

Besides those in lay words, each labelled mode is searched for by its name and part, as an analyst would.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from labels import labels_in

sys.path.append(str(Path(__file__).parents[1] / "answers"))
from choice import Choice, fit_weights, weights_without_each_fold
from labelled import write_weights

from rag_query.cases.case import cases_of
from rag_query.cases.record import failures_among
from rag_query.cases.resemblance import resemblances, search_for
from rag_query.linear import weighted_sum
from rag_query.toolkit import Toolkit
from rag_store.catalog.reader import Catalog
from rag_store.index import open_index
from rag_store.language.vocabulary import load_vocabulary
from rag_store.workspace import Workspace

PENALTY, FOLDS = 0.02, 5
MISSED_PERCENT = 2  # of the right cases may be less similar than the least that counts as a match


def searches_in(folder: Path) -> Iterator[tuple[str, set[str], bool]]:
    """Yield each search's text, the files that are right for it, and whether it is in lay words."""
    for search in map(json.loads, (folder / "searches.jsonl").read_text("utf-8").splitlines()):
        yield search["text"], {search["file"]}, True
    labels = labels_in(folder).values()
    for label in (label for label in labels if label.modes and label.component):
        mode = label.modes[0].name
        yield f"{mode} of a {label.component[-1]}", {label.file}, False
        yield (
            f"{mode}",
            {
                other.file
                for other in labels
                if any(found.name == mode and found.certainty == "confirmed" for found in other.modes)
            }
            or {label.file},
            False,
        )


def main(folders: list[Path]) -> None:
    choices, lay, similarities = [], [], []
    for folder in folders:
        workspace = Workspace.open(folder / "home")
        kit = Toolkit(workspace, Catalog(workspace), lambda workspace=workspace: open_index(workspace))
        cases, files = failures_among(cases_of(kit.catalog.live.values()), kit.catalog), list(labels_in(folder))
        for text, right, is_lay in searches_in(folder):
            matches = resemblances(search_for(text, load_vocabulary(None)), cases, kit)
            if any(is_right := [match.case.main.file in right for match in matches]):
                choices.append(Choice([match.features for match in matches], is_right, files.index(min(right)) % FOLDS))
                lay += [choices[-1]] * is_lay
                similarities += [matches[is_right.index(True)].similarity] * is_lay
    never_against = dict.fromkeys(choices[0].options[0], (0, None))
    least = {"least_similarity": float(np.percentile(similarities, MISSED_PERCENT))}
    write_weights("precedents", fit_weights(choices, PENALTY, never_against) | least)
    left_out, ranks = weights_without_each_fold(choices, PENALTY, never_against), []
    for choice in lay:
        scores = np.array([weighted_sum(left_out[choice.fold], option) for option in choice.options])
        ranks.append((scores > scores[np.array(choice.is_right)].max()).sum())
    first, in_three = (np.mean(np.array(ranks) < places) for places in (1, 3))
    print(
        f"Of {len(lay)} searches in lay words left out, {first:.2f} have the right case first and {in_three:.2f} in three."
    )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
