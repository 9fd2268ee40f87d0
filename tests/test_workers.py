import subprocess
import sys

import pytest

_LEAVE_WHILE_RESULTS_POUR_IN = """
import time
from goishi.workers import background_workers

for attempt in range(10):
    with background_workers(2, "os") as workers:
        workers.submit(int).result()
        for _ in range(200):
            workers.submit(bytes, 1_000_000)
        time.sleep(0.002 * attempt)
"""


def test_workers_that_are_stopped_in_the_middle_of_a_result_hang_nothing():
    run = subprocess.run(
        [sys.executable, "-c", _LEAVE_WHILE_RESULTS_POUR_IN], capture_output=True, timeout=60
    )
    assert (run.returncode, run.stderr) == (0, b"")


_LEAVE_DURING_A_LONG_TASK = """
import time
from goishi.workers import background_workers

with background_workers(2, "os") as workers:
    workers.submit(int).result()
    workers.submit(time.sleep, 600)
    workers.submit(int).result()
    print("One worker is busy, and the other idle.", flush=True)
    input()
"""


@pytest.mark.parametrize("is_killed", [False, True])
def test_workers_end_with_a_script_that_has_no_main_guard(tmp_path, is_killed):
    script = tmp_path / "script.py"
    script.write_text(_LEAVE_DURING_A_LONG_TASK)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        assert b"busy" in parent.stdout.readline()
        if is_killed:
            parent.kill()
        # The workers share the script's output, which therefore closes only once they have all gone.
        output, errors = parent.communicate(b"\n", timeout=60)
    assert output == b""
    if not is_killed:
        assert errors == b""
        assert parent.returncode == 0
