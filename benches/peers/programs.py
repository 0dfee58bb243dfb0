"""PyTorch's twins of the whole programs, as its users would write them."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

Program = tuple[Callable[..., Any], list[Any]]

LEN = 1 << 26
PRODUCTS = 100_000
HEAD_WIDTH = 64


def gpt2_block(torch: Any, dtype: Any) -> Program:
    functions = torch.nn.functional
    batch, tokens, width = 8, 1024, 768

    def normal(*shape: int, mean: float = 0, deviation: float = 1) -> Any:
        return (mean + deviation * torch.randn(shape, device="cuda")).to(dtype)

    def layer(*shape: int, mean: float = 0) -> tuple[Any, Any]:
        return normal(*shape, mean=mean, deviation=width**-0.5), normal(shape[0], deviation=0.1)

    norms = [layer(width, mean=1), layer(width, mean=1)]
    qkv, project = layer(3 * width, width), layer(width, width)
    up, down = layer(4 * width, width), layer(width, 4 * width)

    def forward(x: Any) -> Any:
        h = functions.linear(functions.layer_norm(x, (width,), *norms[0]), *qkv)
        q, k, v = h.view(batch, tokens, 3, -1, HEAD_WIDTH).permute(2, 0, 3, 1, 4)
        h = functions.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + functions.linear(h.transpose(1, 2).reshape(x.shape), *project)
        h = functions.linear(functions.layer_norm(x, (width,), *norms[1]), *up)
        return x + functions.linear(functions.gelu(h, approximate="tanh"), *down)

    return forward, [normal(batch, tokens, width)]


def heat(torch: Any) -> Program:
    def step(u: Any) -> Any:
        p = torch.nn.functional.pad(u[None], (1, 1, 1, 1), mode="replicate")[0]
        return u + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u)

    return step, [torch.rand(8192, 8192, device="cuda") * 2 - 1]


def query(torch: Any, compiles: bool) -> Program:
    def top_ten(product: Any, refunds: Any) -> Any:
        totals = torch.zeros(PRODUCTS, dtype=torch.int64, device="cuda")
        return totals.index_add_(0, product, refunds).topk(10)

    def of_all_rows(product: Any, price: Any, sold: Any) -> Any:
        return top_ten(product, torch.where(sold < 0, -price.long() * sold, 0))

    def of_returns(product: Any, price: Any, sold: Any) -> Any:
        rows = (sold < 0).nonzero()[:, 0]
        return top_ten(product[rows], -price[rows].long() * sold[rows])

    bounds = [(0, PRODUCTS), (0, 10_000), (-2, 18)]
    table = [torch.randint(*it, (LEN,), device="cuda", dtype=torch.int32) for it in bounds]
    # A size that depends on the data would break the compiled graph.
    return of_all_rows if compiles else of_returns, table


def price(torch: Any) -> Program:
    def call_price() -> Any:
        growth = torch.exp(0.03 + 0.2 * torch.randn(LEN, device="cuda"))
        return (100 * growth - 105).clamp(min=0).mean() * math.exp(-0.05)

    return call_price, []


KINDS = ("gpt2", "heat", "query", "price")


def prepare(torch: Any, name: str, compiles: bool) -> Callable[[], Any]:
    programs: dict[str, Callable[[], Program]] = {
        "gpt2-f16": lambda: gpt2_block(torch, torch.float16),
        "gpt2-f32": lambda: gpt2_block(torch, torch.float32),
        "heat": lambda: heat(torch),
        "query": lambda: query(torch, compiles),
        "price": lambda: price(torch),
    }
    function, arguments = programs[name]()
    if compiles:
        torch.compiler.reset()
        function = torch.compile(function, dynamic=False, fullgraph=True)
    return partial(function, *arguments)
