"""A monitor for lift.toml, as a process: it reads a line for each cycle, and answers it."""

import sys

CONTACT = 0.8
LOOK_AHEAD = 0.06  # Two cycles, and the drive's reaction.
DECELERATION = 2.0
STALE_AFTER = 0.05
THRESHOLDS = (("pause", 0.0075), ("slow", 0.015), ("warn", 0.030))


def answer(age: float, lift: float, speed: float) -> str:
    distance = CONTACT - lift
    rising = max(speed, 0.0)
    room = distance - rising * (LOOK_AHEAD + age) - rising**2 / (2 * DECELERATION)
    level = next((name for name, threshold in THRESHOLDS if room <= threshold), "clear")
    if age > STALE_AFTER:
        level = "pause"
    return f"{'stop' if distance <= 0.003 else level},{distance}"


def main() -> None:
    for line in sys.stdin:
        word, *fields = line.strip().split(",")
        if word == "cycle":
            now, measured_at, lift, speed = map(float, fields[:4])
            print(answer(now - measured_at, lift, speed), flush=True)


if __name__ == "__main__":
    main()
