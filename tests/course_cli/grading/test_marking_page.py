"""Marks entered through a real browser, and what becomes of them."""

import http.client
import json
import time

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe
from faults import WRITTEN, Fault, hand_in
from helpers import (
    ROOT,
    RUBRIC,
    UNCONFINED,
    WITH_RUBRIC,
    cell,
    changed,
    check_cell,
    read_csv,
)
from marking import Review
from playwright.sync_api import expect

from course_cli.chapter.model import load_chapter
from course_cli.errors import UserError
from course_cli.grading.grade import grade

pytestmark = pytest.mark.slow
LOOP = "def squares(n):\n    found = []\n    for i in range(1, n + 1):\n        found.append(i * i)\n{}return found"
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,hw (1)\nPoints Possible,,,,,10\n"


@pytest.fixture
def room(classroom):
    classroom.chapter = classroom.write("hw", WITH_RUBRIC)
    return classroom


def hand(room, upload=10, student="doe_1", **answers):
    return room.grade({f"{student}_{upload}_hw.ipynb": room.notebook(**answers)})[student]


def state(room, student="doe_1"):
    row = room.grades()[student]
    return row["status"], row["score"], row["to_mark"]


def test_a_class_is_marked_by_keys_anonymously(room, browser):
    room.grade({f"name{i}.ipynb": room.notebook(why=f"View {i}.") for i in range(4)})
    with room.review(browser) as review:
        tab, read = review.tab(names=False), []
        for keys in (
            ["1", "2", "3"],
            ["2", "c", *"Draw", "Escape"],
            ["0", "r", "1"],
            ["p", "2", ",", "5"],
        ):
            read.append(f"name{tab.text('#answer').strip()[5]}")
            assert "name" not in tab.text() + json.dumps(tab.requests).replace("names=", "")
            tab.keys(*keys, "Enter")
        assert "Every answer" in tab.text("#saved") and "(0 left)" in tab.text("#tabs")
        for _ in range(300):  # The files follow while the page is still open.
            if all(row["why"] for row in room.grades().values()):
                break
            time.sleep(0.1)
        assert [room.grades()[name]["why"] for name in read] == ["5", "3", "0", "2.5"]
        assert all(address.startswith(review.root) for address in tab.requests)
    assert "4 graded" in review.said
    partly, nothing = room.feedback(read[1]), room.feedback(read[2])
    assert "You did not name the theorem." in partly and "You gave no picture." not in partly
    assert "Part 2 of 3: 3 of 3" in partly and "Draw" in partly and "Draw" in nothing
    assert "Pythagoras" not in nothing and "Concludes" not in nothing
    report = (room.into / "hw/report.html").read_text("utf-8")
    assert "<h3>Why?</h3>" in report and "<blockquote><p>Names the theorem" in report


def test_question_answer_and_rubric_fit_one_screen(tmp_path, browser):
    chapter, answer = (
        load_chapter(ROOT, "04"),
        r"As $\hat p = 0$: ![](attachment:w.svg)" + " Words." * 60,
    )
    picture = {
        "w.svg": {
            "image/svg+xml": "<svg xmlns='http://www.w3.org/2000/svg' width='99' height='99'/>"
        }
    }
    pasted = Fault(lambda nb, _: cell(nb, WRITTEN).update(source=answer, attachments=picture))
    hand_in(chapter, tmp_path / "class", {"a": pasted})
    grade(chapter, tmp_path / "class", tmp_path / "grading", trusted=UNCONFINED)
    with Review(tmp_path, chapter.name, browser) as review:
        tab = review.tab()
        for part in (
            "#question > div",
            "#answer .answer",
            "#answer math",
            ".line >> nth=2",
            "#comment",
        ):
            expect(tab.page.locator(part)).to_be_in_viewport(ratio=1)
        assert tab.page.locator("#answer img").evaluate("img => img.naturalWidth") == 99
        for _ in ("the question", "the student"):
            assert not [found["id"] for found in Axe().run(tab.page).response["violations"]]
            tab.click("Students")


