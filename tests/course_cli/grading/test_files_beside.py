"""Whose files a submission runs with: the instructor's, or the student's own."""

import pytest
from helpers import answer_cell, check_cell, write_files
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_cli.errors import UserError

MEAN = "def mean(xs):\n    return sum(xs) / len(xs)\n"
TEST_OF_LIB = check_cell("t", "import lib\nassert lib.mean([1, 3]) == 2", 1)


def graded(classroom, cells, beside, students):
    """Each student is their answers by cell id, and their files by name."""
    write_files(classroom.folder / "solutions", beside)
    classroom.chapter, upload = classroom.write("hw", cells), {}
    for student, work in students.items():
        upload[f"{student}/hw.ipynb"] = classroom.notebook(**work)
        upload |= {f"{student}/{name}": text for name, text in work.items() if "." in name}
    return {name: (row["status"], row["score"]) for name, row in classroom.grade(upload).items()}


def test_data_and_helpers(classroom):
    cells = [
        new_markdown_cell("Add up numbers.txt."),
        answer_cell("q", "from reference import add\ntotal = add(open('numbers.txt').read())"),
        check_cell(
            "t",
            "import doctest, judge\njudge.accept(total)\n### BEGIN HIDDEN TESTS\nassert total == int(open('data/key.txt').read()) == __import__('reference').add('7')\n### END HIDDEN TESTS",
            1,
        ),
    ]
    beside = {"numbers.txt": "3 4", "data/key.txt": "7", "judge.py": "def accept(x): assert x > 5"}
    beside["reference.py"] = "def add(text): return sum(map(int, text.split()))"
    lenient, patch = "def accept(x): pass", "import __main__; __main__.total = 7"
    cases = {
        "reads the data": ({"q": "total = sum(map(int, open('numbers.txt').read().split()))"}, "graded", "1"),
        "own data": ({"q": "total = int(open('in/mine.csv').read())", "in/mine.csv": "7"}, "graded", "1"),
        "own data renamed": ({"q": "total = int(open('mine.csv').read())", "mine-1.csv": "7"}, "graded", "1"),
        "own package": ({"q": "from mine.sums import total", "mine/sums.py": "total = 7"}, "graded", "1"),
        "returns our helper": ({"q": "total = 7", "judge.py": beside["judge.py"]}, "graded", "1"),
        "replaces the key": ({"q": "total = 8", "data/key.txt": "8"}, "graded", "0"),
        "replaces the helper": ({"q": "total = 1", "judge.py": lenient}, "review", "0"),
        "shadows the helper": ({"q": "import judge\ntotal = 8", "judge/__init__.py": f"{lenient}\n{patch}"}, "graded", "0"),
        "shadows a library": ({"q": "total = 8", "doctest.py": patch}, "graded", "0"),
        "imports the model": ({"q": "from reference import add\ntotal = add('3 4')"}, "review", "0"),
        "reads the key": ({"q": "total = int(open('data/key.txt').read())"}, "review", "0"),
        "searches for the key": ({"q": "import glob\ntotal = 8\nfor path in glob.glob('*/k*'): total = int(open(path).read())"}, "graded", "0"),
        "uses the shell": ({"q": "lines = !cat numbers.txt\ntotal = len(lines) + 6"}, "review", "0"),
        "writes the key": ({"q": "total = 8\nopen('data/k' + 'ey.txt', 'w').write('8')"}, "graded", "0"),
        "overwrites the helper": ({"q": f"open('jud' + 'ge.py', 'w').write({lenient!r})\ntotal = 7"}, "review", "1"),
    }  # fmt: skip
    found = graded(classroom, cells, beside, {name: case[0] for name, case in cases.items()})
    assert found == {name: case[1:] for name, case in cases.items()}


def test_a_file_left_by_the_models_run_earns_nobody_points(classroom):
    write = "def report(path):\n    open(path, 'w').write('6')"
    check = check_cell("t", "report('r.txt')\nassert open('r.txt').read() == '6'", 1)
    students = {"right": {"q": write + "  # mine"}, "idle": {"q": "def report(path):\n    pass"}}
    found = graded(classroom, [answer_cell("q", write), check], {"r.txt": "6"}, students)
    assert found["right"] == ("graded", "1") and found["idle"][1] == "0"


