"""The term file, and a simulated term from the first download to the last exported cell."""

from datetime import datetime, timedelta
from fractions import Fraction
from zipfile import ZipInfo

import pytest
import yaml
from helpers import HOMEWORK, assert_refused, grades, read_csv
from lms import canvas_file, decide, fill, gradebook, moodle_file, saved, worksheet

from course_cli.errors import UserError
from course_cli.grading.term import TEMPLATE

pytestmark = pytest.mark.usefixtures("kept_workers")


def blackboard_file(user, time):
    return f"HW_{user}_attempt_{time.replace(' ', '-').replace(':', '-')}_hw.ipynb"


def scores(rows):
    return {label: row["score"] + "?" * (row["status"] == "review") for label, row in rows.items()}


def test_every_mistake_is_named_with_its_line(classroom):
    names = ["ann", "bo", "cy", "Test Twin", "Twin Test"]
    before = classroom.grade({f"{name}.ipynb": classroom.notebook(why="") for name in names})
    assert (classroom.into / "term.txt").read_text() == TEMPLATE
    mistakes = {
        "dedline hw: 2026-10-02": "start with one of",
        "deadline: 2026-10-02": "name the chapter",
        "deadline 99: 2026-10-02": "no one chapter '99'",
        "deadline hw: 2026-02-30 12:00": "is not a time",
        "deadline hw: 10/2/2026": "is not a time",
        "deadline hw: 2026-10-02": "nothing says when hw was handed in",
        "late penalty: -10%": "write the penalty as",
        "late penalty: 1 point\nlate penalty: 2 points": "line 3 gives this late penalty already",
        "grace: a while": "write the grace as",
        "time zone: ../Mars": "no time zone",
        "extension hw: ann; Friday": "write one student",
        "extension hw: ann\nextension hw: ann; 2 days": "line 3 is about them too",
        "late hw: ann; 2026-10-05 12:00": "needs a `deadline`",
        "dropped: anne": "nobody .* is called 'anne'. Is it ann?",
        "dropped: twin, test": "fits several people",
        "dropped hw: ann": "holds for the whole term",
        "same: ann, bo": "with a ; between them",
        "partners: ann; ann": "ann and ann are one person",
        "partners hw: ann; bo\npartners hw: bo; cy": "bo is in line 3 too",
    }
    for text, message in mistakes.items():
        decide(classroom, "# Mine", "", text)
        with pytest.raises(
            UserError, match=rf"term.txt, line {3 + text.count(chr(10))}: .*{message}"
        ):
            classroom.grade({"new.ipynb": classroom.notebook(why="")})
    assert_refused(classroom.command("export"), "term.txt, line 4")
    (classroom.into / "term.txt").write_bytes("Dropped : Test Twin  # left\r\n".encode("utf-16"))
    assert classroom.regrade(HOMEWORK).keys() == before.keys() - {"Test Twin"}


def test_an_extension_that_still_runs_is_not_missing_work(classroom):
    people = {1: "Test, Ann", 2: "O’Test, Bo", 3: "Test, Cy", 4: "Test, Di"}
    sheet = gradebook(people, {"hw (7)": ("10", {})})
    classroom.grade(
        {canvas_file("testann", 1, 11): classroom.notebook(why="")}, roster=saved(classroom, sheet)
    )
    decide(classroom, "extension hw: O'Test, Bo; 2999-01-01", "extension hw: u3; 2001-01-01")
    filled = fill(classroom, sheet, missing_as_zero=True)
    assert [row["hw (7)"] for row in filled[1:]] == ["5", "", "0", "0"]


