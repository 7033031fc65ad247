"""What `markov_blanket` returns."""

from typing import TYPE_CHECKING

from sepset._errors import listed, printable
from sepset.results.blanket_record import BlanketRecord
from sepset.run.outputs import Outputs
from sepset.view.membership import Membership, membership
from sepset.view.terminal_blanket import blanket_text

if TYPE_CHECKING:
    from sepset.view.picture import Picture


class Blanket(BlanketRecord, Outputs):
    """A target's Markov blanket, with how it was found and the evidence for every column.

    It also has a `Result`'s `method`, `test`, `reason`, `settings`, `cost`, `warnings`, `check` and
    `knowledge`.

    Attributes:
        target (str): The column whose blanket this is.
        members (tuple[str, ...]): The columns in the blanket, strongest first, as are the next two.
        neighbors (tuple[str, ...] | None): The direct causes and effects. None for IAMB, which cannot tell.
        spouses (tuple[str, ...] | None): The other causes of the target's effects. None for IAMB.
        shared_children (dict[str, tuple[str, ...]]): For each spouse, the effects that it shares.
        undecided (tuple[str, ...]): The columns, in or out, for which a question had too few rows.
        variables (tuple[str, ...]): Every column searched, the target included, in the table's order.
        alpha (float): A p-value above it counted as independence.
        frequencies (dict[str, float] | None): The share of refits that chose each member, and each other
            column that any chose. None without refits.
    """

    def explain(self, name: object) -> Membership:
        """Why a column is in the blanket, or is not."""
        return membership(self, str(name))

    def draw(self) -> "Picture":
        """The target, its neighbours and its spouses, to show or to `save`."""
        from sepset.view.drawn import draw

        return draw(self)

    def __repr__(self) -> str:
        return f"<Blanket of {self.target!r} by {self.method}: {printable(listed(self.members)) or 'empty'}>"

    def __str__(self) -> str:
        return blanket_text(self)
