"""Runs three examples, and compares what they print with their twins in NumPy.

usage: python3 -m scripts.agreement.examples FOLDER    (such as target/debug/examples)

The twins draw the same random numbers for themselves. Where the examples ran on a GPU, and so at
full size, CuPy runs the twins' code.
"""

import importlib
import math
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Array = Any

WORD = 0xFFFF_FFFF
NUMBER = r"-?\d+\.?\d*(?:e-?\d+)?"


def philox(xp: Any, seed: int, streams: Array, block: int = 0) -> list[Array]:
    """The four words of one block of each stream."""
    streams = streams.astype(xp.uint64)
    x = [xp.full_like(streams, block), xp.zeros_like(streams), streams & WORD, streams >> 32]
    for turn in range(10):
        keys = (seed + turn * 0x9E37_79B9) & WORD, ((seed >> 32) + turn * 0xBB67_AE85) & WORD
        a, b = x[0] * 0xD251_1F53, x[2] * 0xCD9E_8D57
        x = [b >> 32 ^ x[1] ^ keys[0], b & WORD, a >> 32 ^ x[3] ^ keys[1], a & WORD]
    return x


def normal_pair(xp: Any, tail: Array, turn: Array) -> list[Array]:
    radius = xp.sqrt(-2 * xp.log((tail + 0.5) / 2**32))
    angle = ((turn >> 8) / 2**24 - 0.5) * math.tau
    return [radius * xp.cos(angle), radius * xp.sin(angle)]


def below(low: Array, high: Array, bound: int) -> Array:
    """It leaves out the second draw that one in 2^64 / `bound` needs."""
    return ((high * bound + (low * bound >> 32)) >> 32).astype("int64")


def numbers(text: str) -> list[float]:
    return [float(word) for word in re.findall(NUMBER, text)]


def gpt2_block(xp: Any, sizes: list[int], printed: str) -> tuple[list[float], list[float]]:
    batch, tokens, width = sizes

    def normal(seed: int, *shape: int) -> Array:
        words = philox(xp, seed, xp.arange(math.prod(shape)))
        return normal_pair(xp, *words[:2])[0].reshape(shape)

    def norm(x: Array, seed: int) -> Array:
        x = (x - x.mean(-1, keepdims=True)) / xp.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * (1 + normal(seed, width) / width**0.5) + 0.1 * normal(seed + 1, width)

    def linear(x: Array, seed: int, outputs: int) -> Array:
        weight = normal(seed, outputs, x.shape[-1]) / width**0.5
        return x @ weight.T + 0.1 * normal(seed + 1, outputs)

    x = normal(0, batch, tokens, width)[-1]
    q, k, v = linear(norm(x, 10), 30, 3 * width).reshape(tokens, 3, -1, 64).transpose(1, 2, 0, 3)
    powers = xp.exp(q @ k.transpose(0, 2, 1) / 8) * xp.tri(tokens)
    mixed = powers / powers.sum(-1, keepdims=True) @ v
    x = x + linear(mixed.transpose(1, 0, 2).reshape(x.shape), 40, width)
    h = linear(norm(x, 20), 50, 4 * width)
    h = 0.5 * h * (1 + xp.tanh((2 / math.pi) ** 0.5 * (h + 0.044715 * h**3)))
    x = x + linear(h, 60, width)

    ends = [0, 1, 2, -3, -2, -1]
    shown = printed[printed.index("[[") : printed.index("]]")]
    return numbers(shown), x[ends][:, ends].ravel().tolist()


def table_query(xp: Any, sizes: list[int], printed: str) -> tuple[list[float], list[float]]:
    first, second = (philox(xp, 1, xp.arange(sizes[0]), block) for block in range(2))
    product, price = below(first[0], first[1], 100_000), below(first[2], first[3], 10_000)
    sold = below(second[0], second[1], 20) - 2
    returns = sold < 0
    totals = xp.bincount(product[returns], (-price * sold)[returns])
    top = xp.argsort(-totals, kind="stable")[:10]
    shown = printed[printed.index("product") :]
    return numbers(shown), xp.stack([top, totals[top] / 100], 1).ravel().tolist()


def monte_carlo(xp: Any, sizes: list[int], printed: str) -> tuple[list[float], list[float]]:
    count, total, squares = sizes[0] // 4, 0.0, 0.0
    for start in range(0, count, 1 << 24):
        words = philox(xp, 2026, xp.arange(start, min(count, start + (1 << 24))))
        z = xp.stack(normal_pair(xp, *words[:2]) + normal_pair(xp, *words[2:]))
        means = math.exp(-0.05) * xp.maximum(100 * xp.exp(0.03 + 0.2 * z) - 105, 0).mean(0)
        total, squares = total + float(means.sum()), squares + float((means * means).sum())
    mean = total / count
    shown = printed[printed.index("price") : printed.index(";")]
    return numbers(shown), [mean, math.sqrt((squares / count - mean * mean) / count)]


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    status = 0
    for twin in [gpt2_block, table_query, monte_carlo]:
        program = Path(sys.argv[1], twin.__name__)
        printed = subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout
        sizes, _, device = printed.splitlines()[0].partition(" on ")
        xp = importlib.import_module("numpy" if device.startswith("host") else "cupy")
        ours, theirs = twin(xp, [int(size) for size in numbers(sizes)], printed)
        error = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        agrees = error < 1e-4
        verdict = "agrees with" if agrees else "DIFFERS from"
        print(f"{program.name} {verdict} {xp.__name__}: {len(ours)} numbers, off by {error:.1e}")
        status |= not agrees
    return status


if __name__ == "__main__":
    sys.exit(main())
