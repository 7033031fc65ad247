"""Notices in a saved result: the texts under "warnings", and their other parts under "notices"."""

from collections.abc import Iterable, Mapping
from typing import Any

from sepset._notice import Notice

UNCODED = "uncoded"  # formats 1 and 2 saved only the text


def notices_to_dict(notices: Iterable[str]) -> dict[str, Any]:
    """Notices that were opened without codes are saved without them again."""
    coded = [notice if isinstance(notice, Notice) else Notice(UNCODED, notice) for notice in notices]
    saved: dict[str, Any] = {"warnings": [str(notice) for notice in coded]}
    if any(notice.code != UNCODED for notice in coded):
        saved["notices"] = [
            {"code": n.code, "columns": list(n.columns), "remedy": n.remedy, "values": dict(n.values)}
            for n in coded
        ]
    return saved


def notices_from_dict(saved: Mapping[str, Any]) -> tuple[Notice, ...]:
    if "notices" not in saved:
        return tuple(Notice(UNCODED, text) for text in saved["warnings"])
    notices = []
    for text, parts in zip(saved["warnings"], saved["notices"], strict=True):
        remedy = str(parts["remedy"])
        finding = str(text).removesuffix(f" {remedy}") if remedy else str(text)
        notices.append(Notice(str(parts["code"]), finding, remedy, parts["columns"], parts["values"]))
    return tuple(notices)
