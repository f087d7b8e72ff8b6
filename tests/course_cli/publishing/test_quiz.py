"""`course quiz`, as an instructor runs it."""

import re
import shlex
import zipfile
from base64 import b64decode
from collections import Counter
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from helpers import ROOT, assert_refused, course, write_files
from quizzes import solve, write_quiz_course

from course_cli.errors import UserError
from course_cli.publishing.formulas import maths_font
from course_cli.publishing.quiz import command
from course_cli.quiz_formats import Format

TITLE = "Q&A <1/2>"


@pytest.fixture
def quiz(tmp_path):
    write_quiz_course(tmp_path)
    write_files(tmp_path, {".site-cache/maths.woff": maths_font(ROOT / ".site-cache")})
    return lambda *arguments: course("quiz", *arguments, cwd=tmp_path)


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def texts(node, selector):
    return [found.get_text().strip() for found in node.select(selector)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_papers_solved_from_their_text_match_the_key(quiz, tmp_path):
    write_files(tmp_path, {"course.toml": 'title = "A <b>course"\ninstructor = "Dr Test"'})
    result = quiz("01", "02", "--versions=9", "--questions=16", "--points=2", "--title=<i>Final")
    assert result.returncode == 0, result.stderr
    key = read(tmp_path / "exams/1/key.html")
    seed, cases, kinds = key.pre.text.rpartition("--seed=")[2], [], []
    for version in range(1, 10):
        paper = read(tmp_path / f"exams/1/version-{version}.html")
        questions = paper.select("section")
        letters = ["ABCD"[texts(q, "li").index(solve(q.text))] for q in questions]
        assert letters == texts(key, f".grid > tr:nth-of-type({version}) td")
        assert texts(paper, "header > *") == [
            "A <b>course · Dr Test",
            f"<i>Final Version {version}",
        ]
        assert "16 questions, for 32 points" in paper.text
        for secret in (seed, "Compare", "It is not", " off.", "01-side"):
            assert secret in str(key) and secret not in str(paper)
        cases += [str(texts(q, "p")) for q in questions]
        kinds.append(Counter(solve(q.text) for q in questions if "limit" in q.text))
    assert len(set(cases)) == 9 * 16
    assert len(kinds[0]) == 3 and kinds == kinds[:1] * 9
    assert len(seed) == 16 and seed not in result.stdout


def test_only_the_keys_command_gives_the_same_exam_and_none_is_overwritten(quiz, tmp_path):
    quiz("01", "--title=Week 5's quiz")
    first = contents(tmp_path / "exams/1")
    again = shlex.split(read(tmp_path / "exams/1/key.html").pre.text)[2:]
    quiz("01", "--title=Week 5's quiz")
    assert contents(tmp_path / "exams/2")["version-1.html"] != first["version-1.html"]
    assert_refused(quiz("01", "--out=exams/1"), "another exam")
    assert quiz(*again, "--out=exams/1").returncode == 0
    assert contents(tmp_path / "exams/1") == first
    quiz(*again, "--versions=5")
    assert contents(tmp_path / "exams/3")["version-4.html"] == first["version-4.html"]


def test_a_named_maker_is_always_in_and_chapters_share_the_rest(quiz, tmp_path):
    assert "02-total (calculation)" in quiz("--list").stdout
    result = quiz("02-total", "01", "02", "--questions=3", "--versions=1", "--seed=1")
    makers = texts(read(tmp_path / "exams/1/key.html"), "h3 span")
    assert sorted(makers) == ["01-side", "02-side", "02-total"]
    assert "could guess" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("", "Name the chapters"),
        ("07", "no one chapter '07'"),
        ("01-totl", "Did you mean 01-total?"),
        ("00", "00-none has no question makers"),
        ("01-side 01-total --questions=1", "too few"),
        ("01 --seed=", "--seed is empty"),
        ("01-side --versions=100", "too few cases"),
        ("01 --out=docs/_extra/exam", "a key must not lie there"),
        ("01 --out=www/exam", "a key must not lie there"),
        ("01 --out=site/exam", "a key must not lie there"),
        ("01 --out=slides", "a key must not lie there"),
        ("01 --out=.", "already holds other files"),
    ],
)
def test_a_bad_request_writes_nothing(quiz, tmp_path, arguments, told):
    write_files(tmp_path, {"www/.course-site": ""})
    assert_refused(quiz(*arguments.split()), told)
    assert not list(tmp_path.rglob("*.html"))


def test_a_banks_key_does_not_pass_for_the_papers(quiz):
    paper, bank = (
        quiz("01", "--seed=1", f"--format={form}").stdout for form in ("paper", "moodle")
    )
    assert paper.split()[0] == bank.split()[0] == "Exam" and paper.split()[1] != bank.split()[1]


def test_what_is_held_back_is_listed_and_must_exist(quiz, tmp_path):
    write_files(tmp_path, {"course.toml": 'quiz.held_back = ["01-total"]'})
    assert re.findall(r"(\S+) .*held back", quiz("--list").stdout) == ["01-total"]
    write_files(tmp_path, {"course.toml": 'quiz.held_back = ["01-totl"]'})
    assert_refused(quiz("01"), "held_back", "Did you mean 01-total?")


