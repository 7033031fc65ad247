"""Knowledge by index, without the columns-by-columns matrix that a whole graph's search can afford."""

from collections.abc import Collection

from sepset._errors import InputError
from sepset.data.table import Table
from sepset.graph.knowledge import Knowledge, refuse_unknown_names


class Rules:
    def __init__(self, knowledge: Knowledge | None, table: Table, unused: Collection[str]) -> None:
        if knowledge is not None and not isinstance(knowledge, Knowledge):
            raise InputError(
                "knowledge must be a sepset.Knowledge. For a Tetrad file, use sepset.read_knowledge(path)."
            )
        knowledge, index = knowledge or Knowledge(), table.index
        if knowledge:
            refuse_unknown_names(knowledge, table.names, unused)
        self._any = bool(knowledge)
        self._tier = {
            index[name]: i for i, tier in enumerate(knowledge.tiers) for name in tier if name in index
        }
        self._forbidden = {(index[a], index[b]) for a, b in knowledge.forbidden if a in index and b in index}
        self._parents: dict[int, list[int]] = {}
        self._children: dict[int, list[int]] = {}
        for cause, effect in sorted((index[a], index[b]) for a, b in knowledge.required):
            self._forbidden.add((effect, cause))
            self._parents.setdefault(effect, []).append(cause)
            self._children.setdefault(cause, []).append(effect)

    def __bool__(self) -> bool:
        return self._any

    def allows(self, cause: int, effect: int) -> bool:
        tier = self._tier
        backwards = cause in tier and effect in tier and tier[cause] > tier[effect]
        return not backwards and (cause, effect) not in self._forbidden

    def keeps_apart(self, a: int, b: int) -> bool:
        return not self.allows(a, b) and not self.allows(b, a)

    def neighbors(self, variable: int) -> list[int]:
        """Those that a required arrow joins to the variable."""
        return self._parents.get(variable, []) + self._children.get(variable, [])

    def spouses(self, variable: int, neighbors: Collection[int]) -> list[tuple[int, int]]:
        """(spouse, child) for each other required parent of a neighbour that can only be a child."""
        return [
            (spouse, child)
            for child in neighbors
            for spouse in self._parents.get(child, ())
            if spouse != variable and spouse not in neighbors and not self.allows(child, variable)
        ]
