"""Words' pictures, kept in the results folder so that it can be moved."""

import hashlib
import io
import re
from pathlib import Path

from PIL import Image, ImageOps

from elva.errors import InputError
from elva.files import read_bytes
from elva.storage import write_atomic
from elva.store.opening import PICTURES

_LONGEST_SIDE = 1200
_MOST_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_TYPES = {".png": "image/png", ".jpg": "image/jpeg"}


def save(folder: Path, source: Path) -> str:
    """Copy the picture `source` into `folder`, small and without its camera's notes. Name it."""
    if source.parent == folder.resolve() / PICTURES:
        return source.name
    try:
        with Image.open(io.BytesIO(read_bytes(source)), formats=_FORMATS) as read:
            if read.width * read.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            is_photo = read.format in ("JPEG", "MPO")
            picture = ImageOps.exif_transpose(read).convert("RGB" if is_photo else "RGBA")
    except Image.DecompressionBombError as error:
        raise InputError(f"{source.name} is over the limit of 80 megapixels.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{source.name} is not a PNG, JPEG, GIF or WebP picture.") from error
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture.info.clear()
    stream = io.BytesIO()
    picture.save(stream, "JPEG" if is_photo else "PNG", quality=88)
    name = hashlib.sha256(stream.getvalue()).hexdigest() + (".jpg" if is_photo else ".png")
    write_atomic(folder / PICTURES / name, stream.getvalue())
    return name


def find(folder: Path, name: str) -> tuple[Path, str]:
    """The file in `folder` that `save` called `name`, and its type."""
    path = folder.resolve() / PICTURES / name
    if not (re.fullmatch(r"[0-9a-f]{64}\.(png|jpg)", name) and path.is_file()):
        raise InputError("That picture is no longer in the gradebook. Add it again.")
    return path, _TYPES[path.suffix]
