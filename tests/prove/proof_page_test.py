"""The proof's pages in a browser."""

import sys

from program import ROOT, SLIDER, ProgramTest, main, skip

sys.path.insert(0, str(ROOT / "tests/reports/render"))
try:
    import browser
except ImportError:
    skip("selenium is not installed")

NAME = "<img src=x onerror=alert(1)>"
# The ball's model lies to one side, so only the other side of it sticks out.
OFFSET = ["robot.r.dh.0.model=[{ sphere = 0.1, xyz = [0, 0, -0.03] }]",
          f"obstacle.roof.name={NAME}"]
WARM_AND_GREY = """
const view = document.querySelector('#protrusions canvas');
const pen = new OffscreenCanvas(view.width, view.height).getContext('2d');
pen.drawImage(view, 0, 0);
const pixels = pen.getImageData(0, 0, view.width, view.height).data;
const seen = [0, 0];
for (let i = 0; i < pixels.length; i += 4) {
  seen[0] += pixels[i] > pixels[i + 2] + 40;
  seen[1] += pixels[i] < 230 && Math.abs(pixels[i] - pixels[i + 2]) < 25;
}
return seen;
"""


class ProofPages(ProgramTest):
    def test_protrusions_are_coloured_in_both_pages(self):
        run = self.run_campaign(*OFFSET, "acceptance.require_proof=true", campaign=SLIDER, code=1)
        self.call("prove", "cell.toml", "--out", "p", "--set", OFFSET[0], "--set", OFFSET[1],
                  code=1)
        page = browser.Browser(self.folder / "profile")
        self.addCleanup(page.driver.quit)
        for file in (self.folder / "p/proof.html", run.folder / "report.html"):
            page.open(file.as_uri())
            self.assertEqual([row[:2] for row in page.rows("#proof-bodies")],
                             [["r/ball", "30 mm"], [NAME, "0 mm"]])
            page.click('#proof-bodies [data-body="0"]')
            warm, grey = page.driver.execute_script(WARM_AND_GREY)
            self.assertGreater(warm, 20_000)
            self.assertGreater(grey, 5_000)
            page.click('#proof-bodies [data-body="1"]')
            self.assertEqual(page.driver.execute_script(WARM_AND_GREY)[0], 0)
            self.assertEqual(page.errors(), [])


if __name__ == "__main__":
    if not browser.is_installed():
        skip("Chromium is not installed")
    main()
