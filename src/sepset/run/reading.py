"""From a user's `data` to the table that a search sees, with all that the data check has to say."""

from dataclasses import replace
from functools import partial
from typing import Any

from sepset.audit.dependent_rows import dependent_row_warnings
from sepset.data.check.derived import with_derived
from sepset.data.check.prepare import load, prepare
from sepset.data.check.record import DataCheck
from sepset.data.odd_rows import without_odd_rows
from sepset.data.table import Table


def read_checked(
    data: Any,
    column_options: dict[str, Any],
    roles: dict[str, Any] | None = None,
    adapts: bool = True,
    **needs: Any,
) -> tuple[Table, DataCheck, bool]:
    """The table, its check, and whether odd rows were left out. `needs` go to `prepare`.

    Unless the run `adapts`, copies, derived columns and odd rows are named but left as they are.
    """
    given = {option: value for option, value in column_options.items() if value is not None}
    keep_odd_rows = given.pop("keep_odd_rows", False)
    read: Any = prepare
    if roles:
        from sepset.design.roles import prepare_with_roles, with_index

        data, read = with_index(data, roles), partial(prepare_with_roles, roles=roles)
    data = load(data)
    whole, check = read(data, **given, keep_copies=not adapts, **needs)
    dependent = dependent_row_warnings(whole, check, data)
    table, odd = without_odd_rows(whole, adapts and not keep_odd_rows)
    derived, named_derived = with_derived(table)
    check = replace(check, warnings=(*check.warnings, *odd, *named_derived, *dependent))
    return derived if adapts else table, check, table.rows < whole.rows
