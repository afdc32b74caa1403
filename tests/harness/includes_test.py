"""scripts/check-includes, on small trees with one fault each."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-includes"


def check(files):
    with tempfile.TemporaryDirectory() as root:
        for name, header in files.items():
            file = Path(root, name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"#pragma once\n#include {header}\n")
        return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


class Includes(unittest.TestCase):
    def test_one_way_passes(self):
        result = check({"harness/run/a.h": '"harness/judge/b.h"', "harness/judge/b.h": '"base/c.h"',
                        "harness/cli/d.cc": '"harness/api/e.h"', "base/f.cc": "<tbb/info.h>"})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_fault_is_named(self):
        for file, header, cause in [
            ("model/io/a.h", '"reports/log/b.h"', "model lies below reports"),
            ("harness/cli/a.cc", '"harness/run/b.h"', "only harness/api, base"),
            ("harness/cli/a.cc", "<harness/run/b.h>", "only harness/api, base"),
            ("oracles/exact/motion/a.cc", '"oracles/runtime/b.h"', "oracles/exact may include"),
            ("harness/run/a.cc", '"../cli/b.h"', "from the project's root"),
            ("reports/log/a.h", "<hdf5.h>", "out of headers"),
        ]:
            with self.subTest(header):
                result = check({file: header})
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"^{file}:2: .*{cause}")

    def test_a_cycle_of_three_folders_is_named(self):
        result = check({f"reports/{a}/x.h": f'"reports/{b}/x.h"' for a, b in ["ab", "bc", "ca"]})
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr.count("cycle"), 3)


if __name__ == "__main__":
    unittest.main()
