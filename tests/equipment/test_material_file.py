from dataclasses import replace

import pytest

from goishi import MATERIALS, InputError
from goishi.equipment.material_file import find_material, write_material

VERSION_1 = 'version = 1\nname = "Pâte de verre"\nbase = "glass"\nrolling_mm = 0.04\nfriction = 1\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_version_1_opens_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "mine.toml"
    path.write_bytes(VERSION_1.replace("\n", line_end).encode(encoding))
    material = find_material(str(path))
    assert (material.name, material.rolling_mm, material.friction) == ("Pâte de verre", 0.04, 1)
    assert material.restitution == MATERIALS["glass"].restitution


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("friction = 0.3", "version = 1"),
        ("version = 3", "version = 1"),
        ("version = 1\nfricton = 0.3", "unknown field fricton"),
        ("version = 1\nfriction = 'high'", "Expected float, got str.*friction"),
        ("version = 1\nfriction = nan", "friction must be"),
        ("version = 1\nfriction = 0,3", "line 2"),
        ("version = 1\nbase = 'jade'", "jade"),
        ("#" * 200_000, "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "bad.toml"
    path.write_text(text, "utf-8", newline="")
    with pytest.raises(InputError, match=cause):
        find_material(str(path))


@pytest.mark.parametrize("name", ['a "b" \\ c\n\x7f', "碁石"])
def test_a_written_material_reads_back(tmp_path, name):
    material = replace(MATERIALS["slate"], name=name, rolling_mm=1e-5)
    write_material(tmp_path / "new.toml", material)
    assert find_material(str(tmp_path / "new.toml")) == material


def test_a_rewritten_file_changes_only_in_what_differs(tmp_path):
    text = "# mine\r\nVersion = 1\r\nRolling_mm = {} # guessed\r\nfriction = 1\r\n"
    (path := tmp_path / "mine.toml").write_bytes(text.format(0.04).encode())
    write_material(path, replace(find_material(str(path)), rolling_mm=0.05))
    assert path.read_bytes() == text.format(0.05).encode()
    write_material(path, MATERIALS["glass"])
    assert find_material(str(path)) == replace(MATERIALS["glass"], name="mine")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932"])
def test_a_rewritten_file_keeps_its_encoding_its_line_endings_and_the_figures_that_are_not_named(
    tmp_path, encoding
):
    comment = "那智黒の碁石" if encoding == "cp932" else "é"
    text = f"# {comment}\r\nversion = 1\r\nbase = 'slate'\r\n"
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode(encoding))
    write_material(path, replace(MATERIALS["glass"], rolling_mm=0.05), ["rolling_mm"])
    assert path.read_bytes() == f"{text}rolling_mm = 0.05\r\n".encode(encoding)


def test_another_kind_of_toml_is_not_replaced(tmp_path):
    (path := tmp_path / "sweep.toml").write_text("version = 1\nsize = [30, 33]\n")
    with pytest.raises(InputError, match="not a material file"):
        write_material(path, MATERIALS["glass"])
    assert path.read_text() == "version = 1\nsize = [30, 33]\n"
