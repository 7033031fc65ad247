"""The check of a correlation matrix, which is given in place of the rows."""

import numpy as np

from sepset._errors import InputError
from sepset.data.check.association import by_strength
from sepset.data.check.choices import Choices
from sepset.data.check.column import Column, describe
from sepset.data.check.order import settle_copies
from sepset.data.check.record import DataCheck
from sepset.data.read.matrix import CorrelationMatrix
from sepset.data.remarks import Remarks
from sepset.data.source import Source
from sepset.data.table import Table


def refuse_matrix_as_rows(source: Source) -> None:
    """A symmetric table would be searched as a few rows, and give a graph that means nothing."""
    columns = [column for column in source.columns if isinstance(column, np.ndarray)]
    if len(columns) != source.rows or source.rows < 3:
        return
    corner = np.array([column[:50] for column in columns[:50]], np.float64)
    if (np.diag(corner) > 0).all() and np.ptp(corner) > 0 and np.allclose(corner, corner.T, atol=0):
        raise InputError(
            "The table is symmetric, like a correlation matrix, not rows of data. Pass it as "
            "sepset.CorrelationMatrix(matrix, rows), or put the row count on the file's first line and "
            "give --correlation."
        )


def prepare_matrix(
    given: CorrelationMatrix, choices: Choices, keep_copies: bool, keep_order: bool
) -> tuple[Table, DataCheck]:
    if any(choices.missing.values()) or set(choices.types.values()) - {"number"}:
        raise InputError(
            "A correlation matrix has no categories, logarithms or missing cells. Leave those options out."
        )
    columns = {
        i: Column(name, "number", np.empty(0), forced=name in choices.types)
        for i, name in enumerate(given.names)
        if name not in choices.left_out
    }
    if not columns:
        raise InputError("No usable column remains. Leave fewer out.")
    chosen = np.array(list(columns))
    remarks, grouped = Remarks(), set()
    groups = {}  # the first of each group of copies: those that stay in use
    for i in columns:
        if i not in grouped:
            copies = chosen[abs(given.matrix[i, chosen]) > 1 - 1e-10].tolist()
            grouped.update(copies)
            staying = settle_copies([columns[j] for j in copies], choices, keep_copies, remarks)
            groups[i] = [j for j in copies if columns[j] in staying]

    firsts = np.array(list(groups))
    if not keep_order:
        # Ties fall to each column's sorted correlations, which know nothing of names, positions or signs.
        among = abs(given.matrix[np.ix_(firsts, firsts)])
        resort = np.lexsort(np.sort(among, axis=1).round(9).T)
        firsts = firsts[resort][np.concatenate(by_strength(np.vecdot(among, among)[resort]))]
    kept = np.array(list(dict.fromkeys(j for i in firsts for j in groups[i])))
    kept = np.sort(kept) if keep_order else kept
    zeros = np.zeros(len(kept), np.int64)
    names = tuple(given.names[i] for i in kept)
    table = Table(
        names, (), given.rows, zeros, zeros, zeros + 0.0, zeros + 1.0, given.matrix[np.ix_(kept, kept)]
    )
    checks = describe(given.names, list(columns.values()), choices.left_out)
    return table, DataCheck(checks, given.rows, remarks.notices())
