"""Writes a campaign's robot as URDF and SRDF."""

import math

from campaign import ROBOT, Campaign, Link
from geometry import Pose, Shape, Vector, Y, Z, add, norm, scale, subtract, turn


def short(name: str) -> str:
    """A link's or joint's name within its robot."""
    return name.removeprefix(f"{ROBOT}/")


def centred(shape: Shape) -> tuple[Pose, float]:
    """The frame in which a shape is centred and lies along z, and its length."""
    x, y, z = along = subtract(shape.end, shape.start)
    pose = Pose(scale(add(shape.start, shape.end), 0.5))
    tilt = math.atan2(math.hypot(x, y), z)
    return pose.then(turn(Z, math.atan2(y, x))).then(turn(Y, tilt)), norm(along)


def words(vector: Vector) -> str:
    return " ".join(map(str, vector))


def origin(pose: Pose) -> str:
    return f'<origin xyz="{words(pose.origin)}" rpy="{words(pose.rpy())}"/>'


def link_lines(link: Link, shapes: list[Shape]) -> list[str]:
    lines = [f'  <link name="{short(link.name)}">']
    for shape in shapes:
        pose, length = centred(shape)
        form = f'capsule length="{length}"' if length else "sphere"
        lines.append(f'    <collision>{origin(pose)}<geometry><{form} radius="{shape.radius}"/>'
                     '</geometry></collision>')
    if link.mass:
        lines.append(f'    <inertial><origin xyz="{link.length / 2} 0 0"/>'
                     f'<mass value="{link.mass}"/></inertial>')
    return [*lines, "  </link>"]


def joint_lines(link: Link, parent: str) -> list[str]:
    lines = [f'  <joint name="{short(link.name)}" type="{link.kind}">',
             f'    <parent link="{short(parent)}"/><child link="{short(link.name)}"/>',
             f'    {origin(link.origin)}<axis xyz="{words(link.axis)}"/>']
    if link.limits:
        lines.append(f'    <limit lower="{link.limits[0]}" upper="{link.limits[1]}"'
                     ' effort="100" velocity="100"/>')
    if link.mimic:
        lines.append(f'    <mimic joint="{short(link.mimic.leader)}"'
                     f' multiplier="{link.mimic.multiplier}" offset="{link.mimic.offset}"/>')
    return [*lines, "  </joint>"]


def document(lines: list[str]) -> str:
    return "\n".join([f'<robot name="{ROBOT}">', *lines, "</robot>", ""])


def urdf(campaign: Campaign, is_model: bool) -> str:
    lines = []
    for link in campaign.links.values():
        lines += link_lines(link, link.model if is_model else link.truth)
        if link.parent:
            lines += joint_lines(link, link.parent)
    return document(lines)


def srdf(campaign: Campaign) -> str:
    def links(bodies: frozenset[str]) -> str:
        return 'link1="{}" link2="{}"'.format(*map(short, sorted(bodies)))

    return document([*(f'  <disable_collisions {links(bodies)} reason="{reason}"/>'
                       for bodies, reason in campaign.srdf_disabled.items()),
                     *(f"  <enable_collisions {links(bodies)}/>"
                       for bodies in campaign.srdf_enabled)])