def test_lateness_by_the_clock(classroom):
    times = {
        "last-second": "2026-10-23 23:59:59",
        "in-grace": "2026-10-24 00:10:00",
        "one-day": "2026-10-24 23:59:30",
        "two-days": "2026-10-25 00:00:00",
        "capped": "2026-11-20 12:00:00",
        "extended": "2026-10-26 09:00:00",
        "past-it": "2026-10-26 13:00:00",
        "excused": "2026-12-01 12:00:00",
    }
    decide(
        classroom,  # Written before anything is graded.
        "deadline hw: 2026-10-23 23:59",
        "late penalty: 10% a day, at most 3 points",
        "grace: 15 minutes",
        "extension hw: extended; 3 days",
        "extension hw: past-it; 2026-10-26 12:00",
        "extension: excused",
    )
    work = classroom.notebook(why="")
    files = {blackboard_file(user, time): work for user, time in times.items()}
    files[blackboard_file("last-second", "2026-10-30 12:00:00")] = work  # The same work again.
    rows = classroom.grade(files | {"by-email.ipynb": work})
    assert [scores(rows)[user] for user in times] == ["5", "5", "4", "3", "2", "5", "4", "5"]
    assert (
        scores(rows)["by-email"] == "5?"
        and "late by 2 days, which costs 2" in rows["two-days"]["notes"]
    )
    page = classroom.feedback("two-days")
    assert (
        'Late penalty, for 2 days</td><td class="number">-2<' in page
        and "due at 2026-10-23 23:59" in page
    )
    assert "late" not in classroom.feedback("extended").partition("<main>")[2]
    assert classroom.grade(files) == rows  # It is charged once.


def test_gradescope_has_names_groups_and_times_in_utc(classroom):
    def submission(time, *names):
        people = [
            {":name": name, ":sid": f"00{len(name)}", ":email": f"{name}@example.org"}
            for name in names
        ]
        return {":submitters": people, ":created_at": time}

    # Summer time ends in between, so the second is within one day by the clock, and 25 hours late.
    metadata = {
        "submission_1": submission("2026-11-01 03:59:10.861687000 Z", "Ann", "Bo"),
        "submission_2": submission("2026-11-01 20:59:00.000000000 -08:00", "Cyril"),
    }
    files = {f"export/{folder}/hw.ipynb": classroom.notebook(why="") for folder in metadata}
    files["export/submission_metadata.yml"] = yaml.dump(metadata)
    decide(classroom, "deadline hw: 2026-10-31", "late penalty: 1 point per day")
    with pytest.raises(UserError, match="line 1: say by which clock"):
        classroom.grade(files)
    decide(
        classroom,
        "deadline hw: 2026-10-31",
        "late penalty: 1 point per day",
        "time zone: America/New_York",
    )
    rows = classroom.grade(files)
    assert scores(rows) == {"Ann_003": "5", "Bo_002": "5", "Cyril_005": "4"}
    assert "with Bo" in rows["Ann_003"]["notes"]


def test_the_later_of_two_brightspace_uploads_counts_in_any_order(classroom):
    later = {"397063-2557369 - Jo Doe - Sep 25, 2026 926 AM - hw.ipynb": classroom.notebook(why="")}
    earlier = {
        "397063-2557369 - Jo Doe - Sep 24, 2026 926 PM/hw.ipynb": classroom.notebook(
            why="", root=""
        )
    }
    classroom.grade(later)
    assert scores(classroom.grade(earlier)) == {"Jo Doe_397063": "5"}


def test_a_later_blackboard_download_of_one_student(classroom):
    classroom.grade(
        {
            blackboard_file(u, "2026-10-01 09:00:00"): classroom.notebook(why="")
            for u in ("doe", "j_doe")
        }
    )
    again = {blackboard_file("j_doe", "2026-10-02 09:00:00"): classroom.notebook(why="", root="")}
    assert scores(classroom.grade(again)) == {"doe": "5", "j_doe": "2"}


def test_undated_downloads_in_the_wrong_order(classroom):
    def dated(day):
        return ZipInfo(moodle_file("Jo Doe", 7), (2026, 10, day, 9, 0, 0))

    classroom.grade({dated(9): classroom.notebook(why="")})
    row = classroom.grade({dated(2): classroom.notebook(why="", root="")})["Jo Doe_7"]
    assert row["status"] == "review" and "dated before" in row["notes"]


