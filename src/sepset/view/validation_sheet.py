"""A tested graph as a sheet, with its violations marked in the picture."""

from collections.abc import Sequence
from dataclasses import replace

from sepset._errors import format_p, listed
from sepset.audit.validation_record import ValidationRecord, Violation
from sepset.view.layout import MOST_LAYERED_BOXES
from sepset.view.scene import Key, Link, Scene, busiest, graph_scene, part_of
from sepset.view.sheet import Listing, Sheet
from sepset.view.validation_words import arrow_words, edit_words, edits_note, pair_words

_MOST_DRAWN, _MOST_LISTED = 8, 100  # of the violations
_THICK, _THIN = 2.6, 0.8


def validation_sheet(record: ValidationRecord, paragraphs: Sequence[str]) -> Sheet:
    return Sheet(
        kind="Validation",
        title="How the graph fits the data",
        paragraphs=paragraphs,
        scene=validation_scene(record),
        listings=[_edits(record), _violations(record.violations), _unsupported(record)],
        warnings=record.warnings,
    )


def validation_scene(record: ValidationRecord) -> Scene:
    scene = graph_scene(record.graph, record.hidden)
    unsupported = {(*arrow, 0)[:3] for arrow in record.unsupported}
    links = [
        link._replace(style="unsupported") if (link.start, link.end, link.lag) in unsupported else link
        for link in scene.links
    ]
    drawn = record.violations[:_MOST_DRAWN]
    wanted = {frozenset(edit[1:3]) for edit in record.edits if edit.action == "add"}
    for each in drawn:
        is_wanted = not wanted or frozenset(each.pair) in wanted
        links.append(Link(*each.pair, "violation", _THICK if is_wanted else _THIN, each.lag))
    keys = []
    if drawn:
        some = (
            f" (the first {len(drawn)} of {len(record.violations):,})"
            if record.violations[_MOST_DRAWN:]
            else ""
        )
        keys.append(Key("violation", f"dependent, though the graph says not{some}", _THICK))
    if any(link.style == "violation" and link.width == _THIN for link in links):
        keys.append(Key("violation", "the same, but no edit joins the pair", _THIN))
    if unsupported:
        keys.append(Key("unsupported", "an arrow that the data do not show"))
    scene = replace(scene, links=links, keys=[keys, *scene.keys])
    if len(scene.boxes) <= MOST_LAYERED_BOXES:
        return scene
    marked = [*(each.pair for each in drawn), *record.unsupported[:_MOST_DRAWN]]
    centres = {str(name) for pair in marked for name in pair[:2]} or {busiest(scene)}
    kept = {name for link in links if centres.intersection(link[:2]) for name in link[:2]} | centres
    return part_of(scene, kept, centres, f"the middle of {len(kept):,} of {len(scene.boxes):,} variables")


def _edits(record: ValidationRecord) -> Listing:
    note = f"Make them in this order. {edits_note(record)}".strip()
    return Listing("Edits that would mend it", note, ["Edit"], [[edit_words(each)] for each in record.edits])


def _violations(violations: Sequence[Violation]) -> Listing:
    note = "The pair most in need of an edge comes first. Strength runs from 0 to 1, like a correlation."
    if len(violations) > _MOST_LISTED:
        note += f" These are the first {_MOST_LISTED} of {len(violations):,}."
    rows = [
        [
            pair_words(each),
            listed(each.given) or "nothing",
            f"{each.strength:.2f}",
            format_p(each.p_value),
        ]
        for each in violations[:_MOST_LISTED]
    ]
    return Listing("Violations", note, ["Pair", "Given", "Strength", "Test"], rows)


def _unsupported(record: ValidationRecord) -> Listing:
    rows = [[arrow_words(*arrow)] for arrow in record.unsupported]
    return Listing("Arrows that the data do not show", "Each may still be a weak effect.", ["Arrow"], rows)
