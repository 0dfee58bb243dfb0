#!/usr/bin/env python3
"""Compiles the source in an image of nvcc.py, read from stdin, to the library that is named."""

import fcntl
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = [
    *["-std=c++17", "-O1", "-g1", "-w", "-Wno-narrowing", "-fPIC", "-fno-exceptions", "-fno-rtti"],
    *["-fno-strict-aliasing", "-fwrapv", "-fno-extern-tls-init", "-fno-gnu-unique", "-Wno-psabi"],
    # These put a call before each access to memory. The driver answers it, not their own libraries.
    "-fsanitize=thread,alignment",
    "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def link(packed: bytes, library: Path) -> None:
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        source, code, linked = (Path(folder, f"module.{kind}") for kind in ("ii", "o", "so"))
        source.write_bytes(zlib.decompress(packed))
        run("g++", *FLAGS, "-c", source, "-o", code)
        for symbol in map(str.split, run("readelf", "--syms", "--wide", code).splitlines()):
            if "TLS" in symbol and "UND" in symbol:
                run("objcopy", f"--redefine-sym={symbol[-1]}=emulator_dynamic_shared", code)
        shared = HERE / "device/dynamic_shared.cpp"
        driver = library.with_name("libcuda.so.1")
        run("g++", "-shared", "-fPIC", "-Wl,-Bsymbolic", code, shared, driver, "-o", linked)
        linked.replace(library)


def main(library: Path) -> None:
    packed = sys.stdin.buffer.read()
    with library.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not library.exists():
            link(packed, library)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