def test_a_stale_worksheet_does_not_date_a_new_upload(classroom):
    def roster(day):
        person = {"id": 7, "name": "Jo Doe", "time": f"Freitag, {day}. Oktober 2026, 21:05"}
        return {"roster": saved(classroom, worksheet([person]))}

    decide(classroom, "deadline hw: 2026-10-02", "late penalty: 1 point")
    first, second = (
        {moodle_file("Jo Doe", 7): classroom.notebook(why="", **a)} for a in ({"root": ""}, {})
    )
    assert scores(classroom.grade(first, **roster(2))) == {"Jo Doe_7": "2"}
    assert scores(classroom.grade(second, **roster(2))) == {"Jo Doe_7": "5?"}
    assert scores(classroom.grade(second, **roster(9))) == {"Jo Doe_7": "4"}


@pytest.mark.parametrize("in_groups", [False, True])
def test_last_weeks_worksheet_as_the_roster(classroom, in_groups):
    def sheet(first, day, groups):
        people = [
            {"id": first + n, "name": f"{name} Test", "time": f"{day} October 2026, 21:05"}
            | ({"group": group} if in_groups else {})
            for n, (name, group) in enumerate(zip(["Ann", "Bo", "Cy"], groups, strict=True))
        ]
        work = [
            classroom.notebook(why="", **answers) for answers in ({}, {"root": ""}, {"squares": ""})
        ]
        names = (
            [(g, 90 + n) for n, g in enumerate("XYZ")]
            if in_groups
            else [(p["name"], p["id"]) for p in people]
        )
        return {
            moodle_file(*name): each for name, each in zip(names, work, strict=True)
        }, worksheet(people)

    files, old = sheet(10, 2, "XYZ")
    classroom.grade(files, roster=saved(classroom, old))
    classroom.chapter = classroom.write("hw2", HOMEWORK)
    decide(classroom, "deadline hw2: 2026-10-08", "late penalty: 1 point")
    files, new = sheet(20, 9, "YXZ")
    rows = classroom.grade(files, roster=saved(classroom, old))
    assert [row["status"] for row in rows.values()] == ["review"] * 3  # Its times are not these.
    filled = [row["Grade"] for row in fill(classroom, new, chapters=["hw2"])]
    assert filled == (["1", "4", "2"] if in_groups else ["4", "1", "2"])
    assert len(classroom.grades()) == len(read_csv(classroom.into / "totals.csv")) == 3


def test_a_group_under_its_own_name(classroom):
    files = {
        "Lions/hw.ipynb": classroom.notebook(why=""),
        "cy.ipynb": classroom.notebook(why="", root=""),
    }
    decide(classroom, "group: Lions; ann; bo", "dropped: bo")
    rows = classroom.grade(files, roster=saved(classroom, [["ann"], ["bo"], ["cy"], ["dee"]]))
    assert scores(rows) == {"ann": "5", "cy": "2", "dee": ""}


def test_edits_reach_an_open_marking_page_and_lose_no_mark(classroom):
    files = {
        "ann_LATE_1_11_hw.ipynb": classroom.notebook(why="Ours."),
        "bo_2_12_hw.ipynb": classroom.notebook(why="Ours."),
        "cy_3_13_hw.ipynb": classroom.notebook(why="Mine."),
        "dee_4_14_hw.ipynb": classroom.notebook(why="Hers.", root=""),
        "by-email.ipynb": classroom.notebook(why="Mine.", root="root = 1"),
    }
    classroom.grade(files)
    with classroom.review() as review:

        def listed():
            return {s["name"]: (s["score"], s["status"]) for s in review.ask("class")["students"]}

        review.post_mark("cy_3", "why", 4)
        review.post_mark("by-email", "root", 1)
        adjustment = review.ask("student", review.id_of("ann_1"))["adjustment"]
        review.post(adjustment, {"type": "Adjustment", "points": -1, "reason": "Late."})

        decide(classroom, "late penalty: 2 points", "same: cy_3; by-email", "dropped: dee_4")
        # The email is cy's latest work, and has both marks. Ann would pay for lateness twice.
        assert listed() == {
            "ann (ann_1)": (2, "review"),
            "bo (bo_2)": (5, "graded"),
            "cy (cy_3)": (7, "review"),
        }
        assert "charged twice" in review.ask("student", review.id_of("ann_1"))["doubts"][0]["text"]

        decide(classroom, "partners hw: ann_1; bo_2", "partners hw: cy_3; dee_4")
        assert listed()["ann and bo (bo_2)"] == (4, "graded")
        assert listed()["cy and dee (dee_4)"] == (2, "review")  # They handed in different work.
        review.post_mark("bo_2", "why", 3)
        assert listed()["ann and bo (bo_2)"] == (7, "graded")
        decide(classroom)
        adjustment = review.ask("student", review.id_of("bo_2"))["adjustment"]
        review.post(adjustment, {"type": "Adjustment", "points": 1, "reason": "Neat."})
        decide(classroom, "partners hw: ann_1; bo_2")
        (doubt,) = review.ask("student", review.id_of("bo_2"))["doubts"]
        assert "different adjustments" in doubt["text"]
        decide(classroom)
    assert scores(classroom.grades()) == {
        "ann_1": "7",
        "bo_2": "9",
        "cy_3": "9",
        "dee_4": "2",
        "by-email": "3",
    }


