"""Doing the course on the real site, in a real browser."""

import base64
import html
import io
import json
import re
import zipfile

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import CHAPTERS, ROOT, TRUST, cell, copy_course, course, grades, leaks
from nbclient import NotebookClient
from playwright.sync_api import expect
from reader import DESKTOP, PATIENCE, PHONE, Reader, model_answer, model_choices

from course_cli.audit.bank import load_banks
from course_cli.chapter.model import Role, load_chapter
from course_cli.files import files_under

pytestmark = pytest.mark.slow
FIRST = "chapters/01-errors.html"
WORDS = 'Always "no alarm" scores 91% too.\n\n</textarea><img src=x onerror=alert(1)> ± 25 points…'
SHARE = "def late_share(delays):\n    return np.mean(delays >= 15)"


@pytest.fixture
def reader(page):
    return Reader(page)


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_chapter_1_is_finished_on_the_site_and_gets_full_marks(browser, address, tmp_path, device):
    chapter = load_chapter(ROOT, "01")
    with browser.new_context(**device) as context:
        reader = Reader(page := context.new_page(), touch=device is PHONE)
        page.goto(address + FIRST)
        for exercise in chapter.exercises:
            if exercise.by_hand:
                reader.write(exercise.id, WORDS)
            elif exercise.options:
                for item, option in model_choices(exercise).items():
                    reader.choose(exercise.id, item, option)
            else:
                assert reader.check(exercise.id, model_answer(exercise))[0] == "passed"
        assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]
        page.reload()
        checked = [exercise for exercise in chapter.exercises if not exercise.by_hand]
        assert [reader.verdict(exercise.id)[0] for exercise in checked] == ["passed"] * 7
        expect(page.locator(".toc-tree [aria-label=done]")).to_have_count(8)
        notebook = reader.download(tmp_path / "handed-in" / "ann")
        page.goto(address)
        expect(page.locator("article").get_by_label("8 of 8 exercises done")).to_have_text("8/8")
        expect(page.locator(".sidebar-tree .progress:not([hidden])")).to_have_text(["8/8"])

    nbformat.validate(handed_in := nbformat.read(notebook, 4))
    assert cell(handed_in, "answer-the-offer").source == WORDS
    copy_course(tmp_path, chapter.name)
    result = course("grade", "01", "handed-in", *TRUST, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (row,) = grades(tmp_path / "grading", chapter.name).values()
    assert [float(row[exercise.id]) for exercise in checked] == [e.points for e in checked]


def test_every_exercise_takes_a_right_and_a_wrong_answer(page, reader, address):
    """Or it says that it needs SciPy or pandas, which the tests' Pyodide lacks."""
    judged, lacking = [], []
    for chapter in (load_chapter(ROOT, name) for name in CHAPTERS):
        page.goto(f"{address}chapters/{chapter.name}.html")
        banks = load_banks(chapter)
        for exercise in (e for e in chapter.exercises if not e.by_hand):
            if exercise.options:
                item, option = next(iter((right := model_choices(exercise)).items()))
                other = next(each for each in exercise.options if each != option)
                assert re.match(r"✗ \S+ \S", reader.choose(exercise.id, item, other))
                said = [reader.choose(exercise.id, *choice) for choice in right.items()]
                assert set(said) == {"✓ Right.", "Noted. This one is checked only at grading."}
                assert reader.verdict(exercise.id)[0] == "passed"
                judged.append(exercise.id)
                continue
            state, message = reader.check(exercise.id, model_answer(exercise))
            if state == "unjudged":
                assert re.search("needs (SciPy|pandas)", message) and "notebook" in message, message
                lacking.append(exercise.id)
                continue
            assert state == "passed", message
            (function,) = exercise.targets
            # Some mistakes are left for the hidden checks, and some call SciPy.
            for sample in banks[function].wrong:
                state, message = reader.check(exercise.id, sample.source)
                if state == "failed":
                    assert sample.says.casefold() in message.casefold()
                    judged.append(exercise.id)
                    break
            assert exercise.id in judged
    print(f"{len(judged)} exercises were judged, and {len(lacking)} need more: {lacking}")
    assert len(judged) >= 57


def test_the_page_says_what_a_notebook_says(page, reader, address):
    answers = {
        "learn-threshold": "def learn_threshold(delays, labels, thresholds):\n    print('<b>hi</b>')\n\n    return thresholds[7]",
        "regression-errors": "def regression_errors(y_true, y_pred):\n    return course_utils.mean_absolute_error(y_true, y_pred), 28.5",
        "confusion-table": "def confusion_table(y_true, y_pred, classes):\n    return np.array([[4, 2], [1, 1]])",
        "alarm-scores": "def another_name(matrix):\n    pass",
    }
    chapter = load_chapter(ROOT, "01")
    notebook = chapter.with_answers(answers)
    ids = ["setup", *(each for name in answers for each in (name, f"{name}-check"))]
    notebook.cells = [cell(notebook, each) for each in ids]
    NotebookClient(notebook, allow_errors=True).execute()
    page.goto(address + FIRST)
    for name, text in answers.items():
        (error,) = (o for o in cell(notebook, f"{name}-check").outputs if o.output_type == "error")
        assert reader.check(name, text)[1] == error.evalue
    assert "line 4 of its cell:  return thresholds[7]" in reader.verdict("learn-threshold")[1]


def test_an_endless_loop_is_stopped_and_python_starts_again(page, reader, address):
    page.clock.install()
    page.goto(address + "chapters/00-start.html")
    status, loop = reader.status("late-share"), "def late_share(delays):\n    while True: print(1)"
    reader.write("late-share", loop)
    reader.start_check("late-share")
    expect(status).to_have_attribute("data-state", "running", timeout=PATIENCE)
    page.clock.fast_forward(21_000)
    assert "loop that never ends" in reader.verdict("late-share")[1]
    reader.start_check("late-share")
    page.get_by_role("button", name="Stop checking").click()
    assert reader.verdict("late-share")[0] == "unjudged"
    assert reader.check("late-share", SHARE)[0] == "passed"

    # As SciPy would be, a package is loaded when an answer turns out to import it.
    on_demand = (
        "def late_share(delays):\n    import six\n    return np.mean(delays >= 15 * six.PY3)"
    )
    assert reader.check("late-share", on_demand)[0] == "passed"
    only_here = "def late_share(delays):\n    return np.mean((delays >= 15) * 2**40) / 2**40"
    state, message = reader.check("late-share", only_here)
    assert state == "unjudged" and "limit of Python in the browser" in message


@pytest.mark.parametrize("name", ["pyodide.mjs", "pyodide.asm.wasm", "numpy-*", "checker.zip*"])
def test_a_lost_connection_is_said_and_can_be_tried_again(browser, address, name):
    with browser.new_context() as context:
        context.route(f"**/{name}", lambda route: route.abort())
        reader = Reader(page := context.new_page())
        page.goto(address + "chapters/00-start.html")
        state, message = reader.check("late-share", SHARE)
        assert state == "unjudged" and "Python did not load" in message
        if name == "checker.zip*":
            context.unroute_all()
            assert reader.check("late-share")[0] == "passed"


def test_the_keyboard_alone_is_enough(page, reader, address):
    page.goto(address + "chapters/00-start.html")
    assert "Shift+Enter" not in " ".join(page.locator("article p:not(.note)").all_inner_texts())
    keys, given = page.keyboard, reader.text("late-share")
    box = page.get_by_role("textbox", name=re.compile(r"Your answer to Exercise 0\.1"))
    check = page.get_by_role("button", name=re.compile(r"Check Exercise 0\.1"))
    page.get_by_text("Hint 2").focus()
    keys.press("Tab")
    expect(page.locator(".CodeMirror-focused")).to_be_visible(timeout=PATIENCE)
    keys.press("Tab")
    expect(check).to_be_focused()
    assert reader.text("late-share") == given

    keys.press("Shift+Tab")
    expect(box).to_be_focused()
    for key in ("Control+End", "Home", "Shift+End", "Delete", "Backspace", "Tab"):
        keys.press(key)
    for words in ("if len(delays):", "\n", "return np.mean(delays >= 15)"):
        keys.type(words)
        page.wait_for_function(
            "words => document.querySelector('.CodeMirror').CodeMirror.getValue().trimEnd().endsWith(words.trim())",
            arg=words,
        )
    assert reader.text("late-share").endswith(
        "\n    if len(delays):\n        return np.mean(delays >= 15)"
    )
    keys.press("Shift+Enter")
    assert reader.verdict("late-share")[0] == "passed"
    keys.press("Escape")
    keys.press("Tab")
    expect(check).to_be_focused()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert Axe().run(page, context=".answering, .go-on").response["violations"] == []


def test_text_put_in_at_once_replaces_all_that_is_selected(page, reader, address):
    """As by dictation, or a phone's keyboard."""
    page.goto(address + "chapters/00-start.html")
    page.get_by_role("textbox", name=re.compile(r"Your answer to Exercise 0\.1")).click()
    expect(page.locator(".CodeMirror-focused")).to_be_visible(timeout=PATIENCE)
    for text in (SHARE.replace("15", "0"), SHARE.replace("15", "1"), "x", SHARE):
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(text)
        assert reader.text("late-share") == text


def test_choices_and_guesses_need_no_python_and_nothing_heavy_comes_unasked(page, reader, address):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address + FIRST, wait_until="networkidle")
    reader.choices("choose-metric", "B").get_by_role("button", name="recall").press("Enter")
    expect(reader.choices("choose-metric", "B").get_by_role("status")).to_contain_text("✗")
    assert "Still to choose: A, C, D, E, F" in reader.verdict("choose-metric")[1]

    guess = page.get_by_label("Your guess").first
    answer = page.get_by_text("Only the sample error.")
    guess.press("Enter")
    expect(answer).to_be_hidden()
    expect(page.locator("blockquote:has(.guess) + details").first).to_be_hidden()
    guess.fill("<b>both</b>")
    guess.press("Enter")
    expect(answer).to_be_visible()
    assert Axe().run(page, context=".choices, .guess, .sidebar-tree").response["violations"] == []
    page.reload()
    expect(page.get_by_text("Your guess: <b>both</b>")).to_be_visible()
    expect(page.get_by_role("button", pressed=True)).to_have_text("recall")
    assert [url for url in asked if "/answering/" in url or url.endswith((".zip", ".whl"))] == []


