"""What run.py measured, as Markdown tables and as JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """Rates are in Gcell/s."""

    title: str
    rate: float
    fuse: int
    limit: float  # a copy's bandwidth over the bytes that a pass of one step moves for a cell
    steps: int
    threads: int
    peers: dict[str, float] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)  # what each peer did best with
    like: str = ""  # the title of the case that it is measured against
    ratio: float = 0  # of its rate to that one's


@dataclass
class Results:
    device: str
    bandwidth: float  # of a copy, in GB/s
    peers: list[str]
    notes: list[str]
    works: list[Row] = field(default_factory=list)
    cliffs: list[Row] = field(default_factory=list)
    scaling: list[Row] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load(path: Path) -> Results:
    saved = json.loads(path.read_text())
    tables = {name: [Row(**row) for row in saved[name]] for name in ("works", "cliffs", "scaling")}
    return Results(**saved | tables)


def figure(value: float) -> str:
    """Three digits, or the whole number."""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def print_cells(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(results: Results) -> None:
    print(f"{results.device}, copying {figure(results.bandwidth)} GB/s. Rates are in Gcell/s.")
    print(*results.notes, sep="\n", flush=True)


def print_row(results: Results, table: str, index: int) -> None:
    """The first row of a table comes with its header."""
    row: Row = getattr(results, table)[index]
    cells: dict[str, object] = {"Work": row.title}
    if table == "works":
        cells |= {p: figure(row.peers[p]) if p in row.peers else "" for p in results.peers}
    if table == "scaling":
        cells["Threads"] = row.threads
    cells |= {"Halocline": figure(row.rate), "Steps a pass": row.fuse}
    if table == "scaling":
        cells["Speed-up"] = f"{row.ratio:.2f}"
    else:
        cells |= {"One-step limit": figure(row.limit), "Over it": f"{row.rate / row.limit:.2f}"}
    if table == "cliffs":
        cells |= {"Comparable case": row.like, "Over that": f"{row.ratio:.2f}"}
    if index == 0:
        print()
        print_cells(*cells)
        print("|---" * len(cells) + "|")
    print_cells(*cells.values())


def print_settings(results: Results) -> None:
    lines = [
        f"- {row.title}, {peer}: {setting}"
        for row in results.works
        for peer, setting in row.settings.items()
    ]
    if lines:
        print("\nThe peers' best settings:", *lines, sep="\n")


def print_all(results: Results) -> None:
    print_heading(results)
    for table in ("works", "cliffs", "scaling"):
        for index in range(len(getattr(results, table))):
            print_row(results, table, index)
    print_settings(results)
