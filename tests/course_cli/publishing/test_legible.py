"""On every page, nothing misleads or is too small to read, on a phone or at a desk."""

import json
import re

import numpy as np
import pytest
from bs4 import BeautifulSoup
from course_text import PAGES
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

# Everything that is wider than its box, and whether it says so and takes the keyboard.
CUT_OFF = """() => [...document.querySelectorAll("html, .content, article *")]
  .filter(e => e.clientWidth > 1 && e.scrollWidth > e.clientWidth + 1 && !e.closest(".answering"))
  .filter(e => e.matches("html") || getComputedStyle(e).overflowX !== "visible")
  .map(e => ({
    text: e.textContent.slice(0, 60),
    tag: e.localName,
    told: getComputedStyle(e, "::before").content.includes("Scroll") && e.tabIndex === 0,
  }))"""
WRAPPED_LINES = r"""all => all.filter(pre => pre.textContent.trim().includes("\n")).flatMap(pre => {
  const texts = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT), wrapped = [], range = new Range();
  while (texts.nextNode()) for (const line of texts.currentNode.data.matchAll(/.+/g)) {
    range.setStart(texts.currentNode, line.index);
    range.setEnd(texts.currentNode, line.index + line[0].length);
    if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) wrapped.push(line[0]);
  }
  return wrapped;
})"""
# Pictures have 140 pixels to the inch. The narrow ones have text of 10 points, the wide of 9 or more.
TEXT_PIXELS = """all => Promise.all(all.map(async img => {
  await img.decode();
  if (img.closest(".practice")) return 11 / 72 * img.clientWidth / 4.5; // 11 points on 4.5 inches.
  const points = img.currentSrc === img.src ? 9 : 10;
  return points / 72 * 140 * img.clientWidth / img.naturalWidth;
}))"""


def open_at(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("""async () => {
      for (const details of document.querySelectorAll("details")) details.open = true;
      await document.fonts.ready;
      for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    }""")
    page.wait_for_load_state("networkidle")


@pytest.mark.parametrize("name", PAGES)
def test_at_each_width(page, address, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(address + name)
    for width in (390, 700, 1280):
        open_at(page, width)
        cut_off = page.evaluate(CUT_OFF)
        assert [block for block in cut_off if not block["told"]] == []
        assert page.locator(".wide").count() == len(cut_off)
        assert [block for block in cut_off if block["tag"] == "picture"] == []
        assert width < 1280 or cut_off == []
        for line in page.locator(".cell_output pre").evaluate_all(WRAPPED_LINES):
            assert "  " not in line and re.search(r"[a-z]+ [a-z]+ [a-z]+", line), line
        assert min(page.locator("article img").evaluate_all(TEXT_PIXELS), default=10) >= 10
        if width == 700:
            for _ in range(8):
                page.keyboard.press("Tab")
                assert page.locator(":is(.sidebar-drawer, .toc-drawer) :focus").count() == 0
            assert page.locator(":is(.sidebar-drawer, .toc-drawer) a:visible").count() == 0


def test_a_slider_on_a_phone_changes_the_narrow_picture(page, address):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(address)
    slider = page.get_by_role("slider")
    slider.press("End")
    last = json.loads(slider.get_attribute("data-frames"))[-1]
    expect(page.locator(".explorable img")).to_have_js_property(
        "currentSrc", address + last["narrow"]
    )


def test_the_keyboard_enters_and_leaves_a_menu(page, address):
    page.set_viewport_size({"width": 700, "height": 800})
    page.goto(address + "chapters/04-intervals.html")
    for button, drawer in [
        ("nav-overlay-icon", "sidebar-drawer"),
        ("toc-header-icon", "toc-drawer"),
    ]:
        page.locator(f"label.{button}").press("Enter")
        expect(page.locator(f".{drawer} :focus")).to_be_in_viewport()
        page.keyboard.press("Escape")
        expect(page.locator(f"label.{button}")).to_be_focused()


HUES = {"red": (-12, 12), "orange": (20, 48), "green": (120, 175), "blue": (190, 230), "purple": (260, 300)}  # fmt: skip
COLOUR_WORD = re.compile(rf"\b({'|'.join(HUES)})\b")


def colours_in(path):
    hue, saturation, _ = np.asarray(Image.open(path).convert("RGB").convert("HSV")).T
    degrees = hue[saturation > 60] * (360 / 255)
    return {word for word, (a, b) in HUES.items() if np.sum((degrees - a) % 360 <= b - a) > 60}


def test_a_colour_that_the_text_names_is_in_the_figure_beside_it(site):
    named = 0
    for path in [site / "index.html", *site.glob("chapters/*.html")]:
        article = BeautifulSoup(path.read_text("utf-8"), "html.parser").article
        for element in article.select("p, img"):
            words = set(COLOUR_WORD.findall(element.get("alt", element.get_text()).lower()))
            beside = [element.find_previous("img"), element.find_next("img")]
            pictures = []
            for img in (
                filter(None, [element] if element.name == "img" else beside) if words else []
            ):
                pictures.append(img["src"])
                if figure := img.find_parent(class_="explorable"):
                    pictures += [frame["src"] for frame in json.loads(figure.input["data-frames"])]
            named += len(words)
            found = set().union(*(colours_in(path.parent / picture) for picture in pictures))
            assert words <= found, (path.name, element.get_text()[:80])
    assert named > 30
