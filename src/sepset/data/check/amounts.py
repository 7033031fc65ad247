"""Words that are amounts in one unit, such as "12%", "3 kg" or "($1,200.50)"."""

import functools
import math
import re
from typing import NamedTuple

import numpy as np

from sepset._errors import InputError
from sepset.data.limits import FEW_LEVELS
from sepset.data.read.cells import ambiguous_number, decimal_mark, to_number, with_numbers
from sepset.data.read.gaps import is_number_gap
from sepset.data.read.stamps import are_stamps
from sepset.data.remarks import Remarks
from sepset.data.source import Words

_SIGN = r"[$¢-¥\u058f\u060b\u09f3\u0e3f\u17db\u20a0-\u20cf\ufdfc\uffe0\uffe1\uffe5\uffe6]"
# Letters before a number are a currency only if they are on this list, since "Site 12" is a name.
_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|HUF|RUB|TRY|KRW|"
    r"IDR|KES|NGN|AED|SAR|ILS|[Kk]r\.?|Rs\.?|Rp\.?|Fr\.|zł"
)
_CURRENCY = rf"[A-Z]{{0,3}}{_SIGN}|{_CODES}"
# With no space, one letter is a unit only if it is on this list, since "12b" is a name.
_UNIT = rf" ?({_SIGN}|[%‰℃℉円元]|[°º] ?[CF]?)| ?[^\W\d][\w/^.%·°]{{1,11}}| [^\W\d]|[gmshlL]| ?/[^\W\d]\w*"
_AMOUNT = (
    rf"(?P<open>\()?(?P<sign>[-+−])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(−])? ?"
    rf"(?P<digits>(\d[\d.,'’ ]*|[.,]\d*)?\d|(?<=[^-])-)\)?(?P<after>{_UNIT})?(?P<close>[-)])?"
)
_POINT_CURRENCIES = ("$", "£", "¥", "₹", "USD", "GBP", "US$")  # written with a decimal point


class _Amount(NamedTuple):
    digits: str
    negative: bool
    unit: str


@functools.cache
def _pattern() -> re.Pattern[str]:
    return re.compile(_AMOUNT)


def _amount(word: str) -> _Amount | None:
    if not (match := _pattern().fullmatch(" ".join(word.split()))) or word.count("(") != word.count(")"):
        return None
    negative = any(match[mark] not in (None, "+") for mark in ("open", "sign", "inner", "close"))
    digits = "0" if match["digits"] == "-" else match["digits"]  # an accountant's "$ -"
    return _Amount(digits, negative, f"{match['before'] or ''} {(match['after'] or '').strip()}".strip())


def read_amounts(name: str, raw: Words, words: list[str], wanted: str | None, remarks: Remarks) -> Words:
    """The column with its amounts as numbers, if nearly all of its `words` are amounts in one unit."""
    words = [word for word in words if not is_number_gap(word)]
    if len(words) <= (0 if wanted else FEW_LEVELS) or not any(map(str.isdigit, "".join(words[:20]))):
        return raw
    if not any(map(_amount, words[:20])) or are_stamps(words):
        return raw
    amounts = {word: amount for word in words if (amount := _amount(word))}
    units = {amount.unit for amount in amounts.values()}
    if raw.numbers is not None and np.nan_to_num(raw.numbers).any():  # only zero needs no unit
        units.add("")
    if len(amounts) < 0.9 * len(words) or (units == {""} and raw.numbers is not None):
        return raw
    if units == {""} and any(a.digits.isdecimal() and len(a.digits) > 15 for a in amounts.values()):
        return raw  # floats would merge them
    if len(units) > 1:
        if len(units) <= 3 and "" not in units:
            fault = "Amounts in more than one unit are read as text"
            remarks.add("mixed-units", fault, name, "Convert them to one unit.", ", ".join(sorted(units)))
        return raw
    unit, digits = units.pop(), [amount.digits for amount in amounts.values()]
    mark = decimal_mark(digits[:1000]) or raw.decimal or ("." if unit in _POINT_CURRENCIES else None)
    if mark is None and (unclear := ambiguous_number(digits)):
        raise InputError(
            f"Column {name!r} holds {unclear!r}, whose mark may set off decimals or thousands. Name the "
            "decimal mark with read_table's decimal= or --decimal, or write the values as plain numbers."
        )
    value = {
        word: to_number(a.digits, mark or ".") * (-1 if a.negative else 1) for word, a in amounts.items()
    }
    if all(map(math.isnan, value.values())):
        return raw
    if unit:
        remarks.add("unit-removed", "Read as numbers, without their unit", name, detail=unit)
    return with_numbers(raw, [value.get(word, math.nan) for word in raw.words])
