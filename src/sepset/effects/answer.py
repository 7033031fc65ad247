"""From a table, what is believed and a question to an answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.table import Table
from sepset.effects import doubts
from sepset.effects.beliefs import Beliefs
from sepset.effects.estimate import Estimate, Estimator
from sepset.effects.estimator.guesses import Learners
from sepset.effects.estimator.prepared import Prepared
from sepset.effects.groups import groups_of
from sepset.effects.parts import Parts
from sepset.effects.plan import Plan, Way
from sepset.effects.planning import Asked, plan_for, rows_for
from sepset.effects.question import Question
from sepset.effects.record import Answer, Case, Contrast, Setting, Status
from sepset.graph.adjustment import deciding_edges
from sepset.graph.graph import Pair
from sepset.parallel.pool import single_threaded_blas

_AGREEMENT = 2  # standard errors, within which cases count as one answer
_MOST_INSTRUMENTS = 10  # that are tried


def answer(table: Table, beliefs: Beliefs | None, asked: Asked, shared: Prepared | None = None) -> Answer:
    """`shared` holds the table's rows, if several questions are to be asked of them."""
    learners = None if asked.learner is None else Learners(asked.learner, asked.seed)
    with single_threaded_blas:
        rows = shared or Prepared(table, asked.seed)
        plan = plan_for(rows, beliefs, asked)
        if (usable := rows_for(table, plan, asked)) is not table:
            rows = Prepared(usable, asked.seed)
        ends = usable.index[asked.cause], usable.index[asked.outcome]
        question = Question(usable, *ends, asked.values, asked.level, asked.brief)
        by = None if asked.by is None else groups_of(usable, usable.index[asked.by], ends[0])
        order = beliefs.graph.nodes if beliefs else asked.adjust or ()
        solver = _Solver(
            Estimator(question, rows, learners, by), asked, {name: i for i, name in enumerate(order)}
        )
        found = solver.solve(plan)
    return replace(
        found,
        warnings=tuple(dict.fromkeys([*question.notices, *plan.notices, *found.warnings])),
        by_column=asked.by,
        through=asked.through,
        table_rows=table.cases,
        logged=tuple(name for name in (asked.cause, asked.outcome) if name in table.logged),
        roles=dict(table.roles.named),
    )


