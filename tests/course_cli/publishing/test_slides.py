"""`course slides`: what a deck holds, and what a lecturer sees of it."""

import re

import pytest
from bs4 import BeautifulSoup
from filelock import FileLock
from helpers import (
    CHAPTERS,
    HOMEWORK,
    ROOT,
    assert_refused,
    course,
    leaks,
    write_course,
    write_files,
)
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from course_cli.chapter.model import load_chapter
from course_cli.publishing.slides.excerpts import aims
from course_cli.publishing.slides.votes import with_options

START = r"""# 7. Coins

A coin lands heads ten times. Is it bent? Read on to learn more.

By the end you will be able to toss a coin, and count heads, tails and edges.

## Tossing

We toss a fair coin a great many times, and write down what comes up on each of the tosses.

> **Guess first.** We toss it twice. How often are both heads: about 25%, 50% or 75% of the time?

<details><summary>Show the answer</summary>

About a quarter. There are four pairs.

</details>

A run of heads is a **streak**. With $k$ tosses, its chance is

$$p = 2^{-k}.$$

A remark for the speaker. That makes it **rare**.

<!-- slide: -->

- A list for the speaker.

<!-- slide: Coins have no memory. -->

A long way of saying so.

<details><summary>Stuck?</summary>

A loose hint.

</details>"""
SLIDER = """from course_utils import plots
plots.explore(lambda k: (plots.figure(f"{k}")[0], f"A streak of {k}."), [2, 4, 8], label="Tosses", start=4)"""
EXERCISE = """### Exercise 7.1: squares (2 points)

Return the first squares.

<details><summary>Hint 1</summary>

Multiply each by itself.

</details>"""
END = """> **Stop here until you have decided.**

## The verdict

<details><summary>Show it</summary>

**It was bent.** Somebody sat on it.

</details>

![The coin](attachment:coin.gif)

## A short cut

<!-- no more slides in this section -->

### In one line

Square each number.

## What to remember

Count the tosses. Streaks happen. They prove little."""
GLOSSARY = "Rare\n: Seldom seen. It proves nothing. [Chapter 7](../notebooks/coins.ipynb#Tossing)\n"


def slides_of(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser").select(".slides > section")


def text(element):
    return " ".join(element.get_text(" ").split())


def bodies(slides, kind):
    return [text(body) for slide in slides for body in slide.select(f".is-{kind} .body")]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """The first deck of a small course."""
    folder = tmp_path_factory.mktemp("coins")
    cells = [new_markdown_cell(START), new_code_cell(SLIDER), new_markdown_cell(EXERCISE)]
    end = new_markdown_cell(END, attachments={"coin.gif": {"image/gif": "R0lGODlh"}})
    write_course(folder, "coins", [*cells, *HOMEWORK[2:4], *HOMEWORK[8:], end])
    about = 'title = "Luck <b>& skill"\ninstructor = "A. Teacher"'
    write_files(folder, {"course.toml": about, "docs/glossary.md": GLOSSARY})
    result = course("slides", cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder / "slides" / "coins.html"


def test_each_part_of_a_chapter_gets_its_slide(small):
    slides = slides_of(small)
    kinds = [slide.div["class"][1].removeprefix("is-") for slide in slides]
    assert " ".join(kinds) == (
        "title opening points section vote answer formula figure exercise exercise pause"
    )
    assert text(slides[0].div).startswith("Luck <b>& skill 7. Coins Part 1 A. Teacher")
    assert bodies(slides, "opening") == ["A coin lands heads ten times. Is it bent?"]
    assert "quarter" not in text(slides[4].div) and len(slides[4].select(".options li")) == 3
    assert "About a quarter" in bodies(slides, "answer")[0]
    assert slides[6].select(".formula math") and "streak" in bodies(slides, "formula")[0]
    assert bodies(slides, "formula")[0].endswith("Rare. Seldom seen. Coins have no memory.")
    for prose in ["A remark for the speaker.", "A list for the speaker.", "the first squares"]:
        assert any(prose in text(slide.aside) for slide in slides)
        assert not any(prose in text(slide.div) for slide in slides)


def test_no_answer_hint_or_spoiler_is_anywhere_in_the_file(small):
    sequel = small.with_name("coins-part-2.html")
    first, second = small.read_text("utf-8"), sequel.read_text("utf-8")
    for secret in [
        "i * i",
        "130473266",
        "Pythagoras",
        "Multiply each",
        "A loose hint",
        "Square each",
    ]:
        assert secret not in first + second
    assert "Somebody sat" not in first and "The verdict" not in first
    assert bodies(slides_of(sequel), "quote") == ["Somebody sat on it."]
    assert slides_of(sequel)[2].img["src"] == "data:image/gif;base64,R0lGODlh"
    points = [text(point) for point in slides_of(sequel)[-1].select(".body li")]
    assert points == ["Count the tosses.", "Streaks happen. They prove little."]


def test_what_cannot_be_written_is_refused(small, tmp_path):
    folder = small.parents[1]
    write_files(tmp_path, {"coins.html": "my own page"})
    assert_refused(course("slides", "--out", tmp_path, cwd=folder), "coins.html", "not a deck")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my own page"]
    assert_refused(course("slides", "dice", cwd=folder), "dice")


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("Will it miss less often?", ["Yes", "No"]),
        ("Is it nearest to 0, 0.014 or 1,000?", ["0", "0.014", "1,000"]),
        ("How many will: about 95%, 85% or 65%?", ["about 95%", "about 85%", "about 65%"]),
        ("Is 7 best by the MAE, by the MSE, or by both?", ["by the MAE", "by the MSE", "by both"]),
        ("How often: once in 100, in 20 or in 4?", ["once in 100", "once in 20", "once in 4"]),
        ("Which is it: $f(a, b)$ or $g$?", ["$f(a, b)$", "$g$"]),
        ("Does it go up or down?", ["up", "down"]),
        ("Is it the same, wider or narrower?", []),
        ("Is it always, usually, or half of the time?", []),
        ("Does it rise? Does it fall?", []),
        ("What happens?", []),
    ],
)
def test_a_vote_has_options_only_if_they_are_certain(question, options):
    assert with_options(question, None)[1] == options
    assert with_options(question, "up | down")[1] == ["up", "down"]


