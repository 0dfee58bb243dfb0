"""Times the rows. Rust's dependencies are built beforehand, and the kernel cache is empty."""

import argparse
import fnmatch
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from scripts.build_times.rows import ROWS, Program, Row

RELEASE = "1fb18e673edbdd852fc6fce69ab17dbe2eb42b65"
ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve() / "build-times"


@dataclass(frozen=True)
class Time:
    """In seconds. `processor` counts every process, so other work on the machine moves it less."""

    wall: float
    processor: float


def release() -> Path:
    """The released commit's files."""
    tree = FOLDER / RELEASE
    if not tree.exists():
        unfinished = FOLDER / "unfinished"
        unfinished.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=unfinished, check=True)
        unfinished.rename(tree)
    return tree


class Package:
    """A program's folder. Programs on one tree take turns in it, and share what is built."""

    def __init__(self, program: Program, archs: str) -> None:
        self.program = program
        self.archs = archs
        self.tree = release() if program.is_released else ROOT
        self.root = FOLDER / ("released" if program.is_released else "present")

    def write(self, source: str, families: tuple[str, ...]) -> None:
        def dependency(name: str, folder: str, more: str = "") -> str:
            return f"{name} = {{ path = {json.dumps(str(self.tree / folder))}{more} }}\n"

        manifest = '[workspace]\n[package]\nname = "timed"\nedition = "2024"\n[dependencies]\n'
        manifest += dependency("kernsmith", "runtime")
        if self.program.families is not None:
            features = f", default-features = false, features = {json.dumps(families)}"
            manifest += dependency("kernsmith-kernels", "generated", features)
        files = {"src/main.rs": source}
        if self.program.has_build_script:
            manifest += "[build-dependencies]\n" + dependency("kernsmith-build", "builder")
            files["build.rs"] = "fn main() { kernsmith_build::build(); }"
        for name, text in {**files, "Cargo.toml": manifest}.items():
            path = self.root / name
            if not path.exists() or path.read_text() != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)

    def cargo(self, *arguments: str) -> None:
        variables = {
            "CARGO_TARGET_DIR": str(self.root / "target"),
            "KERNSMITH_CACHE_DIR": str(self.root / "cache"),
            "KERNSMITH_ARCHS": self.archs,
            "KERNSMITH_DEVICE": "host",
        }
        command = ["cargo", "--quiet", *arguments]
        subprocess.run(command, cwd=self.root, env=os.environ | variables, check=True)

    def time(self) -> Time:
        program = self.program
        (self.root / "build.rs").unlink(missing_ok=True)
        self.write(program.before, ())
        shutil.copy(self.tree / "Cargo.lock", self.root)
        # The kernels of a package that has no build script are kept with the runtime's.
        cleaned = ["timed"] if program.has_build_script else ["timed", "kernsmith"]
        cleaned += [] if program.families is None else ["kernsmith-kernels"]
        self.cargo("clean", *(f"--package={name}" for name in cleaned))
        self.cargo(program.command)
        shutil.rmtree(self.root / "cache", ignore_errors=True)

        self.write(program.after, program.families or ())
        wall, processor = time.monotonic(), children_time()
        self.cargo(program.command)
        return Time(time.monotonic() - wall, children_time() - processor)


def children_time() -> float:
    times = os.times()
    return times.children_user + times.children_system


def median(times: list[Time]) -> Time:
    return Time(
        statistics.median(each.wall for each in times),
        statistics.median(each.processor for each in times),
    )


def measure(rows: list[Row], turns: int) -> dict[tuple[Program, str], Time]:
    """Times each build once in each turn, however many rows have it."""
    times: dict[tuple[Program, str], list[Time]] = {
        (program, row.archs): [] for row in rows for program in (row.baseline, row.ours)
    }
    for turn in range(turns):
        for number, ((program, archs), taken) in enumerate(times.items()):
            taken.append(Package(program, archs).time())
            step = f"turn {turn + 1} of {turns}, build {number + 1} of {len(times)}"
            print(f"{step}: {taken[-1].wall:.2f} s", file=sys.stderr)
    return {build: median(taken) for build, taken in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/time-builds", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], help="names, or patterns like 'edit-*'")
    parser.add_argument("--turns", type=int, default=3, help="how often to time each build")
    parser.add_argument("--list", action="store_true", help="name the rows")
    arguments = parser.parse_args()
    names = [row.name for row in ROWS]
    if arguments.list:
        print(*names, sep="\n")
        return 0
    if arguments.turns < 1:
        parser.error("--turns must be at least 1")
    chosen = set()
    for pattern in arguments.rows:
        if not (matches := fnmatch.filter(names, pattern)):
            parser.error(f"no row is called {pattern}: choose from {', '.join(names)}")
        chosen.update(matches)

    rows = [row for row in ROWS if row.name in chosen]
    times = measure(rows, arguments.turns)
    print("| Row | Baseline, s | Ours, s | Ratio | Of processor time | Aim | |")
    print("|---|--:|--:|--:|--:|--:|---|")
    missed = False
    for row in rows:
        baseline, ours = times[row.baseline, row.archs], times[row.ours, row.archs]
        is_met = ours.wall <= row.ratio * baseline.wall + row.margin
        missed |= not is_met
        aim = f"{row.ratio}" + (f" + {row.margin} s" if row.margin else "")
        print(
            f"| {row.name} | {baseline.wall:.2f} | {ours.wall:.2f} "
            f"| {ours.wall / baseline.wall:.2f} | {ours.processor / baseline.processor:.2f} "
            f"| {aim} | {'met' if is_met else 'missed'} |"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
