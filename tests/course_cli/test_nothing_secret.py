"""What an author forgot to mark does not reach the students."""

import base64
import zipfile

import pytest
from helpers import (
    HOMEWORK,
    answer_cell,
    assert_refused,
    cell,
    changed,
    check_cell,
    copy_course,
    course,
    graded_cell,
    save,
    write_course,
    write_files,
    written_cell,
)
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from course_cli.chapter.build import build, pending_changes
from course_cli.chapter.release import release
from course_cli.errors import UserError
from course_cli.files import files_under, read_notebook

AREA = "def area(radius):\n    return 3.14159265 * radius * radius + 0.0"
MARKED = "def area(radius):\n    ### BEGIN SOLUTION\n    return 3.14159265 * radius * radius\n    ### END SOLUTION\n"
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format


def published(folder, cells, files=None):
    """Return what `release` packs, having seen that `build` writes the same."""
    write_files(write_course(folder, "hw", cells) / "solutions", files or {})
    release(folder, folder / "out.zip")
    build(folder)
    with zipfile.ZipFile(folder / "out.zip") as archive:
        start = "model-evaluation-course/course_cli/notebooks/"
        packed = {
            n[len(start) :]: archive.read(n) for n in archive.namelist() if n.startswith(start)
        }
    built = folder / "notebooks"
    assert packed == {p.relative_to(built).as_posix(): p.read_bytes() for p in files_under(built)}
    return {name: content.decode() for name, content in packed.items()}


def task(text):
    return graded_cell(new_markdown_cell, "task", text, task=True, locked=True, points=1)


# fmt: off
SLIPS = {
    "a model answer in a text cell": ([new_markdown_cell("**Model answer.** It is biased.")], "Model answer"),
    "a solution in a text cell": ([new_markdown_cell("**Answer:** your words here.\n\n**Solution:** It is 7.")], "'Solution'"),
    "one in German": ([new_markdown_cell("**Musterlösung:**\n\nSieben.")], "Musterlösung"),
    "a rubric in a text cell": ([new_markdown_cell("Why?\n\n### Rubric\n\n- Names it.")], "Rubric"),
    "a rubric outside a task's mark scheme": ([task("Tidy up.\n\n**Rubric.**\n\n- No loops.")], "Rubric"),
    "a rubric after the solution": ([graded_cell(new_code_cell, "w", MARKED + "# Rubric:\n# - Uses pi.", solution=True, grade=True, points=1)], "Rubric"),
    "a hidden check with no markers": ([check_cell("root-hidden", "assert root > 1.41", 1)], "is called hidden"),
    "a hidden check partly outside them": ([check_cell("root-hidden", HIDDEN("pass") + "\nassert root > 1.41", 1)], "is called hidden"),
    "a hidden check with no metadata": ([new_code_cell("assert root > 1.41", id="root-hidden")], "is called hidden"),
    "a comment for a marker": ([check_cell("t", "assert root\n# Hidden tests:\nassert root > 1.41", 1)], "in plain sight"),
    "a misspelt first marker": ([check_cell("t", "### Start\nassert root > 1.41\n### END HIDDEN TESTS", 1)], "no BEGIN HIDDEN TESTS"),
    "two misspelt markers": ([check_cell("t", "### BEGIN HIDEN TESTS\nassert root\n### END HIDEN TESTS", 1)], "no marker"),
    "an answer with no metadata": ([new_code_cell(AREA), check_cell("t", "assert area(0) == 0", 1)], "defines area"),
    "a value with no metadata": ([new_code_cell("best = 'B'"), check_cell("t", "assert best == 'B'", 1)], "defines best"),
    "a copy of an answer": ([answer_cell("a", AREA), new_code_cell(AREA + "\narea(2)")], "repeats what a"),
    "a tag in place of the metadata": ([new_markdown_cell("It is 7.", metadata={"tags": ["solution"]})], "tagged solution"),
}
# fmt: on


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_stops_the_build_until_the_cell_is_tagged_public(tmp_path, slip):
    cells, sign = SLIPS[slip]
    with pytest.raises(UserError, match=sign):
        build(write_course(tmp_path, "hw", HOMEWORK + cells))
    assert not (tmp_path / "notebooks").exists()
    tagged = [{**c, "metadata": {**c.metadata, "tags": ["public"]}} for c in cells]
    assert build(write_course(tmp_path, "hw", HOMEWORK + list(map(type(cells[0]), tagged))))


