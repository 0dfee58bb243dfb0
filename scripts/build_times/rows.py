"""The builds that are timed."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Program:
    """An outside package. `before` is built, and the step from there to `after` is timed."""

    after: str
    before: str = "fn main() {}"
    # The features of kernsmith-kernels in the timed step. With None, it is no dependency.
    families: tuple[str, ...] | None = None
    has_build_script: bool = False
    # Whether it depends on the released commit, and not on the working tree.
    is_released: bool = False
    command: str = "run"


@dataclass(frozen=True)
class Row:
    """`ours` is to take at most `ratio` times as long as `baseline`, plus `margin` seconds."""

    name: str
    ours: Program
    baseline: Program
    ratio: float
    margin: float = 0.0
    # The value of KERNSMITH_ARCHS. Empty gives the default ones.
    archs: str = "90"


def released(program: Program) -> Program:
    return replace(program, is_released=True)


def edit(declaration: str, call: str) -> Program:
    """A program in whose `declaration` the number `AMOUNT` changes."""
    source = declaration + calling(call)
    return Program(
        before=source.replace("AMOUNT", "2"),
        after=source.replace("AMOUNT", "3"),
        has_build_script=True,
    )


def calling(*calls: str) -> str:
    """A `main` that makes each of `calls`, in which `x` is a matrix of f32."""
    body = "".join(f"    {call}?.to_vec()?;\n" for call in calls)
    return f"""
fn main() -> kernsmith::Result<()> {{
    let x = kernsmith::Array::from_slice(&[1f32, 2.0, 3.0, 4.0], [2, 2])?;
{body}    Ok(())
}}
"""


ELEMENTWISE = edit(
    '#[kernsmith::elementwise("T x, T y -> T z", "z = AMOUNT * x + y")] fn f();', "f(&x, &x)"
)
REDUCTION = edit(
    """kernsmith::reduction! {
        fn f("T x -> T y", map = "AMOUNT * x", reduce = "a + b", identity = "0");
    }""",
    "f(&x, 0)",
)

RUST = edit(
    """#[kernsmith::kernel]
    fn f<T: kernsmith::Float>(x: T, y: T) -> T { T::of(AMOUNT.0) * x + y }""",
    "f(&x, &x)",
)
LANE = edit(
    """#[kernsmith::kernel]
    fn f(x: &kernsmith::Lane<f32>) -> kernsmith::Lane<f32> {
        let top = x.max();
        let powers = x.map(|v| (AMOUNT.0 * (v - top)).exp());
        let total = powers.sum();
        powers.map(|v| v / total)
    }""",
    "f(&x, 0)",
)
STENCIL = edit(
    """#[kernsmith::kernel]
    fn f(u: &kernsmith::Window<f32, 2>) -> f32 {
        u[[-1, 0]] + u[[1, 0]] + u[[0, -1]] + u[[0, 1]] - AMOUNT.0 * u[[0, 0]]
    }""",
    "f(x.window(kernsmith::Border::Nearest))",
)
TENSOR = edit(
    """use kernsmith::{Array, Lane, f16};
    #[kernsmith::kernel]
    fn f(x: &Lane<f16>, w: &Lane<f16>, bias: f32) -> f16 {
        f16::from_f32((AMOUNT.0 * x.dot(w) + bias).max(0.0))
    }""",
    "f(Array::full([2, 2, 1, 8], f16::ONE)?.view(), &Array::full([2, 8], f16::ONE)?, &x, -1)",
)


def fifty_bodies(mark: str) -> Program:
    """Fifty functions under `mark`, checked after an edit to none of them."""
    bodies = "".join(
        f"""{mark} pub fn body{number}(x: f32, y: f32) -> f32 {{
            let mut total = x;
            for k in 0..{number + 2} {{ total = total * y + (k as f32).sqrt(); }}
            if total > 0.0 {{ total.ln() }} else {{ x.max(y) }}
        }}"""
        for number in range(50)
    )
    return Program(
        before=bodies + "fn main() {}", after=bodies + 'fn main() { print!("") }', command="check"
    )


FIVE = "add, exp, sum, matmul, argmax"
USE_FIVE = calling("add(&x, &x)", "exp(&x)", "sum(&x, 0)", "matmul(&x, &x)", "argmax(&x, 0)")
IMPORT = Program(f"kernsmith_kernels::import!({FIVE}; f32);{USE_FIVE}", families=())
DEFAULT = Program(f"use kernsmith_kernels::{{{FIVE}}};{USE_FIVE}", families=("default",))
RELEASED_FAMILIES = replace(
    DEFAULT,
    families=(
        *("arithmetic", "comparisons", "math", "reductions"),
        *("scans", "segmented", "linalg", "sorts"),
    ),
)

ROWS = [
    Row("edit-elementwise", ELEMENTWISE, released(ELEMENTWISE), 0.6),
    Row("edit-reduction", REDUCTION, released(REDUCTION), 0.6),
    Row("edit-reduction-five-archs", REDUCTION, released(REDUCTION), 0.6, archs=""),
    Row("edit-rust-body", RUST, ELEMENTWISE, 1.0, margin=0.3),
    Row("edit-tensor-cores", TENSOR, released(REDUCTION), 1.5),
    Row("edit-lane", LANE, released(REDUCTION), 1.5),
    Row("edit-stencil", STENCIL, released(REDUCTION), 1.5),
    Row("check-fifty-bodies", fifty_bodies("#[kernsmith::kernel]"), fifty_bodies(""), 1.0, 0.5),
    Row("import", IMPORT, released(DEFAULT), 0.08, archs=""),
    Row("families-one-arch", RELEASED_FAMILIES, released(DEFAULT), 0.55),
    Row("families-five-archs", RELEASED_FAMILIES, released(DEFAULT), 0.55, archs=""),
    Row("default-one-arch", DEFAULT, released(DEFAULT), 0.85),
    Row("default-five-archs", DEFAULT, released(DEFAULT), 0.85, archs=""),
]
