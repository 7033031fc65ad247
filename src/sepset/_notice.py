"""A warning about a table or a result, and how it reaches Python's `warnings`."""

import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Self

Value = str | int | float | bool | None | list[str]


class Notice(str):
    """A warning's full text. Programs should read its attributes, since the wording may change.

    Attributes:
        code: A name that stays the same in later releases, such as "repeated-rows".
        columns: The columns that it is about.
        remedy: What to do, if anything can be done. It is also the end of the text.
        values: The figures that the text quotes, by name.
    """

    code: str
    columns: tuple[str, ...]
    remedy: str
    values: Mapping[str, Value]

    def __new__(
        cls,
        code: str,
        finding: str,
        remedy: str = "",
        columns: Iterable[str] = (),
        values: Mapping[str, Value] | None = None,
    ) -> Self:
        notice = super().__new__(cls, f"{finding} {remedy}" if remedy else finding)
        notice.code, notice.remedy = code, remedy
        notice.columns, notice.values = tuple(columns), dict(values or {})
        return notice

    @property
    def finding(self) -> str:
        """The text without the remedy."""
        return self.removesuffix(f" {self.remedy}") if self.remedy else str(self)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.code, self.finding, self.remedy, self.columns, self.values)


class SepsetWarning(UserWarning):
    """Something that limits how far a result can be trusted. Its one argument is the `Notice`."""

    @staticmethod
    @cache
    def with_code(code: str) -> type["SepsetWarning"]:
        """The subclass of the warnings with this code, as a `category` for `warnings.filterwarnings`."""
        return type("SepsetWarning", (SepsetWarning,), {"__module__": __name__})

    def __reduce__(self) -> tuple[type["SepsetWarning"], tuple[object, ...]]:
        return SepsetWarning, self.args  # a subclass has no name of its own to be found by


def emit(notices: Iterable[Notice]) -> None:
    """Warn of each notice on behalf of the public function that calls this."""
    for notice in notices:
        warnings.warn(SepsetWarning.with_code(notice.code)(notice), stacklevel=3)
