"""Writes the tables against which `generated/tests/accuracy` measures errors.

usage: python3 -m scripts.agreement.accuracy_tables FOLDER [SCALE]

A table is rows of little-endian floats: the arguments, then the correctly rounded results. These
are mpmath's. It has no signed zeros, so on the axes and at infinity they are NumPy's, computed in
extended precision. SCALE multiplies the number of random rows.
"""

import itertools
import math
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np

# The columns of the `complex` tables, by their names in NumPy.
FUNCTIONS = (
    "sqrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh "
    "arcsin arccos arctan arcsinh arccosh arctanh abs"
)
FACTORS = 12
TERMS = 6

Row = Iterable[Any]


class Numbers:
    """Draws values that a type can hold."""

    def __init__(self, kind: Any, scale: int) -> None:
        self.kind, self.scale, self.info = kind, scale, np.finfo(kind)
        self.random = random.Random(1)
        self.top, self.least = float(self.info.max), float(self.info.smallest_subnormal)
        self.edges = [0.0, self.least, 1.0, self.top, math.inf]
        self.edges += [-x for x in self.edges] + [math.nan]

    def round(self, x: Any) -> float:
        if abs(x) > 2 * mp.mpf(self.top):
            return math.inf if x > 0 else -math.inf
        return float(self.kind(float(x)))

    def between(self, low: float, high: float) -> float:
        return self.round(self.random.uniform(low, high))

    def sized(self, low: float, high: float) -> float:
        """Of either sign, with an exponent drawn evenly."""
        return self.round(self.random.choice([-1, 1]) * 2 ** self.random.uniform(low, high))

    def any(self) -> float:
        return self.sized(math.log2(self.least), self.info.maxexp - 1e-3)

    def near(self, x: float) -> float:
        return self.round(x * (1 + self.sized(-self.info.nmant - 2, -1)))

    def small(self) -> float:
        return self.sized(math.log2(self.least), 0)

    def repeat(self, count: int, *draws: Callable[[], Row]) -> Iterator[list[float]]:
        for draw, _ in itertools.product(draws, range(count * self.scale)):
            yield [self.round(x) for x in draw()]


def points(n: Numbers) -> Iterator[list[float]]:
    """The special values, the whole plane, and the places where formulas fail."""

    def on_circle(centre: float) -> Row:
        angle = n.sized(-n.info.nmant, 1.6)
        return mp.cos(angle) + centre, mp.sin(angle)

    limit = math.log(n.top)
    yield from map(list, itertools.product(n.edges, repeat=2))
    for x, y in n.repeat(
        14,
        lambda: (n.any(), n.any()),
        lambda: (n.between(-3, 3), n.between(-3, 3)),
        lambda: (n.between(-3, 3), n.small()),
        lambda: (n.sized(-30, 30), n.sized(-30, 30)),
        lambda: (n.sized(-3, 3), n.random.choice([0.0, -0.0])),
        lambda: (n.near(n.random.choice([-1, 1])), n.small()),
        lambda: on_circle(0),
        lambda: on_circle(-1),
        lambda: (n.between(limit - 1, limit + 2), n.between(-4, 4)),
        lambda: (n.between(-2.2 * limit, 2.2 * limit), n.any()),
        lambda: (n.between(-30, 30), n.near(math.pi / 2)),
        lambda: (n.top * n.between(-1, 1), n.top * n.between(-1, 1)),
        lambda: (n.least * n.between(-99, 99), n.least * n.between(-99, 99)),
    ):
        yield [x, y]
        yield [y, x]


def on_axis(name: str, x: float, y: float) -> Any:
    z = np.clongdouble(complex(x, y))
    if name == "expm1":
        whole = np.exp(z)
        return np.expm1(z.real) if y == 0 else whole.real - 1, whole.imag
    if name == "log1p":
        whole = np.log(np.clongdouble(complex(1 + x, y)))
        return np.log1p(z.real) if y == 0 and x != 0 and x > -1 else whole.real, whole.imag
    result = getattr(np, name)(z)
    return result.real, result.imag


def function(name: str, x: float, y: float) -> Row:
    shifted = name in ["expm1", "log1p"]
    if not (math.isfinite(x) and math.isfinite(y) and y != 0 and (x != 0 or shifted)):
        return [float(part) for part in on_axis(name, x, y)]
    # One part of a result can be smaller than the other by several times the range of exponents.
    with mp.workprec(300 + 3 * sum(abs(math.frexp(part)[1]) for part in (x, y))):
        z = mp.mpc(x, y)
        others: dict[str, Callable[[], Any]] = {
            "expm1": lambda: mp.exp(z) - 1,
            "log1p": lambda: mp.log(1 + z),
            "log2": lambda: mp.log(z) / mp.ln2,
            "abs": lambda: abs(z),
            # Far out, mpmath's own would take the exponential of an enormous number.
            "tanh": lambda: mp.tanh(mp.mpc(max(-999, min(x, 999)), y)),
            "tan": lambda: mp.tan(mp.mpc(x, max(-999, min(y, 999)))),
        }
        result = others[name]() if name in others else getattr(mp, name.replace("arc", "a"))(z)
        return result.real, result.imag


