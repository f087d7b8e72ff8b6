"""Time `course review` in Chromium, on a folder that benchmarks/grading.py has graded."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page, sync_playwright

_ANSWERS = 100
_READING_SECONDS = 0.1
# From the key to the first frame after the page has done all that it asks.
_TIMED_KEY = """async (key) => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    while (document.body.ariaBusy === "true") await new Promise(requestAnimationFrame);
    await new Promise((drawn) => setTimeout(drawn));
    return (performance.now() - start) / 1000;
}"""


def _mark(page: Page) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {"1": [], "Enter": []}
    for _ in range(_ANSWERS):
        for key, taken in seconds.items():
            time.sleep(_READING_SECONDS)
            taken.append(page.evaluate(_TIMED_KEY, key))
    return seconds


def time_marking(folder: Path) -> None:
    command = [sys.executable, "-m", "course_cli", "review", "--no-browser"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                (address,) = re.findall(r"http\S+", server.stdout.readline())
                serving = time.perf_counter()
                page.goto(address)
                page.wait_for_selector("#answer .answer")
                opened = time.perf_counter()
                print(f"course review starts in {serving - start:.2f} s")
                print(f"its page opens in {opened - serving:.2f} s")
                for key, taken in _mark(page).items():
                    print(f"key {key}: median {median(taken):.3f} s, slowest {max(taken):.3f} s")
                print(f"its memory: {psutil.Process(server.pid).memory_info().rss / 2**20:.0f} MB")
            finally:
                server.terminate()
                server.communicate()
