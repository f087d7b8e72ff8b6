"""Work that is unusually alike, and work from solutions/."""

import random

import pytest
from bs4 import BeautifulSoup
from helpers import ROOT, TRUST, copy_course, course, grades, write_zip
from nbformat.v4 import new_markdown_cell
from simulated_copying import Simulation, Written

from course_cli.chapter.model import load_chapter
from course_cli.files import notebook_text
from course_cli.grading.copying.pairs import alike_pairs
from course_cli.grading.copying.texts import Script, Text
from course_cli.grading.term import TERM

ESSAY = "zero-errors-report"
PASSAGE = (
    "Fifty clean landings flatter any pilot, <script>and</script> my grandmother would have wanted "
    "rather more evidence than that before buying a ticket, since a rare fault hides happily in so "
    "short a record and only patience will ever coax it out into the daylight"
)


@pytest.fixture(scope="module")
def simulation():
    return Simulation(load_chapter(ROOT, "04"))


@pytest.fixture(scope="module")
def honest(simulation):
    return simulation.scripts(simulation.a_class(1000, 60, ())[0])


def listed(simulation, scripts):
    return {frozenset(s.name for s in p.scripts) for p in alike_pairs(simulation.chapter, scripts)}


def test_planted_pairs_are_found_among_students_who_are_alike_by_nature(simulation):
    works, planted = simulation.a_class(1000, 200)
    found = listed(simulation, simulation.scripts(works))
    assert len(found & planted.keys()) >= 9 and len(found - planted.keys()) <= 2


def test_what_is_no_evidence(simulation, honest):
    chapter = simulation.chapter
    lesson = max((cell.given for cell in chapter.cells if not cell.is_code), key=len)
    right = {id: Text(f"{code}\n    pass") for id, code in chapter.model_answers.items()}
    del right[ESSAY]
    cases = {
        "right": right,
        "given up": {id: Text("def f(a):\n    return 0", is_wrong=True) for id in right},
        "handed out": {ESSAY: Text(prose=" ".join(lesson.split()))},
    }
    twins = [Script(f"{k} {n}", f"{k} {n}", texts) for k, texts in cases.items() for n in (1, 2)]
    partners = [Script(name, "one team", {ESSAY: Text(prose=PASSAGE)}) for name in ("p", "q")]
    assert not listed(simulation, honest + twins + partners)
    outsider = Script("r", "r", {ESSAY: Text(prose=f"Well. {PASSAGE}")})
    assert listed(simulation, [*honest, *partners, outsider]) == {frozenset("pr")}


@pytest.mark.parametrize(("copies", "pairs"), [(2, 1), (3, 3), (6, 5), (30, 0)])
def test_a_passage_that_went_round(simulation, honest, copies, pairs):
    ring = [Script(f"r{n}", f"r{n}", {ESSAY: Text(prose=PASSAGE)}) for n in range(copies)]
    assert len(listed(simulation, honest + ring)) == pairs


def test_the_page_through_the_command(simulation, tmp_path):
    chapter, chance = simulation.chapter, random.Random(0)
    works = {name: simulation.alone(chance) for name in ("ann", "bob", "cy", "di", "ed", "flo")}
    works["ann"][ESSAY], works["bob"][ESSAY] = Written(PASSAGE), Written(f"I think: {PASSAGE}")
    models = {id: Written(text) for id, text in chapter.model_answers.items()}
    essay = next(exercise for exercise in chapter.exercises if exercise.id == ESSAY)
    works["marker"] = {"wald-interval": models["wald-interval"]}
    works["essay"] = {ESSAY: Written(essay.rubric.model)}
    works["code"] = {
        id: Written("\n".join(line for line in model.text.splitlines() if "###" not in line))
        for id, model in models.items()
        if id != ESSAY
    }
    notebooks = {name: simulation.notebook(work) for name, work in works.items()}
    advice = " ".join(line.advice for line in essay.rubric.lines)
    notebooks["cy"].cells.append(new_markdown_cell(f"My feedback said: {advice}"))
    notebooks["whole"] = chapter.notebook
    files = {f"{name}/04.ipynb": notebook_text(notebook) for name, notebook in notebooks.items()}
    files |= {"beside/04.ipynb": notebook_text(simulation.notebook(simulation.alone(chance)))}
    files |= {"beside/solutions/04.ipynb": files["whole/04.ipynb"]}
    write_zip(copy_course(tmp_path, chapter.name) / "class.zip", files)

    said = course("grade", "04", "class.zip", *TRUST, cwd=tmp_path).stdout
    assert "1 pair" in said and "5 with something from solutions/" in said and "copied.html" in said
    page = BeautifulSoup(
        (tmp_path / "grading" / chapter.name / "copied.html").read_bytes(), "html.parser"
    )
    assert "a reason to look, and no more" in page.text and not page.select("script")
    rows = {row.td.text: row.select("td")[1].text for row in page.select("tr") if row.td}
    assert rows.keys() == {"ann and bob", "marker", "essay", "code", "whole", "beside"}
    assert "marker" in rows["marker"] and "model code" in rows["code"]
    (section,) = (s for s in page.select("section") if s.h2.text == "code and solutions/")
    assert "Wilson" in section.text and len(section.select("h3")) > 3
    assert "Wald" not in section.h3.text and "all of them together" in section.text
    assert rows["essay"] == "the words of the model answer"
    assert "rubric" in rows["whole"] and "hidden check" in rows["whole"]
    assert [side.text for side in page.select("#pair-1 mark")] == [PASSAGE] * 2
    whole = grades(tmp_path / "grading", chapter.name)["whole"]
    assert (whole["status"], whole["score"]) == ("graded", "21")


def test_partners_leave_the_page_once_they_are_named(classroom):
    files = {f"{name}.ipynb": classroom.notebook(why=PASSAGE) for name in ("ann", "bob")}
    before, page = classroom.grade(files), classroom.into / "hw" / "copied.html"
    assert "ann and bob" in page.read_text("utf-8")
    (classroom.into / TERM).write_text("partners: ann; bob\n")
    assert classroom.grade(files)["bob"]["score"] == before["bob"]["score"]
    assert "Nothing stands out" in page.read_text("utf-8")
