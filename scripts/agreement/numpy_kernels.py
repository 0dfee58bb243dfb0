"""Gives NumPy the inputs of the ready-made kernels' tests, and compares the results.

usage: python3 -m scripts.agreement.numpy_kernels PROGRAM    (the built `numpy_rules` test)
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


# Every other kernel has its NumPy name.
FUNCTIONS = {
    "select": np.where,
    "norm": np.linalg.norm,
    "logsumexp": logsumexp,
    "erf": erf,
    "cummin": np.minimum.accumulate,
    "cummax": np.maximum.accumulate,
}


def replay(call: Call) -> str | None:
    function = FUNCTIONS.get(call["kernel"]) or getattr(np, call["kernel"])
    try:
        theirs = np.asarray(function(*map(decode, call["arguments"]), **call["keywords"]))
    except ValueError as error:
        return f"only NumPy refuses: {error}" if call["result"] else None
    if not call["result"]:
        return "only kernsmith refuses"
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
