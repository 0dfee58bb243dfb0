"""Times CuPy, PyTorch and cuda.compute on the workloads that the benchmark describes.

Reads one JSON request on standard input, and prints a JSON line for each result.
"""

import importlib
import importlib.metadata
import json
import math
import multiprocessing
import os
import random
import statistics
import sys
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any

import named_rows
import pattern_rows

Array = Any
Row = dict[str, Any]
Call = Callable[[], Array]

# As in timing.rs.
CALLS = 200
SAMPLE_MICROS = 1000
SHARE_SECONDS = 0.15

BYTES_PER_WORKER = 6 << 30
TYPES = {"u8": "uint8", "f16": "float16", "f32": "float32", "f64": "float64"}

# Each operation's map, as Python and as C++, and its fold.
MAPS: dict[str, tuple[Callable[..., Array], str]] = {
    "add": (lambda x, y: x + y, "x + y"),
    "sum": (lambda x: x, "x"),
    "argmax": (lambda x: x, "x"),
    "cumsum": (lambda x: x, "x"),
    "mul_sum": (lambda x, y: x * y, "x * y"),
    "min_plus": (lambda x, y: x + y, "x + y"),
    "l1_distance": (lambda x, y: abs(x - y), "abs(x - y)"),
}

# Operations whose result has the input's shape.
ALONG = ("cumsum", "softmax", "layer_norm")


class Case:
    """A row's workload, with random inputs on the GPU."""

    def __init__(self, peer: "Peer", row: Row) -> None:
        workload = row["workload"]
        self.op: str = workload["op"]
        self.axes = tuple(workload["axes"])
        self.method: str = row["method"]
        self.element = TYPES[workload["element"]]
        self.inputs = [peer.operand(spec, self.element) for spec in workload["inputs"]]
        self.shape = tuple(map(max, zip(*(x.shape for x in self.inputs), strict=True)))
        self.kept = [axis for axis in range(len(self.shape)) if axis not in self.axes]
        shape = self.shape if self.op in ALONG else tuple(self.shape[k] for k in self.kept)
        offset = workload["output_offset"]
        self.out = peer.random(offset + math.prod(shape), self.element)[offset:].reshape(shape)
        if self.op == "layer_norm":
            self.inputs += [peer.random(self.shape[-1], self.element) for _ in ("weight", "bias")]

    def formula(self, xp: Any) -> Callable[..., Array]:
        """The workload in the notation that CuPy and PyTorch share."""
        if self.op == "softmax":
            return lambda x: xp.softmax(x, self.axes[0])
        if self.op == "layer_norm":
            return lambda x, weight, bias: xp.layer_norm(x, weight.shape, weight, bias)
        if self.op == "var":
            return lambda x: xp.var(x, self.axes, correction=0)
        if self.op == "logsumexp":
            return lambda x: xp.logsumexp(x, self.axes)
        term, axes = MAPS[self.op][0], self.axes
        if self.op == "add":
            return term
        if self.op in ("argmax", "cumsum"):
            along = getattr(xp, self.op)
            return lambda x: along(x, axes[0])
        fold = xp.amin if self.op == "min_plus" else xp.sum
        return lambda *inputs: fold(term(*inputs), axes)


class Peer(ABC):
    """A library, and the array library that makes its data and checks its results."""

    xp: Any
    version: str

    @abstractmethod
    def prepare(self, case: Case) -> Call | None:
        """The call that this library's users would write, or None if there is none."""

    @abstractmethod
    def random(self, size: int, element: str) -> Array: ...

    @abstractmethod
    def operand(self, spec: dict[str, Any], element: str) -> Array: ...

    @abstractmethod
    def as_f64(self, array: Array) -> Array: ...

    @abstractmethod
    def synchronize(self) -> None: ...

    @abstractmethod
    def device_micros(self, work: Callable[[], object]) -> float: ...

    @abstractmethod
    def free_bytes(self) -> int:
        """Returns cached memory to the driver, and says how much the GPU then has."""