@pytest.mark.parametrize(
    "command", [["build"], ["release", "out.zip"], ["site", "--pyodide=none"], ["slides"]]
)
def test_every_way_of_publishing_refuses(tmp_path, command):
    path = copy_course(tmp_path, "04-intervals") / "solutions/04-intervals.ipynb"
    notebook = read_notebook(path)
    del cell(notebook, "zero-errors-report").metadata["nbgrader"]
    save(notebook, path)
    write_files(tmp_path, {"docs/conf.py": ""})
    assert_refused(course(*command, cwd=tmp_path), "zero-errors-report", "Model answer")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["docs", "solutions"]


def test_a_cell_that_was_secret_in_the_last_build(tmp_path):
    cells = [*HOMEWORK, check_cell("more", HIDDEN("assert root > 1.41"), 1)]
    build(write_course(tmp_path, "hw", cells))
    with pytest.raises(UserError, match="more .* was hidden"):
        build(write_course(tmp_path, "hw", changed(cells, "more", "assert root > 1.41")))
    with pytest.raises(UserError, match="why .* was an answer cell"):
        build(write_course(tmp_path, "hw", [new_markdown_cell("By Pythagoras.", id="why")]))


def test_pictures_outputs_and_metadata_stay_behind(tmp_path):
    def picture(words):
        return {"image/png": base64.b64encode(words.encode()).decode()}

    question = new_markdown_cell("![](attachment:the%20question.png)")
    question.attachments = {"the question.png": picture("shown"), "old.png": picture("secret")}
    answer = written_cell("drawn", "![](attachment:a.png)", 1)
    marking = task(
        "Draw.\n=== BEGIN MARK SCHEME ===\n![](attachment:a.png)\n=== END MARK SCHEME ==="
    )
    answer.attachments = marking.attachments = {"a.png": picture("secret")}
    code = answer_cell("code", "x = 1")
    code.outputs = [new_output("stream", text="SECRET")]
    code.metadata.colab = {"outputs": "SECRET"}
    text = published(tmp_path, [question, answer, marking, code])["hw.ipynb"]
    assert picture("shown")["image/png"] in text
    assert picture("secret")["image/png"] not in text and "SECRET" not in text


def test_only_the_files_that_students_are_meant_to_have(tmp_path):
    cells = [
        new_markdown_cell("Use `my people.csv`. We also test on secret.csv. ![](figures/q.png)"),
        new_code_cell("import helper, glob\nglob.glob('texts/*.txt')\nopen('data/train/y.csv')"),
        answer_cell("a", "from reference import f\nopen('my people.csv'), open('key.csv')"),
        check_cell("t", "f\n" + HIDDEN("open('secret.csv'), open('data/test/y.csv')"), 1),
        answer_cell("b", f"%%writefile shapes.py\n{MARKED}"),
        answer_cell("c", "import pandas\nout = 'out/t.csv'\npandas.Series([1]).to_csv(out)"),
        check_cell("u", "import shapes, lib, buggy\nopen('out/t.csv')", 1),
        written_cell("w", "![](figures/a.png)", 1),
    ]
    public = ["my people.csv", "figures/q.png", "texts/one.txt", "data/train/y.csv", "table.json"]
    secret = ["secret.csv", "key.csv", "reference.py", "shapes.py", "figures/a.png", "other.csv"]
    secret += ["data/test/y.csv", "out/t.csv", "texts/answers.txt", "buggy.py"]
    files = dict.fromkeys(public, "open") | dict.fromkeys(secret, "SECRET")
    files |= {"helper.py": "open('table.json')", "buggy.py.starter": "x = 0"}
    files |= {"reference.py": "f = 'SECRET'", "buggy.py": "x = 'SECRET'"}
    files["lib.py"] = "def f():\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION"
    found = published(tmp_path, cells, files)
    assert set(found) == {*public, "hw.ipynb", "helper.py", "lib.py", "buggy.py", "out/README.txt"}
    assert "SECRET" not in str(found) and "YOUR CODE HERE" in found["lib.py"]


