"""The practice quiz on the site, and what the site and the release keep back."""

import re
import shutil
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import ROOT, assert_refused, course, write_files
from playwright.sync_api import expect
from quizzes import solve, write_quiz_course
from reader import PHONE, serving

from course_cli.files import files_under

pytestmark = pytest.mark.slow
CASE = re.compile(r"\d+ errors, and a limit of \d+")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A course whose site was built after an exam was written."""
    folder = write_quiz_course(tmp_path_factory.mktemp("course"), figures=True)
    shutil.copytree(ROOT / "docs", folder / "docs", ignore=shutil.ignore_patterns("*.md"))
    index = "# Start\n\n```{toctree}\n:glob:\nchapters/*\n```"
    write_files(folder, {"docs/index.md": index, "course.toml": '[quiz]\nheld_back = ["02-total"]'})
    # These take most of the maker's cases, so by luck alone some would be on the site.
    exam = course("quiz", "01-side", "--questions=3", "--versions=65", cwd=folder)
    assert exam.returncode == 0, exam.stderr
    built = course("site", "--pyodide=none", "--with-solutions", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder


def test_the_site_has_no_exam_case_no_held_back_maker_and_no_key(folder):
    none, first, second = (p.read_text("utf-8") for p in files_under(folder / "site/chapters"))
    assert "Practice quiz" not in none and "Add " in first and "Add " not in second
    key = (folder / "exams/1/key.html").read_text("utf-8")
    exam, practice = set(CASE.findall(key)), CASE.findall(first + second)
    assert (len(exam), len(practice)) == (195, 10) and exam.isdisjoint(practice)

    published = [path.read_bytes() for path in files_under(folder / "site")]
    for name in ("course.zip", *(wheel.name for wheel in folder.glob("site/*.whl"))):
        with zipfile.ZipFile(folder / "site" / name) as archive:
            published += map(archive.read, archive.namelist())
    for secret in ("def side(rng, kind)", re.search(r"--seed=(\w+)", key)[1]):
        assert not any(secret.encode() in content for content in published)


def test_a_misspelt_held_back_maker_stops_the_site(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("site"))
    write_files(copy, {"course.toml": '[quiz]\nheld_back = ["02-totl"]'})
    assert_refused(course("site", "--pyodide=none", cwd=copy), "Did you mean 02-total?")
    assert not (copy / "site").exists()


def test_a_reader_practises_by_keyboard_on_a_narrow_screen(folder, browser):
    with serving(folder / "site") as address, browser.new_context(**PHONE) as context:
        page, seen = context.new_page(), set()
        page.goto(f"{address}chapters/01-a.html")
        form, press = page.locator("form.practice").last, page.keyboard.press
        status = form.get_by_role("status")
        form.get_by_role("button", name="Check").press("Enter")
        expect(status).to_have_text("Choose an option first.")
        for _ in range(5):
            form.get_by_role("button", name="Another case").press("Enter")
            expect(status).to_be_empty()
            expect(form.locator("details .worked")).to_be_hidden()
            expect(form.get_by_role("img")).to_have_js_property("naturalWidth", 900)
            seen.add(asked := form.locator("legend").inner_text())
            press("Tab")
            for option in form.locator("label").all_inner_texts():
                press("Space")
                press("Enter")
                off = int(option) - int(solve(asked))
                expect(status).to_contain_text(f"Not quite. That is {off} off" if off else "Right.")
                press("ArrowDown")
        assert len(seen) == 5
        form.locator("summary").press("Enter")
        expect(form.get_by_text("This is the right answer.")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert Axe().run(page, "form.practice").response["violations"] == []
