"""The commands that results suggest, with the run's own options, quoted for sh and for Windows' cmd."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

from sepset.results.blanket_record import BlanketRecord
from sepset.results.record import Json, RunRecord

UNKNOWN_TABLE = "TABLE"  # stands for the file, whose name only the command line knows

_BARE = re.compile(r"[\w+=:,./-]+")
_DIFFERS_IN_DOUBLE_QUOTES = re.compile(r'["$`!%]|\\\\|\\$')  # sh and cmd read these in different ways

_LISTS = ("difference", "season")  # their flags take values between commas; the others are repeated
# Formats 1 and 2 did not say which options the user gave, but these settings were there only if so.
_GIVEN_IN_OLDER_FORMATS = (
    "types", "columns", "drop", "missing", "counts", "hidden", "environment", "interventions", "time", "unit",
    "lags", *_LISTS,
)  # fmt: skip
# The flags that say where a search's result goes, and whether each takes a value.
_OUTPUT_FLAGS = {
    "-o": True, "--output": True, "--around": True, "--steps": True, "--min-strength": True,
    "--json": False, "--verbose": False, "-v": False,
}  # fmt: skip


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
    return [f"--{name}={value}"] if not value or value.startswith("-") else [f"--{name}", value]


def search_words(found: RunRecord, table: str = UNKNOWN_TABLE) -> list[str]:
    """The arguments of `sepset` that repeat this search, but for its knowledge."""
    if isinstance(found, BlanketRecord):
        return ["blanket", table, *flag("target", found.target), *_given_words(found)]
    return ["discover", table, *_given_words(found)]


def _given_words(found: RunRecord) -> list[str]:
    given = found.settings.get("given")
    if not isinstance(given, Mapping):
        given = {name: found.settings[name] for name in _GIVEN_IN_OLDER_FORMATS if name in found.settings}
    return [word for option, value in given.items() for word in _option_words(option, value)]


def _option_words(option: str, value: Json) -> list[str]:
    name = option.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{name}" if value else f"--no-{name}"]
    if option == "types":
        name, values = "type", [f"{column}={kind}" for column, kind in _entries(value)]
    elif option == "interventions":
        name, values = "intervention", [f"{key}={names_word(_texts(own))}" for key, own in _entries(value)]
    elif option == "missing":  # an empty code keeps the values that would be taken for no answer
        values = [f"{column}={code}" for column, own in _entries(value) for code in _texts(own) or [""]]
        if not isinstance(value, Mapping):
            values = _texts(value) or [""]
    elif option in _LISTS:
        values = [names_word(_texts(value))] if _texts(value) else []
    else:
        values = _texts(value)
    return [word for each in values for word in flag(name, each)]


def question_words(question: str, search: Sequence[str], names: Sequence[str]) -> list[str]:
    """The arguments that put a question, such as "effect", to the table and options of a typed `search`."""
    kept, words = [question], iter(search[1:])
    for word in words:
        if word == "--":
            return [*kept, word, *words, *names]
        if _OUTPUT_FLAGS.get(word):
            next(words, None)
        elif word.partition("=")[0] not in _OUTPUT_FLAGS and not word.startswith("-o"):
            kept.append(word)
    if any(name.startswith("-") for name in names):
        kept.append("--")
    return [*kept, *names]


def _texts(value: Json) -> list[str]:
    if value is None:
        return []
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]


def _entries(value: Json) -> Iterable[tuple[str, Json]]:
    return value.items() if isinstance(value, Mapping) else ()
