"""What `discover` returns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError
from sepset._notice import emit
from sepset.data.reading import Name, Names
from sepset.effects.record import Ranking
from sepset.effects.strength import Strength
from sepset.results.graph_record import GraphRecord
from sepset.results.opening import restored_graph
from sepset.results.routes import route_between
from sepset.results.saving import saved_form
from sepset.run.outputs import Outputs
from sepset.view import terminal
from sepset.view.explanation import Explanation, explain

if TYPE_CHECKING:
    import pandas

    from sepset.run.drivers import Drivers
    from sepset.run.effect_answer import Effect
    from sepset.view.picture import Picture

_MOST_RANKED_OUTCOMES = 2  # in a report


class Result(GraphRecord, Outputs):
    """A graph, with how it was found, how far to trust it, and the evidence for every pair.

    Attributes:
        graph (Graph): What the data and the knowledge give, whatever the columns are called.
        min_effect (float): The weakest partial correlation that could earn an edge, or 0 for no floor.
        warnings (list[Notice]): What limits the result. Each has a `code`, `columns` and a `remedy`.
        check (DataCheck | None): How each column was read. It is None for an oracle.
        knowledge (Knowledge | None): What the search was told.
        method (str): The search that ran.
        test (str): Its test or score.
        screen (str | None): Its test for large sets, if it has one.
        alpha (float | None): A p-value above it counted as independence. It is None for `refine`.
        reason (str): What ran, and why.
        settings (dict): The other options, as they applied. `settings["given"]` has those that you set.
        cost: `tests`, which `by_size`, `by_phase` and `by_test` split up; `distinct_tests`, where recorded;
            `untestable`; `data_passes`, one for each batch of questions; and `seconds`. A repeat that was
            cached counts only with `textbook`, and refits count only in `seconds`.
        screened (tuple): The pairs that P3PC's screen removed and the re-check left out.
        refused (tuple): The arrows that were called for and not drawn, each with `cause`, `effect`, `rule`,
            `witness` and `obstacle`.
    """

    @property
    def notes(self) -> list[str]:
        """A few sentences on how far to trust the graph."""
        return terminal.notes(self)

    def strengths(self) -> "pandas.DataFrame":
        """A frame with a row for each edge: its `basis`, and its sign and size as a direct effect.

        A row runs from `cause` to `effect` the way that the edge is claimed, or else that the data lean.
        """
        if not self._strengths and (self.graph.edges or self.graph.lagged):
            source = "an oracle has no rows" if self.check is None else "it was saved without them"
            raise InputError(f"This result has no strengths, since {source}. Run the search on the table.")
        import pandas

        rows = [(*edge.strength, edge.basis) for edge in self._edge_records if edge.strength]
        frame = pandas.DataFrame(rows, columns=[*Strength._fields, "basis"])
        numbers = dict.fromkeys(("size", "standardised", "partial_correlation", "per_unit"), float)
        return frame.astype(numbers | {"lag": int, "settled": bool})

    def effect(
        self,
        cause: Name,
        outcome: Name,
        *,
        values: object = None,
        level: object = None,
        adjust: Names | None = None,
        by: Name | None = None,
        through: Names | None = None,
        learner: object = None,
        horizon: int | None = None,
        push: bool = False,
        data: object = None,
        weights: Name | None = None,
        cluster: Name | None = None,
        time: Name | None = None,
    ) -> "Effect":
        """What happens to `outcome` if `cause` is changed. The arguments are those of `sepset.effect`.

        Args:
            data: The table, for a saved result; or other rows of the same columns, such as a subgroup's.
        """
        from sepset.run.effect_answer import effect_of

        found = effect_of(
            self,
            cause,
            outcome,
            values=values,
            level=level,
            adjust=adjust,
            by=by,
            through=through,
            learner=learner,
            horizon=horizon,
            push=push,
            data=data,
            weights=weights,
            cluster=cluster,
            time=time,
        )
        emit(notice for notice in found.warnings if notice not in self.warnings)
        return found

    def drivers(
        self, outcome: Name, *, level: object = None, data: object = None, n_jobs: int = -1
    ) -> "Drivers":
        """Every column's total effect on `outcome`, as a frame with the clearest driver first.

        Args:
            outcome: The column to explain. Naming it counts as knowing that it comes last.
            level: The outcome's level, whose share to explain.
            data: The table, for a saved result; or other rows of the same columns.
            n_jobs: How many threads to use; -1 for every core. It does not change the result.
        """
        from sepset.run.drivers import drivers_of

        found = drivers_of(self, outcome, level=level, data=data, n_jobs=n_jobs)
        emit(notice for notice in found.warnings if notice not in self.warnings)
        return found

    @cached_property
    def _rankings(self) -> Mapping[str, Ranking]:
        outcomes = [name for name in self._knowledge_by_name.outcomes if name in self.graph.nodes]
        if self._table is None or not outcomes:
            return self._saved_rankings
        from sepset.run.drivers import ranking_of
        from sepset.view.answer import candidates_for

        rankings = {}
        for outcome in outcomes[:_MOST_RANKED_OUTCOMES]:
            with suppress(InputError):  # a series or a correlation matrix has no ranking
                rankings[outcome] = ranking_of(self, outcome, among=candidates_for(self, outcome), n_jobs=1)
        return rankings

    def explain(self, a: object, b: object, lag: int = 0) -> Explanation:
        """Why `a`, taken `lag` steps earlier, and `b` are joined or not, and which way.

        Returns:
            An explanation to print. It has `edge` (as in `graph`, such as "->" or "<-", or None), `claimed`,
                `basis`, `route`, `separating_set`, `given`, `p_value`, `rows`, `test`, `remarks` and
                `frequency`. `separating_set` is None for an edge, for an untestable pair, and for one that
                only the knowledge keeps apart.
        """
        said = explain(self, str(a), str(b), lag)
        if said.edge or lag:
            return said
        return replace(said, route=route_between(self.graph, said.a, said.b))

    def draw(self, around: object = None, steps: int = 1, *, min_strength: float = 0) -> "Picture":
        """A picture of the claimed graph, to show or to `save`.

        Args:
            around: A name or several, to draw only the part of the graph near them.
            steps: How many edges away `around` reaches.
            min_strength: Edges with a smaller partial correlation are left out.
        """
        from sepset.view.drawn import draw

        return draw(self, around, steps, min_strength)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the saved form, since live evidence may hold the table and a user's function.
        return restored_graph, (Result, saved_form(self))

    def __repr__(self) -> str:
        edges = len(self.graph.edges) + len(self.graph.lagged)
        return f"<Result of {self.method}: {len(self.graph.nodes):,} variables, {edges:,} edges>"

    def __str__(self) -> str:
        return terminal.text(self)