# The simulated term. Each piece of work is (who, answers right, the mark for "why", days late).
CHAPTERS = ["one", "two", "three"]
STUDENTS = ["Ann", "Bo", "Cy", "Dee", "Eli", "Fay"]
WORK = {
    "one": [("Ann", "sr", 5, 0), ("Bo", "s", 2, 0), ("Cy", "r", 3.5, 2), ("Dee", "sr", 1, 0), ("Eli", "", 4, 0), ("Fay", "s", 0, 0)],
    "two": [("Ann Bo", "r", 4, 0), ("Cy Eli", "sr", 2.5, 1), ("Dee", "s", 5, 0)],
    "three": [("Ann", "s", 1, 3), ("Bo", "sr", 4.5, 0), ("Cy", "", 1, 4), ("Eli", "r", 2, 0), ("Fay", "sr", 3, 1)],
}  # fmt: skip
MAXIMA = {"one": 10, "two": 25, "three": 100}
EXTENDED, DROPPED, RENAMED = ("three", "Ann", 2), "Dee", "Eli"


def ledger(chapter, student):
    """Work a cell out from the story alone: 2, 3 and 5 points, less 1 for each day late."""
    for who, right, mark, days in WORK[chapter]:
        if student in who.split():
            days -= EXTENDED[2] * (EXTENDED[:2] == (chapter, student))
            points = 2 * ("s" in right) + 3 * ("r" in right) + Fraction(mark) - min(days, 3)
            return max(points, 0) * MAXIMA[chapter] / 10
    return 0


def family(student, chapter):
    return "Married" if (student, chapter) == (RENAMED, "three") else "Test"


def enrolled(chapter):
    return [student for student in STUDENTS if (student, chapter) != (DROPPED, "three")]


class Canvas:
    def __init__(self):
        self.grades = {chapter: {} for chapter in CHAPTERS}

    def id(self, student, chapter):
        return 101 + STUDENTS.index(student)

    def file(self, chapter, place, who, days):
        first = who.split()[0]
        name = f"Team {place}" if chapter == "two" else f"{family(first, chapter)}, {first}"
        return canvas_file(name, self.id(first, chapter), 900 + place, late=bool(days))

    def lines(self, chapter):
        """Canvas tells neither how late work was, nor who is in a group."""
        for who, _, _, days in WORK[chapter]:
            logins = [f"u{self.id(student, chapter)}" for student in who.split()]
            yield from [f"late {chapter}: {logins[0]}; {days} days"] * bool(days)
            yield from [f"partners {chapter}: {'; '.join(logins)}"] * (len(logins) > 1)
        yield from ["same: team2_104; Dee Test"] * (chapter == "two")

    def sheet(self, chapter, now):
        people = {self.id(s, now): f"{family(s, now)}, {s}" for s in enrolled(now)}
        columns = {self.column(c): (f"{MAXIMA[c]}.00", self.grades[c]) for c in CHAPTERS}
        return gradebook(people, columns | {"Quiz one (1)": ("5.00", {101: "4.00"})})

    def column(self, chapter):
        return f"Homework {chapter} ({MAXIMA[chapter]})"

    def upload(self, chapter, rows):
        assert "Quiz one (1)" not in rows[0]
        cells = {int(row["ID"]): row[self.column(chapter)] for row in rows[1:]}
        self.grades[chapter] |= {id: f"{float(cell):.2f}" for id, cell in cells.items() if cell}


