"""Gives NumPy the inputs of the ready-made kernels' tests, and compares the results.

usage: python3 -m scripts.agreement.numpy_kernels PROGRAM    (the `numpy_rules` or `data` test)
"""

import math
import sys
import warnings
from typing import Any

import numpy as np

from scripts.agreement.recording import Call, decode, difference, record, report


def logsumexp(x: Any, **keywords: Any) -> Any:
    return np.logaddexp.reduce(x.astype(np.float64), **keywords).astype(x.dtype)


def erf(x: Any) -> Any:
    return np.vectorize(math.erf, otypes=[x.dtype])(x)


def add_at(out: Any, indices: Any, values: Any) -> Any:
    np.add.at(out, indices, values)
    return out


def add_reduceat(x: Any, offsets: Any) -> Any:
    """NumPy takes starts alone, and gives an empty group its next row."""
    sums = np.add.reduceat(x[: offsets[-1]], offsets[:-1])
    sums[offsets[:-1] == offsets[1:]] = 0
    return sums


def top_k(x: Any, k: int, axis: int) -> Any:
    positions = np.argsort(x, axis, stable=True).take(np.arange(k), axis)
    return np.take_along_axis(x, positions, axis), positions


# Every other kernel has its NumPy name.
FUNCTIONS = {
    "select": np.where,
    "norm": np.linalg.norm,
    "logsumexp": logsumexp,
    "erf": erf,
    "cummin": np.minimum.accumulate,
    "cummax": np.maximum.accumulate,
    "concatenate": lambda *arrays, axis: np.concatenate(arrays, axis),
    "stack": lambda *arrays, axis: np.stack(arrays, axis),
    "histogram": lambda x, **keywords: np.histogram(x, **keywords)[0],
    "add_at": add_at,
    "add_reduceat": add_reduceat,
    "top_k": top_k,
}


def replay(call: Call) -> str | None:
    function = FUNCTIONS.get(call["kernel"]) or getattr(np, call["kernel"])
    try:
        theirs = function(*map(decode, call["arguments"]), **call["keywords"])
    except ValueError as error:
        return f"only NumPy refuses: {error}" if call["result"] else None
    if not call["result"]:
        return "only kernsmith refuses"
    if isinstance(call["result"], list):
        pairs = zip(call["result"], theirs if isinstance(theirs, tuple) else [theirs], strict=True)
        return next(filter(None, (difference(decode(ours), it) for ours, it in pairs)), None)
    theirs = np.asarray(theirs)
    # NumPy keeps sums of unsigned integers unsigned.
    if call["kernel"] in ["sum", "prod", "cumsum", "cumprod"] and theirs.dtype == np.uint64:
        theirs = theirs.astype(np.int64)
    return difference(decode(call["result"]), theirs)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore", RuntimeWarning)
    # NumPy has no bfloat16.
    calls = [call for call in record(sys.argv[1]) if "bf16" not in str(call["arguments"])]
    return report(f"NumPy {np.__version__}", calls, [replay(call) for call in calls])


if __name__ == "__main__":
    sys.exit(main())
