"""Whose file is whose, from the names in a download."""

import io
import re
from datetime import datetime, timedelta
from pathlib import PurePosixPath

import pytest
import yaml
from babel.dates import format_date, format_time
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from lms import canvas_file, moodle_file, worksheet

from course_cli.errors import UserError
from course_cli.grading.attempts import Attempt
from course_cli.grading.lms import moodle
from course_cli.grading.lms.download import File
from course_cli.grading.lms.layouts import read_download
from course_cli.grading.lms.times import time_in
from course_cli.grading.lms.upload import Context
from course_cli.grading.people import Known, Person, Roster
from course_cli.grading.register import Register
from course_cli.grading.term import Term
from course_cli.grading.works import works_of


def read(files, known=(), **context):
    contents = files if isinstance(files, dict) else {name: name for name in files}
    listed = [
        File(PurePosixPath(name), 0, "", lambda text=text: io.BytesIO(text.encode()))
        for name, text in contents.items()
    ]
    people = [person if isinstance(person, Person) else Person(person) for person in known]
    return read_download(
        listed, Context("download.zip", "hw", ["hw", "hw2"], Known(people), **context)
    )


def labels(*arguments, **context):
    return sorted({upload.sender.label for upload in read(*arguments, **context).uploads})


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["ann/x.ipynb", "bo.ipynb", "bo.html", "roster.csv"],
            {"ann": ["x.ipynb"], "bo": ["bo.html", "bo.ipynb"]},
        ),
        (["week 4/ann/hw.ipynb", "week 4/bo/hw.ipynb"], {"ann": ["hw.ipynb"], "bo": ["hw.ipynb"]}),
        (
            ["Week 4/hw_ann.ipynb", "Week 4/hw_bob.ipynb"],
            {"hw_ann": ["hw_ann.ipynb"], "hw_bob": ["hw_bob.ipynb"]},
        ),
        (
            ["ann/hw.ipynb", "ann/hw_final.ipynb", "ann/hw2.ipynb"],
            {"ann": ["hw.ipynb", "hw2.ipynb", "hw_final.ipynb"]},
        ),
        (
            [
                "Section 1/a_1_5_hw.ipynb",
                "Section 1/b_2_6_hw.ipynb",
                "Section 2/c_3_7_hw.ipynb",
                "Section 2/d_4_8_hw.ipynb",
            ],
            {label: ["hw.ipynb"] for label in ("a_1", "b_2", "c_3", "d_4")},
        ),
        (
            ["ann.ipynb", "bo.ipynb", "hw_4_2026_cy.ipynb"],
            {label: [f"{label}.ipynb"] for label in ("ann", "bo", "hw_4_2026_cy")},
        ),
        (
            [f"Lab_4_{id}_poging_2026-02-06-11-56-44_hw.ipynb" for id in (1155173918, 1155173919)],
            {"1155173918": ["hw.ipynb"], "1155173919": ["hw.ipynb"]},
        ),
        (["Lab_4_1155173918_poging_2026-02-06-11-56-44_hw.ipynb"], {"1155173918": ["hw.ipynb"]}),
        (
            [
                "397063-2557369 - Jo Doe - Sep 24, 2026 926 PM/old.ipynb",
                "397063-2557369 - Jo Doe - Sep 25, 2026 1201 AM - new - 2.ipynb",
                "index.html",
            ],
            {"Jo Doe_397063": ["new - 2.ipynb", "old.ipynb"]},
        ),
        (["submissions/ann/hw/hw.ipynb"], {"ann": ["hw/hw.ipynb"]}),
        (["ann/hw.ipynb", "ann/hw (1).ipynb"], {"ann": ["hw (1).ipynb", "hw.ipynb"]}),
        (
            ["doejo_12_90_hw_1_2_x.ipynb", "doejo_12_89_a.py", "li_LATE_13_text.html"],
            {"doejo_12": ["a.py", "hw_1_2_x.ipynb"], "li_13": ["text.html"]},
        ),
        (
            ["LATE_anon_aB3x9_90_hw.ipynb", "anon_12345_91_hw.ipynb"],
            {"anon_aB3x9": ["hw.ipynb"], "anon_12345": ["hw.ipynb"]},
        ),
        (
            [
                "Jo Doe_7_assignsubmission_file_/a/hw.ipynb",
                "Jo Doe_8_assignsubmission_file/hw.ipynb",
                "Li_9_assignsubmission_file_my_hw.ipynb",
            ],
            {"Jo Doe_7": ["a/hw.ipynb"], "Jo Doe_8": ["hw.ipynb"], "Li_9": ["my_hw.ipynb"]},
        ),
        (
            [
                "HW_4_j_doe_attempt_2026-10-02-09-00-00_new.ipynb",
                "HW_4_j_doe_attempt_2026-10-01-09-00-00_old.ipynb",
                "HW_4_j_doe_attempt_2026-10-02-09-00-00.txt",
                "HW_4_li_attempt_2026-10-01-09-00-00.txt",
            ],
            {"j_doe": ["new.ipynb", "old.ipynb"], "li": []},
        ),
    ],
)
def test_whose_file_is_whose(names, expected):
    for order in (names, names[::-1]):
        found = {}
        for upload in sorted(read(order).uploads, key=lambda upload: -upload.serial):
            found.setdefault(upload.sender.label, []).extend(
                sorted(str(f.path) for f in upload.files)
            )
        assert found == expected


