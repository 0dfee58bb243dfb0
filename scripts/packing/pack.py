"""Builds tests, examples and benchmarks, and packs them with a runner into one archive."""

import argparse
import io
import json
import lzma
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

PARTS = ["tests", "examples", "benches"]
RUNNER = Path(__file__).with_name("run.py")

# Every program holds much the same copy of the standard library and the runtime, which a
# dictionary that spans several programs stores once, even at the fastest level.
COMPRESSION = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 32 << 20}]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cargo_targets(packages: list[Any]) -> Iterator[tuple[str, str, list[str]]]:
    """Yields the part, the name and cargo's selector of everything that can be packed."""
    for package in packages:
        for target in package["targets"]:
            name, kind = target["name"], target["kind"][0]
            # The tests named build_* run cargo, which the other machine lacks.
            if kind == "test" and target["test"] and not name.startswith("build_"):
                yield "tests", name, ["--test", name]
            elif kind == "example" and target["crate_types"] == ["bin"]:
                yield "examples", name, ["--example", name]
            elif kind == "cdylib":
                yield "examples", name, ["--lib"]
            elif kind == "lib" and package["name"] == "kernsmith":
                yield "tests", name, ["--lib"]
            elif kind == "bin" and package["name"] == "kernsmith-benches":
                yield "benches", name, ["--bin", name]


def build(verb: list[str], selectors: list[str]) -> tuple[dict[str, Path], bool]:
    """Returns the programs that cargo built, by their place in the archive, and whether all did."""
    command = ["cargo", *verb, "--profile=pack", "--message-format=json-render-diagnostics"]
    done = subprocess.run([*command, *selectors], check=False, stdout=subprocess.PIPE, text=True)
    programs = {}
    for line in done.stdout.splitlines():
        message = json.loads(line) if line.startswith("{") else {}
        if message.get("target", {}).get("kind") == ["cdylib"] and "filenames" in message:
            library = Path(message["filenames"][0])
            programs[f"bin/{library.name}"] = library
        if not message.get("executable"):
            continue
        name, kind = message["target"]["name"], message["target"]["kind"][0]
        if message["profile"]["test"]:
            folder = Path(message["manifest_path"]).parent.name
            place = f"tests/{name}" if folder == "tests" else f"tests/{folder}-{name}"
        else:
            place = f"examples/{name}" if kind == "example" else name
        programs[f"bin/{place}"] = Path(message["executable"])
    return programs, done.returncode == 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/pack", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"{', '.join(PARTS)}, or some programs of one, as 'tests:reduce*' (default: all). "
        "The runtime's unit tests are 'tests:kernsmith'",
    )
    parser.add_argument("--output", type=Path, default=Path("dist/kernsmith.tar.xz"))
    parser.add_argument(
        "--keep-going", action="store_true", help="pack what builds even if something does not"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    metadata = json.loads(output_of("cargo", "metadata", "--no-deps", "--format-version=1"))
    packages = metadata["packages"]
    patterns = [part if ":" in part else f"{part}:*" for part in options.parts or PARTS]
    targets = {f"{part}:{name}": selector for part, name, selector in cargo_targets(packages)}
    for pattern in patterns:
        if not any(fnmatch(target, pattern) for target in targets):
            sys.exit(f"nothing matches {pattern}; there are: {' '.join(sorted(targets))}")
    chosen = [target for target in targets if any(fnmatch(target, p) for p in patterns)]

    # Naming the whole workspace keeps features, and so what is already built, the same whatever
    # is chosen. Only the runtime's unit tests touch a GPU, and `--lib` would build everyone's.
    built = [target for target in chosen if target != "tests:kernsmith"]
    selectors = [word for target in built for word in targets[target]]
    builds = [(["build", "--keep-going", "--workspace"], selectors)] if selectors else []
    if "tests:kernsmith" in chosen:
        builds.append((["test", "--no-run", "--package=kernsmith"], ["--lib"]))

    files = {"run": RUNNER}
    for verb, words in builds:
        programs, complete = build(verb, words)
        if not complete and not options.keep_going:
            sys.exit("the build failed; --keep-going packs the rest")
        files |= programs
    if any(target.startswith("benches:") for target in chosen):
        peers = Path(metadata["target_directory"], "peers")
        subprocess.run(["benches/peers/build", peers], check=not options.keep_going)
        files |= {f"bin/peers/{path.name}": path for path in peers.glob("*") if path.is_file()}
    scripts = output_of("git", "ls-files", "*.py", ":!scripts/packing/", ":!benches/").splitlines()
    files |= {script: Path(script) for script in scripts}

    arguments: dict[str, list[str]] = {}
    for package in packages:
        arguments |= (package["metadata"] or {}).get("arguments", {})
    commit = output_of("git", "describe", "--always", "--dirty").strip()
    write_archive(options.output, files, {"commit": commit, "arguments": arguments})
    print(f"{options.output}: {len(files)} files, {options.output.stat().st_size / 1e6:.1f} MB")
    print(f"On the other machine: tar xf {options.output.name} && kernsmith/run --help")


def write_archive(path: Path, files: dict[str, Path], manifest: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        lzma.open(path, "wb", filters=COMPRESSION) as compressed,
        tarfile.open(fileobj=compressed, mode="w", dereference=True) as archive,
    ):
        for place, source in sorted(files.items()):
            archive.add(source, f"kernsmith/{place}")
        text = json.dumps(manifest).encode()
        entry = tarfile.TarInfo("kernsmith/manifest.json")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))


if __name__ == "__main__":
    main()
