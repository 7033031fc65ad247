"""Cells that stand for no answer, by their label or by their value. They are made missing."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from sepset._errors import quoted
from sepset.data.check.choices import Choices
from sepset.data.check.column import Column
from sepset.data.check.profile import Profile
from sepset.data.check.sentinels import LEAST_SHARING, Tally, find_codes, is_usual_code, spell_code, tally
from sepset.data.read.cells import count_levels
from sepset.data.remarks import Remarks
from sepset.data.source import Declared, RawColumn, Source, Words, spell

MOST_WORDS = 500  # a column with more is free text
MOST_LEVELS_IF_SHARED = 30  # among more, a word that only may mean no answer is left alone
MOST_SHARE = 0.5  # of the cases: a plain word that more of them hold is an answer
OUTLYING = 1.3  # standard deviations: a third of the cases cannot lie further out than 1.41
MOST_COLUMNS_WITH_FAR_VALUES = 1000  # among more, some greatest value always stands apart

_UNANSWERED = (
    r"refus(ed|al|e)( to (answer|say|respond))?|declined? to (answer|say|state|respond|specify)|"
    r"((i )?(would |'d )?)?(prefer|rather|choose)s? not( to)?( (answer|say|respond|disclose))?|"
    r"(i )?do(es)?(n'?t| not) know|(i )?(can'?t|cannot) (say|choose)|no (answer|response|reply)|"
    r"(did not|didn'?t|do(es)?(n'?t| not) (want|wish) to) (answer|say|respond|disclose)|"
    r"not (answered|stated|ascertained|reported|recorded|disclosed)|unanswered|undisclosed|non-?response"
)
# These may be real levels of a text column, but not where a file gives them as the label of a code.
_NOT_KNOWN = (
    r"declined|(system[ -])?missing( (value|data))?|unknown|not (known|sure|applicable|asked|available)|"
    r"inap(plicable)?\.?|(valid |legitimate )?skip(ped)?|does not apply|(not in universe|niu)|dk|na|iap|rf"
)
# In a text column these count once several columns have them, since they would then join those columns.
_SHARED = r"missing( (value|data))?|unknown|not (known|asked|provided)|skipped|d/?k|nk"
# These do not count by themselves, but may stand beside one that does, as in "Don't know/Refused (VOL.)".
_BESIDE = r"vol(unteered)?|no opinion|unsure|ref"
_WORD = re.compile(_UNANSWERED)
_SHARED_WORD = re.compile(_SHARED)
_LABEL = re.compile(f"{_UNANSWERED}|{_NOT_KNOWN}")
_ANY_PART = re.compile(f"{_UNANSWERED}|{_NOT_KNOWN}|{_SHARED}|{_BESIDE}")
_NUMERIC_CODE = re.compile(r"-9+|9{2,}")
_CODE_FIRST = re.compile(r"^\W*\d+\W+")
_BETWEEN_PHRASES = re.compile(r"[/,;()\[\]]| or | - ")
# Beside one of these, "refused" is what became of an application or an offer.
_REFUSAL = re.compile(r"refus(ed|al|e)|declined")
_ACCEPTANCE = re.compile(r"\b(approv|accept|grant|agreed|consented|complete|interviewed|paid|issued|cancel)")

_KEEP = (
    "To keep them in one column, use missing={NAME: []} or --missing NAME=; in all, missing=[] or --missing=."
)


def codes_by_label(
    source: Source, choices: Choices, counts: np.ndarray | None, remarks: Remarks
) -> dict[str, set[str]]:
    """For each column, the words and the labelled codes that say that there was no answer."""
    found, shared = {}, _shared_words(source, choices)
    for name, raw in zip(source.names, source.columns):
        if not (isinstance(raw, Words) or name in source.declared):
            continue
        if name in choices.left_out or choices.keeps_codes(name):
            continue
        labelled = _labelled(raw, source.declared.get(name, Declared()).value_labels, shared, counts)
        if labelled:
            found[name] = set(labelled)
            labels = sorted(label[:40] for label in labelled.values())
            fault = f"Read {quoted(labels, 8)} as no answer, and so as missing, in"
            remarks.add("no-answer-label", fault, name, _KEEP, values={"labels": labels})
    return found


def _shared_words(source: Source, choices: Choices) -> set[str]:
    """Words such as "Unknown" that several text columns hold."""
    columns: Counter[str] = Counter()
    for name, raw in zip(source.names, source.columns):
        if (
            isinstance(raw, Words)
            and name not in choices.left_out
            and len(raw.words) <= MOST_LEVELS_IF_SHARED
        ):
            if all(len(word) == 2 and word.isupper() for word in raw.words):  # among countries, DK is Denmark
                continue
            columns.update(word for word in raw.words if _says(_SHARED_WORD, word))
    return {word for word, count in columns.items() if count >= LEAST_SHARING}


def _labelled(
    raw: RawColumn, value_labels: Mapping[float, str], shared: set[str], counts: np.ndarray | None
) -> dict[str, str]:
    """Each such word or code that the column holds, with its label."""
    if isinstance(raw, np.ndarray):
        codes = (code for code, label in value_labels.items() if _says(_LABEL, label))
        return {spell(code): value_labels[code] for code in codes if (raw == code).any()}
    if not isinstance(raw, Words) or len(raw.words) > MOST_WORDS:
        return {}
    phrases = _LABEL if raw.stands_for else _WORD
    words = [word for word in raw.words if word in shared or _says(phrases, word)]
    if not words:
        return _code_among_words(raw)
    if any(_ACCEPTANCE.search(word.lower()) for word in raw.words):
        words = [word for word in words if not _REFUSAL.fullmatch(word.lower())]
    cases = dict(zip(raw.words, count_levels(raw.codes, len(raw.words), counts)))
    words = [word for word in words if cases[word]]
    if raw.numbers is None:
        answers = [count for word, count in cases.items() if count and word not in words]
        share = 1 - sum(answers) / max(sum(cases.values()), 1)
        if len(answers) < 2 or (share > MOST_SHARE and not raw.stands_for):
            return {}
    return {word: word for word in words}


def _code_among_words(raw: Words) -> dict[str, str]:
    """A -99 that is the only number among plain words is a code that was left without its label."""
    if raw.numbers is None or not 2 <= len(raw.words) <= MOST_LEVELS_IF_SHARED:
        return {}
    numbers = raw.numbers[~np.isnan(raw.numbers)]
    if not 0 < len(numbers) < MOST_SHARE * np.count_nonzero(raw.codes >= 0) or numbers.min() < numbers.max():
        return {}
    code = spell(float(numbers[0]))
    plain = not any(map(str.isdigit, "".join(raw.words)))
    return {code: code} if plain and _NUMERIC_CODE.fullmatch(code) else {}


def _says(phrases: re.Pattern[str], label: str) -> bool:
    """Whether a label has only these phrases, as "9. Don't know / refused" has, and "Missing teeth" not."""
    if len(label) > 80:
        return False
    plain = _CODE_FIRST.sub("", label.lower().replace("’", "'").replace("_", " ").replace("n/a", "na"))
    parts = [part.strip(" .") for part in _BETWEEN_PHRASES.split(plain)]
    parts = [part for part in parts if part]
    return any(map(phrases.fullmatch, parts)) and all(map(_ANY_PART.fullmatch, parts))


def codes_by_value(
    source: Source,
    typed: list[Column],
    summary: Profile,
    choices: Choices,
    counts: np.ndarray | None,
    remarks: Remarks,
) -> dict[str, set[str]]:
    """For each column, the numbers that are surely codes. Those that only may be draw a warning."""
    tallies = (pair for pair in _tallies(typed, summary, counts) if not choices.keeps_codes(pair[0]))
    found = {}
    for name, (sure, possible) in find_codes(tallies, len(source.names)).items():
        labelled = source.declared.get(name, Declared()).value_labels  # as "99 or older" may be
        possible = sorted([*possible, *(code for code in sure if code in labelled)])
        if sure := [code for code in sure if code not in labelled]:
            found[name] = set(map(spell, sure))
            codes = list(map(spell_code, sure))
            fault = f"Read {', '.join(codes)}, far from the other values, as no answer, and so as missing, in"
            remarks.add("no-answer-code", fault, name, _KEEP, values={"codes": codes})
        if possible:
            _note_possible(name, list(map(spell_code, possible)), remarks)
    return found


def _tallies(typed: list[Column], summary: Profile, counts: np.ndarray | None) -> Iterator[tuple[str, Tally]]:
    """Those of the columns whose least or greatest value could be a code."""
    ends = np.array([summary.low, summary.high])
    whole, floors = ends == np.floor(ends), np.floor(abs(ends))
    outlying = whole & (abs(ends - summary.center) > OUTLYING * summary.scale)
    if len(summary.columns) > MOST_COLUMNS_WITH_FAR_VALUES:
        outlying[1] = False
    for i in np.flatnonzero((whole | (floors % 10 == 9)).any(axis=0)).tolist():
        column = summary.columns[i]
        if not column.aside and (outlying[:, i].any() or any(map(is_usual_code, ends[:, i].tolist()))):
            yield column.name, tally(column.values, counts)
    for column in typed:
        if column.numerals is not None and column.levels > 2 and not (column.aside or column.forced):
            values = column.numerals
            if values[-1] - values[0] != column.levels - 1:  # consecutive levels leave no room for a gap
                yield column.name, Tally(values, np.array(column.counts))


def _note_possible(name: str, codes: list[str], remarks: Remarks) -> None:
    listed = ", ".join(codes)
    fault = f"The value {listed} stands" if len(codes) == 1 else f"The values {listed} stand"
    remarks.add(
        "possible-code",
        f"{fault} apart from the others, in",
        name,
        f"If {'it means' if len(codes) == 1 else 'they mean'} missing, say so with missing=[{listed}] or "
        f"{' '.join(f'--missing={code}' for code in codes)}; for one column, missing={{NAME: [{listed}]}} "
        f"or --missing NAME={codes[0]}.",
        values={"codes": codes},
    )
