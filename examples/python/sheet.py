"""Contact sheets, for looking at what the examples render. They need Pillow."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image


def save_sheet(pictures: ArrayLike, path: Path, columns: int = 8) -> None:
    """Saves 8-bit pictures of shape (count, height, width, channels) side by side, in rows."""
    tiles = np.asarray(pictures)[..., :3]
    tiles = np.pad(tiles, [(0, -len(tiles) % columns), (1, 1), (1, 1), (0, 0)])
    rows = [np.hstack(list(row)) for row in np.split(tiles, len(tiles) // columns)]
    Image.fromarray(np.vstack(rows)).save(path, quality=90)
