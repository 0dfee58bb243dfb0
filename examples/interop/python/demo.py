"""Applies a kernsmith kernel to NumPy, PyTorch and CuPy arrays, without copying them.

cargo build -p kernsmith-interop-examples
python3 examples/interop/python/demo.py target/debug/libkernsmith_demo.so [numpy] [torch] [cupy]
"""

import argparse
from importlib.machinery import ExtensionFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

SIZE = 1024


def on_numpy(extension: Any) -> bool:
    import numpy as np

    x = np.arange(SIZE * SIZE, dtype=np.float32).reshape(SIZE, SIZE).T[::-1] % 100
    row = np.broadcast_to(np.arange(SIZE, dtype=np.float32), (SIZE, SIZE))
    z = np.from_dlpack(extension.squared_diff(x[::-1], row))
    return bool(np.array_equal(z, (x[::-1] - row) ** 2))


def on_torch(extension: Any) -> bool:
    import torch

    right = []
    for stream in [torch.cuda.default_stream(), torch.cuda.Stream()]:
        with torch.cuda.stream(stream):
            # The product keeps the stream busy, so a kernel on any other would come too early.
            ones = torch.ones(SIZE, 16 * SIZE, device="cuda")
            x = (ones @ ones.T).T / SIZE
            row = torch.arange(SIZE, dtype=torch.float32, device="cuda")
            z = torch.from_dlpack(extension.squared_diff(x, row, stream.cuda_stream, stream))
            right.append(torch.equal(z, (x - row) * (x - row)))
    return all(right)


def on_cupy(extension: Any) -> bool:
    import cupy

    right = []
    for stream in [cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)]:
        with stream:
            x = (cupy.arange(SIZE * SIZE, dtype=cupy.float32).reshape(SIZE, SIZE) % 100).T
            row = cupy.arange(SIZE, dtype=cupy.float32)
            z = cupy.from_dlpack(extension.squared_diff(x, row, stream.ptr, stream))
            right.append(bool(cupy.array_equal(z, (x - row) * (x - row))))
    return all(right)


def load(path: Path) -> Any:
    """Imports the extension from where cargo left it, under cargo's name for it."""
    loader = ExtensionFileLoader("kernsmith_demo", str(path.resolve()))
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = module_from_spec(spec)
    loader.exec_module(module)
    return module


def main() -> int:
    checks = {"numpy": on_numpy, "torch": on_torch, "cupy": on_cupy}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("extension", type=Path)
    parser.add_argument("libraries", nargs="*", help=f"some of {', '.join(checks)} (default: all)")
    options = parser.parse_args()
    if unknown := set(options.libraries) - set(checks):
        parser.error(f"there is no check for {', '.join(sorted(unknown))}")

    extension = load(options.extension)
    wrong = 0
    for name in options.libraries or checks:
        right = checks[name](extension)
        print(f"{name}: {'right' if right else 'WRONG'}", flush=True)
        wrong += not right
    return wrong


if __name__ == "__main__":
    raise SystemExit(main())
