"""What run.py times, and for how many steps."""

import math
from dataclasses import dataclass, replace

from commands import HERE

ROUND = 12  # most numbers of steps to a pass divide it


@dataclass(frozen=True)
class Work:
    name: str
    title: str
    model: str
    size: tuple[int, ...]  # x first
    pace: float  # rough Gcell/s on an H200, which only sets the length of a run
    precision: str = "f32"
    report: int = 100  # steps between reports, as the model or `options` has it
    options: tuple[str, ...] = ()
    problem: str = ""  # what the peers call it
    like: "Work | None" = None  # the round, bundled case that a cliff is measured against

    @property
    def cells(self) -> int:
        return math.prod(self.size)

    @property
    def shape(self) -> str:
        return "x".join(map(str, self.size))

    def steps_for(self, seconds: float) -> int:
        """Steps that take an H200 about so long: whole reports, if there is time for one."""
        wanted = self.pace * 1e9 * seconds / self.cells
        unit = next((unit for unit in (self.report, ROUND) if 2 * wanted >= unit), 2)
        return unit * max(round(wanted / unit), 1)

    def scaled(self, scale: float) -> "Work":
        """The same number of steps, on a smaller grid."""
        size = tuple(max(round(side * scale), min(side, 32)) for side in self.size)
        pace = self.pace * math.prod(size) / self.cells
        return replace(self, size=size, pace=pace, like=self.like and self.like.scaled(scale))

    def miniature(self) -> "Work":
        """So small that 240 steps bring every wall, wrap and material into play."""
        size = (64, 64) if len(self.size) == 2 else (40, 36, 32)
        return replace(self, name=self.problem, title="", size=size, pace=0)


F64 = "f64"
PLANE, SHEET, CUBE, BOX = (16384, 16384), (8192, 8192), (768, 768, 768), (512, 512, 512)

JACOBI = Work("jacobi", "Jacobi f32 16384²", "jacobi", PLANE, 3500, problem="jacobi")
MAXWELL = Work("maxwell", "Maxwell f32 8192²", "maxwell", SHEET, 600, problem="maxwell")
DIFFUSION = Work(
    *("diffusion", "Diffusion f64 8192²", "diffusion", SHEET, 430, F64, 20),
    options=("--set", "contrast=0.5"),
    problem="diffusion",
)
HEAT = Work("heat3d", "Heat f32 768³", "heat3d", CUBE, 1000, report=590, problem="heat3d")

WORKS = (
    JACOBI,
    replace(JACOBI, name="jacobi-f64", title="Jacobi f64 16384²", pace=1800, precision=F64),
    replace(
        JACOBI,
        name="jacobi-tol",
        title="Jacobi f32 16384², tested every step",
        pace=2400,
        options=("--set", "tol=1e-8"),
        problem="jacobi_tol",
    ),
    MAXWELL,
    DIFFUSION,
    HEAT,
    replace(HEAT, name="heat3d-f64", title="Heat f64 768³", pace=570, precision=F64),
    Work("wave3d", "Wave f32 512³, order 8", "wave3d", BOX, 200, report=43, problem="wave3d"),
    Work("maxwell3d", "Maxwell f32 512³, with CPML", "maxwell3d", BOX, 60),
    Work("mhd", "MHD f64 256³, three stages a step", "mhd", (256, 256, 256), 2.8, F64, 20),
    replace(JACOBI, name="small-jacobi", title="Jacobi f32 1022x1024", size=(1022, 1024), pace=800),
    replace(MAXWELL, name="small-maxwell", title="Maxwell f32 512²", size=(512, 512), pace=150),
    replace(
        DIFFUSION, name="small-diffusion", title="Diffusion f64 252²", size=(252, 252), pace=30
    ),
)

SCALING = (JACOBI, HEAT)


def cliff(name: str, title: str, like: Work, *options: str) -> Work:
    options = like.options + options
    return replace(like, name=f"cliff-{name}", title=title, options=options, problem="", like=like)


def reshaped(like: Work, *size: int) -> Work:
    """With about as many cells, and the same reports: those of heat3d would follow nx."""
    shape, kind = "x".join(map(str, size)), like.title.rpartition(" ")[0]
    work = cliff(f"{like.name}-{shape}", f"{kind} {shape}", like, "--report", str(like.report))
    return replace(work, size=size)


def unbundled(model: str, title: str, like: Work) -> Work:
    work = cliff(model, title, like, "--report", str(like.report))
    return replace(work, model=str(HERE / "models" / f"{model}.halo"))


def subnormal(like: Work, amplitude: str) -> Work:
    name, title = f"subnormal-{like.precision}", f"{like.title}, subnormal"
    return cliff(name, title, like, "--set", f"amplitude={amplitude}")


RARE_REPORTS = replace(
    JACOBI,
    name="jacobi-4800",
    title="Jacobi f32 16384², a report every 4800",
    report=4800,
    options=("--report", "4800"),
)
GRAY_SCOTT = Work("gray_scott", "Gray-Scott f32 8192²", "gray_scott", SHEET, 800)
NINE_POINT = unbundled("nine_point", "9 points f32 16384²", JACOBI)
NINE_POINT_F64 = replace(NINE_POINT, title="9 points f64 16384²", pace=1200, precision=F64)

CLIFFS = (
    reshaped(JACOBI, 15001, 17003),
    reshaped(MAXWELL, 8191, 8195),
    reshaped(JACOBI, 262144, 1024),
    reshaped(JACOBI, 4194304, 64),
    reshaped(JACOBI, 128, 2097152),
    reshaped(JACOBI, 64, 4194304),
    reshaped(HEAT, 3760, 3760, 32),
    reshaped(HEAT, 32, 3760, 3760),
    replace(JACOBI, name="cliff-report", title=f"{JACOBI.title}, by default", like=RARE_REPORTS),
    NINE_POINT,
    unbundled("box27", "27 points f32 768³", HEAT),
    unbundled("brusselator", "Brusselator f32 8192²", GRAY_SCOTT),
    subnormal(NINE_POINT, "2e-38"),
    subnormal(NINE_POINT_F64, "1e-310"),
)
