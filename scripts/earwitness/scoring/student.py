"""Student's t distribution, here because importing SciPy takes longer than most scoring."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=256)
def _tails(degrees: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Angles, and the share beyond each. With t = √degrees · tan(angle) the density is a cosine's power."""
    angles = np.linspace(0, min(np.pi / 2, 12 / degrees**0.5), 4001)
    density = np.cos(angles).clip(0) ** (degrees - 1)
    beyond = np.append(np.cumsum((density[1:] + density[:-1])[::-1])[::-1], 0)
    return angles, beyond / beyond[0]


def two_sided_p(t: float, degrees: float) -> float:
    return float(np.interp(np.arctan(abs(t) / degrees**0.5), *_tails(degrees)))


def critical_value(p: float, degrees: float) -> float:
    angles, beyond = _tails(degrees)
    return float(degrees**0.5 * np.tan(np.interp(p, beyond[::-1], angles[::-1])))
