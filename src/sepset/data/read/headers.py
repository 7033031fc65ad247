"""Headers of more than one row: question texts, units or item names under the names, or a title above."""

import itertools
from collections import Counter

from sepset.data.read.cells import looks_numeric
from sepset.data.read.gaps import is_number_gap

MOST_EXTRA_ROWS = 3
JUDGED_COLUMNS = 200  # these are enough to tell a header from data
SURPRISE = 0.05  # per column, for up to three: a row of data is less likely than this to look like a header
LEAST_ROWS = 3


def extra_header_rows(rows: list[list[str]]) -> int:
    """How many of the rows under the header are more of it."""
    count = 0
    while count < min(MOST_EXTRA_ROWS, len(rows) - LEAST_ROWS) and _is_unlike(rows[count], rows[count + 1 :]):
        count += 1
    return count


def _is_unlike(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has more words that occur nowhere else than chance would give, and little else."""
    chance, unlike, alike = 1.0, 0, 0
    columns = zip(*(cells for cells in below if len(cells) == len(row)))
    for cell, column in itertools.islice(zip(map(str.strip, row), columns), JUDGED_COLUMNS):
        if looks_numeric(cell):
            alike += 1
            if alike > JUDGED_COLUMNS // 5:
                return False
            continue
        seen = Counter(map(str.strip, column))
        if not cell or is_number_gap(cell):
            chance *= (seen[cell] + 1) / (len(column) + 1)
        elif cell in seen:
            alike += len(seen.keys() - {cell, ""}) > 0  # a tick box holds its own heading
        else:
            # As Good and Turing found, a new word is about as likely as the words that occur once.
            later = column[MOST_EXTRA_ROWS - 1 :]  # the rest of the header may come first
            once = sum(seen[word] == 1 and not looks_numeric(word) for word in map(str.strip, later))
            chance *= (once + 1) / (len(column) + 1)
            # A word with a number in it, such as "<0.5" or "12 kg", is a value among numbers.
            valued = cell[0] in "<>" or cell[0].isdigit()
            unlike += 2 * once < len(column) and not valued
    return unlike > 0 and 4 * alike <= unlike and chance < SURPRISE ** min(len(row), 3)


def is_title(first: list[str], second: list[str], below: list[list[str]]) -> bool:
    """Whether the first of two header rows is prose that the delimiter split to the table's width."""
    if len(second) != len(first) or not all(second) or len(set(second)) < len(second):
        return False
    if any(map(looks_numeric, first)):
        return not all(map(looks_numeric, first[1:])) or len(first) == 2
    words = [len(" ".join(row).split()) for row in (first, second)]
    has_units = any(looks_numeric(cell.strip()) for row in below[:20] for cell in row)
    return words[0] > words[1] and not has_units


def joined_names(first: list[str], second: list[str]) -> list[str]:
    """A name that spans several columns, blank or repeated after the first, takes each one's own heading."""
    spans = list(first)
    for i in range(1, len(spans)):
        spans[i] = spans[i] or spans[i - 1]
    shared = Counter(spans)
    names = list(first)
    for i, (span, own) in enumerate(zip(spans, map(str.strip, second))):
        if own and (shared[span] > 1 or not span):
            names[i] = f"{span}: {own}" if span else own
    return names
