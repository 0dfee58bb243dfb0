"""PyTorch's twins of the folds over all pairs, and of the copies of pageable memory."""

from collections.abc import Callable
from typing import Any

Call = Callable[[], Any]

POINTS = 1 << 16
COPIED = 1 << 26
# Eager PyTorch stores every pair's term, so it takes this many targets at a time.
EAGER_TARGETS = 1 << 12


def gaussian_sum(torch: Any, compiles: bool) -> Call:
    x, y, z, u, v, w, weight = torch.rand(7, POINTS, device="cuda") * 2 - 1

    def broadcast(x: Any, y: Any, z: Any, u: Any, v: Any, w: Any, weight: Any) -> Any:
        squared = (x[:, None] - u) ** 2 + (y[:, None] - v) ** 2 + (z[:, None] - w) ** 2
        return (weight * torch.exp(-squared)).sum(1)

    if compiles:
        torch.compiler.reset()
        compiled = torch.compile(broadcast, dynamic=False)
        return lambda: compiled(x, y, z, u, v, w, weight)

    targets, sources = torch.stack([x, y, z], 1), torch.stack([u, v, w], 1)
    return lambda: torch.cat(
        [
            torch.cdist(part, sources).square_().neg_().exp_() @ weight
            for part in targets.split(EAGER_TARGETS)
        ]
    )


def upload(torch: Any, compiles: bool) -> Call | None:
    if compiles:
        return None
    data, x = torch.rand(COPIED), torch.empty(COPIED, device="cuda")
    return lambda: x.copy_(data)


def download(torch: Any, compiles: bool) -> Call | None:
    return None if compiles else torch.rand(COPIED, device="cuda").cpu


ROWS: dict[str, Callable[[Any, bool], Call | None]] = {
    "gaussian-sum": gaussian_sum,
    "upload": upload,
    "download": download,
}