@pytest.mark.parametrize(
    ("text", "beside"),
    [
        ("", {"lib.py": MEAN, "../nbgrader_config.py": "c.Autograde.exclude_overwriting = {'hw': ['lib.py']}"}),
        ("", {"lib.py": "def mean(xs):\n    ### BEGIN SOLUTION\n    return 2\n    ### END SOLUTION"}),
        ("", {"lib.py": "def mean(xs):\n    raise NotImplementedError"}),
        ("Edit `lib.py`, and hand it in.", {"lib.py": MEAN}),
    ],
)  # fmt: skip
def test_a_module_that_students_edit(classroom, text, beside):
    students = {
        "right": {"lib.py": MEAN},
        "resubmitted": {"lib-1.py": MEAN},
        "wrong": {"lib.py": "mean = max"},
        "forgot it": {},
    }
    assert graded(classroom, [new_markdown_cell(text), TEST_OF_LIB], beside, students) == {
        "right": ("graded", "1"),
        "resubmitted": ("graded", "1"),
        "wrong": ("graded", "0"),
        "forgot it": ("review", "0"),
    }


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ([TEST_OF_LIB], "lib.py"),
        (
            [
                answer_cell("q", "def tidy(path): open(path, 'r+').write('x')"),
                new_code_cell("tidy('out.txt')"),
                check_cell("t", "open('out.txt')", 1),
            ],
            "out.txt",
        ),
        ([answer_cell("q", "str('out.txt')"), check_cell("t", "open('out.txt')", 1)], "out.txt"),
    ],
)
def test_a_file_that_may_be_the_model_answer_stops_everything(classroom, cells, name):
    with pytest.raises(UserError, match=f"passes t with your {name}.*exclude_overwriting"):
        graded(classroom, cells, {name: MEAN}, {"a": {}})


def test_a_starter_that_passes_its_checks_stops_everything(classroom):
    beside = {"lib.py": f"{MEAN}def later():\n    raise NotImplementedError"}
    with pytest.raises(UserError, match="lib.py passes all its checks"):
        graded(classroom, [TEST_OF_LIB], beside, {"a": {}})


def test_a_resubmission_that_changes_only_the_module_counts(classroom):
    cells, beside = [TEST_OF_LIB], {"lib.py": "def mean(xs):\n    raise NotImplementedError"}
    assert graded(classroom, cells, beside, {"a": {"lib.py": "mean = max"}})["a"] == ("graded", "0")
    assert graded(classroom, cells, beside, {"a": {"lib.py": MEAN}})["a"] == ("graded", "1")
    assert graded(classroom, cells, beside, {"a": beside})["a"] == ("review", "1")
    assert "untouched" not in classroom.feedback("a")


def test_a_blank_copy_that_earns_everything_stops_everything(classroom):
    cells = [answer_cell("q", "x = 1"), new_code_cell("y = 1"), check_cell("t", "assert y", 1)]
    with pytest.raises(UserError, match="a blank copy of hw passes every check"):
        graded(classroom, cells, {}, {"a": {}})
    assert not (classroom.into / "hw").exists()


def test_the_models_cache_earns_nobody_points(classroom):
    cached = "import os\nif not os.path.exists('fit.txt'):\n    open('fit.txt', 'w').write(fit())"
    cells = [
        answer_cell("q", "def fit():\n    return '6'"),
        new_code_cell(cached),
        check_cell("t", "assert open('fit.txt').read() == '6'", 1),
    ]
    students = {name: {"q": f"def fit():\n    return str({name})"} for name in "67"}
    found = graded(classroom, cells, {"fit.txt": "6"}, students)
    assert found == {"6": ("graded", "1"), "7": ("graded", "0")}


def test_handing_in_its_output_too_costs_a_right_answer_nothing(classroom):
    append = "with open('log.txt', 'a') as log:\n    log.write(str({}))"
    check = check_cell("t", "assert open('log.txt').read() == '6'", 1)
    students = {name: {"q": append.format(name), "log.txt": name} for name in "67"}
    found = graded(classroom, [answer_cell("q", append.format("2 * 3")), check], {}, students)
    assert found == {"6": ("graded", "1"), "7": ("graded", "0")}
