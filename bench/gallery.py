#!/usr/bin/env python3
"""Redraw the pictures of docs/gallery.md. Needs Pillow, which makes them smaller."""

import argparse
import tempfile
from pathlib import Path

from PIL import Image

from commands import BUILD, HERE, output_of

WIDTH = 1000

# The options of `run`, and those of `plot`.
PICTURES = {
    "ascan": ("ascan", ""),
    "bscan": ("ascan --sweep tx=0.040:0.002:0.158", "--range -700:700"),
    "cavity": ("cavity --size 96x96 --set Re=1000", ""),
    "seismic": ("seismic --set receivers=601", ""),
    "maxwell3d": ("maxwell3d --size 96x96x96 --set frequency=5", "--slice z --range -600:600"),
}


def draw(halocline: Path, name: str) -> None:
    run_options, plot_options = PICTURES[name]
    with tempfile.TemporaryDirectory() as folder:
        out, large = Path(folder) / "out", Path(folder) / "large.png"
        output_of(halocline, "run", *run_options.split(), "--output", out)
        output_of(halocline, "plot", out, *plot_options.split(), "--output", large)
        picture = Image.open(large).convert("RGB")
    picture.thumbnail((WIDTH, WIDTH))
    picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE)
    picture.save(HERE.parent / "docs" / "gallery" / f"{name}.png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=PICTURES, help="default: all")
    parser.add_argument("--halocline", type=Path, default=BUILD / "halocline")
    options = parser.parse_args()
    for name in options.names:
        draw(options.halocline, name)


if __name__ == "__main__":
    main()
