"""`goishi.fit` on ten seconds of 1080p at 240 frames a second: four releases of one stone, in H.264."""

import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av

import goishi
from scripts.benchmarks.figures import Figure, scaled
from scripts.benchmarks.memory import peak_mb
from tests.support.filmed_wobbles import Filming, Scene


def _repeated(take: Path, path: Path, times: int, length_s: float) -> Path:
    """A film that plays another so many times, without encoding it again."""
    with av.open(path, "w") as output:
        for index in range(times):
            with av.open(take) as source:
                if not index:
                    stream = output.add_stream_from_template(source.streams.video[0])
                for packet in source.demux():
                    if packet.pts is not None and packet.dts is not None:
                        shift = round(index * length_s / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)
    return path


def _fitted(path: Path) -> tuple[float, float, float, float, float]:
    """The seconds by the clock and of the processor, the peak memory early and at the end, and the result."""
    early_mb = [0.0]

    def note(done: int, total: int) -> None:
        if done == total // 4:
            early_mb[0] = peak_mb()

    started, used = time.perf_counter(), time.process_time()
    fit = goishi.fit(path, progress=note)
    return time.perf_counter() - started, time.process_time() - used, early_mb[0], peak_mb(), fit.rolling_mm


def measure(scale: float = 1.0) -> Iterator[Figure]:
    padded = (2 * scaled(960, scale, 168), 2 * scaled(540, scale, 104))
    length_s = max(2.5 * scale, 1)
    filming = Filming(Scene(black=True), 9, 0.04, scaled(240, scale, 60), length_s=length_s, padded=padded)
    with tempfile.TemporaryDirectory() as folder:
        take = filming.write(Path(folder, "take.mp4"))
        path = _repeated(take, Path(folder, "film.mp4"), times := scaled(4, scale), length_s)
        yield Figure("film: its megabits a second", 8e-6 * path.stat().st_size / (times * length_s))
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            seconds, processor_s, early_mb, late_mb, rolling_mm = fresh.submit(_fitted, path).result()
    yield Figure("film: seconds to fit ten of 1080p at 240 frames a second", seconds, at_most=60)
    yield Figure("film: seconds of the processor", processor_s)
    yield Figure("film: peak memory, MB", late_mb)
    yield Figure(
        "film: peak memory over the peak after a quarter of the frames", late_mb / early_mb, at_most=1.1
    )
    yield Figure(
        "film: the resistance's error, %", 100 * abs(rolling_mm / filming.rolling_mm - 1), at_most=10
    )
