"""How soon a report of 10,000 clips and 5 systems can be used, in Chromium."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from inputs import recorded_study
from measure import EARWITNESS, begin, measure, verdict

CLIPS, SYSTEMS = 10_000, 5


def opened(browser: Browser, path: Path, is_report: bool = True) -> float:
    """Seconds until a search has been typed and its clips are on the screen."""
    with browser.new_context() as context:
        page, started = context.new_page(), time.perf_counter()
        page.goto(path.as_uri())
        if is_report:
            page.locator("#clips input").fill("u9999")
            page.locator("#clips .clip", has_text="u9999").locator(".diff").last.wait_for()
        return time.perf_counter() - started


begin()
with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
    folder = Path(name)
    recorded_study(folder, CLIPS, SYSTEMS)
    run = measure([*EARWITNESS, "run", "study.yaml"], folder)
    report, empty = folder / "results/large/report.html", folder / "empty.html"
    empty.write_text("<p>Nothing</p>")
    print(f"built in {run.seconds:.0f} s; {report.stat().st_size / 1e6:.1f} MB")
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-quic"]
    )
    print(
        f"Chromium {browser.version} opens an empty page in {opened(browser, empty, False):.2f} s"
    )
    times = sorted(opened(browser, report) for _ in range(5))
    claim = (
        f"opened and searched in {times[2]:.2f} s, and at worst {times[-1]:.2f} s; the limit is 2 s"
    )
    sys.exit(not verdict(claim, times[-1] <= 2))
