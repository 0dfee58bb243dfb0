#!/usr/bin/env python3
"""Runs the tests, examples and benchmarks of this archive. Needs no Rust toolchain.

modes:
  tests       every test, the ignored ones too
  examples    every example
  memcheck    the tests under compute-sanitizer's memory checker
  racecheck   the tests under its checker of shared-memory races
  bench       the benchmarks; what follows the word goes to them (try: run bench --help)

Modes joined by commas run side by side. A FILTER picks the programs whose names contain it, and
PROGRAM::TEST picks tests within them. Programs run on the GPU unless KERNSMITH_DEVICE says not.
The sorts take several minutes under racecheck, so raise --timeout for them.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SANITIZERS = ["memcheck", "racecheck"]

# Words in the names of tests that would swamp a sanitizer, or that fault on purpose. Under one, a
# launch waits for other streams, which the last two kinds of test forbid.
NOT_SANITIZED = ["huge", "stress", "trap", "fork", "never_waits", "holds_up_no_other"]
# Racecheck hangs, or reports an internal error, on this test of eight threads that launch at once.
NOT_RACECHECKED = ["threads_share_kernels"]


@dataclass
class Job:
    mode: str
    name: str
    command: list[str]


@dataclass
class Outcome:
    job: Job
    problem: str | None
    seconds: float
    output: str

    def count(self, verdict: str) -> int:
        return len(re.findall(rf"^test .* \.\.\. {verdict}$", self.output, re.MULTILINE))


def sanitizer(tool: str) -> list[str]:
    program = shutil.which("compute-sanitizer") or shutil.which(
        "compute-sanitizer", path="/usr/local/cuda/bin"
    )
    if program is None:
        sys.exit("compute-sanitizer is neither on PATH nor in /usr/local/cuda/bin")
    command = [program, "--tool", tool, "--error-exitcode", "99", "--print-limit", "10"]
    # Tests of error handling make driver calls fail on purpose.
    return [*command, "--report-api-errors", "no"] if tool == "memcheck" else command


def jobs_of(mode: str, options: argparse.Namespace, arguments: dict[str, list[str]]) -> list[Job]:
    jobs = []
    skipped = options.skip + (NOT_SANITIZED if mode in SANITIZERS else [])
    skipped += NOT_RACECHECKED if mode == "racecheck" else []
    filters = [text.partition("::") for text in options.filters or [""]]
    for path in sorted(ROOT.glob("bin/examples/*" if mode == "examples" else "bin/tests/*")):
        tests = [test for program, _, test in filters if program in path.name]
        if not tests or any(word in path.name for word in skipped):
            continue
        if mode == "examples":
            command = [str(path), *arguments.get(path.name, [])]
        else:
            command = [str(path), "--include-ignored", f"--test-threads={options.threads}"]
            command += [f"--skip={word}" for word in skipped] + (tests if all(tests) else [])
        if mode in SANITIZERS:
            # Without this a program that never touches the GPU counts as a failure.
            command = [*sanitizer(mode), "--require-cuda-init", "no", *command]
        jobs.append(Job(mode, path.name, command))
    return jobs


def run(job: Job, logs: Path, timeout: float, deadline: float) -> Outcome:
    start = time.monotonic()
    if start >= deadline:
        return Outcome(job, "not started in time", 0.0, "")
    with tempfile.TemporaryFile() as sink, tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            job.command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        )
        try:
            status = process.wait(min(timeout, deadline - start))
            problem = None if status == 0 else f"exit status {status}"
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            problem = "timed out"
        sink.seek(0)
        output = sink.read().decode(errors="replace")
    with (logs / f"{job.mode}.log").open("a") as log:
        log.write(f"##### {job.name}: {problem or 'ok'}\n{output}\n")
    return Outcome(job, problem, time.monotonic() - start, output)


def excerpt(outcome: Outcome) -> list[str]:
    """The lines of a failed program's output that say most about why."""
    lines = [line for line in outcome.output.splitlines() if line.strip()]
    findings = [line for line in lines if re.match(r"=+ +(?!Host Frame|Saved|COMPUTE)\S", line)]
    panics = re.findall(r"^---- (\S+) stdout ----\n+(.*\n?.*)", outcome.output, re.MULTILINE)
    reasons = [f"{test}: {' '.join(reason.split())}" for test, reason in panics]
    if len(reasons) > 4:
        reasons[4:] = [f"and {len(reasons) - 4} more"]
    return [line[:260] for line in findings[:6] + reasons or lines[-4:]]


def report(mode: str, outcomes: list[Outcome]) -> None:
    failures = [outcome for outcome in outcomes if outcome.problem]
    for outcome in outcomes:
        if outcome.problem:
            print(f"FAILED {mode} {outcome.job.name}: {outcome.problem} ({outcome.seconds:.0f} s)")
            print("".join(f"    {line}\n" for line in excerpt(outcome)), end="")
        elif mode == "examples":
            print(f"ok {outcome.job.name} ({outcome.seconds:.1f} s)")
            print("".join(f"    {line}\n" for line in outcome.output.splitlines()[-6:]), end="")
    summary = f"{mode}: {len(outcomes) - len(failures)} of {len(outcomes)} programs passed"
    if mode != "examples":
        passed = sum(outcome.count("ok") for outcome in outcomes)
        failed = sum(outcome.count("FAILED") for outcome in outcomes)
        summary += f"; {passed} tests passed, {failed} failed"
    slowest = sorted(outcomes, key=lambda outcome: -outcome.seconds)[:3]
    print(f"{summary}; slowest: {', '.join(f'{o.job.name} {o.seconds:.0f} s' for o in slowest)}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("modes", metavar="MODE[,MODE...]", type=lambda text: text.split(","))
    add("filters", metavar="FILTER", nargs="*")
    add("--skip", action="append", default=[], metavar="WORD", help="leave out names with WORD")
    add("--jobs", type=int, default=os.cpu_count() or 1, help="programs at once (default: cores)")
    add("--threads", type=int, default=4, help="tests at once in a program (default: 4)")
    add("--timeout", type=float, default=120, help="seconds for one program (default: 120)")
    add("--budget", type=float, default=float("inf"), help="seconds for all of them")
    add("--logs", type=Path, default=Path("logs"), help="gets MODE.log appended (default: logs)")
    options = parser.parse_intermixed_args()
    for mode in options.modes:
        if mode not in ["tests", "examples", *SANITIZERS]:
            parser.error(f"there is no mode {mode!r}")
    return options


def main() -> int:
    os.environ.setdefault("KERNSMITH_DEVICE", "cuda")
    if sys.argv[1:2] == ["bench"]:
        program = ROOT / "bin/kernsmith-benches"
        if not program.exists():
            sys.exit("this archive was packed without the benchmarks")
        os.execv(program, [str(program), *sys.argv[2:]])

    # Proves that nothing is compiled at run time.
    os.environ.setdefault("CUDA_DISABLE_PTX_JIT", "1")
    options = parse_arguments()
    manifest = json.loads((ROOT / "manifest.json").read_text())
    jobs = [job for mode in options.modes for job in jobs_of(mode, options, manifest["arguments"])]
    if not jobs:
        sys.exit("no program in this archive matches")
    options.logs.mkdir(parents=True, exist_ok=True)

    start = time.monotonic()
    deadline = start + options.budget
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda j: run(j, options.logs, options.timeout, deadline), jobs))
    for mode in options.modes:
        report(mode, [outcome for outcome in outcomes if outcome.job.mode == mode])
    print(f"{manifest['commit']}: {time.monotonic() - start:.0f} s; logs in {options.logs}/")
    return 1 if any(outcome.problem for outcome in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