class CuPy(Peer):
    """ElementwiseKernel and ReductionKernel, given the strings that kernsmith is given."""

    def __init__(self) -> None:
        self.xp = importlib.import_module("cupy")
        self.version = f"CuPy {self.xp.__version__}"

    def prepare(self, case: Case) -> Call | None:
        inputs, out, axes = case.inputs, case.out, case.axes
        if case.op not in MAPS:
            return None
        if case.op == "cumsum" and len(case.shape) == 1:
            # Naming the only axis would take a slower path.
            return lambda: inputs[0].cumsum()
        if case.op in ("argmax", "cumsum"):
            formula = case.formula(self.xp)
            return lambda: formula(*inputs)
        # A name that no cache has seen makes this a first call.
        name = f"first_{uuid.uuid4().hex}" if case.method == "first_call" else case.op
        parameters, term = ", ".join(["T x", "T y"][: len(inputs)]), MAPS[case.op][1]
        if case.op == "add":
            kernel = self.xp.ElementwiseKernel(parameters, "T z", f"z = {term}", name)
            arguments = inputs if case.method == "allocating_call_cost" else [*inputs, out]
            return lambda: kernel(*arguments)
        fold, identity = ("min(a, b)", "3e38f") if case.op == "min_plus" else ("a + b", "0")
        accumulator = "float" if case.element == "float16" else None
        kernel = self.xp.ReductionKernel(
            parameters, "T z", term, fold, "z = a", identity, name, reduce_type=accumulator
        )
        return lambda: kernel(*inputs, out, axis=axes)

    def random(self, size: int, element: str) -> Array:
        unit = self.xp.random.random(size, dtype="float32")
        return (unit * 255 if element == "uint8" else unit * 2 - 1).astype(element, copy=False)

    def operand(self, spec: dict[str, Any], element: str) -> Array:
        flat = self.random(spec["len"], element)[spec["offset"] :]
        strides = [max(stride, 1) * flat.itemsize for stride in spec["strides"]]
        return self.xp.ndarray(spec["shape"], element, flat.data, strides)

    def as_f64(self, array: Array) -> Array:
        return array.astype("float64")

    def synchronize(self) -> None:
        self.xp.cuda.get_current_stream().synchronize()

    def device_micros(self, work: Callable[[], object]) -> float:
        start, end = self.xp.cuda.Event(), self.xp.cuda.Event()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(self.xp.cuda.get_elapsed_time(start, end)) * 1e3

    def free_bytes(self) -> int:
        self.xp.get_default_memory_pool().free_all_blocks()
        return int(self.xp.cuda.runtime.memGetInfo()[0])


class CudaCompute(CuPy):
    """The prebuilt form of each algorithm, with its scratch allocated beforehand."""

    def __init__(self) -> None:
        self.compute = importlib.import_module("cuda.compute")
        super().__init__()
        self.version = f"cuda.compute {importlib.metadata.version('cuda-cccl')}"

    def prepare(self, case: Case) -> Call | None:
        if len(case.shape) > 1 or case.element != "float32" or "allocating" in case.method:
            return None
        compute, x = self.compute, case.inputs[0]
        if case.op == "add":
            make, arguments = compute.make_binary_transform, {"d_in1": x, "d_in2": case.inputs[1]}
        elif case.op == "sum":
            zero = importlib.import_module("numpy").zeros(1, case.element)
            make, arguments = compute.make_reduce_into, {"d_in": x, "h_init": zero}
        elif case.op == "cumsum":
            make, arguments = compute.make_inclusive_scan, {"d_in": x, "init_value": None}
        else:
            return None
        arguments |= {"d_out": case.out.reshape(-1), "op": compute.OpKind.PLUS}

        @cache
        def built() -> tuple[Callable[..., object], dict[str, Any]]:
            algorithm, every = make(**arguments), arguments | {"num_items": x.size}
            if case.op != "add":
                size = algorithm(temp_storage=None, **every)
                every["temp_storage"] = self.xp.empty(size, "uint8")
            return algorithm, every

        def call() -> Array:
            algorithm, every = built()
            algorithm(**every)
            return case.out

        return call


