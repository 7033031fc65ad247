"""The outcome of testing a graph, in words."""

from sepset._errors import format_p, listed, printable
from sepset.audit.validation_record import Edit, ValidationRecord, Violation

_MOST_LISTED = 10
_WEAK = 0.1  # a strength that many rows make significant, and that seldom changes a conclusion


def paragraphs(record: ValidationRecord) -> list[str]:
    """The verdict comes first. The violations, the idle arrows and the edits are not listed here."""
    said = [_verdict(record)]
    if record.violations and max(violation.strength for violation in record.violations) < _WEAK:
        said.append(f"Every violation is weaker than {_WEAK}, so the graph may still serve.")
    if record.consistent and record.tests:
        said.append(
            "That does not prove it: graphs with some arrows reversed imply the same, and a weak link may "
            "go unseen."
        )
    if record.untestable:
        said.append(
            f"{_counted(record.untestable, 'independence')} went untested, for want of rows or because other "
            "columns determine one of the pair."
        )
    if record.hidden:
        said.append(f"Hidden, and never held fixed: {listed(record.hidden)}.")
    return said


def _verdict(record: ValidationRecord) -> str:
    tested = f"{_counted(record.tests, 'independence')} that it implies"
    if record.violations:
        count = len(record.violations)
        verb = "fails" if count == 1 else "fail"
        return f"The data contradict the graph: of the {tested}, {count:,} {verb} on {record.rows:,} rows."
    if record.tests:
        return f"The data agree with the graph: {record.rows:,} rows show nothing against the {tested}."
    if record.untestable:
        return "The graph could not be tested."
    return "The graph implies no independence between these columns, so no data could contradict it."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _at_lag(name: str, lag: int) -> str:
    return f"{name} (lag {lag})" if lag else name


def pair_words(violation: Violation) -> str:
    return f"{_at_lag(violation.pair[0], violation.lag)} and {violation.pair[1]}"


def arrow_words(cause: str, effect: str, lag: int = 0) -> str:
    return f"{_at_lag(cause, lag)} -> {effect}"


def edit_words(edit: Edit) -> str:
    return f"{edit.action} {arrow_words(edit.cause, edit.effect, edit.lag)}"


def edits_note(record: ValidationRecord) -> str:
    notes = []
    if any(edit.action == "add" for edit in record.edits):
        notes.append("In place of an added arrow, the reverse or a hidden cause of both may fit as well.")
    if record.unmended:
        notes.append(f"These edits would still leave {_counted(record.unmended, 'violation')}.")
    return " ".join(notes)


def terminal_text(record: ValidationRecord) -> str:
    lines = paragraphs(record)
    if record.violations:
        lines += ["", "Should be independent, and are not (with the strength, as a partial correlation):"]
        lines += _first([_violation_words(violation) for violation in record.violations])
    if record.unsupported:
        lines += ["", "Arrows that the data do not show (each may still have a small effect):"]
        lines += _first([arrow_words(*arrow) for arrow in record.unsupported])
    if record.violations:
        lines += ["", "Edits that would mend the graph:", *_first(list(map(edit_words, record.edits)))]
        lines += filter(None, [edits_note(record)])
    return "\n".join(map(printable, lines))


def _violation_words(violation: Violation) -> str:
    given = f", given {listed(violation.given, 6)}" if violation.given else ""
    return f"{violation.strength:.2f}  {pair_words(violation)}{given} ({format_p(violation.p_value)})"


def _first(entries: list[str]) -> list[str]:
    lines = [f"  {entry}" for entry in entries[:_MOST_LISTED]]
    if len(entries) > _MOST_LISTED:
        lines.append(f"  and {len(entries) - _MOST_LISTED:,} more")
    return lines
