"""Checks the machine code of the kernels that are embedded in the benchmarks' program."""

import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The magic number, version 1, and a header of 16 bytes, whose other 8 give the size of the rest.
FATBIN_HEADER = struct.pack("<IHH", 0xBA55ED50, 1, 16)

WIDE_LOAD = r"LDG(STS)?\.\S*128"
WIDE_STORE = r"STG\.\S*128"
WIDE_SHARED_LOAD = r"LDS\S*\.128"
PARTIAL_LOAD = r"LDG\S*\.STRONG"
GLOBAL_ACCESS = r"(LDG|STG|ATOMG|RED|UBLKPF|CCTL)"
EARLIER_KERNELS_WAIT = r"ACQBULK\b"
LOCAL_ACCESS = r"(LDL|STL)\b"
# A fault is recorded by volatile stores, which are the only ones of an elementwise kernel.
FAULT_REPORT = r"STG?\.\S*STRONG"

# Rust bodies whose every index is known once their loops are unrolled.
UNROLLED_BODIES = ["indexed_.*", "chained_.*"]
# One with a check that must stay, which shows that a report is recognised.
CHECKED_BODY = "triples_.*"

STANDARD_KERNELS = r"(add|sum|argmax|mul_sum|min_plus|l1_distance)_"


@dataclass
class Rule:
    """The entry points whose names match have at least so many of an instruction."""

    entries: str
    instruction: str
    least: int = 1
    in_a_loop: bool = False


RULES = [
    Rule(r"add_.*_(flat|wide|tiled)", WIDE_LOAD),
    Rule(r"add_.*_(flat|wide)", WIDE_STORE),
    Rule(r"(sum|argmax|mul_sum)_.*_(rows|tiled)", WIDE_LOAD, in_a_loop=True),
    # Each lane of a load has an accumulator here, so those much wider than the input load less.
    Rule(r"(sum_f|mul_sum_).*_columns", WIDE_LOAD, in_a_loop=True),
    Rule(r"(mul_sum|min_plus|l1_distance)_.*_contract_large", WIDE_LOAD, in_a_loop=True),
    Rule(r"(mul_sum|min_plus|l1_distance)_.*_contract_large", WIDE_SHARED_LOAD, in_a_loop=True),
    # An unrolled register tile, with each product fused into its sum.
    Rule(r"mul_sum_.*_contract_large", r"FFMA\b", least=64, in_a_loop=True),
]

# The loads that a thread must issue before it waits for any.
LOADS_IN_FLIGHT = {
    r"(sum|argmax|mul_sum)_.*_(rows|columns|strided)": 4,
    r"add_.*_(flat|wide|strided)": 4,
}


@dataclass
class Entry:
    name: str
    arch: str
    instructions: dict[int, str]

    def starts_early(self) -> bool:
        return int(re.sub(r"\D", "", self.arch)) >= 90

    def may_race(self) -> bool:
        """Whether an access to global memory, a branch or the end comes before the wait."""
        events = rf"{EARLIER_KERNELS_WAIT}|{GLOBAL_ACCESS}|BRA\b|EXIT\b"
        first = next(text for text in self.instructions.values() if re.match(events, text))
        return not re.match(EARLIER_KERNELS_WAIT, first)

    def loads_in_flight(self) -> int:
        """The most loads from global memory in a row, with no use of their registers between."""
        most = 0
        pending: list[range] = []
        for text in self.instructions.values():
            registers = [int(number) for number in re.findall(r"\bR(\d+)", text)]
            read = registers if text.startswith("ST") else registers[1:]
            if any(register in load for load in pending for register in read):
                pending = []
            if re.match(r"LDG\.", text) and not re.match(PARTIAL_LOAD, text):
                bits = re.match(r"\S*\.(64|128)\b", text)
                words = int(bits[1]) // 32 if bits else 1
                pending.append(range(registers[0], registers[0] + words))
                most = max(most, len(pending))
        return most

    def in_hot_loops(self) -> list[str]:
        """The instructions between a backward branch and its target, less cold loops."""
        loops = [
            (int(branch[1], 16), address)
            for address, text in self.instructions.items()
            if (branch := re.match(r"BRA\b.* 0x([0-9a-f]+)$", text))
        ]
        # The loops that gather other blocks' partials run a few times, once the inputs are read.
        gathers = [at for at, text in self.instructions.items() if re.match(PARTIAL_LOAD, text)]
        loops = [(a, b) for a, b in loops if not any(a <= at < b for at in gathers)]
        if "_contract_" in self.name:
            # The loops around a register tile's own run once for thousands of products.
            loops = [(a, b) for a, b in loops if not any(a <= c < d < b for c, d in loops)]
        return [
            text
            for address, text in self.instructions.items()
            if any(start <= address < end for start, end in loops)
        ]


