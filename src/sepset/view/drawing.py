"""What a picture of a graph and a plot share."""

from abc import ABC, abstractmethod
from pathlib import PurePath

from sepset._errors import InputError
from sepset._files import FilePath, write_atomically

PICTURE_EXTENSIONS = (".svg", ".png", ".pdf")


class Drawing(ABC):
    """A picture or a plot. A notebook shows it, and `save` writes it."""

    def save(self, path: FilePath) -> None:
        """Write by extension: .svg, .png or .pdf."""
        extension = PurePath(path).suffix.lower()
        if extension not in PICTURE_EXTENSIONS:
            raise InputError(f"Cannot write a picture to {str(path)!r}. Use {', '.join(PICTURE_EXTENSIONS)}.")
        write_atomically(path, self._render(extension))

    def _repr_svg_(self) -> str:
        return self._render(".svg").decode()

    @abstractmethod
    def _render(self, extension: str) -> bytes: ...