def test_a_list_within_an_aim_stays_whole():
    listed = "measure bias, give the training, validation and test sets a job, and say why."
    expected = ["measure bias", "give the training, validation and test sets a job", "say why"]
    assert aims(listed) == expected


@pytest.fixture
def show(browser):
    """Open a deck as a file. It may ask for nothing but itself."""
    faults, opened = [], []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    def show(path):
        opened.append(path.as_uri())
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.goto(path.as_uri())
        page.wait_for_selector("body.fitted")
        return page

    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.route(lambda url: not url.startswith(tuple(opened)), refuse)
        yield show
    assert faults == []


@pytest.mark.slow
def test_a_lecturer_moves_a_slider_from_either_window(show, small):
    page = show(small)
    for _ in range(7):
        page.keyboard.press("PageDown")
    picture = page.locator(".present img:visible")
    expect(picture).to_have_attribute("alt", "A streak of 4.")
    page.keyboard.press("ArrowUp")
    expect(picture).to_have_attribute("alt", "A streak of 8.")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    speaker = opened.value
    copy = speaker.frame_locator("#current-slide iframe")
    expect(copy.locator(".present img:visible")).to_have_attribute(
        "alt", "A streak of 8.", timeout=60_000
    )
    copy.locator(".present input").fill("0")
    expect(picture).to_have_attribute("alt", "A streak of 2.")
    page.keyboard.press("PageDown")
    expect(speaker.locator(".speaker-controls-notes")).to_contain_text("Return the first squares")


@pytest.mark.slow
def test_the_handout_has_no_notes_and_keeps_the_answers_for_the_end(show, small):
    page = show(small)
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    assert "for the speaker" not in printed
    assert printed.index("both heads") < printed.index("Stop here") < printed.index("a quarter")
    expect(page.locator("img:visible")).to_have_count(1)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 2


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    """The course's own. The lock lets them and the site run each lesson once between them."""
    folder = tmp_path_factory.mktemp("decks")
    (ROOT / ".site-cache").mkdir(exist_ok=True)
    with FileLock(ROOT / ".site-cache" / "lock"):
        result = course("slides", "--out", folder, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    return folder


# What is wrong with each slide, at 1280 by 720.
FAULTS = """() => Reveal.getSlides().flatMap((slide, place) => {
  Reveal.slide(place);
  const body = slide.querySelector(".body"), room = body.getBoundingClientRect(), faults = [];
  const isOutside = ({ left, top, right, bottom }) =>
    left < room.left - 2 || top < room.top - 2 || right > room.right + 2 || bottom > room.bottom + 2;
  const parts = [...body.querySelectorAll("p, li, table, pre, math, img, label, figcaption")].filter(e => e.checkVisibility());
  if (room.bottom > 720 || parts.some(e => isOutside(e.getBoundingClientRect()) || e.matches("pre") && e.scrollWidth > e.clientWidth))
    faults.push("overflows");
  if (parts.some(e => parseFloat(getComputedStyle(e).fontSize) < 24)) faults.push("has small type");
  if ([...body.querySelectorAll("img")].some(e => e.clientHeight < 400)) faults.push("has a small figure");
  if (!parts.length && !slide.querySelector(".is-title, .is-pause")) faults.push("is empty");
  if ((body.innerText.match(/[A-Za-z][\\w'-]+/g) ?? []).length > 85) faults.push("is a wall of text");
  return faults.map(fault => `Slide ${place + 1} ${fault}`);
})"""


@pytest.mark.slow
@pytest.mark.parametrize("name", CHAPTERS)
def test_every_slide_of_the_course_can_be_read(show, decks, name):
    paths = sorted(decks.glob(f"{name}*.html"))
    for path in paths:
        assert show(path).evaluate(FAULTS) == [], path.name
    slides = [slide for path in paths for slide in slides_of(path)]
    source = "\n".join(cell.source for cell in load_chapter(ROOT, name).cells)
    headings = [text(heading) for slide in slides for heading in slide.select(".slide h2")]
    assert headings.count("Guess first") == source.count("**Guess first.**")
    assert len(bodies(slides, "opening")) == 1
    sliders = [slider for slide in slides for slider in slide.select(".is-figure input")]
    assert len(sliders) >= source.count("plots.explore(")


@pytest.mark.slow
def test_the_courses_decks_hold_no_answer_and_no_hint(decks):
    found = " ".join(text(slide) for path in decks.iterdir() for slide in slides_of(path))
    assert leaks(found) == []
    source = "\n".join(c.source for name in CHAPTERS for c in load_chapter(ROOT, name).cells)
    hints = re.findall(r"<summary>Hint.*?</summary>\s*([^`$*\n]{50,})", source)
    assert len(hints) > 50 and [hint for hint in hints if hint.strip() in found] == []