class PyTorch(Peer):
    """Eager PyTorch, with its ready-made operators."""

    def __init__(self) -> None:
        self.xp = importlib.import_module("torch")
        self.xp.backends.cuda.matmul.allow_tf32 = False
        self.version = f"PyTorch {self.xp.__version__}"

    def prepare(self, case: Case) -> Call | None:
        torch, x, y, out, axes = self.xp, case.inputs[0], case.inputs[-1], case.out, case.axes
        # Nothing is compiled at a first call; a min-plus product would need M x K x N in memory.
        if case.method == "first_call" or case.op == "min_plus":
            return None
        if case.method == "allocating_call_cost":
            return lambda: x + y
        if case.op not in MAPS:
            formula = case.formula(torch)
            return lambda: formula(*case.inputs)
        a, b = (x[..., 0], y[..., 0, :, :]) if len(case.shape) > 2 else (x, y)
        calls: dict[str, Call] = {
            "add": lambda: torch.add(x, y, out=out),
            "sum": lambda: torch.sum(x, axes, out=out),
            "argmax": lambda: torch.argmax(x, axes[0]),
            "cumsum": lambda: torch.cumsum(x, axes[0], out=out),
            "mul_sum": lambda: torch.matmul(a, b),
            "l1_distance": lambda: torch.cdist(a, b.T, p=1),
        }
        return calls[case.op]

    def random(self, size: int, element: str) -> Array:
        # Halves drawn directly are biased enough for a long sum to overflow.
        unit = self.xp.rand(size, device="cuda")
        scaled = unit.mul_(255) if element == "uint8" else unit.mul_(2).sub_(1)
        return scaled.to(getattr(self.xp, element))

    def operand(self, spec: dict[str, Any], element: str) -> Array:
        strides = [max(stride, 1) for stride in spec["strides"]]
        flat = self.random(spec["len"], element)
        return flat.as_strided(spec["shape"], strides, spec["offset"]).detach()

    def as_f64(self, array: Array) -> Array:
        return array.double()

    def synchronize(self) -> None:
        self.xp.cuda.synchronize()

    def device_micros(self, work: Callable[[], object]) -> float:
        start, end = (self.xp.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) * 1e3

    def free_bytes(self) -> int:
        self.xp.cuda.empty_cache()
        return int(self.xp.cuda.mem_get_info()[0])


class TorchCompile(PyTorch):
    """The plain formula, compiled for the row's own shapes."""

    def __init__(self) -> None:
        # The cores are shared out by process instead.
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        super().__init__()
        # Choices tuned while the workers shared the GPU would be unfair to keep.
        config: Any = importlib.import_module("torch._inductor.config")
        config.autotune_local_cache = False

    def prepare(self, case: Case) -> Call | None:
        if case.method != "throughput":
            return None
        self.xp.compiler.reset()
        compiled = self.xp.compile(case.formula(self.xp), dynamic=False, fullgraph=True)
        return lambda: compiled(*case.inputs)


PEERS: dict[str, Callable[[], Peer]] = {
    "CuPy": CuPy,
    "PyTorch": PyTorch,
    "cuda.compute": CudaCompute,
    "torch.compile": TorchCompile,
}


@cache
def load(name: str) -> Peer:
    return PEERS[name]()


