"""An author's image file, as every format can show it."""

from __future__ import annotations

import io
from functools import lru_cache

from symopt.evidence import InputError

MOST_BYTES = 2_000_000
MOST_PIXELS = 4000  # along each side
_ORIENTATION = 0x0112


@lru_cache(maxsize=32)
def checked(content: bytes) -> tuple[str, bytes]:
    """Its real format, and its content. A photo is turned upright, which a browser would do and TeX would not."""
    from PIL import Image, ImageOps

    if len(content) > MOST_BYTES:
        raise InputError(f"it is larger than {MOST_BYTES // 10**6} MB: scale it down")
    too_wide = InputError(f"it has more than {MOST_PIXELS} pixels along a side: scale it down")
    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
            if max(image.size) > MOST_PIXELS:
                raise too_wide
            image.load()
            kind = "png" if image.format == "PNG" else "jpeg"
            if image.getexif().get(_ORIENTATION, 1) == 1:
                return kind, content
            buffer = io.BytesIO()
            ImageOps.exif_transpose(image).save(buffer, kind, quality=90)
            return kind, buffer.getvalue()
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_wide from None
    except (OSError, SyntaxError, ValueError):
        raise InputError("it is not a whole PNG or JPEG file: save it again as one") from None
