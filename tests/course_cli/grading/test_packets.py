"""Assistants mark offline, and their files are taken back."""

import json

import pytest
from helpers import WITH_RUBRIC, assert_refused
from marking import SCREEN, Tab

pytestmark = pytest.mark.slow


@pytest.fixture
def room(classroom):
    classroom.chapter = classroom.write("hw", WITH_RUBRIC)
    classroom.grade(
        {
            f"surname{i}_{i}_10_surname.ipynb": classroom.notebook(why=f"View {i}. </script> $x$")
            for i in range(4)
        }
    )
    assert classroom.command("review", "hw", "--split", "ann, bo").returncode == 0
    return classroom


@pytest.fixture
def opened(room, browser):
    with browser.new_context(viewport=SCREEN, offline=True) as context:
        yield lambda marker: Tab(context, (room.into / f"hw/packets/hw-{marker}.html").as_uri())


def saved(tab, path):
    with tab.page.expect_download() as download:
        tab.click("Save my marks")
    download.value.save_as(path)
    assert not tab.errors and len(tab.requests) == 1
    return path


def whose(tab):
    number = tab.text("#answer").split()[1][0]
    return f"surname{number}_{number}"


def test_two_assistants_mark_the_class(room, opened):
    assert "surname" not in (room.into / "hw/packets/hw-ann.html").read_text("utf-8")
    opened("ann").keys("1", "c", *"Thin.", "Enter").page.close()
    ann = opened("ann")
    assert "(1 left)" in ann.text("#tabs") and "in no saved file" in ann.text("#saved")
    ann.keys("2", "r", "1", "Enter")
    bo = opened("bo").keys("+", "Enter", "+", "3", "z")
    files = [saved(ann, room.folder / "ann.json"), saved(bo, room.folder / "bo.json")]
    said = room.command("review", "hw", "--merge", *files).stdout
    assert "ann: 2 over 2 marked" in said and "bo: 5 over 2 marked" in said
    assert sorted(row["why"] for row in room.grades().values()) == ["1", "3", "5", "5"]
    assert "Thin." in room.feedback(whose(ann))

    revised = saved(ann.keys("3"), room.folder / "revised.json")
    assert "1 replace their own" in room.command("review", "--merge", revised).stdout
    assert "1 here already; 1 are older" in room.command("review", "--merge", files[0]).stdout
    assert room.grades()[whose(ann)]["why"] == "4"


def test_a_differing_mark_waits_for_the_instructor(room, opened, browser):
    ann = opened("ann").keys("+")
    first = whose(ann)
    second = whose(ann.keys("Enter", "+"))
    file = saved(ann, room.folder / "ann.json")
    room.grade({f"{second}_11_hw.ipynb": room.notebook(why="A new view.")})
    with room.review(browser) as review:
        tab = review.tab().give(first, "Why?", 2)
        said = room.command("review", "hw", "--merge", file).stdout
        assert (
            "1 differ from a mark that stands" in said
            and "1 are for answers that have changed" in said
        )
        rows = room.grades()
        assert (rows[first]["status"], rows[first]["why"], rows[second]["why"]) == (
            "review",
            "2",
            "",
        )
        tab.click("Needs you").click("Use theirs")
        tab.give(first, "Why?", 3)
    assert "2 here already" in room.command("review", "hw", "--merge", file).stdout
    assert (room.grades()[first]["status"], room.grades()[first]["why"]) == ("graded", "3")


def test_a_packet_in_two_tabs_and_on_another_computer(room, opened, browser):
    one, other = opened("ann"), opened("ann")
    one.keys("2")
    other.page.keyboard.press("1")
    assert other.click("Keep theirs").text("#total").startswith("3 of 5")
    file = saved(one, room.folder / "ann.json")
    with browser.new_context() as elsewhere:
        tab = Tab(elsewhere, one.page.url)
        with tab.page.expect_navigation():
            tab.page.locator("[type=file]").set_input_files(file)
        assert tab.wait().text("#total").startswith("3 of 5")


def test_a_wrong_file_merges_nothing(room, opened):
    good = saved(opened("ann").keys("+"), room.folder / "ann.json")
    marks, bad = json.loads(good.read_text()), room.folder / "bad.json"
    stranger = marks["marks"][0] | {"student": "NOBODY"}
    for content, cause in [
        (good.read_text()[:90], "not a file of marks"),
        ((room.into / "hw/packets/hw-bo.html").read_text("utf-8"), "Save my marks"),
        (json.dumps(marks | {"chapter": "hw2"}), "is for hw2"),
        (json.dumps(marks | {"folder": "other"}), "another grading folder"),
        (json.dumps(marks | {"marks": [stranger]}), "someone who is not"),
    ]:
        bad.write_text(content, "utf-8")
        assert_refused(room.command("review", "hw", "--merge", good, bad), "bad.json", cause)
    assert_refused(room.command("review", "hw", "--split", "../ann"), "plain names")
    room.command("export")
    assert {row["to_mark"] for row in room.grades().values()} == {"1"}
