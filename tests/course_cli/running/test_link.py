"""A check gives the same verdict from the judge's process as it does in the notebook."""

import collections
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import pandas as pd
import pytest
from helpers import answer_cell, check_cell
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from course_cli.running.examiner import Examiner
from course_cli.running.judge import data
from course_cli.running.judge.judge_end import _lies_ahead


def refuse(value):
    raise ValueError(value)


def crossed(value):
    return data.read(
        msgspec.msgpack.decode(msgspec.msgpack.encode(data.write(value, refuse))), refuse
    )


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
DTYPES = arrays.scalar_dtypes() | arrays.unicode_string_dtypes()
VALUES = st.recursive(
    SCALARS
    | st.fractions()
    | st.complex_numbers()
    | arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES)
def test_data_arrives_as_it_was(value):
    assert repr(crossed(value)) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        np.float32(0.1),
        np.str_("a"),
        np.array([None, [1], "a"], dtype=object),
        np.arange(6).reshape(2, 3).T,
        {(1, 2): frozenset([3])},
        collections.namedtuple("Ends", "low high")(1, 2.5),
        [Decimal("0.10"), Fraction(1, 3), 10**30],
        pd.Series([0.5, 1], ["a", "b"], name="error"),
        pd.DataFrame({"model": ["a", "b"], "error": [0.1, 0.2]}, [7, 3]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_types_that_students_return(value):
    assert (
        repr(crossed(value)) == repr(value)
        and type(crossed(value)).__name__ == type(value).__name__
    )


@pytest.mark.parametrize("dtype", ["|O", "O8", "|V8", "i4,O", "<i4,"])
def test_an_array_cannot_hold_addresses(dtype):
    with pytest.raises(ValueError, match="array"):
        data.read(["array", dtype, [1], bytes(8)], refuse)


@given(st.integers(0, 2**32), st.integers(1, 2**39))
def test_a_generator_only_moves_forward(seed, draws):
    bits = np.random.PCG64(seed)
    before, after = bits.state["state"], bits.advance(draws).state["state"]
    assert _lies_ahead(before["state"], after["state"], before["inc"])
    assert not _lies_ahead(after["state"], before["state"], before["inc"])


# The body of a check, then answers to it. The first is right.
CASES = {
    "draws": (
        "first = answer(answer.rng).value\n"
        "rest = np.random.default_rng(0).random(3)[1:]\n"
        "answer(answer.rng).should_be(rest[0])\n"
        "assert answer.rng.random() == rest[1]",
        "def f(rng): return rng.random()",
        "def f(rng): return np.random.default_rng(rng).random()",
        "def f(rng): return rng.random(2)[0]",
    ),
    "shared draws": (
        "def noise(): return answer.rng.random()\n"
        "answer(noise, answer.rng).should_be(np.random.default_rng(0).random(3))",
        "def f(noise, rng): return rng.random(), noise(), rng.random()",
        "def f(noise, rng): return noise(), noise(), rng.random() + 1",
    ),
    "draws in threads": (
        "seen = set()\nanswer(lambda x: seen.add(x), answer.rng)\nassert len(seen) == 300",
        "def f(note, rng):\n    from concurrent.futures import ThreadPoolExecutor\n"
        "    return list(ThreadPoolExecutor(4).map(lambda _: note(rng.random()), range(300)))",
    ),
    "watched calls": (
        "seen = []\n"
        "def metric(y): seen.append(y); return np.sum(y)\n"
        "answer(metric).should_be([1, 5])\n"
        "assert len(seen) == 2",
        "def f(metric): return [metric([1]), metric(y=np.array([2, 3]))]",
        "def f(metric):\n    from concurrent.futures import ThreadPoolExecutor\n"
        "    return list(ThreadPoolExecutor(2).map(metric, [range(2), [2, 3]]))",
        "def f(metric):\n    import pandas\n    return pandas.Series([1, 5]).apply(metric)",
        "def f(metric):\n    try: metric()\n    except TypeError: return metric(1), metric(5)",
        "def f(metric): return 1, 5",
        "def f(metric): return (metric(y) for y in [1, 5])",
    ),
    "objects": (
        "class Learner:\n"
        "    def fit(self, y): self.mean = np.mean(y); return self\n"
        "    def predict(self): return self.mean\n"
        "answer(Learner()).should_be((1, 2))",
        "def f(learner): return [learner.fit([y]).predict() for y in (1, 2)]",
        "def f(learner):\n    import copy\n"
        "    return [h.mean for h in [copy.deepcopy(learner).fit([y]) for y in (1, 2)]]",
        "def f(learner): return [h.mean for h in [learner.fit([y]) for y in (1, 2)]]",
        "def f(learner): return learner.predict()",
    ),
    "functions both ways": (
        "def double(x): return 2 * x\n"
        "outcome = answer(double)\n"
        "same, twice = outcome.value\n"
        "outcome.require(same is double and twice(np.ones(2)).sum() == 8, 'Apply it twice.')",
        "def f(g): return g, lambda x: g(g(x))",
        "def f(g): return iter([g, lambda x: 4 * x])",
        "def f(g): return g, g",
        "def f(g): return g, lambda x: x[9]",
    ),
    "a failure inside a call": (
        "first = answer(abs)\n"
        "answer(lambda x: first.require(x > 0, 'Pass a positive number.') or x).should_be(1)",
        "def f(g): return g(1)",
        "def f(g): return g(-1)",
    ),
    "a model of theirs": (
        "outcome = answer(course_utils.Population(np.eye(2), np.arange(2.0), ('a', 'b')))\n"
        "outcome.require(np.allclose(outcome.value.predict(np.eye(2)), [0, 1]), 'Fit it.')",
        "def f(table):\n    from scipy.interpolate import NearestNDInterpolator as Nearest\n"
        "    return type('Model', (), {'predict': Nearest(table.X, table.y).__call__})()",
        "def f(table): return table",
    ),
}


def check_of(body):
    lines = "".join(f"\n    {line}" for line in body.splitlines())
    return f"import course_utils\n@course_utils.check('f')\ndef _check(answer):{lines}"


def in_one_process(answer, check):
    try:
        exec(f"import numpy as np\n{answer}\n{check}", {})
    except Exception as error:
        return False, getattr(error, "advice", "")
    return True, ""


def test_verdicts_equal_those_of_one_process(classroom):
    cells = [
        cell
        for number, (body, right, *_) in enumerate(CASES.values())
        for cell in (answer_cell(f"q{number}", right), check_cell(f"t{number}", check_of(body), 1))
    ]
    chapter = classroom.write("hw", cells)
    verdicts = []
    with Examiner(chapter) as examiner:
        for exercise, (body, *answers) in zip(chapter.exercises, CASES.values(), strict=True):
            for answer in answers:
                ((apart,),) = examiner.try_answer(
                    exercise, f"import numpy as np\n{answer}", range(1)
                )
                assert (apart.finished, apart.advice) == in_one_process(answer, check_of(body)), (
                    answer
                )
                verdicts.append(apart.finished)
    assert (verdicts.count(True), verdicts.count(False)) == (14, 10)


def test_an_answer_that_only_passes_in_the_notebook_is_for_review(classroom):
    body, right, *_ = CASES["objects"]
    classroom.chapter = classroom.write(
        "hw", [answer_cell("q", right), check_cell("t", check_of(body), 1)]
    )
    answers = {
        "rebuilds": "def f(learner): return [type(learner)().fit([y]).predict() for y in (1, 2)]",
        "crashes": "def f(learner): return learner.predict()",
    }
    rows = classroom.grade({f"{k}.ipynb": classroom.notebook(q=v) for k, v in answers.items()})
    assert {k: row["status"] for k, row in rows.items()} == {
        "rebuilds": "review",
        "crashes": "graded",
    }
