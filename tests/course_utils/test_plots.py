import base64
import html
import io
import itertools
import json
import re

import numpy as np
import pytest
from colorspacious import cspace_convert
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image

from course_utils import plots


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "IPython.display.publish_display_data",
        lambda data, metadata: outputs.append(data | (metadata or {})),
    )
    return outputs


def test_alt_text_is_escaped(shown):
    plots.show(plots.figure("Title")[0], 'Errors < 5% are "rare".')
    assert 'alt="Errors &lt; 5% are &quot;rare&quot;."' in shown[0]["text/html"]


def test_a_slider_carries_every_frame_and_starts_at_the_chosen_one(shown):
    plots.explore(
        lambda n: (plots.figure(f"n = {n}")[0], f"With {n}."), [1, 5, 25], label="n", start=5
    )
    markup = shown[0]["text/html"]
    frames = json.loads(html.unescape(re.search(r'data-frames="(.*?)"', markup)[1]))
    assert [frame["alt"] for frame in frames] == ["With 1.", "With 5.", "With 25."]
    assert len({frame["src"] for frame in frames}) == 3
    assert f'<img src="{frames[1]["src"]}" alt="With 5."' in markup


def three_panels(n):
    fig, axes = plots.figure(f"With {n} rows, a title that is too long for a phone", columns=3)
    for place, ax in enumerate(axes):
        ax.plot([1000, 8000], [0, n], label=f"what panel {place} shows, at some length")
        ax.set(title="a long title for one panel", xticks=range(1000, 9000, 2000))
    fig.legend(loc="outside lower center", ncols=3)
    return fig, f"With {n}."


def test_only_the_site_gets_pictures_for_phones(shown, monkeypatch):
    plots.explore(three_panels, [1, 2], label="n")
    monkeypatch.setenv("COURSE_PUBLISHING", "1")
    plots.explore(three_panels, [1, 2], label="n")
    notebook, site = (output["text/html"] for output in shown)
    assert (notebook.count("base64"), site.count("base64")) == (3, 6)
    assert shown[0]["image/png"] == shown[1]["image/png"]


def test_only_slides_get_a_picture_of_a_screens_size_and_shape(shown, monkeypatch):
    plots.show(plots.figure("Tall", height=6)[0], "A tall figure.")
    monkeypatch.setenv("COURSE_PUBLISHING", "1")
    plots.show(plots.figure("Tall", height=6)[0], "A tall figure.")
    (frame,) = shown[1]["slide"]["frames"]
    width, height = Image.open(io.BytesIO(base64.b64decode(frame["src"].split(",")[1]))).size
    assert "slide" not in shown[0] and width == 1920 and 1000 < height <= 1080


def test_a_narrow_figure_keeps_its_words_on_the_paper_at_ten_points(shown, monkeypatch):
    monkeypatch.setenv("COURSE_PUBLISHING", "1")
    fig, alt = three_panels(5)
    plots.show(fig, alt)
    assert fig.get_figwidth() * 72 <= 390
    assert {text.get_fontsize() for text in fig.findobj(Text) if text.get_text()} == {10}
    (legend,) = fig.legends
    assert len(legend.get_texts()) == 3
    drawn = fig.get_tightbbox()
    assert 0 <= drawn.x0 and drawn.x1 <= fig.get_figwidth()


def test_a_figure_that_is_reused_for_each_frame_gets_no_wrong_picture(shown, monkeypatch):
    monkeypatch.setenv("COURSE_PUBLISHING", "1")
    fig, ax = plots.figure("One figure")
    plots.explore(lambda n: (ax.axvline(n).figure, f"With {n}."), [1, 2], label="n")
    assert "<picture" not in shown[0]["text/html"]


def as_seen(colour, deficiency="deuteranomaly", severity=0):
    """Return a colour's place in CAM02-UCS, where equal distances look equally large."""
    eye = {"name": "sRGB1+CVD", "cvd_type": deficiency, "severity": severity}
    seen = np.clip(cspace_convert(to_rgb(colour), eye, "sRGB1"), 0, 1)
    return cspace_convert(seen, "sRGB1", "CAM02-UCS")


@pytest.mark.parametrize("name", ["red", "orange", "green", "blue", "purple", "grey"])
def test_a_colour_is_what_people_call_it(name):
    """The names are those of the xkcd colour survey, which Matplotlib carries."""
    words = ["red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "grey", "black"]
    ours = as_seen(getattr(plots, name.upper()))
    assert min(words, key=lambda word: np.linalg.norm(ours - as_seen(f"xkcd:{word}"))) == name


@pytest.mark.parametrize(
    ("deficiency", "least"), [("protanomaly", 14), ("deuteranomaly", 14), ("tritanomaly", 11)]
)
def test_colour_blind_readers_can_tell_every_two_colours_apart(deficiency, least):
    names = ["TRUTH", "BLUE", "ORANGE", "GREEN", "RED", "PURPLE", "SKY", "GREY"]
    seen = {name: as_seen(getattr(plots, name), deficiency, 100) for name in names}
    pairs = itertools.combinations(names, 2)
    assert [(a, b) for a, b in pairs if np.linalg.norm(seen[a] - seen[b]) < least] == []
