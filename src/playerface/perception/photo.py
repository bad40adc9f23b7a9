"""A file becomes upright RGB pixels."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps

from playerface.errors import PhotoError

pillow_heif.register_heif_opener()


def read_photo(path: Path | BinaryIO) -> NDArray[np.uint8]:
    try:
        with Image.open(path) as picture:
            upright = ImageOps.exif_transpose(picture)
            if upright.mode.startswith("I;16"):  # Pillow would clip these to white
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.asarray(upright.convert("RGB"))
    except Image.UnidentifiedImageError as error:
        raise PhotoError("not a picture") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PhotoError(getattr(error, "strerror", None) or str(error)) from error