def test_every_exercise_and_guess_has_its_place(page, address):
    for name in CHAPTERS:
        page.goto(f"{address}chapters/{name}.html")
        chapter = load_chapter(ROOT, name)
        guesses = sum(each.given.count("**Guess first") for each in chapter.with_role(Role.TEXT))
        assert page.locator("form.guess").count() == guesses
        assert page.locator(".answering[data-id]").count() == len(chapter.exercises)
        assert page.locator(".answering .choices").count() == 0  # Each is beside its item.


def test_two_tabs_keep_each_others_answers(page, reader, address):
    other = Reader(page.context.new_page())
    for tab in (reader, other):
        tab.page.goto(address + FIRST)
    reader.write("learn-threshold", "first = 1")
    other.write("alarm-scores", "second = 2")
    other.choose("choose-metric", "A", "recall")
    expect(page.get_by_role("button", pressed=True)).to_have_count(1)
    reader.choose("choose-metric", "B", "recall")
    page.reload()
    assert reader.text("learn-threshold") == other.text("learn-threshold") == "first = 1"
    assert reader.text("alarm-scores") == "second = 2"
    expect(page.get_by_role("button", pressed=True)).to_have_count(2)


@pytest.mark.parametrize(
    "trouble",
    [
        "for (let n = 2 ** 23; n >= 1; n /= 2) try { localStorage.setItem(n, 'x'.repeat(n)) } catch {}",
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('', 'SecurityError') }})",
    ],
    ids=["full", "blocked"],
)
def test_an_answer_that_cannot_be_saved_is_said_and_downloaded(browser, address, tmp_path, trouble):
    with browser.new_context() as context:
        reader = Reader(page := context.new_page())
        page.add_init_script(trouble)
        page.goto(address + FIRST)
        reader.write("answer-the-offer", WORDS)
        expect(reader.block("answer-the-offer").get_by_role("alert")).to_contain_text("Not saved")
        assert cell(nbformat.read(reader.download(tmp_path), 4), "answer-the-offer").source == WORDS