def test_lateness_and_times_are_kept():
    late, punctual = read(["a_LATE_1_5_hw.ipynb", "b_2_6_hw.ipynb"]).uploads
    (timed,) = read(["HW_c_attempt_2026-10-02-23-59-01_hw.ipynb"]).uploads
    assert (late.late, punctual.late, timed.time) == (True, False, "2026-10-02 23:59:01")


@pytest.mark.parametrize(
    "names",
    [
        ["hw_4_20231234_alice.ipynb", "hw_4_20239999_bob.ipynb"],
        ["homework_4_20231234_alice.ipynb", "homework_4_20239999_bob.ipynb"],
        ["alice_4_2026_hw.ipynb", "bob_4_2026_hw.ipynb"],
        ["lab_20231234_1_x.ipynb", "lab_20239999_1_x.ipynb"],
    ],
)
def test_names_that_only_look_like_canvass_are_not_guessed_at(names):
    with pytest.raises(UserError, match="--lms folder"):
        read(names)
    assert labels(names, system="folder") == [name.removesuffix(".ipynb") for name in names]
    assert read(names, system="canvas").system == "canvas"


def test_those_who_are_known_settle_what_the_names_cannot():
    teams = ["team_1_101_9001_hw.ipynb", "team_2_102_9002_hw.ipynb"]
    assert labels(teams, [Person("A", "canvas", id) for id in ("101", "102")]) == [
        "team_1_101",
        "team_2_102",
    ]

    unclear = ["Blue/hw_ann.ipynb", "Blue/hw_bo.ipynb"]
    with pytest.raises(UserError, match="could be two students"):
        read(unclear)
    assert (labels(unclear, ["ann"]), labels(unclear, ["Blue"])) == (["hw_ann", "hw_bo"], ["Blue"])

    nested = ["ann/hw/mine.ipynb"]
    with pytest.raises(UserError, match="could be ann or mine"):
        read(nested)
    assert labels(nested, ["ann"]) == labels(nested, system="folder") == ["ann"]
    assert labels(nested, ["mine"]) == ["mine"]
    assert labels(["Fall/hw/doejo_12_90_hw.ipynb"]) == ["doejo_12"]

    start = "HW_j_doe_attempt_2026-10-02-09-00-00"
    alone = {f"{start}_hw.ipynb": ""}
    for known in ([], ["doe", "j_doe"]):
        with pytest.raises(UserError, match="j_doe or doe"):
            read(alone, known)
    assert (
        labels(alone, ["j_doe"])
        == labels(alone, ["doe", "j_doe"], assignments=["HW_"])
        == ["j_doe"]
    )
    assert labels(alone | {f"{start}.txt": "Name: Jo Doe (j_doe)\r\n"}, ["doe"]) == ["j_doe"]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (["ann.ipynb"], {"system": "moodle"}, "Leave out --lms"),
        (["ann.ipynb"], {"system": "sakai"}, "--lms takes one of"),
        (["submission_1/hw.ipynb"], {}, "lacks submission_metadata.yml"),
        ({"submission_1/hw.ipynb": "", "submission_metadata.yml": "a: [b"}, {}, "is damaged"),
        ([f"1-2 - Jo - {day}-4-2026 926/hw.ipynb" for day in (3, 5)], {}, "dates .* can't be read"),
    ],
)
def test_a_download_that_cannot_be_read(files, options, message):
    with pytest.raises(UserError, match=message):
        read(files, **options)


@pytest.mark.parametrize(
    "language", ["en_US", "en_GB", "de", "nl", "fr", "es", "pt", "it", "pl", "ru", "ja", "zh"]
)
def test_times_in_other_languages(language):
    for month in range(1, 13):
        for time in (datetime(2026, month, 2, 0, 5), datetime(2026, month, 24, 21, 26)):
            day = format_date(time, "full", locale=language)
            assert time_in(f"{day}, {format_time(time, 'short', locale=language)}") == str(time)


