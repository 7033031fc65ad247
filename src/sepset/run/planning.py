"""From a study and a search's options to a design and a plan."""

import math
import numbers
from dataclasses import dataclass, replace

from sepset import ci
from sepset._errors import InputError, unknown, whole_number
from sepset.ci.tester import Settings
from sepset.ci.tests.function import Function
from sepset.ci.tests.tailored import Tailored
from sepset.data.reading import Reading
from sepset.data.table import Table
from sepset.design.design import Design
from sepset.design.steps import design_for
from sepset.graph.constraints import Constraints
from sepset.graph.graph import Graph
from sepset.graph.knowledge import Knowledge
from sepset.run.options import Searching, choose_method, options_to_honour
from sepset.run.study import Purpose, Study, open_study
from sepset.score.choice import SCORES
from sepset.search.method import Method
from sepset.search.plan import Plan


@dataclass(frozen=True, eq=False)
class Planned:
    study: Study
    options: Searching
    design: Design
    plan: Plan
    why_method: str
    why_test: str


def study_for_search(
    data: object, reading: Reading, options: Searching, methods: list[Method], needed: tuple[str, ...] = ()
) -> Study:
    """The study as this search wants it read. Options that cannot work are refused before the reading."""
    method, _ = _method_for(methods, options, reading, isinstance(data, Graph))
    named = settings_for("test", options.test)
    purpose = purpose_of(named, needed, options.textbook, "hidden" in method.honours)
    return open_study(
        data, reading, replace(purpose, finds_time="time" in method.honours and not options.hidden)
    )


def purpose_of(
    named: Settings | None, needed: tuple[str, ...], textbook: bool = False, hides: bool = False
) -> Purpose:
    """A test that the user names gets the table as it is, with whole numbers typed to suit it."""
    return Purpose(
        needed,
        prefer=named._reads if named else None,
        adapts=not textbook and (named is None or named._adapts),
        keeps_order=bool(textbook),
        hides=hides,
    )


def plan_search(
    study: Study, options: Searching, methods: list[Method], targets: tuple[str, ...] = ()
) -> Planned:
    method, why_method = _method_for(methods, options, study.reading, study.oracle is not None)
    named, screen = settings_for("test", options.test), settings_for("screen", options.screen)
    if screen is not None and study.oracle is not None:
        raise InputError("A DAG is its own oracle, so leave out screen.")
    design = design_of(study, options.knowledge, named)
    test, why_test = choose_test(study, design.table, named, bool(options.textbook))
    if not (isinstance(options.flexible, bool) or options.flexible == "auto"):
        raise InputError(f"flexible must be 'auto', True or False, not {options.flexible!r}.")
    by_default = options.flexible == "auto" and method.weighs_score and named is None
    lags = study.reading.given().get("lags")
    plan = Plan(
        method=method,
        test=test,
        named_test=named is not None,
        screen=screen,
        alpha=choose_alpha(options.alpha, len(study.table.names)),
        max_depth=math.inf if options.max_depth is None else whole_number("max_depth", options.max_depth, 0),
        textbook=bool(options.textbook),
        c1=3 if options.c1 is None else whole_number("c1", options.c1, 1),
        c2=4 if options.c2 is None else whole_number("c2", options.c2, 2),
        seed=whole_number("seed", options.seed, 0),
        constraints=design.constraints,
        targets=sorted(map(study.position, targets)),
        hidden=bool(options.hidden),
        flexible=options.flexible is True or by_default,
        limits_work=options.flexible is not True,
        min_effect=_checked_floor(options.min_effect) if options.is_set("min_effect") else 0.0,
        may_set_floor="min_effect" in method.honours and not options.is_set("min_effect"),
        lags=None if lags is None else whole_number("lags", lags, 1),
    )
    return Planned(study, options, design, plan, why_method, why_test)


def design_of(study: Study, knowledge: Knowledge | None = None, named: Settings | None = None) -> Design:
    if knowledge is not None and not isinstance(knowledge, Knowledge):
        raise InputError(
            "knowledge must be a sepset.Knowledge. For a Tetrad file, use sepset.read_knowledge(path)."
        )
    known = Constraints(knowledge, study.table.names, study.set_aside) if knowledge else None
    return design_for(study.table, known, named.name if named and named._reads == "category" else None)


def _method_for(
    methods: list[Method], options: Searching, reading: Reading, oracle: bool
) -> tuple[Method, str]:
    named = settings_for("test", options.test)
    # Beside groups of rows, a test that has a score names that score, which makes fewer errors.
    grouped = reading.environment is not None or reading.unit is not None
    as_test = named is not None and not (grouped and named.name in SCORES)
    return choose_method(methods, options.method, options_to_honour(options, reading, oracle), as_test)


def settings_for(option: str, test: object) -> Settings | None:
    """The test that a user named, or None for "auto"."""
    if isinstance(test, str):
        if test == "auto":
            return None
        if test not in ci._TESTS:
            raise unknown(option, test, ("auto", *ci._TESTS))
        test = getattr(ci, ci._TESTS[test][0])
    if isinstance(test, type) and issubclass(test, Settings):
        return test()
    if isinstance(test, Settings):
        return test
    if callable(test):
        return Function(test)
    raise InputError(
        f"{option} must be a name, a settings object from sepset.ci, or a function, not {test!r}."
    )


def choose_test(
    study: Study, table: Table, named: Settings | None, textbook: bool = False
) -> tuple[Settings, str]:
    """The test for small sets on the study's designed `table`, and why."""
    if study.oracle is not None:
        if named is not None:
            raise InputError("A DAG is its own oracle and has no columns, so leave out test.")
        return study.oracle, "the input is a DAG"
    if named is not None:
        return named, "you chose it"
    if not table.levels.any():
        return ci.FisherZ(), "every column is a number"
    if table.levels.all():
        return ci.G2() if textbook else ci.CalibratedG2(), "every column is a category"
    mixed = "the table has both numbers and categories"
    if textbook:
        return ci.Block(), mixed
    return Tailored(), f"{mixed}; curves are fitted where a line may not do"


def choose_alpha(alpha: object, variables: int) -> float:
    """With "auto", each variable has about the same chance of a false neighbour, however wide the table."""
    if alpha is None or (isinstance(alpha, str) and alpha == "auto"):
        return min(0.01, 0.5 / variables)
    if isinstance(alpha, bool) or not isinstance(alpha, numbers.Real) or not 1e-300 <= float(alpha) < 1:
        raise InputError(f"alpha must be 'auto' or a number between 0 and 1, such as 0.01, not {alpha!r}.")
    return float(alpha)


def threads_for(n_jobs: int, plan: Plan) -> int:
    """A user's function may not be safe on threads, so it gets several only if `n_jobs` counts them."""
    own_function = isinstance(plan.test, Function) or isinstance(plan.screen, Function)
    return 1 if n_jobs == -1 and own_function else n_jobs


def _checked_floor(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) < 1:
        raise InputError(
            f"min_effect must be 'auto', 0, or a partial correlation such as 0.1, not {value!r}."
        )
    return float(value)
