"""The twins of `src/rows/patterns/`. CuPy gets the same strings, and PyTorch the formulas."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

Call = Callable[[], Any]

SIDE = 16384
TERMS = 8
TAPS = 9
EDGE = 64
VALUES = 1 << 26

ADAM_SCALARS = {
    "rate": 0.1,
    "beta1": 0.9,
    "beta2": 0.99,
    "keep1": 0.1,
    "keep2": 0.01,
    "eps": 0.1,
    "eta": 1.0,
    "decay": 0.01,
    "fix1": 10.0,
    "fix2": 100.0,
    "low": 0.0,
    "high": 0.5,
}


def five_views(u: Any) -> tuple[Any, ...]:
    return u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:], u[1:-1, 1:-1]


def in_cupy(cupy: Any, name: str) -> Call | None:
    def floats(*shape: int) -> Any:
        return cupy.random.random(shape, dtype="float32")

    def kernel(inputs: str, body: str, *arguments: Any, outputs: str = "float32 y") -> Call:
        return partial(cupy.ElementwiseKernel(inputs, outputs, body), *arguments)

    def horner(x: Any) -> Call:
        body = "y = 1; for (int k = 0; k < n; ++k) y = y * x + 0.5f"
        return kernel("float32 x, int32 n", body, x, TERMS, floats(SIDE, SIDE))

    def weighted(u: Any) -> Call:
        correlate = importlib.import_module("cupyx.scipy.ndimage").correlate
        return partial(correlate, u, floats(7, 7) / 49, cupy.empty_like(u), mode="nearest")

    n, size = EDGE, EDGE**4
    calls: dict[str, Callable[[], Call]] = {
        "horner": lambda: horner(floats(SIDE, SIDE)),
        "horner-t": lambda: horner(floats(SIDE, SIDE).T),
        "power": lambda: partial(cupy.power, floats(SIDE**2) + 1, floats(SIDE**2)),
        "five-views": lambda: kernel(
            "T up, T down, T left, T right, T u",
            "y = up + down + left + right - 4 * u",
            *five_views(floats(SIDE, SIDE)),
        ),
        "weighted-f32": lambda: weighted(floats(8192, 8192)),
        "weighted-u8": lambda: weighted((floats(8192, 8192) * 255).astype("uint8")),
        "raw-divisions": lambda: kernel(
            "raw float32 x, int32 a, int32 b, int32 c, int32 d, int32 e, int32 f, int32 j",
            "y = x[i / a % b + i / c % d + i / e % f + j]",
            *(floats(size), 1, n, n, n * n, 7, n**3, 3, floats(size)),
        ),
        "raw-convolution": lambda: kernel(
            "raw float32 x, raw float32 w, int32 taps",
            "float sum = 0; for (int k = 0; k < taps; ++k) sum += w[k] * x[i + k]; y = sum",
            *(floats(size + TAPS), floats(TAPS), TAPS, floats(size)),
        ),
        "raw-coordinates": lambda: kernel(
            "raw float32 x, int32 n",
            "const int w = i % n, h = i / n % n, c = i / n / n % n, b = i / n / n / n;"
            "const int at[] = {b, n - 1 - c, h, n - 1 - w}; y = x[at]",
            *(floats(n, n, n, n), n, floats(size)),
        ),
        "raw-indexer": lambda: partial(
            cupy.ElementwiseKernel(
                "raw float32 x",
                "float32 y",
                "const auto& at = _ind.get(); y = x[at] * (at[0] + at[2])",
                reduce_dims=False,
            ),
            *(floats(n, n, n, n) for _ in "xy"),
        ),
        "raw-adam": lambda: kernel(
            ", float32 ".join(["float32 g, raw float32 unused", *ADAM_SCALARS]),
            "m = beta1 * m + keep1 * g; v = beta2 * v + keep2 * g * g;"
            "const float step = min(max(rate / (sqrt(v * fix2) + eps), low), high);"
            "p -= eta * (step * m * fix1 + decay * p)",
            *(floats(size), floats(size), *ADAM_SCALARS.values(), *(floats(size) for _ in "pmv")),
            outputs="float32 p, float32 m, float32 v",
        ),
    }
    return calls[name]() if name in calls else None


def in_pytorch(torch: Any, name: str, compiles: bool) -> Call | None:
    functions = torch.nn.functional

    def floats(*shape: int) -> Any:
        return torch.rand(shape, device="cuda")

    def horner(x: Any, y: Any) -> Any:
        total = 1
        for _ in range(TERMS):
            total = total * x + 0.5
        return y.copy_(total)

    def five_point(u: Any) -> Any:
        up, down, left, right, middle = five_views(u)
        return up + down + left + right - 4 * middle

    def weighted(u: Any, weights: Any) -> Any:
        padded = functions.pad(u.float()[None], (3, 3, 3, 3), mode="replicate")
        if not compiles:
            return functions.conv2d(padded, weights[None, None]).to(u.dtype)
        places = [(row, column) for row in range(7) for column in range(7)]
        terms = [weights[r, c] * padded[0, r : r + len(u), c : c + len(u)] for r, c in places]
        return sum(terms[1:], terms[0]).to(u.dtype)

    if name.startswith("scatter") and not compiles:
        cells = int(name.split("-")[-1])
        keys = torch.randint(cells, (VALUES,), device="cuda", dtype=torch.int32)
        weights = floats(VALUES).double() if "floats" in name else None
        return partial(torch.bincount, keys, weights, cells)

    formulas: dict[str, Callable[[], tuple[Any, ...]]] = {
        "horner": lambda: (horner, floats(SIDE, SIDE), floats(SIDE, SIDE)),
        "horner-t": lambda: (horner, floats(SIDE, SIDE).T, floats(SIDE, SIDE)),
        "power": lambda: (torch.pow, floats(SIDE**2) + 1, floats(SIDE**2)),
        "five-views": lambda: (five_point, floats(SIDE, SIDE)),
        "five-subscripts": lambda: (five_point, floats(SIDE, SIDE)),
        "weighted-f32": lambda: (weighted, floats(8192, 8192), floats(7, 7) / 49),
        "weighted-u8": lambda: (weighted, (floats(8192, 8192) * 255).byte(), floats(7, 7) / 49),
        "embedding": lambda: (
            functions.embedding,
            torch.randint(50_257, (1 << 18,), device="cuda", dtype=torch.int32),
            floats(50_257, 1024),
        ),
    }
    if name not in formulas:
        return None
    formula, *arguments = formulas[name]()
    if compiles:
        torch.compiler.reset()
        formula = torch.compile(formula, dynamic=False)
    return partial(formula, *arguments)