def check(peer: Peer, case: Case, result: Array) -> None:
    """Compares a sample of the result with the formula in f64."""
    if case.op not in MAPS:
        exact = case.formula(peer.xp)(*map(peer.as_f64, case.inputs))
        error = float(exact.sub_(result).abs_().max())
        if not error <= 1e-2 * float(result.max()):
            raise ValueError(f"wrong result: off by up to {error}")
        return
    xp, terms = peer.xp, math.prod(case.shape[axis] for axis in case.axes)
    count = max(1, min(1024, (1 << 24) // terms))
    sample = [[random.randrange(case.shape[axis]) for _ in range(count)] for axis in case.kept]

    def lanes(array: Array) -> Array:
        """A row for each sampled output. The remainder broadcasts extents of one."""
        if case.kept:
            array = xp.moveaxis(array, tuple(case.kept), tuple(range(len(case.kept))))
            array = array[tuple([k % array.shape[a] for k in ks] for a, ks in enumerate(sample))]
        return peer.as_f64(array).reshape(count if case.kept else 1, -1)

    mapped = MAPS[case.op][0](*map(lanes, case.inputs))
    slack = 1e-3 * (mapped * mapped).sum(1)[:, None] ** 0.5
    if case.op == "cumsum":
        got, exact = lanes(result), mapped.cumsum(1)
    else:
        got = peer.as_f64(result[tuple(sample)]).reshape(-1, 1)
        folds = {"argmax": xp.argmax, "min_plus": xp.amin}
        exact = peer.as_f64(folds.get(case.op, xp.sum)(mapped, 1))[:, None]
    if case.element == "uint8" or case.op == "argmax":
        right = got == (exact % 256 if case.element == "uint8" else exact)
    else:
        right = abs(got - exact) <= slack + 1e-3 * abs(exact) + 1e-6
    if not bool(right.all()):
        raise ValueError(f"wrong result: off by up to {float(abs(got - exact).max())}")


def repeat(call: Call, times: int) -> None:
    for _ in range(times):
        call()


def wall_micros(peer: Peer, call: Call, times: int) -> float:
    peer.synchronize()
    start = time.perf_counter()
    repeat(call, times)
    peer.synchronize()
    return (time.perf_counter() - start) * 1e6 / times


def median_of(sample: Callable[[], float], most: int) -> float:
    deadline = time.monotonic() + SHARE_SECONDS
    samples = [sample()]
    while len(samples) < most and time.monotonic() < deadline:
        samples.append(sample())
    return statistics.median(samples)


def prepare_named(peer: Peer, row: str) -> Call | None:
    group, name = row.split("/")
    if not isinstance(peer, PyTorch):
        has_twin = group == "patterns" and type(peer) is CuPy
        return pattern_rows.in_cupy(peer.xp, name) if has_twin else None
    prepare = pattern_rows.in_pytorch if group == "patterns" else named_rows.prepare
    return prepare(peer.xp, name, isinstance(peer, TorchCompile))


def measure_named(peer: Peer, name: str) -> float | None:
    call = prepare_named(peer, name)
    if call is None:
        return None
    call()
    return throughput(peer, call)


def measure(peer: Peer, row: Row) -> float | None:
    if row["method"] == "named":
        return measure_named(peer, row["name"])
    case = Case(peer, row)
    call = peer.prepare(case)
    if call is None:
        return None
    results = []
    first = wall_micros(peer, lambda: results.append(call()), 1)
    check(peer, case, results.pop())
    if case.method == "first_call":
        return first
    if case.method != "throughput":
        return median_of(lambda: wall_micros(peer, call, CALLS), 51)
    return throughput(peer, call)


def throughput(peer: Peer, call: Call) -> float:
    once = wall_micros(peer, call, 1)
    if once > SHARE_SECONDS * 1e6 / 4:
        return once
    batch = math.ceil(SAMPLE_MICROS / once)

    def sample() -> float:
        # The device is busy with these while the timed calls are queued.
        repeat(call, batch)
        return peer.device_micros(lambda: repeat(call, batch)) / batch

    return median_of(sample, 7)


def compile_ahead(name: str, row: Row) -> None:
    """Fills a library's cache on disk. Whatever fails here is reported when the row is timed."""
    with suppress(Exception):
        peer = load(name)
        if row["method"] == "named":
            measure_named(peer, row["name"])
        elif (call := peer.prepare(Case(peer, row))) is not None:
            wall_micros(peer, call, 1)
            del call
        peer.free_bytes()


def compile_in_parallel(names: list[str], rows: list[Row]) -> None:
    # The whole programs take the longest, and are among the last rows.
    rows = [row for row in reversed(rows) if row["method"] in ("throughput", "named")]
    jobs = [(name, row) for name in names for row in rows]
    if not jobs:
        return
    room = load(names[0]).free_bytes() // BYTES_PER_WORKER
    workers = min(len(jobs), os.cpu_count() or 1, room)
    if workers > 1:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            pending = [pool.submit(compile_ahead, *job) for job in jobs]
            # Meanwhile this process pays for starting its own compilers, on a size that no row has.
            operand = {"shape": [7], "strides": [1], "offset": 0, "len": 7}
            tiny = {"op": "add", "element": "f32", "axes": [], "output_offset": 0}
            for name in names:
                row = {"method": "throughput", "workload": tiny | {"inputs": [operand] * 2}}
                compile_ahead(name, row)
            wait(pending)


def emit(**line: object) -> None:
    print(json.dumps(line), flush=True)


def reason(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


def main() -> None:
    request = json.load(sys.stdin)
    rows, present = request["rows"], []
    for name in request["peers"]:
        try:
            emit(version=load(name).version)
            present.append(name)
        except Exception as error:
            for row in rows:
                emit(row=row["name"], peer=name, outcome={"missing": reason(error)})

    start = time.monotonic()
    compile_in_parallel([name for name in ("torch.compile", "CuPy") if name in present], rows)
    print(f"  compiling ahead: {time.monotonic() - start:.0f} s", file=sys.stderr)
    for name in present:
        start = time.monotonic()
        for row in rows:
            try:
                if (micros := measure(load(name), row)) is not None:
                    emit(row=row["name"], peer=name, outcome={"micros": micros})
            except Exception as error:
                emit(row=row["name"], peer=name, outcome={"failed": reason(error)})
        load(name).free_bytes()
        print(f"  {name}: {time.monotonic() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
