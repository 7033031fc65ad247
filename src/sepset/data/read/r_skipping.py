"""rdata's parser, taught to step over the few kinds of object that it does not know.

None of them can be a column's values, but a workspace holds them as soon as it has a fitted glm.
"""

import io
import re
from typing import Any

from rdata.parser import RData, RObject, RObjectInfo, RObjectType
from rdata.parser._parser import BYTECODE_SPECIAL_SET
from rdata.parser._xdr import ParserXDR

# The codes of R's serialize.c.
_WEAK_REFERENCE, _RAW, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 23, 24, 248, 250, 252
_HAS_ATTRIBUTES = 1 << 9


def parse_skipping(content: bytes, compact_forms: Any) -> RData:
    if not (start := re.match(rb"(RDX[23]\n)?X\n", content)):
        raise NotImplementedError("a kind of object that is known only in R's usual binary format")
    body = memoryview(content)[start.end() :]
    parser = _SkippingParser(body, expand_altrep=True, altrep_constructor_dict=compact_forms)
    parsed = parser.parse_all()
    parser.check_complete()
    return parsed


class _SkippingParser(ParserXDR):
    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        if info_int is None or RObjectType(info_int) not in BYTECODE_SPECIAL_SET:  # then flags come next
            flags = self.parse_int()
            if flags & 255 in (_WEAK_REFERENCE, _RAW, _PACKAGE, _BASE_NAMESPACE, _UNBOUND):
                return self._skip(flags, references)
            self.file.seek(-4, io.SEEK_CUR)
            bytecode_rep_list = None  # compiled code inside an ordinary object has a table of its own
        return super().parse_R_object(references, bytecode_rep_list, info_int)

    def _skip(self, flags: int, references: list[RObject]) -> RObject:
        kind = flags & 255
        nothing = RObject(RObjectInfo(RObjectType.NILVALUE, False, False, False, 0, 0), None, None)
        if kind == _RAW:
            self.parse_string(self.parse_int())
        if kind == _PACKAGE:
            self.parse_int()  # always 0, before the count of its names
            for _ in range(self.parse_int()):
                self.parse_R_object(references)
        if kind in (_PACKAGE, _WEAK_REFERENCE):
            references.append(nothing)
        if flags & _HAS_ATTRIBUTES:
            self.parse_R_object(references)
        return nothing
