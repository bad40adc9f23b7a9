"""The whole editor, as a player uses it in Chromium."""

import json
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from playerface.editor.files import UPLOAD_BYTES
from playerface.rig import load_rig, save_rig

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
MARKUP = "<img src=x onerror=alert(1)>`${alert(2)}`{{alert(3)}}'"
PATIENCE = 120_000  # milliseconds
_DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
_REACH = """address => Promise.all([
  fetch(address + "photo.jpg").then(() => true, () => false),
  Object.assign(new Image(), { src: address + "photo.jpg" }).decode().then(() => true, () => false),
  new Promise(done => Object.assign(
    new WebSocket(address.replace("http", "ws") + "_nicegui_ws/socket.io/?EIO=4&transport=websocket"),
    { onopen: () => done(true), onerror: () => done(false) })),
])"""


@contextmanager
def editor(*arguments):
    command = [sys.executable, "-m", "playerface", "edit", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)


@contextmanager
def another_site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def redrawn(page):
    before = page.locator("canvas[data-sharp=true]").evaluate("canvas => canvas.toDataURL()")
    yield
    page.wait_for_function(
        "before => (document.querySelector('canvas[data-sharp=true]')?.toDataURL() ?? before) != before",
        arg=before,
        polling=100,
    )


def drag(page, target, across):
    target.hover()
    box = target.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + across, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_from_a_dropped_photo_to_saved_files(photo_file, tmp_path):
    rig = load_rig()
    rig.description = replace(rig.description, slider_names=[f"brow {MARKUP}", *rig.slider_names[1:]])
    save_rig(rig, tmp_path / "rig.safetensors")
    expect.set_options(timeout=PATIENCE)
    with editor("--rig", tmp_path / "rig.safetensors") as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        context = browser.new_context(viewport={"width": 1000, "height": 600})
        context.set_default_timeout(PATIENCE)
        page, requests, faults = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        expect(page.get_by_text(f"Brow {MARKUP}")).to_be_visible()

        with redrawn(page):
            page.evaluate(_DROP, [f"{MARKUP}.png", list(photo_file)])
        expect(page.locator(".name")).to_have_text(MARKUP)
        expect(page.get_by_alt_text("The photo")).not_to_have_js_property("naturalWidth", 0)
        page.evaluate(_DROP, ["large.jpg", UPLOAD_BYTES + 1])
        expect(page.get_by_role("alert")).to_contain_text("at most 32 MB")
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Open").click()
        chooser.value.set_files({"name": "<b>.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
        expect(page.get_by_role("alert")).to_have_text("<b>.jpg: not a picture")

        with redrawn(page):
            drag(page, page.locator("canvas"), 40)
        page.get_by_role("button", name="Nose", exact=True).click()
        width = page.get_by_role("slider", name="nose_body.sx")
        with redrawn(page):
            drag(page, width, 100)
        page.keyboard.press("Control+z")
        expect(width).not_to_have_attribute("aria-valuenow", "1")
        page.get_by_role("button", name="Redo").click()
        expect(width).to_have_attribute("aria-valuenow", "1")
        page.get_by_role("checkbox", name="Lock nose_body.sx").click()
        with redrawn(page):
            page.get_by_role("button", name="Fit to photo").click()

        page.get_by_role("tab", name="Look").click()
        with redrawn(page):
            page.get_by_role("button", name="Curls").click()
        with redrawn(page):
            page.get_by_label("hair colour", exact=True).fill("#ff0000")
        page.get_by_role("tab", name="Expression").click()
        with redrawn(page):
            page.get_by_role("button", name="Smile").click()

        character = json.loads(saved(page, "Save JSON"))
        assert character["identity"]["nose_body.sx"] == 1
        assert character["hairstyle"] == "curls" and character["colours"]["hair"] == [1, 0, 0]
        assert saved(page, "Save GLB").startswith(b"glTF")
        assert not faults and all(url.startswith((address, "data:", "blob:")) for url in requests)

        assert page.evaluate(_REACH, address) == [True] * 3
        with another_site(tmp_path) as elsewhere:
            page.goto(elsewhere)
            assert page.evaluate(_REACH, address) == [False] * 3
        browser.close()