def complex_functions(n: Numbers) -> Iterator[Row]:
    for x, y in points(n):
        yield [x, y, *(part for name in FUNCTIONS.split() for part in function(name, x, y))]


def quotients(n: Numbers) -> Iterator[Row]:
    for row in n.repeat(
        40,
        lambda: [n.any() for _ in range(4)],
        lambda: [n.between(-3, 3) for _ in range(4)],
        lambda: [n.top * n.between(-1, 1) for _ in range(4)],
        lambda: [n.least * n.sized(1, 30) for _ in range(4)],
    ):
        result = mp.mpc(*row[:2]) / mp.mpc(*row[2:])
        yield [*row, result.real, result.imag]


def complex_powers(n: Numbers) -> Iterator[Row]:
    def whole() -> Row:
        exponent = n.random.choice([-1, 1]) * n.random.randint(1, 99)
        size = 2 ** min(n.random.uniform(-1.1, 1.1) * n.info.maxexp / exponent, n.info.maxexp - 1)
        return size * n.between(0.5, 1), size * n.between(-1, 1), exponent, 0

    for row in n.repeat(
        50,
        lambda: [n.between(-3, 3) for _ in range(4)],
        lambda: (n.any(), n.any(), n.between(-1, 1), n.between(-1, 1)),
        whole,
    ):
        if any(row[:2]):
            result = mp.mpc(*row[:2]) ** mp.mpc(*row[2:])
            yield [*row, result.real, result.imag]


def powers(n: Numbers) -> Iterator[Row]:
    def spanning(x: float) -> Row:
        """With an exponent that takes the result anywhere in the range, or just beyond."""
        size = n.random.uniform(1.02 * math.log2(n.least), 1.02 * n.info.maxexp)
        return x, size / (math.log2(x) or 1)

    edges = [*n.edges, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0, 2.0**n.info.nmant + 1]
    for x, y in itertools.product(edges, repeat=2):
        yield x, y, float(np.power(np.longdouble(x), np.longdouble(y)))
    for x, y in n.repeat(
        100,
        lambda: spanning(abs(n.any())),
        lambda: spanning(n.between(0.5, 2)),
        lambda: spanning(n.near(1)),
        lambda: (n.between(0, 9), n.between(-9, 9)),
        lambda: (n.between(-9, 9), n.random.randint(-30, 30)),
    ):
        yield x, y, mp.mpf(x) ** y


def products(n: Numbers) -> Iterator[Row]:
    """Every prefix's product follows the factors."""

    def there_and_back() -> Row:
        factors = [n.sized(1 - n.info.maxexp, n.info.maxexp - 1) for _ in range(FACTORS // 2)]
        return factors + [n.between(0.5, 1) / x for x in factors]

    for row in n.repeat(
        15,
        there_and_back,
        lambda: [n.any() for _ in range(FACTORS)],
        lambda: [n.near(1) for _ in range(FACTORS)],
    ):
        yield [*row, *(mp.fprod(row[: k + 1]) for k in range(FACTORS))]


def logsumexps(n: Numbers) -> Iterator[Row]:
    def around(top: float, spread: float) -> Row:
        terms = [top] + [max(top - spread * n.between(0.5, 1), -n.top) for _ in range(TERMS - 1)]
        return n.random.sample(terms, TERMS)

    for row in n.repeat(
        30,
        lambda: [n.any() for _ in range(TERMS)],
        lambda: around(n.any(), abs(n.sized(-30, 10))),
        lambda: around(n.between(-9, 9), 3),
        lambda: around(0, n.between(0, 2 * math.log(n.top))),
    ):
        *rest, top = map(mp.mpf, sorted(row))
        yield [*row, top + mp.log1p(mp.fsum(mp.exp(x - top) for x in rest))]


def main() -> None:
    if len(sys.argv) not in [2, 3]:
        sys.exit(__doc__)
    folder, scale = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1
    mp.mp.prec = 300
    np.seterr(all="ignore")
    tables = [complex_functions, quotients, complex_powers, powers, products, logsumexps]
    for table, (name, kind) in itertools.product(tables, [("f32", "<f4"), ("f64", "<f8")]):
        numbers = Numbers(np.dtype(kind).type, scale)
        rows = [[numbers.round(x) for x in row] for row in table(numbers)]
        np.array(rows, kind).tofile(folder / f"{table.__name__}.{name}")


if __name__ == "__main__":
    main()
