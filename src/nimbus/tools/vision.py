"""Pictures made fit for any provider's vision model."""

import base64
import io
import re

from nimbus.core.errors import Refused, TooLarge
from nimbus.core.transcript import Image

EDGE = 1568  # providers scale anything larger down, after billing the upload's time
PIXELS = 80_000_000
PNG_BYTES = 500_000

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi[fs]",
    "image/heic": rb"....ftyp(?:hei[cx]|mif1)",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/tiff": rb"II\*\0|MM\0\*",
}


def image_type(data: bytes) -> str:
    """The media type by content, whatever the name says; empty if it is no picture."""
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), "")


def for_vision(name: str, data: bytes) -> Image:
    """Upright, small, and without its metadata, such as where it was taken. Call it in a thread."""
    from PIL import Image as Pillow
    from PIL import ImageOps

    try:
        with Pillow.open(
            io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
        ) as file:
            file.draft("RGB", (EDGE, EDGE))  # a JPEG is then decoded at a fraction of its size
            if file.width * file.height > PIXELS:
                raise Pillow.DecompressionBombError
            picture = ImageOps.exif_transpose(file)
            if picture.mode.startswith("I;16"):  # a plain conversion would clip it to white
                picture = picture.convert("I").point(lambda level: level / 257)
            picture = picture.convert("RGBA")
    except Pillow.DecompressionBombError:
        raise TooLarge(f"The image has more than {PIXELS // 1_000_000} million pixels.") from None
    except (OSError, ValueError, SyntaxError):
        raise Refused("The image is damaged, or in a format such as HEIC. Send it as JPEG or PNG.") from None
    picture.thumbnail((EDGE, EDGE))
    flat = Pillow.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)

    def encoded(kind: str) -> bytes:
        flat.save(buffer := io.BytesIO(), kind, quality=85)
        return buffer.getvalue()

    # Small print in a screenshot survives PNG; a photo would only grow.
    if image_type(data) == "image/jpeg" or len(shrunk := encoded("PNG")) > PNG_BYTES:
        shrunk = encoded("JPEG")
    return Image(name, image_type(shrunk), base64.b64encode(shrunk).decode())
