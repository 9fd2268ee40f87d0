"""Remake the manual's pictures. Usage, from the project's root: .venv/bin/python scripts/make_pictures.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import goishi
from goishi.cli.main import main
from goishi_meshes import Biconvex, SmoothBiconvex

ROOT = Path(__file__).parent.parent
PICTURES = ROOT / "docs/pictures"


def photograph(name, record, *options):
    with TemporaryDirectory() as folder:
        main(["render", str(record), *options, "-o", f"{folder}/still.png"])
        Image.open(f"{folder}/still.png").save(PICTURES / name, quality=89, subsampling=0)


def rims():
    """Each rim with stripes of equal slope, as a mirror would show them, and its curvature."""
    figure = Figure((11, 3.1), layout="constrained")
    *mirrors, plot = figure.subplots(1, 3, width_ratios=(3, 3, 2.4))
    angles = np.linspace(1e-3, np.pi - 1e-3, 40_001)
    for axes, shape in zip(mirrors, (Biconvex(21.9, 9.2, 3), SmoothBiconvex(21.9, 9.2, 3)), strict=True):
        rho, z = shape.outline_mm(angles)
        heights, x = np.mgrid[4.8:-1.6:1600j, 2:11.2:2300j]
        radii, polar = (np.interp(-heights, -z, along) for along in (rho, angles))
        across = np.sin(polar) * np.minimum(x / radii, 1)
        stripes = np.where(np.sin(34 * (across + 0.8 * np.cos(polar))) > 0, 0.85, 0.12)
        axes.imshow(
            np.where((x < radii) & (heights < z[0]), stripes, 1), "gray", vmin=0, extent=(2, 11.2, -1.6, 4.8)
        )
        axes.plot((10.3, 11.2), (1.5, 1.5), color="tab:red", linewidth=1)
        axes.set(title=f"--shape {shape.name} --bevel 3", xticks=(), yticks=(), frame_on=False)
        curvature = np.diff(angles) / np.hypot(np.diff(rho), np.diff(z))
        plot.plot(z[1:], curvature, label=shape.name)
    plot.axvline(1.5, color="tab:red", linewidth=1)
    plot.set(xlim=(0, 3), ylim=(0, None), xlabel="Height above the equator (mm)", ylabel="Curvature (1/mm)")
    plot.legend()
    figure.savefig(PICTURES / "rims.png", dpi=110)


def pour():
    """The two seconds in which a full bowl runs out."""
    with goishi.Sandbox() as box:
        box.pour(0, 0, "white")
        box.advance(1.2)
        goishi.render(box, PICTURES / "pour.gif", resolution=(550, 430), duration_s=2.4)


pour()
wobble = ["--tilt", "13", "--resolution", "608x285", "--fps", "50", "--no-plot"]
main(["wobble", *wobble, "-o", str(PICTURES / "wobble.gif")])
photograph("game.jpg", ROOT / "sim/goishi/records/bundled.sgf", "--resolution", "1600x900")
rims()
with TemporaryDirectory() as scratch:
    main(["match", "--rules", "voronoi", "--board", "9", "-o", game := f"{scratch}/game.json"])
    photograph("voronoi.jpg", game, "--move", "26", "--connections", "--resolution", "900x720")
print(f"{sum(path.stat().st_size for path in PICTURES.iterdir()) / 1e6:.2f} MB in {PICTURES}")
