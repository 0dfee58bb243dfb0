"""Writes what scipy.ndimage makes of small arrays, for tests/tests/schedules/windows.rs.

Usage: python3 scripts/agreement/scipy_windows.py > tests/tests/schedules/scipy_windows.txt
"""

import numpy as np
from scipy import ndimage

# The radius of the test's kernel for each rank.
RADII = {1: 3, 2: 3, 3: 1}
SHAPES = [(1,), (2,), (5,), (1, 2), (2, 1), (4, 5), (1, 1, 1), (2, 3, 4)]
MODES = ["constant", "nearest", "reflect", "mirror", "wrap"]


def main() -> None:
    for shape in SHAPES:
        x = np.arange(1, np.prod(shape) + 1).reshape(shape) ** 2
        sides = (2 * RADII[len(shape)] + 1,) * len(shape)
        weights = np.arange(1, np.prod(sides) + 1).reshape(sides)
        for mode in MODES:
            y = ndimage.correlate(x, weights, mode=mode, cval=7)
            print(mode, "|", *shape, "|", *y.ravel())


if __name__ == "__main__":
    main()