PIECES = ["Jo", "Doe", "José", "李", "O'Neil", "van", "4", "2026", "LATE", "attempt", "hw"]
WORDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3)
NAMES = st.builds(str.join, st.sampled_from([" ", "_", "-", ", ", ". ", " - "]), WORDS)
ORIGINALS = st.sampled_from(
    [
        "hw.ipynb",
        "hw_1_2_x.ipynb",
        "my work - 2026 final.ipynb",
        "a_attempt_2026-01-01-00-00-00_b.ipynb",
        "Jo_7_assignsubmission_file_hw.ipynb",
    ]
)
CLASSES = st.lists(st.tuples(NAMES, ORIGINALS), min_size=1, max_size=6)


def laid_out(system, place, name, original):
    """Return a student's file, who they are to the system, and how a roster has them."""
    id, time = str(70_000 + place), datetime(2026, 9, 24, 9, 26) + timedelta(hours=7 * place)
    user = re.sub(r"[^\w.]+", "_", name) + "abcdef"[place]
    clock = f"{time:%b} {time.day}, 2026 {time.hour % 12 or 12}{time:%M %p}"
    path, who = {
        "canvas": (canvas_file(name, id, 900 + place, original, late=place % 2), id),
        "moodle": (moodle_file(name, id, original), id),
        "flat moodle": (moodle_file(name, id, original).replace("/", "_"), id),
        "blackboard": (f"Lab_4 (x)_{user}_Versuch_{time:%Y-%m-%d-%H-%M-%S}_{original}", user),
        "brightspace": (f"{id}-55 - {name} - {clock}/{original}", id),
        "flat brightspace": (f"{id}-55 - {name} - {clock} - {original}", id),
        "gradescope": (f"submission_{place}/{original}", id),
        "folder": (f"{user}/{original}", user),
    }[system]
    return path, who, Person(user) if who == user else Person(name, system.split()[-1], id)


@pytest.mark.parametrize(
    "system",
    [
        "canvas",
        "moodle",
        "flat moodle",
        "blackboard",
        "brightspace",
        "flat brightspace",
        "gradescope",
        "folder",
    ],
)
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    people=CLASSES,
    wrapper=st.sampled_from(["", "Week 4/", "a/submissions/"]),
    has_roster=st.booleans(),
)
def test_any_class_comes_back_as_the_same_people(system, people, wrapper, has_roster):
    made = [laid_out(system, place, *person) for place, person in enumerate(people)]
    files = {path: who for path, who, _ in made} | {"notes.md": "nobody"}
    # One stranger's folder with a file in an LMS's style is a download of that LMS, unzipped.
    assume(system != "folder" or has_roster or len(people) > 1)
    if system == "blackboard" and not has_roster:
        files |= {
            re.sub(r"(-26-00)_.*", r"\1.txt", p): f"Name: X ({who})" for p, who, _ in made[:1]
        }
    if system == "gradescope":
        submitters = [{":submitters": [{":name": p.name, ":sid": p.lms_id}]} for *_, p in made]
        listed = {f"submission_{place}": each for place, each in enumerate(submitters)}
        files["submission_metadata.yml"] = yaml.dump(listed)
    try:
        reading = read(
            {wrapper + path: text for path, text in files.items()},
            [p for *_, p in made] * has_roster,
        )
    except UserError as error:  # Only strangers may be refused, and then with the cure.
        assert not has_roster and re.search(r"--lms|\.txt", str(error))
        return
    found = [
        (u.sender.lms_id or u.sender.label, f.read().decode())
        for u in reading.uploads
        for f in u.files
    ]
    assert sorted(found) == sorted((who, who) for _, who, _ in made)
    assert len(found) + sum(map(len, reading.ignored.values())) == len(files)
    assert reading.system == system.split()[-1]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    people=st.lists(st.tuples(NAMES, st.integers(0, 2)), min_size=1, max_size=6),
    groups=st.none()
    | st.lists(NAMES, min_size=3, max_size=3, unique_by=lambda name: re.sub(r"[\W_]", "", name)),
    blind=st.booleans(),
)
def test_any_moodle_folder_reaches_its_own_rows(people, groups, blind):
    """Participants and groups are both numbered from 1, and namesakes are common."""
    rows, files = [], {}
    for id, (name, group) in enumerate(people, 1):
        rows.append({"id": id, "name": name, "email": f"{id}@example.org"})
        rows[-1] |= {"group": f"G {groups[group]}"} if groups else {}
        folder = (
            (f"G {groups[group]}", group + 1) if groups else ("Participant" if blind else name, id)
        )
        files.setdefault(moodle_file(*folder), []).append(str(id))
    uploads = read({path: " ".join(ids) for path, ids in files.items()}).uploads
    attempts = [Attempt(u.sender, [], u.files[0].read().decode(), "", "") for u in uploads]
    listed = moodle.sheet_of(worksheet(rows, blind=blind)).people.values()
    works = works_of(Register({"hw": attempts}, {"hw": [Roster(list(listed))]}, Term()), "hw")
    assert len(works) == len(files)
    for work in works:
        assert [member.listing.lms_id for member in work.members] == work.attempts[
            0
        ].contents.split()
