"""Remake the bundled game: GNU Go plays itself. Needs `gnugo` on the PATH or in /usr/games."""

import os
import shutil
import subprocess
import textwrap
from pathlib import Path

TARGET = Path(__file__).parent.parent / "sim/goishi/records/bundled.sgf"
GTP_COLUMNS = "ABCDEFGHJKLMNOPQRST"
SGF_LETTERS = "abcdefghijklmnopqrs"
KOMI = 6.5


def main() -> None:
    gnugo = shutil.which("gnugo", path=os.environ["PATH"] + ":/usr/games") or "gnugo"
    command = [gnugo, "--mode", "gtp", "--seed", "3", "--komi", str(KOMI), "--never-resign"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:

        def ask(request: str) -> str:
            print(request, file=engine.stdin, flush=True)
            return "".join(iter(engine.stdout.readline, "\n")).removeprefix("=").strip()

        moves: list[str] = []
        while moves[-2:] != ["", ""]:
            point = ask(f"genmove {'BW'[len(moves) % 2]}")
            if point == "PASS":
                moves.append("")
            else:
                moves.append(SGF_LETTERS[GTP_COLUMNS.index(point[0])] + SGF_LETTERS[19 - int(point[1:])])
        player = f"GNU Go {ask('version')}"
        root = f"(;FF[4]GM[1]CA[UTF-8]SZ[19]KM[{KOMI}]PB[{player}]PW[{player}]RE[{ask('final_score')}]"
    nodes = " ".join(f";{'BW'[number % 2]}[{move}]" for number, move in enumerate(moves))
    TARGET.write_text(f"{root}\n{textwrap.fill(nodes, 100)})\n", encoding="utf-8")


if __name__ == "__main__":
    main()
