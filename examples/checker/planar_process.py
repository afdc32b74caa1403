#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""A process checker for cell.toml. It answers for both envelopes, and names every pair."""

import math
import sys

LINKS = (("arm/upper", "arm/shoulder", 0.5), ("arm/fore", "arm/elbow", 0.4))
LINK_RADIUS = 0.04
POST = complex(0.55, 0)
POST_RADIUS = 0.1
ALLOWANCE = 0.002


def distances(q: dict[str, float]) -> dict[str, float]:
    """Each link's distance from the post. Points of the plane are complex numbers."""
    found = {}
    start, angle = 0j, 0.0
    for link, joint, length in LINKS:
        angle += q[joint]
        along = complex(math.cos(angle), math.sin(angle))
        nearest = start + along * min(max(((POST - start) / along).real, 0), length)
        found[link] = abs(POST - nearest) - LINK_RADIUS - POST_RADIUS
        start += along * length
    return found


def main() -> None:
    joints = input().split(",")
    for line in sys.stdin:
        gaps = distances(dict(zip(joints, map(float, line.split(",")))))
        # The plain protocol would be: print(min(gaps.values()), flush=True)
        envelopes = (";".join(f"{gap - allowance!r},{link},post" for link, gap in gaps.items())
                     for allowance in (0, ALLOWANCE))
        print("|".join(envelopes), flush=True)


if __name__ == "__main__":
    main()
