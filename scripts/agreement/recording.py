"""Runs a Rust test program, and reads the calls that it records (see tests/src/record.rs)."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

Call = dict[str, Any]

KINDS = {"i": "int", "u": "uint", "f": "float"}
TOLERANCES = {"float16": 2e-3, "float32": 2e-5, "float64": 1e-11}


def record(program: str) -> list[Call]:
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "KERNSMITH_RECORD": folder}
        tests = subprocess.run([program], env=environment, capture_output=True, text=True)
        if tests.returncode != 0:
            sys.exit(f"{program} failed:\n{tests.stdout}{tests.stderr}")
        calls = [json.loads(path.read_text()) for path in Path(folder).iterdir()]
    if not calls:
        sys.exit(f"{program} recorded no calls")
    return sorted(calls, key=lambda call: call["kernel"])


def decode(argument: dict[str, Any]) -> Any:
    """A NumPy array, or a NumPy scalar where the argument has no shape."""
    name = argument["type"].split("::")[-1]
    words = re.findall(r"true|false|NaN|-?inf|-?\d[\d.e-]*", argument["values"])
    if name == "bool":
        values = np.array([word == "true" for word in words], dtype=bool)
    elif name.startswith("Complex"):
        bits = 32 if "f32" in name else 64
        values = np.array(words, dtype=f"float{bits}").view(f"complex{2 * bits}")
    else:
        values = np.array(words, dtype=KINDS[name[0]] + name[1:])
    return values.reshape(argument["shape"]) if "shape" in argument else values[0]


def difference(ours: Any, theirs: Any) -> str | None:
    """How two results differ, or None if they agree."""
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return f"{ours.dtype} {ours.shape} against {theirs.dtype} {theirs.shape}"
    tolerance = TOLERANCES.get(ours.real.dtype.name)
    if tolerance is None:
        close = ours == theirs
    else:
        close = np.isclose(ours, theirs, rtol=tolerance, atol=tolerance, equal_nan=True)
    if np.all(close):
        return None
    at = np.argmin(close)
    return f"element {at} is {ours.flat[at]} against {theirs.flat[at]}"


def report(peer: str, calls: list[Call], problems: list[str | None]) -> int:
    for call, problem in zip(calls, problems, strict=True):
        if problem:
            types = ", ".join(argument["type"] for argument in call["arguments"])
            print(f"DIFFERS {call['kernel']}({types}): {problem}")
    kernels = len({call["kernel"] for call in calls})
    print(f"{problems.count(None)} of {len(calls)} calls to {kernels} kernels agree with {peer}")
    return int(any(problems))