@dataclass(frozen=True)
class _Solver:
    estimator: Estimator
    asked: Asked
    place: dict[str, int]  # the order in which columns are listed

    def solve(self, plan: Plan) -> Answer:
        found = Answer(
            self.asked.cause, self.asked.outcome, "no path", source=plan.source, ruled_out=plan.ruled_out
        )
        if plan.obstacle:
            return replace(found, status="not identifiable", obstacle=plan.obstacle)
        if not plan.ways:
            return self._without_effect(found, plan)
        cases, failures = [], []
        notices: list[Notice] = []
        for way in plan.ways:
            try:
                case, said = self._case(way)
            except doubts.NoComparison as error:
                failures.append((way, error))
                continue
            cases.append(case)
            notices = notices if cases[1:] else said  # those of the others would be about numbers not shown
        if not cases:
            raise failures[0][1]
        cases, shown = _on_common_levels(cases)
        if lost := [high for _, high, _ in self.estimator.question.comparisons() if high not in shown]:
            notices.append(doubts.lost_levels(self.asked.cause, list(dict.fromkeys(lost))))
        notices += [doubts.lost_case(way.assumed, error) for way, error in failures[:1]]
        status: Status = "identified" if plan.has_path else "no path"
        if plan.idle or failures or not _agree(cases):
            status = "ambiguous"
        rival = (
            failures[0][0].assumed if failures else max(cases, key=lambda c: _distance(cases[0], c)).assumed
        )
        deciding = _deciding(cases[0].assumed, plan.idle[0] if plan.idle else rival)
        return replace(
            found,
            status=status,
            cases=(*cases, *(_only(self._idle(assumed), shown) for assumed in plan.idle)),
            if_missed=cases[0] if status == "no path" else None,
            warnings=tuple(notices),
            deciding=deciding if status == "ambiguous" else None,
        )

    def _without_effect(self, found: Answer, plan: Plan) -> Answer:
        found = replace(found, cases=(replace(self._idle(()), tentative=plan.tentative),))
        if plan.missed is None:
            return found
        try:
            missed, notices = self._case(plan.missed)
        except InputError as error:  # the answer itself stands
            finding = f"There is no estimate for an arrow that the graph may miss. {error}"
            return replace(found, warnings=(Notice("no-estimate-if-missed", finding),))
        return replace(found, if_missed=missed, warnings=tuple(notices))

    def _idle(self, assumed: tuple[Pair, ...]) -> Case:
        comparisons = self.estimator.question.comparisons()
        return Case(assumed, (), tuple(Contrast(*each, 0.0, (0.0, 0.0)) for each in comparisons))

    def _case(self, way: Way) -> tuple[Case, list[Notice]]:
        via = way.mediators if way.front_door else ()
        if way.instruments:
            instrument, found = self._by_instrument(way)
            via = (instrument,)
        else:
            parts = Parts(
                None,
                self._columns(way.mediators),
                self._columns(way.beside),
                way.front_door,
                self.asked.brief,
            )
            found = self.estimator.adjusted(self._columns(way.needed), self._columns(way.spare), parts)
        names = self.estimator.question.table.names
        held = sorted(
            (names[v] for v in found.given), key=lambda name: (self.place.get(name, len(self.place)), name)
        )
        estimator = "front door" if way.front_door else found.estimator
        case = Case(
            way.assumed, tuple(held), found.contrasts, found.rows, estimator, way.tentative, way.presumed, via
        )
        return replace(case, imputed=found.imputed, cluster=found.cluster), found.notices

    def _by_instrument(self, way: Way) -> tuple[str, Estimate]:
        """The strongest."""
        index = self.estimator.question.table.index
        tried = {
            name: self.estimator.instrumented(index[name], self._columns(held))
            for name, held in way.instruments[:_MOST_INSTRUMENTS]
        }
        name = max(tried, key=lambda name: tried[name][1])
        found, strength = tried[name]
        return name, found._replace(notices=doubts.weak_instrument(name, self.asked.cause, strength))

    def _columns(self, names: Sequence[str] | frozenset[str]) -> tuple[int, ...]:
        """Nodes with no column are held fixed already."""
        index = self.estimator.question.table.index
        return tuple(sorted(index[name] for name in names if name in index))


def _on_common_levels(cases: list[Case]) -> tuple[list[Case], set[Setting]]:
    """The levels that every case can compare; or failing any, the leading case's, and the cases that can."""
    levels = [{contrast.high for contrast in case.contrasts} for case in cases]
    shown = set.intersection(*levels) or levels[0]
    return [_only(case, shown) for case, own in zip(cases, levels) if own >= shown], shown


def _only(case: Case, highs: set[Setting]) -> Case:
    return replace(case, contrasts=tuple(contrast for contrast in case.contrasts if contrast.high in highs))


def _distance(first: Case, second: Case) -> float:
    """In the first's standard errors."""
    pairs = zip(first.contrasts, second.contrasts)
    return max(abs(a.estimate - b.estimate) / max(a.error, 1e-300) for a, b in pairs)


def _agree(cases: list[Case]) -> bool:
    return all(
        np.ptp([each.estimate for each in alike]) <= _AGREEMENT * alike[0].error
        for alike in zip(*(case.contrasts for case in cases))
    )


def _deciding(first: tuple[Pair, ...], second: tuple[Pair, ...]) -> Pair | None:
    """An arrow of the first case that the second turns round, or else any that either assumes."""
    turned = [(a, b) for a, b in first if (b, a) in second]
    return next(iter(turned or deciding_edges([first, second])), None)
