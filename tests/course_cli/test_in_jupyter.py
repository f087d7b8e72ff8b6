"""`course start`, used through a real browser."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from helpers import course
from playwright.sync_api import expect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals"),
]
expect.set_options(timeout=60_000)


def wait_for(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.1)
    raise TimeoutError


@contextmanager
def opened(browser, folder, *command):
    """Run a command that starts a Jupyter server, and yield the page that it would open."""
    private = {f"JUPYTER_{name}_DIR": str(folder / f".{name}") for name in ("RUNTIME", "CONFIG")}
    environment = os.environ | private | {"BROWSER": "true"}
    # JupyterLab would otherwise look for news and updates.
    (folder / ".CONFIG/labconfig").mkdir(parents=True)
    disabled = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    (folder / ".CONFIG/labconfig/page_config.json").write_text(json.dumps(disabled))
    arguments = [sys.executable, "-m", "course_cli", *command]
    with subprocess.Popen(arguments, cwd=folder, env=environment) as run:
        wait_for(lambda: list(folder.glob(".RUNTIME/jpserver-*-open.html")))
        server = json.loads(next(folder.glob(".RUNTIME/jpserver-*.json")).read_text())
        try:
            with browser.new_context(viewport={"width": 1200, "height": 2400}) as context:
                context.route(lambda url: not url.startswith(server["url"]), lambda r: r.abort())
                page = context.new_page()
                page.goto(f"{server['url']}?token={server['token']}")
                yield page
        finally:
            os.kill(server["pid"], signal.SIGTERM)
    assert run.returncode == 0


def test_a_student_errs_is_told_why_and_passes(browser, tmp_path):
    with opened(browser, tmp_path, "start") as page:
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        expect(page.get_by_text("late_share is not answered yet")).to_be_visible()

        page.get_by_role("slider").press("ArrowRight")
        expect(page.locator(".explorable figcaption")).to_contain_text("samples of 100 flights")

        for comparison, reply in [
            (">", "exactly 15 minutes counts as late"),
            (">=", "✓ late_share passes"),
        ]:
            editor = page.locator(".jp-CodeCell .cm-content", has_text="def late_share")
            editor.click()
            editor.press("ControlOrMeta+a")
            page.keyboard.insert_text(
                f"def late_share(delays): return np.mean(delays {comparison} 15)"
            )
            page.keyboard.press("Shift+Enter")
            expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("check late_share")
            page.keyboard.press("Shift+Enter")
            expect(page.locator(".jp-OutputArea", has_text=reply)).to_be_visible()
        with page.expect_response(
            lambda response: response.request.method == "PUT" and "/contents/" in response.url
        ):
            page.keyboard.press("ControlOrMeta+s")
    assert course("check", "my-course/00-start.ipynb", cwd=tmp_path).returncode == 0
