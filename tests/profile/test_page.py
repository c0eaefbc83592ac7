"""The page of kukri profile --html, in a real browser."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BROWSER = shutil.which("chromium") or "chromium-browser"

# Runs before the page's own script, and after it.
WATCH = "<script>const errors = []; addEventListener('error', (event) => errors.push(event.message));</script>"
REPORT = """<script>
const text = (id) => document.getElementById(id).textContent;
const timeline = document.getElementById("timeline");
const fire = (Kind, type, x, y, more = {}) => {
  const box = timeline.getBoundingClientRect();
  timeline.dispatchEvent(new Kind(type, { clientX: box.left + x, clientY: box.top + y, cancelable: true, ...more }));
};
const colours = () => new Set(new Uint32Array(timeline.getContext("2d").getImageData(0, 0, 1000, 80).data.buffer)).size;
timeline.setPointerCapture = () => {}; // a made-up event has no pointer to capture
const seen = (() => { STEPS })();
document.body.appendChild(document.createElement("output")).textContent = JSON.stringify({ errors, ...seen });
</script>"""


@pytest.fixture
def browse(cli, tmp_path):
    def run(steps, *arguments):
        result = cli("profile", "--html", "page.html", *arguments)
        page = (tmp_path / "page.html").read_text()
        assert not re.search(r"(src|href)=.?http|@import|url\(", page), "the page must need nothing else"
        watched = page.replace("<style>", WATCH + "<style>", 1) + REPORT.replace("STEPS", steps)
        (tmp_path / "watched.html").write_text(watched)
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1300,900"]
        command = [BROWSER, *flags, f"--user-data-dir={tmp_path}/browser", "--dump-dom", tmp_path / "watched.html"]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
        seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))
        assert seen.pop("errors") == [], result.stderr
        return seen

    return run


def test_source_text_stays_text(browse, tmp_path):
    source = tmp_path / '<b id="name">.asc'
    shutil.copy(HERE / "scalar_code.asc", source)
    steps = """
        const strays = document.querySelectorAll("img, #name").length;
        const first = { source: text("source"), files: text("files"), strays };
        const kernels = document.getElementById("kernels");
        kernels.selectedIndex = 1;
        kernels.dispatchEvent(new Event("change"));
        return { ...first, title: text("title") };"""
    seen = browse(steps, source.name, "-I", HERE)
    assert '</script><img src=x onerror="broken()">' in seen["source"]
    assert (seen["files"], seen["strays"], seen["title"]) == (source.name, 0, "runtime_tiling<<<1>>>")


def test_a_large_kernel_zooms_to_single_instructions(browse, tmp_path):
    steps = """
        const whole = { range: text("range"), colours: colours() };
        for (let i = 0; i < 4; ++i) fire(WheelEvent, "wheel", 125, 60, { deltaY: -300 });
        const zoomed = text("range");
        for (const [type, x] of [["down", 900], ["move", 300], ["up", 300]]) {
            fire(PointerEvent, `pointer${type}`, x, 60);
        }
        const row = 22 + 3 * 15 + 7; // of the first core's cube
        fire(PointerEvent, "pointerdown", 700, row), fire(PointerEvent, "pointerup", 700, row);
        return { whole, zoomed, dragged: text("range"), pointed: text("pointed"),
                 chosen: document.querySelector(".chosen").textContent,
                 dots: document.querySelectorAll("#roofline circle").length };"""
    seen = browse(steps, HERE.parent.parent / "bench/gemm.asc", "--timing-only", "--", "4096")
    whole, zoomed, dragged = (
        [float(number) for number in re.findall(r"\d+\.\d+", text)]
        for text in (seen["whole"]["range"], seen["zoomed"], seen["dragged"])
    )
    assert seen["whole"]["colours"] > 10
    assert zoomed[1] - zoomed[0] < whole[1] / 50
    assert dragged[0] > zoomed[0] + 1
    assert seen["pointed"].startswith("cube 0 M: Mmad, ")
    assert "Mmad(" in seen["chosen"]
    assert seen["dots"] == 2
    assert (tmp_path / "page.html").stat().st_size < 5e6


def test_no_kernel(browse):
    seen = browse("return { title: text('title') };", HERE.parent / "programs/language/mishaps.asc", "--", "trap")
    assert seen["title"] == "No kernel ran"
