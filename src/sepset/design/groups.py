"""Comparing rows within environments and units, so that what differs between those makes no edge."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from sepset._errors import InputError
from sepset.data.read.cells import code_type
from sepset.data.table import Table
from sepset.design.background import MOST_HELPERS, Background, with_helpers
from sepset.design.design import Design, Fact
from sepset.design.structure import Structure

_MOST_OPTIONAL_LEVELS = 30  # with more, the environment seldom pays for its place as a parent


@dataclass(frozen=True)
class WithinGroups(Fact):
    sizes: dict[str, int]  # how many values each grouping column has
    incomplete: bool  # the categories have too many levels to be wholly freed of the groups


def groups_of(table: Table) -> dict[str, np.ndarray]:
    """Each row's environment and unit, by the names of their columns."""
    roles = table.roles
    groups = {"environment": roles.environment, "unit": roles.unit}
    return {roles.named[role]: codes for role, codes in groups.items() if codes is not None}


def background_of_groups(table: Table) -> Background:
    """The level of each environment and each unit. Where one lies within the other, it stands for both."""
    groups = sorted(groups_of(table).values(), key=lambda codes: -len(np.unique(codes)))
    if len(groups) == 2 and np.unique(groups, axis=1).shape[1] == len(np.unique(groups[0])):
        groups = groups[:1]
    return reduce(add, (Background.of_groups(codes, table.counts) for codes in groups))


def within_groups(design: Design) -> Design:
    groups = groups_of(design.table)
    if not groups or design.table.roles.time is not None:  # a panel's levels go with its lags
        return design
    design = _without_causes_where_always_set(design)
    sizes = {column: len(np.unique(codes)) for column, codes in groups.items()}
    table = design.table
    few = design.counting_test is not None or max(sizes.values()) <= _MOST_OPTIONAL_LEVELS
    if table.roles.unit is None and table.levels.all() and few:
        design = _with_environment_as_parent(design)
    else:
        design = _less_group_levels(design)
    fact = WithinGroups(sizes, incomplete=len(design.helpers) >= MOST_HELPERS)
    return replace(design, facts=(*design.facts, fact))


def _without_causes_where_always_set(design: Design) -> Design:
    """A column that every environment sets has no causes here, and no rows on which to fit any."""
    table = design.table
    if table.targeted is None or table.roles.environment is None:
        return design
    always = table.targeted[np.unique(table.roles.environment)].all(axis=0)
    structure = Structure.of(design.constraints, len(table.names)).within(~always)
    return replace(design, table=replace(table, targeted=table.targeted & ~always), constraints=structure)


def _with_environment_as_parent(design: Design) -> Design:
    """Tables of counts cannot afford a needless parent, so each column takes the environment if it pays."""
    ((column, codes),) = groups_of(design.table).items()
    levels, size = int(codes.max()) + 1, len(design.table.names)
    table = with_helpers(design.table, [f"({column})"], [codes.astype(code_type(levels))], levels)
    table = replace(table, nominal=table.nominal | {table.names[-1]})
    structure = Structure.of(design.constraints, size).with_helpers(1, range(size), required=False)
    return replace(design, table=table, constraints=structure)


def _less_group_levels(design: Design) -> Design:
    size = len(design.table.names)
    table, helpers = background_of_groups(design.table).removed_from(design.table)
    if not helpers:
        return replace(design, table=table)
    if design.counting_test is not None:
        columns = " and ".join(map(repr, groups_of(table)))
        raise InputError(
            f"The test {design.counting_test!r} cannot remove what differs between the values of {columns}. "
            "Use the test 'auto' or 'block'."
        )
    structure = Structure.of(design.constraints, size).with_helpers(helpers, range(size))
    return replace(design, table=table, constraints=structure)
