"""Warnings about a table that can be searched as it is, but that its owner probably did not mean."""

import math
import re

import numpy as np

from sepset._notice import Notice
from sepset.data.check.aside import Aside
from sepset.data.check.column import Column
from sepset.data.remarks import Remarks

# "id", "record_id", "Respondent ID", "userId", "SEQN"; but not "lipid" or "COVID".
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uid|identifier)|id[\W_].+|seqn|participant|subject|respondent"
    r"|(case|record|resp(ondent)?|user|patient|participant|subject)[\W_]?(id|no\.?|nr|number))|.*[a-z]I[dD]"
)
LEAST_HEADINGS = 3
BY_CHANCE = 1e-4
LEAST_SAMPLES = 4
ROWS_PER_SAMPLE = 5
ALIKE = 0.7  # the usual rank correlation between samples; that between variables is far lower
JUDGED_ROWS, JUDGED_COLUMNS = 2_000, 50


def note_identifiers(used: list[Column], remarks: Remarks) -> None:
    """A name only draws a warning, so that the graph never depends on it."""
    for column in used:
        if column.levels or column.forced or not _IDENTIFIER.fullmatch(column.name[:100]):
            continue
        if not (column.values > np.floor(column.values)).any():
            remarks.add(
                "named-like-identifier",
                "Used as a quantity, though it is named like an identifier",
                column.name,
                "Leave it out with drop= or --drop, or give its type with types= or --type.",
            )


def note_transposed(typed: list[Column], named_rows: bool, remarks: Remarks) -> None:
    """Named rows, and columns that all rank them alike and on one scale: each column is a sample."""
    named_rows = named_rows or any(c.kind == "text" and c.aside is Aside.IDENTIFIER for c in typed)
    if not named_rows:
        return
    used = [column for column in typed if not column.aside]
    numbers = [column.values for column in used if not column.levels]
    if len(numbers) < max(LEAST_SAMPLES, 0.8 * len(used)) or len(numbers[0]) < ROWS_PER_SAMPLE * len(numbers):
        return
    step = 1 + len(numbers[0]) // JUDGED_ROWS
    block = np.array([values[::step] for values in numbers[:JUDGED_COLUMNS]])
    # Ranks in the whole block, so that columns on different scales keep apart.
    present = ~np.isnan(block)
    ranks = np.where(present, np.searchsorted(np.sort(block[present]), block), 0.0)
    means = ranks.sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    ranks = np.where(present, ranks - means[:, None], 0)
    products = ranks @ ranks.T
    sizes = np.sqrt(np.diag(products)) + 1e-9
    alike = np.median((products / np.outer(sizes, sizes))[np.triu_indices(len(block), 1)])
    if alike > ALIKE and means.std() < ranks.std() / 2:
        finding = (
            "The rows are named, and the columns are alike, as samples are with genes in rows: "
            f"{len(numbers[0]):,} rows, {len(numbers):,} columns."
        )
        remedy = (
            "If each column is one sample, transpose the table, with read_table's transpose= or --transpose."
        )
        remarks.append(Notice("looks-transposed", finding, remedy))


def note_header_rows(used: list[Column], remarks: Remarks) -> None:
    """A frame can start with what was a file's second header row: a level of its own in most categories."""
    categories = [column for column in used if column.counts]
    lone = {
        c.name: c.counts for c in categories if c.counts and c.values[0] >= 0 and c.counts[c.values[0]] == 1
    }
    chance = math.prod(counts.count(1) / sum(counts) for counts in lone.values())
    if len(lone) >= max(LEAST_HEADINGS, len(categories) / 2) and chance < BY_CHANCE:
        finding = f"The first row holds a level that no other row does, in: {len(lone):,} columns."
        remedy = (
            "If it is more of the header, as in a survey's export, remove it and any like it, or give the "
            "file's path instead of a frame."
        )
        remarks.append(Notice("first-row-like-header", finding, remedy, lone))
