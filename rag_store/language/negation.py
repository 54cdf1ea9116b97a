"""Negation in English: the words that deny, and how far into a sentence a denial reaches."""

import re

NEGATING_WORDS = ("no", "not", "none", "never", "neither", "nor", "without")
NEGATING_PREFIX = "non"  # denies only its own word: a "non-drive end" denies nothing else in its sentence

_NEGATOR = "|".join([*NEGATING_WORDS, r"\w+n['’]t"])
_NEGATION = re.compile(rf"(?i)\b(?!no\.? ?\d)(?:{_NEGATOR}|ruled out)\b")
_EXCLUSION = re.compile(rf"(?i)\b(?:not|{NEGATING_PREFIX}|other than|except|excluding)\b|n['’]t\b")
# How a question asks for what reports ruled out: "Which cases found no evidence of fatigue?"
RULING_OUT = re.compile(
    r"(?i)\b(?:ruled?(?: out|(?=.* out\b))|excluded?|discounted|(?:found |had |showed )?no (?:evidence |signs? )?(?:of\b)?)"
)
_CLAUSE_BREAK = re.compile(
    r";|(?<!found):(?<!seen:)|,? \b(?:but|however|although|though|whereas|while|except|which|because|apart from|other than)\b"
    r"|,(?: and)? (?=(?:the|it|there|this)\b)"
)
# "Bearing No. 2", "no doubt" and "could not rule out" deny nothing.
_NOT_A_DENIAL = re.compile(
    r"\bno\.? ?\d|\bno (?:doubt|longer)\b|\bnot only\b|caused by"
    r"|(?:not|n['’]t|failed to) (?:be )?(?:\w+ly )?(?:prevent|avoid|stop|exclude|rule out)\w*"
)
_DENIED_BEFORE = re.compile(
    rf"\b(?:{_NEGATOR}|free (?:of|from)|absence of|rul(?:ed?|es|ing) out|excludes?"
    r"|rather than|instead of|prevents?|avoids?)\b(?:\W+\w+){0,12}?\W*$"
)
# A verb after the denial begins a new statement: "the seal was not replaced and the bearing seized".
_NEW_STATEMENT = re.compile(
    r"\b(?:and (?:the|it|this|a|so)|so|led to|leading to|caus(?:ed|ing)|result(?:ed|ing) in|until|before|after|when)\b"
)
_DENIED_AFTER = re.compile(
    r"(?:(?:,| or| and| nor) [\w-]+(?: [\w-]+)?| damage| cracks?| marks?| (?:of|on|in|at) (?:the )?[\w-]+(?: [\w-]+)?){0,4}"
    r"(?:\s*[:|–-]\s*(?:none|no\b|nil|absent|not )|,? (?:and|but) none\b"
    r"| (?:(?:was|were|is|are|has been|have been|can be|could be|had been) (?:\w+ly |also |therefore )?"
    r"(?:absent|ruled out|excluded|discounted)"
    r"|(?:was|were|is|are|could|has|have) not (?:be |been )?"
    r"(?:found|seen|observed|present|evident|detected|noted|visible|identified|apparent|involved|(?:an?|the) (?:\w+ )?(?:cause|factor))"
    r"|did not (?:occur|contribute|play)|played no))"
)
_NO_CAUSE = re.compile(
    r"(?i)\b(?:not|no|neither|nor)(?: (?:an?|the|be|been|have|to|considered|found|root|direct|play|any)){0,4} (?:causes?|causal|contribut\w+|factors?|part in)\b"
)


def has_negation(text: str) -> bool:
    """Return whether the text denies anything. The "No." of "Bearing No. 2" does not."""
    return bool(_NEGATION.search(text))


def denies_causing(text: str) -> bool:
    """Return whether the text says that something was no cause. "It was not greased" may well state one."""
    return bool(_NO_CAUSE.search(text))


def has_exclusion(text: str) -> bool:
    """Return whether the text leaves something out of a set, as in "the tests other than T3"."""
    return bool(_EXCLUSION.search(text))


def is_denied(sentence: str, start: int, end: int) -> bool:
    """Return whether a lower-case sentence denies the term at these offsets, as "no pitting was found" denies pitting."""
    clause = _CLAUSE_BREAK.split(sentence[:start])[-1]
    denial = _DENIED_BEFORE.search(_NOT_A_DENIAL.sub("", clause))
    is_still_denied = denial and not _NEW_STATEMENT.search(denial[0])
    return bool(is_still_denied or _DENIED_AFTER.match(sentence, end))
