"""Gives CuPy the strings and the inputs of tests/tests/gallery, and compares the results.

usage: python3 -m scripts.agreement.cupy_gallery PROGRAM    (the built `gallery` test)
"""

import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import cupy
import numpy as np

from scripts.agreement.recording import Call, decode, difference, record, report

# The arguments of a declaration: strings, and other text that does not end it.
ARGUMENTS = r'((?:"[^"]*"|[^";])*?)'


def kernel_of(name: str, source: str) -> Any:
    elementwise = re.search(rf"#\[elementwise\({ARGUMENTS}\)\]\s*fn {name}\(", source)
    declaration = elementwise or re.search(rf"fn {name}\({ARGUMENTS}\);", source)
    if declaration is None:
        raise LookupError(f"{name} is not declared in the file that calls it")
    strings = re.findall(r'(?:(\w+) = )?"([^"]*)"', declaration[1])
    keys = {key: text for key, text in strings if key}
    inputs, outputs = strings[0][1].split("->")
    if elementwise:
        return cupy.ElementwiseKernel(inputs.strip(), outputs, strings[1][1], name, **keys)
    code = [keys.pop(key) for key in ["map", "reduce", "post", "identity"]]
    return cupy.ReductionKernel(inputs, outputs, *code, name, **keys)


def replay(call: Call) -> str | None:
    arguments = [decode(argument) for argument in call["arguments"]]
    arguments = [cupy.asarray(x) if isinstance(x, np.ndarray) else x for x in arguments]
    kernel = kernel_of(call["kernel"], call["source"])
    try:
        kernel(*arguments, **call["keywords"])
    except Exception as error:
        return f"CuPy raised {error!r:.600}"
    results = zip(call["results"], arguments[-len(call["results"]) :], strict=True)
    return next(filter(None, (difference(decode(x), y.get()) for x, y in results)), None)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    calls = record(sys.argv[1])
    # CuPy compiles each kernel at its first call, which takes most of the time.
    with ProcessPoolExecutor(8, multiprocessing.get_context("spawn")) as pool:
        return report(f"CuPy {cupy.__version__}", calls, list(pool.map(replay, calls)))


if __name__ == "__main__":
    sys.exit(main())