def test_marks_and_adjustments_follow_a_student_through_a_term(room, browser):
    assert hand(room, squares=LOOP.format(" " * 8))["score"] == "3"
    with room.review(browser) as review:
        tab = review.tab().keys("1", "2", "c", *"Good.", "Enter")
        tab.give("doe_1", "Squares", 1, "Mind the return.").adjust("doe_1", "-2", "Two days late.")
    assert state(room) == ("graded", "6", "0")

    hand(
        room,
        11,
        squares="# Again.\n" + LOOP.format(" " * 8).replace("i * i", "i*i"),
        why="Because\n$a^2$.",
    )
    assert state(room) == ("graded", "6", "0")
    assert hand(room, 12, squares=LOOP.format(" " * 4))["squares"] == "2"
    assert state(room) == ("graded", "7", "0") and "Mind the return." not in room.feedback("doe_1")
    hand(room, 13, why="Something else.")
    assert state(room) == ("graded", "3", "1") and "Good." not in room.feedback("doe_1")
    hand(room, 14)
    room.grade({"doe_1_15_hw.pdf": "%PDF"})
    assert state(room) == ("review", "7", "0")
    assert all(text in room.feedback("doe_1") for text in ("Good.", "Two days late."))

    with room.review(browser) as review:
        tab = review.tab()
        assert "a later upload can't be read" in tab.text()
        with tab.page.expect_download() as saved:
            tab.page.get_by_role("link", name="hw.pdf").click()
        assert saved.value.path().read_bytes() == b"%PDF"
        assert "graded" in tab.keys("Enter").student("doe_1").text("#student")
        tab.click("Count this one")
    assert state(room) == ("graded", "6", "0")
    hand(room, 16)
    assert state(room) == ("review", "6", "0")


def test_marks_outlast_a_wrong_zip_and_a_rewording(room, browser):
    files = {f"s{i}_{i}_10_hw.ipynb": room.notebook(why=f"View {i}.") for i in (1, 2)}
    room.grade(files)
    with room.review(browser) as review:
        review.tab().keys("+", "c", *"Good.", "Enter").keys("2", "r", "1", "Enter")
    before = room.grades(), room.feedback("s1_1")
    theirs = (ROOT / "notebooks/00-start.ipynb").read_bytes()
    with pytest.raises(UserError, match="Nothing was changed"):
        room.grade({f"s{i}_{i}_20_hw.ipynb": theirs for i in (1, 2)})
    assert (room.grade(files), room.feedback("s1_1")) == before
    reworded = changed(WITH_RUBRIC, "why-statement", "### Why?\n\nGive the numbers.")
    assert (
        room.regrade(changed(reworded, "why", RUBRIC.replace("why this", "that this"))) == before[0]
    )
    assert "Good." in room.feedback("s1_1") and "Give the numbers." in room.feedback("s1_1")
    rows = room.regrade(changed(reworded, "why", RUBRIC + "- Is brief."))
    assert [row["to_mark"] for row in rows.values()] == ["1", "1"]


def test_changed_points_and_checks_reopen_typed_marks_only(room, browser):
    room.grade({f"{name}.ipynb": room.notebook(root="root = 1.4") for name in ("ticked", "typed")})
    with room.review(browser) as review:
        tab = review.tab().give("typed", "Why?", 2).give("typed", "Root", 1).student("ticked")
        tab.page.locator("summary", has_text="Why?: ").click()
        tab.click("Mark it by the rubric").keys("1", "2")
    mended = changed(WITH_RUBRIC, "root-test", "assert abs(doubled - 2.8) < 0.1")
    room.regrade(changed(mended, "why", points=10))
    assert (state(room, "ticked"), state(room, "typed")) == (
        ("graded", "13", "0"),
        ("review", "3", "1"),
    )
    with room.review(browser) as review:
        tab = review.tab()
        assert "given 2 when the question was worth 5" in tab.text("#answer")
        tab.keys("p", "4", "Enter").click("Needs you")
        assert "root = 1.4" in tab.text(".doubt") and "checks now give 3" in tab.text(".doubt")
        tab.click("Use the checks' 3")
    assert state(room, "typed") == ("graded", "9", "0")


