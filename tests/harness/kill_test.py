"""Signals at random moments, in a folder with the inputs, a user's files and earlier results."""

import json
import random
import signal
import subprocess
import time

from program import PROGRAM, SHRUNK, SLIDER, ProgramTest, contents, main

SIGNALS = 200
USERS_FILES = ("notes.md", "report-part-x.html", "q.yml", "summary.json.partial", "log.h5.partial")
COMMANDS = (
    ("run", "cell.toml", "--overwrite", "--set", SHRUNK),
    ("prove", "cell.toml", "--set", SHRUNK),
    ("fit", "cell.toml", "--set", "fit.samples=2000", "--set", "checker.margin=1mm"),
    ("report", "shard1"),
    ("merge", "shard0", "shard1", "--overwrite"),
)


class Signals(ProgramTest):
    def assert_whole(self, name, data):
        if name.endswith(".json"):
            json.loads(data)
        elif name == "log.h5":
            (self.folder / "copy.h5").write_bytes(data)
            self.assertIn(self.call("report", "copy.h5", "--out", "copy").code, (0, 1))
        else:
            self.assertRegex(data[-80:].decode(errors="replace"), self.ENDS[name.split(".")[-1]])

    ENDS = {"html": r"</html>\s*$", "xml": r"</testsuites>\s*$", "md": r"report.html.\n$",
            "urdf": r"</robot>\s*$", "srdf": r"</robot>\s*$", "toml": r"\n$", "csv": r"\d\n$"}

    def test_none_changes_or_loses_a_file(self):
        home = self.folder / "home"
        home.mkdir()
        (home / "cell.toml").write_text(SLIDER + "[[sampler]]\nkind = 'list'\nfile = 'q.csv'\n")
        (home / "q.csv").write_text("r/lift\n0.1\n0.9\n")
        for name in USERS_FILES:
            (home / name).write_text("mine")
        for index in range(2):
            self.call("run", "home/cell.toml", "--shard", f"{index}/2", "--out",
                      f"home/shard{index}", code=0)
        untouchable = contents(home)

        def start(command):
            return subprocess.Popen([PROGRAM, *command, "--out", "."], cwd=home,
                                    stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

        seconds = {}
        for command in COMMANDS:
            started = time.monotonic()
            process = start(command)
            self.assertIn(process.wait(), (0, 1), process.communicate()[1])
            seconds[command] = time.monotonic() - started
        earlier = contents(home)

        dice = random.Random(1)
        hits = dict.fromkeys(COMMANDS, 0)
        while min(hits.values()) < SIGNALS / len(COMMANDS):
            command = min(hits, key=hits.get)
            process = start(command)
            # The first part of each goes to loading the program's libraries.
            time.sleep(seconds[command] * dice.random() ** 0.5)
            sent = dice.choice([signal.SIGTERM, signal.SIGKILL])
            was_running = process.poll() is None
            process.send_signal(sent)
            errors = process.communicate()[1]
            self.assertIn(process.returncode, (0, 1, 3, -sent), errors)
            hits[command] += was_running
            if not was_running:
                seconds[command] *= 0.95

            now = contents(home)
            self.assertEqual({name: now.get(name) for name in untouchable}, untouchable)
            for name, data in earlier.items():
                self.assertIn(name, now, command)
                if now[name] != data and name != ".nearmiss-files":
                    self.assert_whole(name, now[name])
                    earlier[name] = now[name]

        for command in COMMANDS:
            process = start(command)
            self.assertIn(process.wait(), (0, 1), process.communicate()[1])
        self.assertEqual(list(home.glob(".nearmiss-draft-*")), [])


if __name__ == "__main__":
    main()
