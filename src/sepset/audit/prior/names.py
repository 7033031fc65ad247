"""What a column's name says of how early it comes. It reads English, and knows no technical names."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from statistics import fmean

_MIDDLE_GRADE = 2
_LEAST_ABBREVIATION, _LEAST_CONTAINED = 4, 5  # letters; shorter runs match by chance
_RUN_LENGTHS = (3, 4, 5)
_QUALIFIER = re.compile(r"[(,;]|\s(?:per|in|at|on|during|since|over|within|last|past|before|after)\s", re.I)
_CHANGE_OF_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@cache
def _listed() -> dict[str, int]:
    text = files(__package__).joinpath("words.txt").read_text(encoding="utf-8")
    lines = [line.split() for line in text.splitlines() if not line.startswith("#")]
    return {word: int(grade) for grade, *listed in lines for word in listed}


def words(name: str) -> list[str]:
    """In lower case, parted at punctuation, digits and changes of case."""
    return re.findall("[a-z]+", _CHANGE_OF_CASE.sub(" ", name).lower())


@lru_cache(maxsize=4096)
def _grade(word: str) -> float | None:
    """From 0 (early) to 4 (late). A long enough word may abbreviate a listed one, or contain it."""
    grades = _listed()
    for form in (word, word.removesuffix("s")):
        if form in grades:
            return grades[form]
    if len(word) < _LEAST_ABBREVIATION:
        return None
    near = [
        grade
        for listed, grade in grades.items()
        if listed.startswith(word) or (len(listed) >= _LEAST_CONTAINED and listed in word)
    ]
    return fmean(near) if near else None


def graded(name: str) -> dict[str, float]:
    """The name's words that have a grade, in their order."""
    return {word: grade for word in words(name) if (grade := _grade(word)) is not None}


def label_head(label: str) -> str:
    """What a variable label measures, without its unit or its when and where: "Cigarettes [per day]"."""
    return _QUALIFIER.split(label, maxsplit=1)[0]


def name_features(name: str) -> dict[str, float]:
    """Its words and their runs of letters, and the grades of those that are listed."""
    runs = set()
    for word in words(name):
        if len(word) > 1:
            marked = f"<{word}>"
            runs.add(f"={word}")
            runs.update(marked[i : i + k] for k in _RUN_LENGTHS for i in range(len(marked) - k + 1))
    features = {f"run:{run}": len(runs) ** -0.5 for run in sorted(runs)}
    if grades := list(graded(name).values()):
        features |= {
            "word:listed": 1.0,
            "word:mean": _MIDDLE_GRADE - fmean(grades),
            "word:latest": _MIDDLE_GRADE - max(grades),
            "word:last": _MIDDLE_GRADE - grades[-1],
            "word:root": float(max(grades) == 0),
        }
    return features