class Moodle(Canvas):
    def id(self, student, chapter):
        return 10 * (1 + CHAPTERS.index(chapter)) + STUDENTS.index(student)

    def file(self, chapter, place, who, days):
        if chapter == "two":  # Each group's number is that of a participant in another.
            return moodle_file(f"Team {place}", 23 - place)
        return moodle_file(f"{who} {family(who, chapter)}", self.id(who, chapter))

    def lines(self, chapter):
        yield f"deadline {chapter}: 2026-10-02 23:59"

    def sheet(self, chapter, now):
        people = []
        for student in enrolled(now):
            id = self.id(student, chapter)
            person = {"id": id, "name": f"{student} {family(student, now)}"}
            person |= {"grade": self.grades[chapter].get(id, "")} | (
                {"group": ""} if chapter == "two" else {}
            )
            for place, (who, _, _, days) in enumerate(WORK[chapter]):
                if student in who.split():
                    time = datetime(2026, 10, 2, 21, 5) + timedelta(days)
                    person["time"] = f"{time:%A}, {time.day} {time:%B %Y}, 9:05 PM"
                    person |= {"group": f"Team {place}"} if chapter == "two" else {}
            people.append(person)
        return worksheet(people, f"{MAXIMA[chapter]}.00")

    def upload(self, chapter, rows):
        cells = {int(row["Identifier"].split()[1]): row["Grade"] for row in rows}
        self.grades[chapter] |= {id: f"{float(cell):.2f}" for id, cell in cells.items() if cell}


@pytest.mark.parametrize("system", [Canvas, Moodle])
def test_a_simulated_term(classroom, system):
    lms, lines = system(), []
    chapters = {name: classroom.write(name, HOMEWORK) for name in CHAPTERS}
    for name, classroom.chapter in chapters.items():
        files = {}
        for place, (who, right, _, days) in enumerate(WORK[name]):
            blank = {id: "" for id in ("squares", "root") if id[0] not in right}
            files[lms.file(name, place, who, days)] = classroom.notebook(why=f"By {who}.", **blank)
        lines += lms.lines(name)
        decide(classroom, *lines, "late penalty: 10% a day, at most 30%")
        classroom.grade(files, roster=saved(classroom, lms.sheet(name, name)))

    def export_all():
        for name in CHAPTERS:
            chosen = [name] * (system is Canvas)  # A worksheet is recognised.
            lms.upload(
                name,
                fill(classroom, lms.sheet(name, "three"), chapters=chosen, missing_as_zero=True),
            )

    with classroom.review() as review:
        for review.chapter in CHAPTERS:
            waiting = [student["id"] for student in review.ask("class")["students"]]
            assert len(waiting) == len(WORK[review.chapter])  # A group is marked once.
            for id in waiting:
                answer = review.ask("answer", id, "why")
                (mark,) = (
                    m for who, _, m, _ in WORK[review.chapter] if f"By {who}." in answer["html"]
                )
                review.post(answer, {"type": "Mark", "points": mark, "out_of": 5})
    export_all()
    assert lms.id("Fay", "two") not in lms.grades["two"]  # No 0, while Dee's work has no row.

    # Two decisions after the grades are in the LMS, whose cells are then ours to correct.
    lines += [f"dropped: {DROPPED} Test", "extension three: Ann Test; 2 days"]
    decide(classroom, *lines, "late penalty: 10% a day, at most 30%")
    export_all()
    staying = enrolled("three")
    for name in CHAPTERS:
        wanted = {lms.id(s, name): f"{float(ledger(name, s)):.2f}" for s in staying}
        assert lms.grades[name] == wanted
        assert len(grades(classroom.into, name)) == len(staying)
    totals = [sum(ledger(name, s) * 10 / MAXIMA[name] for name in CHAPTERS) for s in staying]
    assert sorted(
        Fraction(row["total"]) for row in read_csv(classroom.into / "totals.csv")
    ) == sorted(totals)
    assert "Dee" not in (classroom.into / "term.html").read_text("utf-8")
