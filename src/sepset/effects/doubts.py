"""The notices and refusals of an estimate."""

from collections.abc import Sequence

from sepset._errors import InputError, listed, quoted
from sepset._notice import Notice
from sepset.effects.estimator.assignment import Assignment
from sepset.effects.estimator.frames import Frame
from sepset.effects.parts import Reading
from sepset.effects.question import Question
from sepset.effects.record import Contrast, Setting
from sepset.graph.graph import Pair

_MOST_EXPLAINED = 0.95  # of the cause's variance, by what is adjusted for
_WHOLE_SHARE = 1.005  # what still prints as 100 points
_WEAK = 10  # an instrument's F statistic, by the rule of Staiger and Stock (1997)


class NoComparison(InputError):
    """One case's rows cannot show the effect, though another case's may."""


def about_fit(
    question: Question, frame: Frame, assigned: Assignment, reading: Reading, contrasts: Sequence[Contrast]
) -> list[Notice]:
    cause, outcome = (question.table.names[v] for v in (question.cause, question.outcome))
    notices = []
    if assigned.unmatched:
        finding = (
            f"The rows with {cause!r} at {contrasts[0].low!r} and at {contrasts[0].high!r} hardly overlap: "
            f"{assigned.unmatched:.0%} of all rows have almost no like in one of the two groups."
        )
        if assigned.kept < 1:
            finding += " They are left out, and the answer is for the rows that could be in either."
        else:
            finding += " Too few others remain, so the estimate rests on the shape of the fit."
        notices.append(Notice("thin-overlap", finding, columns=[cause], values={"share": assigned.unmatched}))
    elif assigned.explained > _MOST_EXPLAINED:
        finding = (
            f"{assigned.explained:.1%} of the variation in {cause!r} is explained by "
            f"{_held(question, frame)}. With so little overlap between comparable rows, the estimate rests "
            "on the shape of the fit."
        )
        notices.append(
            Notice("thin-overlap", finding, columns=[cause], values={"explained": assigned.explained})
        )
    if reading.builds_up:
        finding = (
            f"The effect of {cause!r} changes with the time since a unit adopted it, so the answer is its "
            "mean over the treated rows."
        )
        remedy = "To see it step by step, name the column of periods with time= or --time."
        notices.append(Notice("effect-builds-up", finding, remedy, [cause]))
    if reading.quantities["effect"].lone:
        finding = (
            f"The comparison of {cause!r} rests on one value of {frame.cluster!r}, whose own noise cannot be "
            "measured. The interval takes it to be as noisy as the others."
        )
        notices.append(Notice("lone-cluster", finding, columns=[cause]))
    if any(each.level is not None and abs(each.estimate) > _WHOLE_SHARE for each in contrasts):
        finding = (
            f"The fit moves a share of {outcome!r} by over 100 points, which cannot be, so it overshoots."
        )
        remedy = "Compare values of the cause that are closer or commoner."
        notices.append(Notice("share-overshoots", finding, remedy, [outcome]))
    return notices


def weak_instrument(instrument: str, cause: str, strength: float) -> list[Notice]:
    if strength >= _WEAK:
        return []
    finding = (
        f"{instrument!r} is a weak instrument for {cause!r} (F = {strength:.1f}). The interval allows for "
        "that, but the estimate itself means little."
    )
    return [Notice("weak-instrument", finding, columns=[instrument, cause], values={"f": strength})]


def lost_case(assumed: Sequence[Pair], error: NoComparison) -> Notice:
    arrows = listed([f"{a} -> {b}" for a, b in assumed], 4)
    return Notice("case-not-estimated", f"The interval leaves out the case of {arrows}. {error}")


def lost_levels(cause: str, levels: Sequence[Setting]) -> Notice:
    finding = (
        f"These levels of {cause!r} have too few usable rows, or are fixed by the columns that are adjusted "
        f"for, so they are not compared: {quoted(map(str, levels), 8)}."
    )
    return Notice("levels-not-compared", finding, columns=[cause])


def idle_learner() -> Notice:
    return Notice(
        "idle-learner", "Nothing is adjusted for, so the learner has nothing to learn.", "Leave it out."
    )


def idle_groups(question: Question, column: int) -> InputError:
    names = question.table.names
    return InputError(
        f"by cannot use {names[column]!r}: it has one value, or {names[question.cause]!r} does not vary "
        "within its groups. Name another column."
    )


def no_overlap(question: Question, frame: Frame) -> NoComparison:
    held = _held(question, frame)
    among = f" among rows alike in {held}" if held else ""
    return NoComparison(
        f"The {frame.samples[0].cases:,.0f} usable rows cannot show the effect of "
        f"{question.table.names[question.cause]!r}: it does not vary{among}, so there is no "
        "overlap to compare."
    )


def _held(question: Question, frame: Frame) -> str:
    table = question.table
    roles = [table.roles.named[role] for role in ("environment", "unit") if role in table.roles.named]
    return quoted([*(table.names[v] for v in frame.given), *roles], 8)
