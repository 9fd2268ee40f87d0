"""The columns of a sweep's table."""

from collections.abc import Mapping

from goishi.core.quantities import Quantity
from goishi.lab.pour.pile import POUR_RESULTS
from goishi.lab.pour.spec import POUR_PARAMETERS
from goishi.lab.results import RESULTS
from goishi.lab.spec import PARAMETERS

# A row's `format` says by which definitions it was measured. The folder's format is another number.
ROW_FORMAT = 2

VECTORS = {
    "velocity_mm_s": ("vx_mm_s", "vy_mm_s", "vz_mm_s"),
    "angular_velocity_rad_s": ("wx_rad_s", "wy_rad_s", "wz_rad_s"),
}
# Users' folders hold these columns, and their seeds draw the axes in this order, so it never changes.
# A parameter or a result that is not listed here gets a column after them.
_STORED = (
    "trial,condition,solver,material,color,shape,size,width_mm,height_mm,bevel_mm,friction,restitution,"
    "rolling_mm,spinning_mm,neighbours,clearance_mm,tilt_deg,direction_deg,gap_mm,spin_rad_s,density_g_cm3,"
    "vx_mm_s,vy_mm_s,vz_mm_s,wx_rad_s,wy_rad_s,wz_rad_s,duration_s,settled,reason,settle_time_s,wobble_hz,"
    "bounces,drift_mm,rest_tilt_deg,rest_height_mm,rest_x_mm,rest_y_mm,neighbour_shift_mm,neighbour_tilt_deg,"
    "simulated_s,stop_time_s,peak_tilt_deg,format,surface,rolling_mm_per_rad_s,slope_deg,"
    "tangential_restitution,stone_friction,stone_restitution,stone_tangential_restitution,stone_rolling_mm,"
    "stone_spinning_mm,toss,seed,face,asked_tilt_deg,asked_direction_deg,asked_gap_mm,asked_spin_rad_s,"
    "asked_solver"
)
_STORED_OF_POURS = (
    "trial,condition,count,into,source,patience_s,solver,seed,size,width_mm,height_mm,bevel_mm,color,"
    "material,shape,friction,restitution,rolling_mm,spinning_mm,density_g_cm3,box_x_mm,box_y_mm,settled,"
    "simulated_s,spilled,pile_height_mm,spread_mm,packing_fraction,reason,format,rolling_mm_per_rad_s,"
    "tangential_restitution,stone_friction,stone_restitution,stone_tangential_restitution,stone_rolling_mm,"
    "stone_spinning_mm,rate,fall_mm,taps,tap_strength,contacts_per_stone,order"
)
# A trial's own value of these may differ from its condition's, which therefore has a column too.
ASKED = {name: f"asked_{name}" for name in ("tilt_deg", "direction_deg", "gap_mm", "spin_rad_s", "solver")}
PILE_HEIGHT = "pile_height_mm"


def pour_column(result: str) -> str:
    """The column of a pour's result. In a table, `height_mm` is the stone's."""
    return PILE_HEIGHT if result == "height_mm" else result


_POUR_RESULTS = {pour_column(name): result for name, result in POUR_RESULTS.items()}
QUANTITIES = POUR_PARAMETERS | RESULTS | _POUR_RESULTS | PARAMETERS
OUTCOMES = RESULTS | _POUR_RESULTS
# The results that are one of a few words.
WORDS = {name: result.choices for name, result in OUTCOMES.items() if result.choices}
BOX_SIDES = ("box_x_mm", "box_y_mm")


def _types(quantities: Mapping[str, Quantity]) -> dict[str, type]:
    return {
        name: quantity.type if quantity.type in (bool, int, float) else str
        for name, quantity in quantities.items()
        if name not in (*VECTORS, "lossless", "box_mm")  # other columns show these
    }


_NUMBERS: dict[str, type] = {"trial": int, "condition": int}
# Each column, in order, with the type of its cells.
COLUMNS: dict[str, type] = (
    dict.fromkeys(_STORED.split(","), float)
    | _NUMBERS
    | {"format": int}
    | _types(RESULTS | PARAMETERS)
    | _types({column: PARAMETERS[name] for name, column in ASKED.items()})
)
POUR_COLUMNS: dict[str, type] = (
    dict.fromkeys(_STORED_OF_POURS.split(","), float)
    | _NUMBERS
    | _types(POUR_PARAMETERS)
    | _types(_POUR_RESULTS)
    | {"reason": str, "format": int}
)
