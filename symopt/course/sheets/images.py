"""The image files that a sheet names."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

from symopt.evidence import InputError
from symopt.render.images import MOST_BYTES

Reader = Callable[[str], bytes | None]  # from a name in the sheet to the file's content, if there is such a file
Images = Mapping[str, bytes] | Reader
SUFFIXES = (".png", ".jpg", ".jpeg")
_OUTSIDE = "it is outside the sheet's folder: copy it there, and name it as in figures/tank.png"


def check_name(name: str) -> None:
    path = PurePosixPath(name)
    if "\\" in name or not name.isprintable():
        raise InputError("write / between folders, and no backslash or control character")
    if path.is_absolute() or ".." in path.parts or ":" in name:
        raise InputError(_OUTSIDE)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError("its name must end in .png, .jpg or .jpeg: save it as PNG or JPEG")


def beside(sheet: Path) -> Reader:
    def read(name: str) -> bytes | None:
        try:
            path = (sheet.parent / name).resolve()
            if not path.is_relative_to(sheet.parent.resolve()):  # by a link
                raise InputError(_OUTSIDE)
            if not path.is_file():
                return None
            with path.open("rb") as file:
                return file.read(MOST_BYTES + 1)
        except (OSError, RuntimeError):
            raise InputError("it cannot be opened: check its name and its permissions") from None

    return read
