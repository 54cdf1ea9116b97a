"""Candidates for the failure modes: the sentences that name each mode of the vocabulary, with their stance on it."""

from collections import defaultdict
from dataclasses import dataclass
from math import log, log1p

from rag_assets.pipeline.facts.fitted import Candidate, Weights
from rag_assets.pipeline.facts.report import Sentence
from rag_assets.pipeline.facts.stance import stance_example, stances_of
from rag_assets.pipeline.facts.verdict import Verdict
from rag_store.language.text import stems
from rag_store.language.vocabulary import ModeMention
from rag_store.records import Certainty

SENTENCES_READ = 3  # for each mode, besides one that denies it


@dataclass(frozen=True)
class Naming:
    """A sentence that names a mode, as a candidate for the report's finding of it."""

    candidate: Candidate
    sentence: Sentence
    mention: ModeMention
    stances: dict[Certainty, float]

    @property
    def is_asserted(self) -> bool:
        """Whether the sentence more probably says that the mode occurred than that it was ruled out or is only named."""
        return self.stances["confirmed"] + self.stances["likely"] >= max(
            self.stances["ruled_out"], self.stances["mentioned"]
        )


def namings_by_mode(verdict: Verdict, weights: Weights) -> dict[str, list[Naming]]:
    """Return, for each mode that the report names for this incident, the sentences on it that are nearest to its verdict."""
    places: dict[str, dict[int, ModeMention]] = defaultdict(dict)
    for place, sentence in enumerate(verdict.report.sentences):
        for mention in [] if sentence.is_of_another else verdict.report.models.vocabulary.mentions(sentence.text):
            places[mention.mode].setdefault(place, mention)
    most = max(map(len, places.values()), default=0)
    undenied = sum(not all(mention.denied for mention in mentions.values()) for mentions in places.values())
    return {
        mode: _namings(mentions, most, verdict, weights, is_only=undenied == 1) for mode, mentions in places.items()
    }


def _namings(
    mentions: dict[int, ModeMention], most: int, verdict: Verdict, weights: Weights, *, is_only: bool
) -> list[Naming]:
    sentences = verdict.report.sentences
    own = sorted(mentions, key=lambda place: -max(verdict.score("mode", place), verdict.score("cause", place)))
    denying = [place for place in own if mentions[place].denied]
    best_mode, best_cause = (max(verdict.scores[role].values(), default=0.0) for role in ("mode", "cause"))
    namings = []
    for place in dict.fromkeys([*own[:SENTENCES_READ], *denying[:1]]):
        sentence, mention = sentences[place], mentions[place]
        lead = f"{sentence.lead_in} " if sentence.lead_in else ""
        example = stance_example(
            lead + mention.sentence, len(lead) + mention.start, len(lead) + mention.end, verdict.report.models
        )
        stances = stances_of(example, weights)
        found = stances["confirmed"] + stances["likely"]
        features = {
            "sentence": verdict.score("mode", place) / 3,
            "below_best_sentence": (verdict.score("mode", place) - best_mode) / 3,
            "verdict": verdict.score("cause", place) / 3,
            "below_best_verdict": (verdict.score("cause", place) - best_cause) / 3,
            "found": 2 * found,
            "confirmed": 2 * stances["confirmed"],
            "only_mode": 2.0 * is_only,
            "log_found": log(max(found, 1e-3)) / 2,
            "ruled_out": stances["ruled_out"],
            "report_length": verdict.report.length,
            "uses": log1p(len(own)) / 2,
            "share_of_uses": len(own) / most,
            "share_denied": len(denying) / len(own),
            "modes_in_sentence": log(len(verdict.report.models.vocabulary.mentions(sentence.text))),
            "in_title": float(
                mention.mode in verdict.report.models.vocabulary.modes(verdict.report.profile.title or "")
            ),
        }
        namings.append(Naming(Candidate(mention.mode, sentence, features), sentence, mention, stances))
    return namings


def implied_modes(verdict: Verdict) -> list[Candidate]:
    """Return the modes that the verdict may describe in other words, with how far each follows from its sentence."""
    models, terms, candidates = verdict.report.models, defaultdict[str | None, list[str]](list), []
    for term, mode in models.vocabulary.mode_of_term.items():
        terms[mode] += [term] * bool(mode)
    vectors = {mode: models.vector(", ".join([mode, *own])) for mode, own in terms.items() if mode}
    for _, sentence, score in verdict.best("mode", 2) + verdict.best("cause", 1):
        said, named = set(stems(sentence.text)), {mention.mode for mention in models.vocabulary.mentions(sentence.text)}
        similarities = {mode: float(vector @ models.vector(sentence.text)) for mode, vector in vectors.items()}
        shared = {
            mode: max(len(said & set(stems(term))) / len(stems(term)) for term in (mode, *terms[mode]) if stems(term))
            for mode in vectors
        }
        for mode in sorted(vectors.keys() - named, key=lambda mode: (-similarities[mode] - shared[mode] / 4, mode))[:3]:
            features = {
                "sentence": score / 3,
                "similarity": 5 * similarities[mode],
                "shared_words": 2 * shared[mode],
                "entailed": 2 * models.nli.entailment([sentence.text], f"There was {mode}.")[0],
            }
            candidates.append(Candidate(mode, sentence, features, mode))
    return candidates
