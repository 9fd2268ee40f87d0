"""One rigid body for a robotics simulator, in SI units, with its true inertia."""

from dataclasses import replace
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from goishi_meshes.errors import ShapeError
from goishi_meshes.export.formats import FORMATS, Encoded, Request, urdf_collider_name, urdf_mesh_stem
from goishi_meshes.export.obj import collider_of, to_obj
from goishi_meshes.export.seal import BLANK_SEAL, sealed


def to_urdf(request: Request) -> Encoded:
    (placed, *others), stem, frame, _ = request
    if others or not placed.body.inertia or frame != FORMATS["urdf"].frame:
        raise ShapeError("a URDF holds one whole stone, in metres with z up")
    mass_g, (xx, yy, zz) = placed.body.inertia
    mesh_stem = urdf_mesh_stem(stem)
    without_collider = placed._replace(body=replace(placed.body, collider=None))
    shown = to_obj(request._replace(stem=mesh_stem, model=[without_collider]))
    names = dict.fromkeys(("visual", "collision"), f"{mesh_stem}.obj")
    companions = {names["visual"]: shown.data, **shown.companions}
    if placed.body.collider:
        names["collision"] = urdf_collider_name(stem)
        companions[names["collision"]] = to_obj(
            Request([collider_of(placed)], stem, frame, textures=False)
        ).data

    robot = Element("robot", name=placed.name)
    link = SubElement(robot, "link", name="stone")
    inertial = SubElement(link, "inertial")
    SubElement(inertial, "origin", xyz="0 0 0", rpy="0 0 0")
    SubElement(inertial, "mass", value=repr(mass_g / 1e3))
    moments = {"ixx": xx, "ixy": 0, "ixz": 0, "iyy": yy, "iyz": 0, "izz": zz}
    SubElement(inertial, "inertia", {name: repr(moment / 1e9) for name, moment in moments.items()})
    for role, name in names.items():
        SubElement(SubElement(SubElement(link, role), "geometry"), "mesh", filename=name)
    robot.append(Comment(f" {BLANK_SEAL} "))
    indent(robot)
    return Encoded(sealed(tostring(robot, "utf-8", xml_declaration=True)), companions)
