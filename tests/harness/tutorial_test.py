"""Runs the commands of docs/tutorial.md in order, and checks what the page says of them.

A command in an `sh` block must exit with 0, or with N if it ends in `# exits with N`. A `text`
block is all that the `sh` block before it prints, with `...` for what is left out.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from program import PROGRAM, ROOT, ProgramTest, main

PAGE = ROOT / "docs/tutorial.md"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^.*<<END\n(?:.*\n)*?END$|^.+$", re.MULTILINE)


def is_shown(shown, printed):
    """A line of `...` stands for any lines, and `...` within a line for any part of that line."""
    pattern = "".join(r"(?:.*\n)*?" if line == "..."
                      else ".*".join(map(re.escape, line.split("..."))) + r"\n"
                      for line in shown.splitlines())
    return re.fullmatch(pattern, printed) is not None


class TutorialTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples/tutorial", self.folder / "examples/tutorial")
        self.directory = self.folder

    def shell(self, command):
        """Runs one command where the last one left off, and returns what it printed."""
        note = self.folder / "directory"
        path = f"{Path(PROGRAM).resolve().parent}{os.pathsep}{os.environ['PATH']}"
        process = subprocess.run(
            ["bash", "-c", f"trap 'printf %s \"$PWD\" > \"$0\"' EXIT\n{command}", note],
            cwd=self.directory, encoding="utf-8", capture_output=True,
            env={**os.environ, "HOME": str(self.folder), "PATH": path})
        stated = re.search(r"# exits with (\d)$", command)
        self.assertEqual(process.returncode, int(stated[1]) if stated else 0,
                         f"{command}\n{process.stdout}{process.stderr}")
        self.directory = note.read_text()
        return process.stdout

    def test_commands_exit_and_print_as_shown(self):
        printed = ""
        for language, text in BLOCK.findall(PAGE.read_text(encoding="utf-8")):
            if language == "sh":
                printed = "".join(map(self.shell, COMMAND.findall(text)))
            else:
                self.assertEqual(language, "text", "this block would go unchecked")
                self.assertTrue(is_shown(text, printed),
                                f"the page shows\n{text}\nbut the commands printed\n{printed}")
        self.assertRegex(printed, "^PROVEN")

    def test_wrong_output_is_noticed(self):
        printed = "REJECTED\n19 misses in 2 s\n3 findings\n"
        self.assertTrue(is_shown("...\n19 misses in ...\n...\n", printed))
        for shown in ("...\n9 misses in ...\n...\n", "REJECTED\n3 findings\n", "REJECTED\n",
                      "3 findings\n...\nREJECTED\n", "REJECTED...findings\n"):
            self.assertFalse(is_shown(shown, printed), shown)

    def test_pictures_exist(self):
        pictures = re.findall(r"!\[.*?\]\((.*?)\)", PAGE.read_text(encoding="utf-8"))
        self.assertTrue(pictures)
        for picture in pictures:
            self.assertTrue((PAGE.parent / picture).is_file(), picture)


if __name__ == "__main__":
    main()
