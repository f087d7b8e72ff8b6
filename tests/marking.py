"""`course review`, run as an instructor runs it, and used through a browser or its own requests."""

import json
import re
import subprocess
import sys
import urllib.request
from urllib.parse import parse_qs, quote, urlsplit

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
SCREEN = {"width": 1280, "height": 800}


class Tab:
    """One tab of the marking page, or of an assistant's packet."""

    def __init__(self, context, address):
        self.page, self.errors, self.requests = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(address)
        expect(self.page.get_by_role("button", name="Undo Z")).to_be_visible()

    def wait(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")
        return self

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.wait()

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.wait()

    def text(self, selector="main"):
        return self.page.locator(selector).inner_text()

    def student(self, name):
        self.click("Students")
        self.page.locator("button.student").filter(has_text=name).first.click()
        return self.wait()

    def give(self, student, title, points, comment=""):
        """Type points for an exercise on the student's own page."""
        self.student(student)
        if not (box := self.page.get_by_label(f"Points for {title}")).is_visible():
            self.page.locator("summary", has_text=f"{title}: ").click()
        self.page.get_by_label(f"Comment on {title}").fill(comment)
        box.fill(str(points))
        return self.keys("Enter")

    def adjust(self, student, points, reason):
        self.student(student)
        self.page.get_by_label("Adjustment").fill(str(points))
        self.page.get_by_label("Reason").fill(reason)
        return self.keys("Enter")


class Review:
    def __init__(self, folder, chapter, browser=None):
        self._folder, self.chapter, self._browser, self._tabs = folder, chapter, browser, []

    def __enter__(self):
        command = [sys.executable, "-m", "course_cli", "review", self.chapter, "--no-browser"]
        self.process = subprocess.Popen(
            command, cwd=self._folder, stdout=subprocess.PIPE, text=True
        )
        self.address = next(
            m[0] for line in self.process.stdout if (m := re.search(r"http\S+", line))
        )
        parts = urlsplit(self.address)
        self.root, self.token = f"http://{parts.netloc}", parse_qs(parts.query)["token"][0]
        self._context = self._browser and self._browser.new_context(viewport=SCREEN)
        return self

    def __exit__(self, *exception):
        if self._context:
            self._context.close()
        self.stop()
        assert not [error for tab in self._tabs for error in tab.errors]

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
        if not self.process.stdout.closed:
            self.said = self.process.communicate()[0]

    def tab(self, names=True):
        self._tabs.append(Tab(self._context, self.address + "&names=1" * names))
        return self._tabs[-1]

    def ask(self, kind, *parts, body=None):
        path = "/".join(quote(part, safe="") for part in (kind, self.chapter, *parts))
        address = f"{self.root}/{path}?token={self.token}&names=1"
        with urllib.request.urlopen(address, body and json.dumps(body).encode()) as reply:
            return json.load(reply)

    def id_of(self, label):
        students = self.ask("class")["students"]
        (found,) = (s["id"] for s in students if label == s["name"] or f"({label})" in s["name"])
        return found

    def answer(self, label, exercise):
        return self.ask("answer", self.id_of(label), exercise)

    def post(self, target, value):
        change = {key: target[key] for key in ("student", "about", "seen")} | {"value": value}
        assert "seen" in self.ask("decide", body=change)

    def post_mark(self, label, exercise, points):
        """Send what the page sends, for tests that are about something else than the page."""
        answer = self.answer(label, exercise)
        terms = {
            "out_of": answer["question"]["points"],
            "auto": answer["auto"],
            "saw": answer["saw"],
        }
        self.post(answer, {"type": "Mark", "points": points} | terms)
