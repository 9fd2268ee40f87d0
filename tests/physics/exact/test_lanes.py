"""The vector instructions against the plain definitions of `lanes.py`."""

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest

from goishi.physics.exact import lanes_llvm  # noqa: F401 - it teaches numba the operations on lanes
from goishi.physics.exact.lanes import (
    all_lanes,
    any_lane,
    copysign,
    filled,
    gather,
    gather_offset,
    load,
    load_vector,
    maximum,
    minimum,
    multiply_add,
    prefetch,
    scatter,
    sqrt,
    store,
    where,
)
from goishi.physics.exact.records import grown, new_table
from goishi.physics.exact.state import Mover, Place

ROWS, OTHER_ROWS = np.array([[5, 0, 7, 2], [1, 1, 3, 6]], np.int32)


def every_operation(movers, places, rows, other_rows, numbers, out):
    prefetch(movers, 3)
    (x, y, z), w = gather(movers, rows, "spin")
    a, b, c = gather_offset(places, rows, other_rows, "position")
    given = load(numbers[0])
    chosen = where((x < y) & ~(z >= 0.5) | (w == given), (x, -y, 2.0), load_vector(numbers))
    scatter(movers, rows, "velocity", chosen, abs(a) / (1 + sqrt(b * b)))
    store(out[0], (minimum(x, 0.1), maximum(y, z), copysign(c, w)))
    store(out[1], (multiply_add(x, 2.0, y), filled(3.0, x) - given, minimum(x, w)))
    return any_lane(x > 0), all_lanes(x > 0), all_lanes(x <= 99)


def results_of(function, seed):
    random = np.random.default_rng(seed)
    movers, places = new_table(Mover, 8), new_table(Place, 8)
    movers.view(np.float32)[:] = random.normal(size=8 * 16)
    places["position"] = 1e6 + random.normal(size=(8, 3))  # float32 would lose these differences
    out = np.zeros((2, 3, 4), np.float32)
    tests = function(movers, places, ROWS, OTHER_ROWS, random.normal(size=(3, 4)).astype(np.float32), out)
    return np.concatenate([movers.view(np.float32), out.ravel(), tests])


@pytest.fixture(scope="module")
def compiled():
    return numba.njit(error_model="numpy")(every_operation)


@pytest.mark.parametrize("seed", range(5))
def test_the_instructions_do_what_the_definitions_say(compiled, seed):
    assert results_of(compiled, seed) == pytest.approx(results_of(every_operation, seed), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(("processor", "instruction"), [("x86_64", "divps"), ("aarch64", ".4s")])
def test_the_same_code_becomes_vector_instructions_on_either_processor(compiled, processor, instruction):
    results_of(compiled, 0)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        machine = llvm.Target.from_triple(f"{processor}-unknown-linux-gnu").create_target_machine()
    except RuntimeError:
        pytest.skip(f"this LLVM cannot compile for {processor}")
    module = llvm.parse_assembly(compiled.inspect_llvm(compiled.signatures[0]))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    assert instruction in machine.emit_assembly(module)


def test_a_table_that_grows_keeps_its_records_on_whole_cache_lines():
    table = new_table(Mover, 3)
    table[2].inverse_mass = 4
    longer = grown(table, Mover, 9)
    assert longer["inverse_mass"].tolist() == [0, 0, 4, 0, 0, 0, 0, 0, 0]
    assert longer.ctypes.data % 64 == 0
