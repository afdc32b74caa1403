"""Headless Chromium, as the report's tests need it."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = [
    "--headless", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader", "--window-size=1280,900",
]

# Counts pixels by hue, and hashes them all.
READ_CANVAS = """
const view = document.querySelector('#view canvas');
const pen = new OffscreenCanvas(view.width, view.height).getContext('2d');
pen.drawImage(view, 0, 0);
const pixels = pen.getImageData(0, 0, view.width, view.height).data;
const seen = {drawn: 0, blue: 0, orange: 0, red: 0, hash: 0};
for (let i = 0; i < pixels.length; i += 4) {
  const r = pixels[i], g = pixels[i + 1], b = pixels[i + 2];
  seen.drawn += r !== pixels[0] || g !== pixels[1];
  seen.blue += b > r + 40 && b > g;
  seen.orange += r > b + 60 && g > b + 20;
  seen.red += r > 180 && g < 40 && b < 40;
  seen.hash = (31 * seen.hash + r + 3 * g + 7 * b) | 0;
}
return seen;
"""


def is_installed():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


class Browser:
    def __init__(self, profile):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + [f"--user-data-dir={profile}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium refuses to sandbox root.
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options)

    def open(self, url):
        """Loads `url` afresh, and forgets what earlier pages logged."""
        self.driver.get("about:blank")
        self.errors()
        self.requests()
        self.driver.get(url)

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """The JavaScript `expression` for each element `e` that matches."""
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def rows(self, table):
        return self.each(f"{table} tbody tr", "[...e.cells].map(cell => cell.textContent)")

    def click(self, selector):
        element = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def is_in_sight(self, selector):
        """Whether it is in the window, with nothing over its top or its bottom."""
        return self.driver.execute_script("""
            const box = arguments[0].getBoundingClientRect();
            return [box.top + 3, box.bottom - 3].every((y) => arguments[0].contains(
                document.elementFromPoint(box.left + box.width / 2, y)));""", self.find(selector))

    def picture(self):
        """What the 3D view shows, once it has had a frame to draw in."""
        self.driver.execute_async_script("requestAnimationFrame(arguments[0])")
        return self.driver.execute_script(READ_CANVAS)

    def errors(self):
        return [entry for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def requests(self):
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
