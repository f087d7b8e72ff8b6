import re

import numpy as np
import pytest

from course_utils import load_attempts, load_runs, load_verdicts


def key_of(question):
    """Answer a question from its text alone."""
    facts, _, asked = question.partition(". ")
    parts = re.split(r", | and ", facts.replace(" was", "").replace(" minutes late", ""))
    cities = {int(delay): city for city, delay in (part.rsplit(" ", 1) for part in parts)}
    if number := re.search(r"\d+", asked):
        return cities[int(number[0])]
    return cities[max(cities) if "longest" in asked else min(cities)]


def test_every_key_answers_its_question_and_every_label_follows_the_key():
    table = load_verdicts()
    assert list(table["key"]) == list(map(key_of, table["question"]))
    named = [key.lower() in answer.lower() for key, answer in table[["key", "answer"]].to_numpy()]
    assert (table["right"] <= named).all()
    assert table["right"][table["answer"] == table["key"]].all()
    assert set(table[["right", "unaided", "with_key"]].to_numpy().ravel()) == {0, 1}


def test_the_attempts_are_at_the_first_questions():
    attempts, asked = load_attempts(), ["question", "key"]
    assert attempts[asked].equals(load_verdicts()[asked][:200])
    assert (attempts["attempts"] == 50).all() and attempts["right"].between(0, 50).all()


def test_the_recipes_are_equally_good_and_no_run_repeats():
    gentle, fierce = load_runs("gentle"), load_runs("fierce")
    assert gentle.mean() == pytest.approx(fierce.mean(), abs=1e-4)
    assert len({run.tobytes() for run in [*gentle, *fierce]}) == 200
    assert list(np.unique(gentle[0] - fierce[0])) == [-1, 0, 1]


def test_an_unknown_recipe_is_told_the_known_ones():
    with pytest.raises(ValueError, match="gentle.*fierce"):
        load_runs("mild")