def test_a_persian_title_keeps_its_spelling_and_direction(quiz, tmp_path):
    title = "میان\u200cترم"
    quiz("01", f"--title={title}\x07", "--versions=1")
    assert texts(read(tmp_path / "exams/1/version-1.html"), "h1 [dir=auto]") == [title]


@pytest.mark.parametrize("step", ["draw_exam", "files_under"])
def test_two_runs_at_once_never_share_a_folder(quiz, tmp_path, monkeypatch, step):
    """The other run comes and goes just after one of this run's steps."""
    real, given = getattr(command, step), {"versions": 1, "questions": None, "points": 1}

    def interrupted(*arguments, **options):
        result = real(*arguments, **options)
        quiz("02", "--title=Other", *out_option)
        return result

    def write(out):
        options = {"form": Format.PAPER, "title": "Ours", "seed": None, "out": out}
        command.write_exam(tmp_path, ["01"], **given, **options)

    def titles(folder):
        return {texts(read(path), "h1 span")[0] for path in folder.glob("*.html")}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, step, interrupted)
    out_option = []
    write(None)
    assert sorted(t for f in tmp_path.glob("exams/*") for t in titles(f)) == ["Other", "Ours"]
    out_option = ["--out=same"]
    with pytest.raises(UserError, match="another exam"):
        write(tmp_path / "same")
    assert titles(tmp_path / "same") == {"Other"}


def canvas_questions(folder):
    """Read each group as Canvas's importer does, starting from the manifest."""
    package = zipfile.ZipFile(folder / "canvas.zip")
    manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
    files = {
        file.get("href"): package.read(file.get("href")) for file in manifest.iterfind(".//{*}file")
    }
    main = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    quiz = ElementTree.fromstring(files[main]).find("{*}assessment")
    settings = ElementTree.fromstring(files[f"{quiz.get('ident')}/assessment_meta.xml"])
    assert (settings.findtext("{*}title"), settings.findtext("{*}available")) == (TITLE, "false")
    assert len({item.get("ident") for item in quiz.iterfind(".//{*}item")}) == 6
    pictures = {f"%24IMS-CC-FILEBASE%24/{name}": content for name, content in files.items()}
    for group in quiz.iterfind("{*}section/{*}section"):
        assert group.findtext(".//{*}selection_number") == "1"
        assert group.findtext(".//{*}points_per_item") == "2"
        for item in group.iterfind("{*}item"):
            said, options, feedback = (
                {
                    node.get("ident"): node.findtext(".//{*}mattext")
                    for node in item.iterfind(f".//{{*}}{tag}")
                }
                for tag in ("presentation", "response_label", "itemfeedback")
            )
            told, right = {}, []
            for condition in item.iterfind(".//{*}respcondition"):
                option = options.get(condition.findtext(".//{*}varequal"))
                if condition.findtext("{*}setvar") == "100":
                    right.append(option)
                else:
                    told[option] = feedback[condition.find("{*}displayfeedback").get("linkrefid")]
            yield said[None], right, told.pop(None), told, pictures


def moodle_questions(folder):
    quiz = ElementTree.parse(folder / "moodle.xml")
    assert [q.get("type") for q in quiz.getroot()] == ["category", *["multichoice"] * 3] * 2
    assert quiz.findtext("question/category/text").startswith("$course$/top/Q&A <1//2> ")
    for question in quiz.iterfind("question[@type='multichoice']"):
        assert question.findtext("defaultgrade") == "2"
        right = [node.text for node in question.iterfind("answer[@fraction='100']/text")]
        wrong = question.iterfind("answer[@fraction='0']")
        told = {node.findtext("text"): node.findtext("feedback/text") for node in wrong}
        files = question.iterfind("questiontext/file")
        pictures = {f"@@PLUGINFILE@@/{file.get('name')}": b64decode(file.text) for file in files}
        said, worked = (question.findtext(f"{n}/text") for n in ("questiontext", "generalfeedback"))
        yield said, right, worked, told, pictures


@pytest.mark.parametrize(
    ("form", "questions", "maths"),
    [("canvas", canvas_questions, "<mi>e</mi>"), ("moodle", moodle_questions, r"\(e &lt; l\)")],
)
def test_a_bank_has_the_answers_feedback_and_figures(quiz, tmp_path, form, questions, maths):
    write_quiz_course(tmp_path, figures=True)
    result = quiz("01", f"--format={form}", "--versions=3", "--points=2", f"--title={TITLE}")
    assert result.returncode == 0, result.stderr
    found, shown = list(questions(tmp_path / "exams/1")), set()
    for said, right, worked, told, pictures in found:
        page = BeautifulSoup(said, "html.parser")
        assert [re.sub("</?p>", "", option) for option in right] == [solve(page.text)]
        if page.img:
            assert page.img["alt"] == 'Bars "a" & "b"' and page.table
            shown.add(pictures[page.img["src"]])
            assert len(told) == 3 and re.search(r"Add (\d+)", said)[1] in worked
            for option, why in told.items():
                assert f"is {int(re.sub('</?p>', '', option)) - int(solve(page.text))} off" in why
        else:
            assert maths in said and len(told) == 2 and "Compare" in worked
    assert len(found) == 6 and [picture[1:4] for picture in shown] == [b"PNG"] * 3