def test_a_site_opened_from_disk_says_how_to_serve_it(browser, site, tmp_path):
    with browser.new_context() as context:
        reader = Reader(page := context.new_page())
        page.goto((site / FIRST).as_uri())
        reader.write("alarm-scores", "mine = 1")
        expect(reader.block("alarm-scores")).to_contain_text("python -m http.server")
        assert "✗" in reader.choose("choose-metric", "B", "recall")
        notebook = nbformat.read(reader.download(tmp_path), 4)
        assert cell(notebook, "alarm-scores").source == "mine = 1"


def test_the_site_carries_the_release(page, site, address, tmp_path):
    assert course("release", tmp_path / "course.zip", cwd=ROOT).returncode == 0
    for name in ("students.html", FIRST):
        page.goto(address + name)
        link = page.locator("article a[href$='course.zip']").first.evaluate("a => a.href")
        assert page.request.get(link).body() == (tmp_path / "course.zip").read_bytes()


def _texts(content):
    """Yield a file's text, or that of every file in it, however a page or a script quotes it."""
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from _texts(archive.read(name))
    else:
        text = html.unescape(content.decode(errors="ignore"))
        yield re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text)


def test_no_file_of_the_site_gives_anything_away(site, pyodide):
    # Python's own files are searched no further, once they are seen to be what their makers made.
    theirs = {path.read_bytes() for path in files_under(pyodide)}
    contents = {path.read_bytes() for path in files_under(site)} - theirs
    assert not leaks("\n".join({text for content in contents for text in _texts(content)}))
    for chapter in (load_chapter(ROOT, name) for name in CHAPTERS):
        markup = (site / f"chapters/{chapter.name}.html").read_text("utf-8")
        found = [json.loads(html.unescape(q)) for q in re.findall('data-question="(.*?)"', markup)]
        for exercise, question in zip(chapter.exercises, found, strict=True):
            if exercise.options:
                shown = set(json.loads(base64.b64decode(question["verdicts"])))
                hidden = set(re.findall(r'"([A-Z])": \{', exercise.checks[-1].source))
                assert hidden and shown == set(question["items"]) - hidden
