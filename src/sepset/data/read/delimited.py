"""The rows of a delimited text file. chardet finds its encoding, and CleverCSV its dialect."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.limits import MAX_LINE
from sepset.data.read.cells import looks_numeric
from sepset.data.read.encodings import NAME_ENCODING
from sepset.data.read.gaps import is_number_gap

Row = tuple[int, list[str]]  # a line number, and the cells on that line

DELIMITERS = ",;\t| "
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
# A table holds too little prose to tell one code page from another, so the rest must be named.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")


def text_rows(
    stream: IO[bytes], delimiter: str | None, encoding: str | None, skip: int, warnings: list[Notice]
) -> Iterator[Row]:
    delimiter = _NAMED_DELIMITERS.get(delimiter or "", delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"The delimiter must be one character, 'tab' or 'space', not {delimiter!r}.")
    lines: Iterator[str] = itertools.islice(text_lines(stream, encoding, warnings), skip, None)
    sample = _sample(lines)
    dialect = _dialect([line for line in sample if line.strip()], delimiter)
    aligned = dialect["delimiter"] == " " and dialect["skipinitialspace"]
    lines = itertools.chain(sample, lines)
    if aligned or dialect["delimiter"] != " ":  # a space at either end of a line is then only padding
        lines = (line.rstrip("\r\n").strip(" ") + "\n" for line in lines)

    reader = csv.reader(lines, strict=True, **dialect)
    start = skip + 1
    try:
        for cells in reader:
            yield start, cells
            start = skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {start:,} cannot be split into cells ({error}). Check its quotes, "
            "and its delimiter (read_table's delimiter= or --delimiter)."
        ) from None


def _encoding(stream: IO[bytes], warnings: list[Notice]) -> str:
    import chardet

    sample = stream.read(1 << 22)
    stream.seek(0)
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"It is not text, or any other known format. Is it text after all? {NAME_ENCODING}")
    if found.endswith("1252"):
        finding = "The file is not UTF-8, so it was read as Windows-1252."
        remedy = "If its names look wrong, name its encoding with read_table's encoding= or --encoding."
        warnings.append(Notice("guessed-encoding", finding, remedy))
    return "utf-8" if found == "ascii" else found  # the rest of the file may go beyond the sample


def text_lines(stream: IO[bytes], encoding: str | None, warnings: list[Notice]) -> Iterator[str]:
    encoding = encoding or _encoding(stream, warnings)
    text = io.TextIOWrapper(stream, encoding, newline="")
    try:
        while line := text.readline(MAX_LINE):
            if len(line) == MAX_LINE:
                raise InputError(f"A line is past the limit of {MAX_LINE:,} characters. Is it a table?")
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"It is not valid {encoding} text. {NAME_ENCODING}") from None
    finally:
        text.close()


def _sample(lines: Iterable[str]) -> list[str]:
    """The first lines: enough to see past a title, and few enough to be quick when they are long."""
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) >= 100 or (size > 20_000 and len(sample) >= 5):
            break
    return sample


def _dialect(sample: list[str], delimiter: str | None) -> dict[str, Any]:
    """Arguments for `csv.reader`."""
    text = "".join(sample).replace("\0", "")  # CleverCSV refuses these
    candidates = [delimiter] if delimiter else _candidates(sample)
    dialect: dict[str, Any] = {"delimiter": (candidates or ",")[0], "skipinitialspace": True}
    if len(candidates) > 1 or "'" in text or '\\"' in text:  # else spare the user its slow import
        import clevercsv

        found = clevercsv.Detector().detect(text, delimiters=candidates)
        if found is None and not delimiter:
            raise InputError("Its delimiter is unclear. Name it with read_table's delimiter= or --delimiter.")
        if found is not None:
            dialect["delimiter"] = delimiter or found.delimiter or ","
            dialect["quotechar"] = "'" if found.quotechar == "'" else '"'
            dialect["escapechar"] = "\\" if found.escapechar == "\\" else None
    if dialect["delimiter"] == " ":
        dialect["skipinitialspace"] = _spaces_align(sample, dialect)
    return dialect


def _candidates(sample: list[str]) -> list[str]:
    """The delimiters worth weighing: those on nearly every line past any title, if there are some."""
    if _is_one_column(sample):
        return [";"]
    later = sample[len(sample) // 3 :]
    lines = {mark: sum(mark in line for line in later) for mark in DELIMITERS}
    common = [mark for mark in DELIMITERS if lines[mark] > 0.9 * len(later)]
    # Spaces part cells only where nothing else does, but for commas that may all be decimal marks.
    commas_part = bool(sample and re.search(r"\D,|,\D", sample[0])) and sample[0].count(",") <= sample[
        -1
    ].count(",")
    if " " in common and set(common) - ({" "} if commas_part else {" ", ","}):
        common.remove(" ")
    return common or [mark for mark in DELIMITERS if lines[mark] > (len(later) / 2 if mark == " " else 0)]


def _is_one_column(sample: list[str]) -> bool:
    """Whether one name stands above numbers with commas in them, which are not R's row numbers."""
    lines = [line.strip() for line in sample]
    named = [i for i, line in enumerate(lines) if not (looks_numeric(line) or is_number_gap(line))]
    if not named or re.search(r"[,;\t|]", re.sub(r'^"[^"]*"$', "", lines[named[-1]])):
        return False
    starts = [line.partition(",")[0] for line in lines[named[-1] + 1 :] if "," in line]
    return bool(starts) and starts != [str(i + (starts[0] == "1")) for i in range(len(starts))]


def _spaces_align(sample: list[str], dialect: dict[str, Any]) -> bool:
    """Whether a run of spaces is one delimiter. If not, two in a row enclose a missing cell."""
    try:
        rows = list(csv.reader(sample, **{**dialect, "skipinitialspace": False}))
    except csv.Error:
        return True
    return not rows or len(set(map(len, rows))) > 1 or "" in rows[0][1:]
