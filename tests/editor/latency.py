"""Times a slider in Chromium, from the pointer to the picture: `python tests/editor/latency.py PHOTO`."""

import sys

import numpy as np
from playwright.sync_api import sync_playwright
from test_browser import CHROMIUM, editor

STOPWATCH = """() => {
  let moved;
  window.delays = [];
  addEventListener("pointermove", event => moved = event.timeStamp, true);
  const canvas = document.querySelector("canvas");
  new MutationObserver(() => {
    if (canvas.dataset.sharp == "false") requestAnimationFrame(() => delays.push(performance.now() - moved));
  }).observe(canvas, { attributeFilter: ["data-sharp"] });
}"""
# Milliseconds between moves. The longer pause is enough for a sharp picture to be due.
CASES = {"a steady drag": 0, "a halting drag": 330}

with editor(*sys.argv[1:]) as address, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
    page = browser.new_page(viewport={"width": 1280, "height": 640})
    page.goto(address)
    page.wait_for_selector("canvas[data-sharp=true]")
    page.evaluate(STOPWATCH)
    track = page.get_by_role("slider").first.bounding_box()
    page.get_by_role("slider").first.hover()
    page.mouse.down()
    page.mouse.move(track["x"], track["y"] + track["height"] / 2, steps=3)  # a drag begins after a few pixels
    for case, pause in CASES.items():
        delays = []
        for move in range(48):
            page.wait_for_timeout(pause)
            page.evaluate("delays.length = 0")
            page.mouse.move(track["x"] + track["width"] * (0.15 + move % 8 / 10), track["y"] + track["height"] / 2)
            delays.append(page.wait_for_function("delays[0]", polling=20).json_value())
        median, worst = np.percentile(delays[8:], [50, 95])
        print(f"{case}: median {median:.0f} ms, 95th percentile {worst:.0f} ms")
    browser.close()
