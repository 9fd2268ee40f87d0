"""Makes pictures of games with their stones and corners marked, as a training set in COCO's format.

python examples/training_set.py RECORDS OUT [--pictures 20] [--seed 0]
"""

import argparse
import json
import random
import sys
from dataclasses import replace
from pathlib import Path

import goishi

WIDTH, HEIGHT = 640, 480
CATEGORIES = {"black": (1, "black_stone"), "white": (2, "white_stone"), "corner": (3, "board_corner")}
LEAST_VISIBLE = 0.25
CORNER_PX = 12  # the side of a corner's box


def settled_game(path, rng):
    """Play a record to its end with a random hand. Any of its turns can then be shown at once."""
    style = goishi.Style(scatter=rng.uniform(0.02, 0.11), reach_bias=rng.uniform(0, 0.06))
    hand = {"style": style, "seed": rng.randrange(10**9)}
    table = goishi.Table.from_record(path, configure=lambda config: replace(config, **hand))
    table.jump(table.turns)
    return table


def photograph(table, path, rng):
    """Picture a random turn from a random place in a random room, and return the annotations."""
    goishi.render(
        table,
        path,
        turn=rng.randint(min(1, table.turns), table.turns),
        camera=(rng.uniform(0, 360), rng.uniform(30, 90)),
        look_at_mm=(rng.gauss(0, 20), rng.gauss(0, 20), 0),
        fov_deg=rng.uniform(25, 60),
        look=rng.randrange(10**9),
        resolution=(WIDTH, HEIGHT),
        draft=True,
        annotations=path.with_suffix(".json"),
    )
    return json.loads(path.with_suffix(".json").read_bytes())


def boxes(truth):
    """Yield the kind and the box of each stone that is seen well enough, and of each corner."""
    for stone in truth["stones"]:
        if stone["visible"] >= LEAST_VISIBLE:
            yield stone["color"], stone["box_px"]
    for x, y in truth["corners_px"]:  # even under a stone. With no distance given, all four are in view
        yield "corner", (x - CORNER_PX / 2, y - CORNER_PX / 2, x + CORNER_PX / 2, y + CORNER_PX / 2)


def coco_box(left, top, right, bottom):
    """Cut a box off at the picture's edges, and give it as COCO does."""
    left, top = max(left, 0), max(top, 0)
    width, height = round(min(right, WIDTH) - left, 2), round(min(bottom, HEIGHT) - top, 2)
    return {"bbox": [left, top, width, height], "area": width * height, "iscrowd": 0}


def make_set(records, folder, pictures, seed):
    rng = random.Random(seed)
    images, labels = [], []
    paths = sorted(path for path in records.rglob("*") if path.is_file())
    folder.mkdir(parents=True)  # a new one, so that no earlier set is overwritten
    for record in paths:
        try:
            table = settled_game(record, rng)
        except goishi.InputError as error:
            print(f"skipped: {error}", file=sys.stderr)
            continue
        for _ in range(pictures):
            number = len(images) + 1
            name = f"{number:06}.png"
            truth = photograph(table, folder / name, rng)
            images.append({"id": number, "file_name": name, "width": WIDTH, "height": HEIGHT})
            for kind, box in boxes(truth):
                ids = {"id": len(labels) + 1, "image_id": number, "category_id": CATEGORIES[kind][0]}
                labels.append(ids | coco_box(*box))
    categories = [{"id": number, "name": name} for number, name in CATEGORIES.values()]
    coco = {"info": {"description": "Rendered by Goishi"}, "categories": categories, "images": images}
    (folder / "coco.json").write_text(json.dumps(coco | {"annotations": labels}), "utf-8")
    return len(images)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("records", type=Path, help="a folder of games")
    parser.add_argument("folder", type=Path, help="a new folder for the pictures and coco.json")
    parser.add_argument("--pictures", type=int, default=20, help="how many of each game")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not options.records.is_dir() or options.folder.exists():
        parser.error("give a folder of records, and a folder that does not exist yet")
    print(make_set(**vars(options)), "pictures")