def fatbins(program: bytes) -> Iterator[bytes]:
    for found in re.finditer(re.escape(FATBIN_HEADER), program):
        (size,) = struct.unpack_from("<Q", program, found.end())
        if 0 < size <= len(program) - found.start():
            yield program[found.start() : found.end() + 8 + size]


def disassemble(fatbin: bytes) -> Iterator[Entry]:
    with tempfile.NamedTemporaryFile(suffix=".fatbin") as file:
        file.write(fatbin)
        file.flush()
        command = ["cuobjdump", "--dump-sass", file.name]
        listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    for cubin in listing.split("code for ")[1:]:
        for function in cubin.split("Function : ")[1:]:
            lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(?:@\S+ )?(.*?)\s*;", function)
            instructions = {int(address, 16): text for address, text in lines}
            yield Entry(function.split(None, 1)[0], cubin.split(None, 1)[0], instructions)


def count(pattern: str, instructions: list[str]) -> int:
    return sum(1 for text in instructions if re.match(pattern, text))


def faults(entries: list[Entry]) -> Iterator[str]:
    for rule in RULES:
        if not any(re.fullmatch(rule.entries, entry.name) for entry in entries):
            yield f"no entry point matches {rule.entries}"
    for entry in entries:
        everywhere, in_loops = list(entry.instructions.values()), entry.in_hot_loops()
        if spills := count(LOCAL_ACCESS, in_loops):
            yield f"{entry.name}, {entry.arch}: {spills} accesses to local memory in hot loops"
        if entry.starts_early() and entry.may_race():
            yield f"{entry.name}, {entry.arch}: touches memory before the wait for earlier kernels"
        for names, least in LOADS_IN_FLIGHT.items():
            if re.fullmatch(names, entry.name) and (loads := entry.loads_in_flight()) < least:
                yield f"{entry.name}, {entry.arch}: {loads} loads in flight, and not {least}"
        for rule in (rule for rule in RULES if re.fullmatch(rule.entries, entry.name)):
            found = count(rule.instruction, in_loops if rule.in_a_loop else everywhere)
            if found < rule.least:
                place = " in loops" if rule.in_a_loop else ""
                yield f"{entry.name}, {entry.arch}: {found} of {rule.instruction}{place}"


def faults_of_rust_bodies(entries: list[Entry]) -> Iterator[str]:
    for names in [*UNROLLED_BODIES, CHECKED_BODY]:
        matching = [entry for entry in entries if re.fullmatch(names, entry.name)]
        if not matching:
            yield f"no entry point matches {names}"
        for entry in matching:
            everywhere = list(entry.instructions.values())
            reports = count(FAULT_REPORT, everywhere)
            if (reports > 0) != (names == CHECKED_BODY):
                yield f"{entry.name}, {entry.arch}: {reports} stores that report a panic"
            if names != CHECKED_BODY and (accesses := count(LOCAL_ACCESS, everywhere)):
                yield f"{entry.name}, {entry.arch}: {accesses} accesses to local memory"


def main() -> int:
    program = Path(sys.argv[1]).read_bytes()
    entries = [entry for fatbin in fatbins(program) for entry in disassemble(fatbin)]
    standard = [entry for entry in entries if re.match(STANDARD_KERNELS, entry.name)]
    found = [*faults(standard), *faults_of_rust_bodies(entries)]
    print(*found, f"{len(entries)} entry points, {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
