#!/usr/bin/env python3
"""Stands in for nvcc. Its "fatbin" is the preprocessed source, which link.py compiles on first use.

An image is a line with a digest and a length, then that many bytes of compressed C++.
"""

import hashlib
import re
import subprocess
import sys
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMPILER = [
    *["g++", "-x", "c++", "-w", "-include", str(HERE / "device/cuda.cuh")],
    *["-idirafter", str(HERE.parents[1] / "kernels-templates/include")],
]
# Options that g++ shares with nvcc. Their values may be joined or apart.
SHARED = ("-I", "-D", "-U", "-isystem", "-include", "-std", "-MF", "-MT")
RENAMED = {
    "--include-path": "-I",
    "--define-macro": "-D",
    "--system-include": "-isystem",
    "--pre-include": "-include",
}


def translate(arguments: list[str]) -> list[str]:
    """The options that g++ needs to see the same source."""
    options = []
    rest = iter(arguments)
    for argument in rest:
        name, _, value = argument.partition("=")
        if name in ("-Xcompiler", "--compiler-options"):
            options += (value or next(rest)).split(",")
        elif name in RENAMED or argument in SHARED:
            options += [RENAMED.get(name, name), value or next(rest)]
        elif argument.startswith(SHARED) or argument in ("-MD", "-MMD"):
            options.append(argument)
    return options


def image(source: str) -> bytes:
    """Packs a preprocessed source, with an export of each generated entry point."""
    code = re.sub(r"^# \d.*$", "", source, flags=re.MULTILINE)
    for name in re.findall(r'extern "C"\s+void\s+(\w+)\(const\s+ks_variant', code):
        source += f'extern "C" const emulator::Kernel emulated_{name} = '
        source += f"emulator::Entry<{name}>::kernel;\n"
    packed = zlib.compress(source.encode(), 1)
    return f"{hashlib.sha256(code.encode()).hexdigest()[:32]} {len(packed)}\n".encode() + packed


def ptx(source: str) -> str:
    """As much PTX as the builder needs to learn the symbols of hand-written kernels."""
    return "".join(
        f"/* ks_symbol {variant}; mov.u64 %rd, raw_{variant}; */ .entry raw_{variant}()\n"
        for variant in re.findall(r"\bemulated_raw_(\d+)", source)
    )


def main(arguments: list[str]) -> int:
    if "--version" in arguments:
        print("kernsmith's emulator, for Cuda compilation tools, release 13.0, V13.0.0")
        return 0
    if "--list-gpu-code" in arguments:
        print("sm_90")
        return 0

    def value_of(option: str) -> Path:
        return Path(arguments[arguments.index(option) + 1])

    unit = next(argument for argument in reversed(arguments) if argument.endswith(".cu"))
    command = [*COMPILER, *translate(arguments), unit]
    if "-o" in arguments:
        command += ["-o", str(value_of("-o"))]
    # The builder asks for a cubin only to read sizes out of it, which an object file has too.
    status = subprocess.run([*command, "-c" if "-cubin" in arguments else "-E"]).returncode
    if status == 0 and "-fatbin" in arguments:
        source = value_of("-o").read_text()
        value_of("-o").write_bytes(image(source))
        if "--keep-dir" in arguments:
            (value_of("--keep-dir") / "kernel.ptx").write_text(ptx(source))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
