"""PyTorch's twins of the rows that no workload describes, on data of the same kind and size."""

from collections.abc import Callable
from typing import Any

import pair_rows
import programs

Call = Callable[[], Any]

LEN = 1 << 26
TABLE = 1 << 20
ROW = 128


def gelu_layer(torch: Any, compiles: bool) -> Call:
    x, weight, bias = (
        torch.randn(shape, device="cuda").half() for shape in [(8192, 768), (3072, 768), (3072,)]
    )
    if not compiles:
        # The one eager operator that reaches cuBLASLt's fused epilogue.
        return lambda: torch._addmm_activation(bias, x, weight.T, use_gelu=True)
    functions = torch.nn.functional
    torch.compiler.reset()
    layer = torch.compile(
        lambda *operands: functions.gelu(functions.linear(*operands), approximate="tanh")
    )
    return lambda: layer(x, weight, bias)


def prepare(torch: Any, name: str, compiles: bool) -> Call | None:
    """The call for the row `GROUP/NAME`. Data work is not compiled."""
    if name in pair_rows.ROWS:
        return pair_rows.ROWS[name](torch, compiles)
    kind, *words = name.split("-")
    if kind == "gelu":
        return gelu_layer(torch, compiles)
    if kind in programs.KINDS:
        return programs.prepare(torch, name, compiles)

    def floats(size: int = LEN) -> Any:
        return torch.rand(size, device="cuda") * 2 - 1

    def integers(bound: int, size: int = LEN) -> Any:
        return torch.randint(bound, (size,), device="cuda", dtype=torch.int32)

    def bound(function: Callable[..., Any], *arguments: Any) -> Call:
        return lambda: function(*arguments)

    if compiles:
        return None

    if kind == "filter":
        limit = int(words[0]) / 50 - 1
        return bound(lambda x: x[x < limit], floats())
    if kind in ("bincount", "histogram"):
        bins, scale = int(words[0]), int(words[1] != "equal")
        if kind == "bincount":
            return bound(lambda x: torch.bincount(x, minlength=bins), integers(bins) * scale)
        return bound(torch.histc, floats() * scale, bins, -1, 1)

    calls: dict[str, Callable[[], Call]] = {
        "unique": lambda: bound(torch.unique, floats()),
        "unique-counts": lambda: bound(lambda x: x.unique(return_counts=True), floats()),
        "runs": lambda: bound(
            lambda x: x.unique_consecutive(return_counts=True),
            (integers(16) == 0).cumsum(0, dtype=torch.int32),
        ),
        "top-100": lambda: bound(torch.topk, floats(), 100),
        "top-50-rows": lambda: bound(torch.topk, floats().reshape(1024, -1), 50),
        "take": lambda: bound(torch.index_select, floats(TABLE), 0, integers(TABLE)),
        "take-rows": lambda: bound(
            torch.index_select, floats().reshape(-1, ROW), 0, integers(LEN // ROW, LEN // ROW)
        ),
        "searchsorted": lambda: bound(torch.searchsorted, floats(TABLE).sort()[0], floats()),
        "concatenate": lambda: bound(torch.cat, [floats(LEN // 2), floats(LEN // 2)]),
        "add-at": lambda: bound(floats(TABLE).index_add_, 0, integers(TABLE), floats()),
        "uniform": lambda: lambda: torch.rand(LEN, device="cuda"),
        "normal": lambda: lambda: torch.randn(LEN, device="cuda"),
    }
    return calls[name]()
