"""PyTorch's twins of the rows that no workload describes, on data of the same kind and size."""

import math
from collections.abc import Callable
from typing import Any

import pair_rows

Call = Callable[[], Any]

LEN = 1 << 26
TABLE = 1 << 20
PRODUCTS = 100_000
ROW = 128


def gelu_layer(torch: Any, compiles: bool) -> Call:
    x, weight, bias = (
        (torch.rand(shape, device="cuda") * 2 - 1).half()
        for shape in [(8192, 768), (3072, 768), (3072,)]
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
    """The call for the row `GROUP/NAME`. Of data work, only the whole programs are compiled."""
    if name in pair_rows.ROWS:
        return pair_rows.ROWS[name](torch, compiles)
    kind, *words = name.split("-")
    if kind == "gelu":
        return gelu_layer(torch, compiles)

    def floats(size: int = LEN) -> Any:
        return torch.rand(size, device="cuda") * 2 - 1

    def integers(bound: int, size: int = LEN) -> Any:
        return torch.randint(bound, (size,), device="cuda", dtype=torch.int32)

    def query(product: Any, price: Any, sold: Any) -> Any:
        refunds = torch.where(sold < 0, -price.long() * sold, 0)
        totals = torch.zeros(PRODUCTS, dtype=torch.int64, device="cuda")
        return totals.index_add_(0, product, refunds).topk(10)

    def masked_query(product: Any, price: Any, sold: Any) -> Any:
        rows = (sold < 0).nonzero()[:, 0]
        totals = torch.zeros(PRODUCTS, dtype=torch.int64, device="cuda")
        return totals.index_add_(0, product[rows], -price[rows].long() * sold[rows]).topk(10)

    def call_price() -> Any:
        growth = torch.exp(0.03 + 0.2 * torch.randn(LEN, device="cuda"))
        return (100 * growth - 105).clamp(min=0).mean() * math.exp(-0.05)

    def bound(function: Callable[..., Any], *arguments: Any) -> Call:
        return lambda: function(*arguments)

    def table() -> tuple[Any, Any, Any]:
        return integers(PRODUCTS), integers(10_000), integers(20) - 2

    if compiles:
        torch.compiler.reset()
        if kind == "query":
            return bound(torch.compile(query, dynamic=False), *table())
        return torch.compile(call_price, dynamic=False) if kind == "price" else None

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
        "query": lambda: bound(masked_query, *table()),
        "price": lambda: call_price,
    }
    return calls[name]()
