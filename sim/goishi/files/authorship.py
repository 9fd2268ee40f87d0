"""Whether Goishi made a file. Models, textures and reports carry a checksum, which an edit breaks."""

from pathlib import Path

from goishi.files.kinds import Kind
from goishi_meshes.export.seal import seal_holds

# No other program writes these.
_OWN_KINDS = {Kind.MANIFEST, Kind.EXPERIMENT, Kind.TRIALS}


def made_by_goishi(path: Path, kind: Kind) -> bool:
    """Return whether a file of this kind is as Goishi wrote it."""
    if kind in _OWN_KINDS:
        return True
    if kind is Kind.PARQUET:
        return _is_table_of_trials(path)
    data = path.read_bytes()
    if kind is Kind.PNG:
        from goishi_meshes.export.pictures import is_untouched

        return is_untouched(data)
    if kind is Kind.REPORT:  # a stored sweep's may have no checksum, and its folder must still open
        return seal_holds(data) is not False
    return bool(seal_holds(data))


def _is_table_of_trials(path: Path) -> bool:
    """Return whether a Parquet file is a sweep's own. pandas and the like add metadata when they save one."""
    from pyarrow import parquet

    try:
        schema = parquet.read_schema(path)
    except (ValueError, OSError):
        return False
    columns = schema.names
    return columns[:2] == ["trial", "condition"] and "settle_time_s" in columns and not schema.metadata