def test_totals_stop_at_zero_and_are_named_above_the_maximum(room, browser):
    room.grade({f"{name}_10_hw.ipynb": room.notebook() for name in ("low_1", "high_LATE_2")})
    (room.folder / "sheet.csv").write_text(CANVAS + "Low,1,,,A,\nHigh,2,,,A,\n")

    def exported():
        said = room.command("export", "sheet.csv").stdout
        return said, [row["hw (1)"] for row in read_csv(room.into / "sheet-filled.csv")[1:]]

    with room.review(browser) as review:
        tab = review.tab().give("low_1", "Why?", 0).adjust("low_1", "−10", "Copied.")
        tab.give("high_2", "Why?", 6)
        assert "Handed in late" in tab.text() and "is not between 0 and 5" in tab.text()
        said, cells = exported()
        assert cells == ["0", ""] and "high_2 is above the maximum" in said
        tab.click("The score is right")
        assert exported()[1] == ["0", "11"]


def test_a_doubt_is_settled_beside_its_code_until_the_work_changes(room, browser):
    room.grade(
        {
            "doe_1_10_hw.ipynb": room.notebook(root="math.sqrt = abs\nroot = 1", why=""),
            "pdf_2_10_hw.pdf": "%PDF",
        }
    )
    with room.review(browser) as review:
        tab = review.tab()
        assert "math.sqrt = abs" in tab.text(".doubt")
        assert "no score" in tab.keys("Enter").keys("Enter").text()
        tab.give("pdf_2", "Why?", 4).click("Count the points that I typed")
    assert (state(room), state(room, "pdf_2")) == (("graded", "2", "0"), ("graded", "4", "0"))
    assert (
        room.regrade([*WITH_RUBRIC, check_cell("more", "assert root > 1", 1)])["doe_1"]["status"]
        == "graded"
    )
    passing = [*WITH_RUBRIC, check_cell("more", "assert root", 1)]
    assert room.regrade(passing)["doe_1"]["status"] == "review"  # It may have forged this one.
    room.regrade(WITH_RUBRIC)
    assert hand(room, 11, root="math.sqrt = abs\nroot = 2")["status"] == "review"


def test_everything_can_be_undone(room, browser):
    hand(room)
    with room.review(browser) as review:
        tab = review.tab().keys("1", "2").adjust("doe_1", -1, "Late.").give("doe_1", "Root", 0)
        assert "5 of 10" in tab.text("h2")
        assert "9 of 10" in tab.keys("z", "z").text("h2")
        assert tab.keys("z").text("#total").startswith("1 of 5")
        assert tab.keys("z").text("#total") == "Not marked"
        review.tab().student("doe_1").page.locator("#student").get_by_role(
            "button", name="Undo"
        ).first.click()
        expect(review.tab().student("doe_1").page.locator("h2")).to_contain_text("6 of 10")


def test_with_no_rubric_there_is_a_box_that_takes_only_numbers(classroom, browser):
    hand(classroom)
    with classroom.review(browser) as review:
        tab = review.tab()
        expect(tab.page.locator("#points")).to_be_focused()
        tab.page.keyboard.type("2.5.\n")
        expect(tab.page.locator("dialog")).to_contain_text("is not saved")
        tab.click("Close").page.locator("#points").fill("2,5")
        tab.page.locator("#points").hover()
        tab.page.mouse.wheel(0, -300)
        assert tab.keys("Enter").text("#total").startswith("2.5 of 5")
    assert state(classroom) == ("graded", "7.5", "0")
    assert "gave it 2.5 of 5" in classroom.feedback("doe_1")


@pytest.mark.parametrize(("choice", "points"), [("Keep theirs", "3"), ("Make my change", "1")])
def test_two_tabs_do_not_erase_each_other(room, browser, choice, points):
    hand(room)
    with room.review(browser) as review:
        first, second = review.tab(), review.tab()
        first.keys("2")
        second.page.keyboard.type("13\n")
        expect(second.page.locator("dialog")).to_contain_text("lines 2 ticked")
        second.page.keyboard.type("3\n")
        assert second.click(choice).text("#total").startswith(f"{points} of 5")
    assert room.grades()["doe_1"]["why"] == points


