import json
import runpy
from pathlib import Path

import numpy as np
from PIL import Image

EXAMPLE = Path(__file__).parents[2] / "examples/training_set.py"


def test_the_example_marks_each_stone_and_corner_and_skips_what_is_no_record(tmp_path, capsys):
    records = tmp_path / "games"
    records.mkdir()
    (records / "a.sgf").write_text("(;SZ[3]AB[aa][bb]AW[ca];W[cc];B[bc];W[];B[])")
    (records / "notes.md").write_text("Not a game.")
    assert runpy.run_path(str(EXAMPLE))["make_set"](records, tmp_path / "set", pictures=2, seed=1) == 2
    assert "notes.md" in capsys.readouterr().err

    coco = json.loads((tmp_path / "set/coco.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    assert len({label["id"] for label in coco["annotations"]}) == len(coco["annotations"])
    for image in coco["images"]:
        grey = np.asarray(Image.open(tmp_path / "set" / image["file_name"]).convert("L"))
        assert grey.shape == (image["height"], image["width"])
        shades = {name: [] for name in names.values()}
        for label in (label for label in coco["annotations"] if label["image_id"] == image["id"]):
            left, top, width, height = np.round(label["bbox"]).astype(int)
            patch = grey[top : top + height, left : left + width]
            shades[names[label["category_id"]]].append(np.median(patch))
        assert len(shades["board_corner"]) == 4
        assert 1.5 * max(shades["black_stone"]) < min(shades["white_stone"])