@pytest.mark.parametrize(
    ("cells", "files", "message"),
    [
        ([answer_cell("a", AREA), new_code_cell("import lib")], {"lib.py": AREA}, "repeats what a"),
        ([new_markdown_cell("Save it as answers.csv.")], {"answers.csv": "7"}, "looks like answers"),
        ([answer_cell("a", "def area(r): ..."), check_cell("t", "import lib\nassert area(1) == lib.area(1)", 1)], {"lib.py": AREA}, "looks like answers"),
        ([new_markdown_cell("Edit query.sql.")], {"query.sql": "-- ### BEGIN SOLUTION"}, "hides nothing.*query.sql.starter"),
        ([new_markdown_cell("Complete lib.py and hand it in."), answer_cell("a", "import lib")], {"lib.py": AREA}, "may be the model answer"),
        ([new_code_cell("from lib import show"), answer_cell("a", "x = 1"), check_cell("t", HIDDEN("from lib import expected\nassert x == expected()"), 1)], {"lib.py": "def show(): ...\ndef expected(): return 1"}, "defines expected, which only hidden"),
        ([new_code_cell("open('a.txt')"), answer_cell("a", "x = 1"), check_cell("t", "assert x == 2", 1)], {"a.txt": ""}, "model answer fails t"),
        ([new_code_cell("import lib")], {"lib.py": HIDDEN("assert 1")}, "hides nothing"),
        ([check_cell("t", "import lib\nassert lib.area(0) == 0", 1)], {"lib.py": AREA}, "is all that t tests"),
        (
            [new_markdown_cell("Edit lib.py."), check_cell("t", "import lib\nlib.area(0)", 1)],
            {"lib.py": AREA},
            "may be the model answer.*lib.py.starter",
        ),
    ],
)  # fmt: skip
def test_a_file_that_may_hold_a_secret(tmp_path, cells, files, message):
    with pytest.raises(UserError, match=message):
        published(tmp_path, cells, files)


def test_a_named_folder_keeps_back_what_is_secret_in_it(tmp_path):
    cells = [
        new_code_cell("from pathlib import Path\nDATA = Path('data')\nopen(DATA / 'train.csv')"),
        answer_cell("a", "x = 1"),
        check_cell("t", "x\n" + HIDDEN("open(DATA / 'labels.csv')"), 1),
    ]
    names = ["train.csv", "more.csv", "labels.csv", "loesung.csv", "corrigé.md", "train.csv~"]
    found = published(tmp_path, cells, {f"data/{name}": "" for name in names})
    assert set(found) == {"hw.ipynb", "data/train.csv", "data/more.csv"}


def test_what_only_hidden_tests_open_stays_behind_however_its_path_is_made(tmp_path):
    given = "from pathlib import Path\nDATA = Path('data')\n# We also use data/told.csv.\n"
    given += "def load(part):\n    return open(f'data/{part}.csv').read()\nload('train')"
    hidden = "load('labels'), open('data/told.csv'), open(DATA / ('fold_%d.txt' % 1))\n"
    hidden += "[path.read_text() for path in DATA.glob('t*')], load('vouched')"
    cells = [
        new_code_cell(given),
        new_markdown_cell("Try it on data/vouched.csv.", metadata={"tags": ["public"]}),
        answer_cell("a", "x = 1"),
        check_cell("t", "x\n" + HIDDEN(hidden), 1),
    ]
    public = ["train.csv", "unused.csv", "vouched.csv"]
    names = [*public, "labels.csv", "told.csv", "fold_1.txt", "truth.json"]
    found = published(tmp_path, cells, {f"data/{name}": "" for name in names})
    assert set(found) == {"hw.ipynb", *(f"data/{name}" for name in public)}


