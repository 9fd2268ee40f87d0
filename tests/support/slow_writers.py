"""Ways for a job to write its file. They are apart from the tests, so that a process loads them quickly."""

import os
import time

from goishi.core.progress import progress, report_last_stage
from goishi.errors import InputError
from goishi.files import write_whole, written_whole


def finishes(path):
    write_whole(path, b"whole")


def stalls_after_two_of_five_frames(path):
    with written_whole(path) as stream:
        for frame in progress("Filming", "frame", range(5)):
            stream.write(b"a frame")
            time.sleep(600 if frame == 2 else 0.11)  # a bar reports ten times a second at most


def places_two_files_slowly(path):
    report_last_stage(2)
    write_whole(path.with_suffix(".txt"), b"a companion")
    time.sleep(0.3)
    write_whole(path, b"whole")


def refuses(path):
    with written_whole(path):
        raise InputError("the disk is full")


def crashes(path):
    with written_whole(path):
        os._exit(3)