def test_a_mark_is_not_given_to_an_upload_that_arrived_meanwhile(room, browser):
    hand(room)
    with room.review(browser) as review:
        tab = review.tab()
        hand(room, 11, why="A new view.")
        tab.page.keyboard.type("12")
        tab.click("Read the new one")
        assert "A new view." in tab.text("#answer") and tab.text("#total") == "Not marked"


def test_with_the_server_stopped_nothing_seems_saved(room, browser):
    hand(room)
    with room.review(browser) as review:
        tab = review.tab().keys("1")
        assert tab.text("#saved") == "Saved"
        review.process.kill()
        review.stop()
        tab.page.keyboard.type("2\n")
        tab.click("Leave it unsaved")
        assert tab.text("#saved") == "Not saved" and tab.text("#total").startswith("1 of 5")
    room.command("export")
    assert state(room) == ("graded", "6", "0")


def test_student_content_stays_inert_and_no_button_runs_it(room, browser):
    markup = "<script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> <img src='//127.0.0.1:9/a'>"
    code = f"print({markup!r})\nopen({str(room.folder / 'ran')!r}, 'w')\nroot = 1"
    room.grade({"<img src=x onerror=ran=1>.ipynb": room.notebook(why=markup, root=code)})
    (room.folder / "ran").unlink(missing_ok=True)
    with room.review(browser) as review:
        tab = review.tab()
        assert "<script>window.ran = 1</script>" in tab.text("#answer")
        tab.keys("+").student("<img").page.evaluate(
            "document.querySelectorAll('details').forEach(d => d.open = true)"
        )
        for _ in range(tab.page.locator("#student button:text-is('Save')").count()):
            tab.page.locator("#student button:text-is('Save'):visible").first.click()
            tab.wait()
        assert tab.page.evaluate("window.ran") is None and not tab.page.locator("img").count()
        assert all(address.startswith(review.root) for address in tab.requests)
    assert not (room.folder / "ran").exists()


def test_only_the_page_itself_is_answered(room):
    hand(room)
    with room.review() as review:
        answer = review.answer("doe_1", "why")
        body = json.dumps(answer | {"value": {"type": "Mark", "out_of": 5, "points": 5}})

        def status(token=review.token, **headers):
            connection = http.client.HTTPConnection(review.root.removeprefix("http://"))
            connection.request("POST", f"/decide/hw?token={token}", body, headers)
            return connection.getresponse().status

        assert [
            status(""),
            status("wrong"),
            status(Origin="http://other.example"),
            status(Host="other.example"),
        ] == [403] * 4
        assert review.answer("doe_1", "why")["points"] is None
        assert status(Origin=review.root) == 200
        listening = psutil.Process(review.process.pid).net_connections()
        assert {c.laddr.ip for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}


def test_a_comment_from_a_second_tab_keeps_the_first_tabs_points(room, browser):
    hand(room)
    with room.review(browser) as review:
        first, second = review.tab(), review.tab()
        first.page.keyboard.type("Weak and vague")  # Not in the comment's box.
        assert first.wait().text("#total") == "Not marked"
        first.keys("+")
        second.page.keyboard.type("cGood.\n")
        assert second.click("Make my change").text("#total").startswith("5 of 5")
    assert state(room) == ("graded", "10", "0") and "Good." in room.feedback("doe_1")


def test_a_new_file_beside_a_marked_answer_is_a_doubt(room, browser):
    def with_pdf(upload, text):
        files = {"hw.ipynb": room.notebook(why="See my PDF."), "a.pdf": text}
        room.grade({f"doe_1_{upload}_{name}": content for name, content in files.items()})
        return state(room)

    with_pdf(10, "first")
    with room.review(browser) as review:
        review.tab().keys("2")
        assert with_pdf(11, "first") == ("graded", "8", "0")
        assert with_pdf(12, "second") == ("review", "8", "0")
        tab = review.tab()
        with tab.page.expect_download() as saved:
            tab.page.locator(".doubt").get_by_role("link", name="Save file.pdf").click()
        assert saved.value.path().read_text() == "second"
        tab.keys("Enter")
    assert state(room) == ("graded", "8", "0")
