"""The commands that results suggest, with the run's own options, quoted for sh and for Windows' cmd."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Mapping

from sepset.graph.knowledge import REST, Knowledge
from sepset.results.blanket_record import BlanketRecord
from sepset.results.graph_record import GraphRecord
from sepset.results.record import Json, RunRecord

UNKNOWN_TABLE = "TABLE"  # stands for the file, whose name only the command line knows

_BARE = re.compile(r"[\w+=:,./-]+")
_DIFFERS_IN_DOUBLE_QUOTES = re.compile(r'["$`!%]|\\\\|\\$')  # sh and cmd read these in different ways

# The settings that have a flag of the same name, by how the flag takes them.
_SWITCHES = ("keep_odd_rows", "hidden", "textbook")
_SINGLE = ("counts", "weights", "cluster", "environment", "unit", "lags", "max_depth", "c1", "c2")
_LISTS = ("columns", "drop", "difference", "season")


def shell_line(words: Iterable[str]) -> str:
    """The words as one line. It works in both shells unless a word holds one of the few signs above."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if not _DIFFERS_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    if os.name != "nt":
        return shlex.quote(word)
    # A backslash before a quote is doubled, as is the quote. A percent sign is escaped outside the quotes.
    doubled = re.sub(r'(\\+)(?=["%]|$)', r"\1\1", word).replace('"', '""')
    return '"' + doubled.replace("%", '"^%"') + '"'


def names_word(names: Iterable[str]) -> str:
    """Names as a flag takes them: between commas, with quotes as in CSV."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def flag(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]


def search_words(found: RunRecord, table: str = UNKNOWN_TABLE) -> list[str]:
    """The arguments of `sepset` that repeat this search, but for its knowledge."""
    if isinstance(found, BlanketRecord):
        return ["blanket", table, *flag("target", found.target), *option_words(found)]
    return ["discover", table, *option_words(found)]


def option_words(found: RunRecord) -> list[str]:
    """The flags for the options that the run was given, but for its knowledge."""
    settings = {name: value for name, value in found.settings.items() if value not in (None, "auto")}
    words = []
    for name in _SWITCHES:
        if settings.get(name):
            words.append(f"--{name.replace('_', '-')}")
    for name in _SINGLE:
        if name in settings:
            words += flag(name.replace("_", "-"), str(settings[name]))
    for name in _LISTS:
        if name in settings:
            words += flag(name, names_word(_texts(settings[name])))
    for column in _texts(settings.get("time")):
        words += flag("time", column)
    for column, kind in _entries(settings.get("types")):
        words += flag("type", f"{column}={kind}")
    for value, targets in _entries(settings.get("interventions")):
        words += flag("intervention", f"{value}={names_word(_texts(targets))}")
    return [*words, *_missing_words(settings.get("missing")), *_method_words(found)]


def _missing_words(missing: Json) -> list[str]:
    if isinstance(missing, Mapping):
        codes = [f"{column}={code}" for column, own in missing.items() for code in _texts(own)]
    else:
        codes = _texts(missing)
    return [word for code in codes for word in flag("missing", code)]


def _method_words(found: RunRecord) -> list[str]:
    settings, words = found.settings, []
    if found.method != "refine" and found.check is not None:
        words += flag("method", found.method)
    if settings.get("test", "auto") != "auto":
        words += flag("test", str(settings["test"]))
    if isinstance(found, GraphRecord) and found.alpha is not None and found.check is not None:
        words += flag("alpha", f"{found.alpha:.3g}")
    if found._refits and not settings.get("automatic_bootstrap"):
        words += flag("bootstrap", str(found._refits))
    if settings.get("seed"):
        words += flag("seed", str(settings["seed"]))
    return words


def knowledge_words(knowledge: Knowledge | None) -> list[str]:
    known, words = knowledge or Knowledge(), []
    for name, columns in (("exogenous", known.exogenous), ("outcome", known.outcomes)):
        if columns:
            words += flag(name, names_word(columns))
    for tier in filter(None, known.tiers):
        words += flag("tier", REST if tier == REST else names_word(tier))
    for name, arrows in (("forbid", known.forbidden), ("require", known.required)):
        for arrow in arrows:
            words += flag(name, names_word(arrow))
    return words


def _texts(value: Json) -> list[str]:
    if value is None:
        return []
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]


def _entries(value: Json) -> Iterable[tuple[str, Json]]:
    return value.items() if isinstance(value, Mapping) else ()
