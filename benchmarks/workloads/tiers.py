"""Tiers of columns, which say that no arrow points to an earlier one, and how arrows fare against them."""

from collections.abc import Iterable


def parse(order: str, columns: Iterable[str]) -> list[list[str]]:
    """In `order`, "<" parts the tiers, commas part the names, and "*" is every column that is not named."""
    tiers = [tier.split(",") for tier in order.split(" < ")]
    named = {name for tier in tiers for name in tier}
    rest = [name for name in columns if name not in named]
    return [rest if tier == ["*"] else tier for tier in tiers]


def verdict(cause: str, effect: str, tiers: list[list[str]]) -> str | None:
    """Either "right" or "reversed". An arrow within one tier, or at a column in none, is not judged."""
    place = {name: i for i, tier in enumerate(tiers) for name in tier}
    if cause not in place or effect not in place or place[cause] == place[effect]:
        return None
    return "right" if place[cause] < place[effect] else "reversed"