def test_what_running_the_model_left_behind_is_not_published(tmp_path):
    make = "import sqlite3\nsqlite3.connect('shop.db').execute('create table if not exists t(x)')"
    cells = [
        new_code_cell("def save(text, path='out/p.txt'):\n    open(path, 'w').write(text)"),
        new_markdown_cell("Make shop.db, and strip notes.txt in place."),
        answer_cell("a", f"{make}\nsave('7')\nsave(open('notes.txt').read().strip(), 'notes.txt')"),
        check_cell("t", "assert open('out/p.txt').read() + open('notes.txt').read() == '7a'", 1),
    ]
    found = published(tmp_path, cells, {"out/p.txt": "7", "shop.db": "", "notes.txt": " a"})
    assert set(found) == {"hw.ipynb", "notes.txt", "out/README.txt"}


def test_a_cache_of_the_model_and_its_copy_are_not_published(tmp_path):
    fit = "import os\nif not os.path.exists('data/fit.txt'):\n"
    fit += "    open('data/fit.txt', 'w').write(open('data/in.txt').read())"
    cells = [
        new_markdown_cell("The inputs are in `data/`. Keep your result in `data/fit.txt`."),
        answer_cell("a", fit),
        check_cell("t", "assert open('data/fit.txt').read() == '7'", 1),
    ]
    files = dict.fromkeys(["data/in.txt", "data/fit.txt", "data/old.txt"], "7") | {
        "data/b.txt": "8"
    }
    assert set(published(tmp_path, cells, files)) == {"hw.ipynb", "data/in.txt", "data/b.txt"}


def test_an_input_that_still_holds_the_models_work_is_refused(tmp_path):
    total = "a, b, *_ = open('sums.txt').read().split()\n"
    total += "open('sums.txt', 'w').write(f'{a} {b} {int(a) + int(b)}')"
    cells = [
        new_markdown_cell("Put the total at the end of sums.txt."),
        answer_cell("a", total),
        check_cell("t", "assert open('sums.txt').read().split() == ['3', '4', '7']", 1),
    ]
    with pytest.raises(UserError, match="blank copy passes t with your sums.txt"):
        published(tmp_path, cells, {"sums.txt": "3 4 7"})
    assert published(tmp_path, cells, {"sums.txt": "3 4"})["sums.txt"] == "3 4"


def test_of_two_files_that_stand_in_for_each_other_one_is_published(tmp_path):
    tidy = "import os\ntext = open('a.txt' if os.path.exists('a.txt') else 'b.txt').read()\n"
    tidy += "for name in ('a.txt', 'b.txt'):\n    open(name, 'w').write(text.strip())"
    cells = [
        new_markdown_cell("Strip a.txt and its spare copy, b.txt."),
        answer_cell("a", tidy),
        check_cell("t", "assert open('a.txt').read() == 'x'", 1),
    ]
    assert set(published(tmp_path, cells, {"a.txt": " x", "b.txt": " x"})) == {"hw.ipynb", "b.txt"}


def test_one_chapter_does_not_give_away_anothers_files(tmp_path):
    earlier = [
        answer_cell("a", "%%writefile shapes.py\nx = 1"),
        check_cell("t", HIDDEN("open('data/test.csv')"), 1),
    ]
    write_course(tmp_path, "earlier", earlier)
    files = dict.fromkeys(["data/test.csv", "data/train.csv", "shapes.py"], "")
    assert "data/test.csv" not in published(
        tmp_path, [new_code_cell("open('data/train.csv')")], files
    )
    with pytest.raises(UserError, match="shapes.py, which is an answer of earlier"):
        published(tmp_path, [new_code_cell("import shapes")])


def test_build_keeps_data_files_up_to_date_and_spares_work(tmp_path):
    published(
        tmp_path, [new_code_cell("open('a.txt'), open('b.txt')")], {"a.txt": "1", "b.txt": "1"}
    )
    assert published(tmp_path, [new_code_cell("open('a.txt')")], {"a.txt": "2"})["a.txt"] == "2"
    assert not (tmp_path / "notebooks/b.txt").exists()
    write_files(tmp_path / "notebooks", {"mine.txt": "mine"})
    assert pending_changes(tmp_path) == {}
    write_files(tmp_path / "notebooks", {"a.txt": "edited"})
    with pytest.raises(UserError, match="someone has worked in .*a.txt"):
        build(tmp_path)
