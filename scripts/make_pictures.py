"""Remake the README's pictures. Usage, from the project's root: .venv/bin/python scripts/make_pictures.py"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from goishi.cli.main import main

ROOT = Path(__file__).parent.parent
PICTURES = ROOT / "docs/pictures"

main(
    [
        "wobble",
        "--tilt",
        "13",
        "--resolution",
        "640x300",
        "--fps",
        "50",
        "--no-plot",
        "-o",
        str(PICTURES / "wobble.gif"),
    ]
)
with TemporaryDirectory() as folder:
    still = Path(folder) / "game.png"
    main(
        ["render", str(ROOT / "sim/goishi/records/bundled.sgf"), "--resolution", "1600x900", "-o", str(still)]
    )
    Image.open(still).save(PICTURES / "game.jpg", quality=90, subsampling=0)
print(f"{sum(path.stat().st_size for path in PICTURES.iterdir()) / 1e6:.2f} MB in {PICTURES}")
