"""What a failed check says: a cause only on evidence, and the common slips of Python."""

import pytest
from checking import failure

ARRAY = "answer(np.array([1.0, 2.0, 4.0])).should_be(0.3127)"


def said(code, body=ARRAY):
    """Return the lines below the first, for a function of x with this body."""
    lines = failure("def f(x):\n    " + code.replace("\n", "\n    "), body).splitlines()
    return [line.strip() for line in lines[1:]]


@pytest.mark.parametrize(
    ("value", "judging", "line"),
    [
        (0.371, "should_be(0.2, mistakes={0.371: 'Why.'}, hint='How.')", "Why."),
        (0.38, "should_be(0.2, mistakes={0.371: 'Why.'}, hint='How.')", "Hint: How."),
        (0.371, "should_be(0.2, mistakes={(lambda v: v > 0.3): 'Why.'})", "Hint: Why."),
        (0.371, "should_be(0.2, mistakes={(lambda v: v > 0): 'No.', 0.371: 'Why.'})", "Why."),
        (0.4, "should_be(0.2, mistakes={0.4: 'Why.'})", "Hint: Why."),
        (0.4, "should_be(0.2, mistakes={(lambda v: v > 0): 'No.', 0.4: 'Why.'})", "Hint: Why."),
        (0.371, "should_be(0.2, mistakes={0.371: 'Why.'}, steps='So.')", "Why."),
        (0.37, "should_be(0.2, tol=0.02, mistakes={0.38: 'Why.'})", "Hint: Why."),
        (0.37, "should_be_share(0.2, 4000, mistakes={0.38: 'Why.'})", "Hint: Why."),
        (0, "should_be(0.2, mistakes={0: 'Why.'})", "Hint: Why."),
        (0.37, "require(False, '', hint='How.')", "Hint: How."),
    ],
)
def test_only_an_exact_and_telling_value_is_a_cause(value, judging, line):
    assert said("return x", f"answer({value}).{judging}") == [line]


def test_a_slip_in_the_code_makes_a_known_mistake_a_hint():
    body = "answer(0.371).should_be(0.2, mistakes={0.371: 'Why.'})"
    slip, hint = said("total =+ x\nreturn total", body)
    assert "`+=`" in slip and hint == "Hint: Why."


@pytest.mark.parametrize("mistakes", ["{}", "{0: 'Why.'}"])
@pytest.mark.parametrize(
    "judging", ["should_be(0.2", "should_be_between(0.1, 0.2", "should_be_share(0.2, 4000"]
)
def test_the_steps_are_shown_whenever_no_cause_is(judging, mistakes):
    first, *_ = said("return x", f"answer(0).{judging}, mistakes={mistakes}, steps='z is 2.')")
    assert first == "Print your own steps, and compare them with these. z is 2."


@pytest.mark.parametrize(
    ("parts", "value", "words"),
    [
        ({"an AUC": "share"}, 12.0, "an AUC must lie between 0 and 1"),
        ({"each error": "share"}, [0.2, -0.1], "each error must lie"),
        ({"the mean": "number", "the variance": "size"}, (-1, -2), "the variance can't be"),
        ({"the rows": "count"}, 3.5, "whole number"),
        ("interval", (0.4, 0.1), "can't be above its high end"),
        ("interval of shares", (0.4, 1.1), "the high end must lie"),
    ],
)
def test_an_impossible_result_is_called_so(parts, value, words):
    first, *_ = said("return x", f"answer.returns({parts!r}); answer({value}).fail('')")
    assert first.startswith("That is impossible") and words in first


def test_a_possible_result_is_not():
    assert not said("return x", "answer.returns('interval'); answer((-0.1, 1.2)).fail('')")


@pytest.mark.parametrize(
    ("parts", "value"),
    [
        ({"a": "size", "b": "size"}, (0.21, 0.9)),
        ("interval", (0.11, 0.5)),
        ("interval", (0.5, 0.71)),
    ],
)
def test_a_part_within_a_wide_tolerance_is_close_and_not_right(parts, value):
    body = f"answer.returns({parts!r}); answer({value}).should_be((0.2, 0.4), tol=0.025)"
    text = " ".join(said("return x", body)).lower()
    assert "close" in text and "right:" not in text.replace("prove it right:", "")
    assert "is right" not in text


def test_an_uncalled_method_is_named_however_the_check_fails():
    body = "h, estimate = answer(np.ones(2)).value; estimate - 1"
    text = " ".join(said("return np.random.default_rng().random, x.mean", body))
    assert "Write `.mean()`" in text and "`.random`" not in text


@pytest.mark.parametrize(
    ("parts", "value", "expected", "words"),
    [
        ({"it": "number"}, -0.317, 0.317, "opposite sign"),
        ({"it": "number"}, 31.7, 0.317, "percentage"),
        ({"it": "number"}, 2.219, 0.317, "expected value times 7"),
        ({"it": "number"}, 0.32, 0.3172, "rounded"),
        ({"it": "number"}, [0.2, 0.7], [0.7, 0.2], "another order"),
        ({"it": "number"}, [[0.2], [0.7]], [0.2, 0.7], "length 2, but is an array of shape (2, 1)"),
        ({"a": "size", "b": "size"}, (7, 9), (7, 2.5), "Right: a. Wrong: b."),
        ("interval", (0.1, 0.5), (0.2, 0.4), "centre is right, but the margin is 2.0 times"),
    ],
)
def test_a_result_is_compared_with_the_expected_one(parts, value, expected, words):
    body = f"answer.returns({parts!r}); answer({value}).should_be({expected})"
    assert words in "\n".join(said("return x", body))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("n = x.astype(int)\nreturn np.sum(n == 1 & (x > 0))", "worked out before a comparison"),
        ("n = x.astype(int)\nreturn np.sum((x > 0) & n == 1)", "worked out before a comparison"),
        ("return x[x.astype(int)]", "Does it hold labels"),
        ("return np.ones((3, 2)) - np.ones((3, 4))", "same number of rows, but not of columns"),
        ("import course_utils\nreturn course_utils.holm(x)", "the larger tail"),
        ("low = 0\nfor v in x:\n    if v < low:\n        low = v\nreturn low", "`low` starts at 0"),
        ("return np.mean(x ^ 2)", "`^` is not a power"),
        ("return len(x) ^ 2", "`^` is not a power"),
        ("return np.mean(x > 1 and x < 3)", "`and` and `or` need one"),
        ("return np.mean(1 < x < 3)", "A chain like"),
        ("return np.mean(x > 1 & x < 3)", "Put each comparison in brackets"),
        ("return np.mean(not x > 1)", "use `~`"),
        ("return max(x, 2)", "`np.maximum`"),
        ("if x > 1:\n    return 1", "`if` needs one True or False"),
        ("rows = np.random.default_rng().shuffle(x)\nreturn rows[0]", "`rng.permutation` returns"),
        ("return list(x).sort()", "works in place and returns None"),
        ("np.sort(x)\nreturn x[0]", "thrown away"),
        ("half = len(x) / 2\nreturn x[:half]", "`len(x) / 2` is a float"),
        ("return np.zeros(len(x) / 3)", "`len(x) / 3` is a float"),
        ("return x[x]", "`.astype(int)`"),
        ("print(x.mean())", "prints, but has no `return`"),
        ("return x.mean / 2", "`x.mean` is never called"),
        ("return x.mean", "never called"),
        ("return np.sqrt[x]", "Call it with round brackets"),
        ("return x(0)", "Indexing takes square brackets"),
        ("n = len(x)\nreturn n(n - 1)", "To multiply, write `*`"),
        ("sum = 0\nreturn sum(x)", "hides Python's own `sum`"),
        ("return x.size()", "Leave out the brackets"),
        ("a, b = x\nreturn a + b", "`x` does not give 2 values"),
        ("for a, b in x, x:\n    print(a, b)", "`zip(...)`"),
        ("return list(x) / 2", "A list does not do arithmetic"),
        ("return list(x).mean()", "`.mean` is for arrays"),
        ("return x.median()", "`np.median`"),
        ("return np.concatenate(x, x)", "in one list"),
        ("import math\nreturn math.log(x)", "`np.log` takes both"),
        ("import math\nreturn math.comb(x, 2)", "Loop over the array"),
        ("return [x for _ in len(x)]", "`range(...)`"),
        ("return x[3]", "`x` is an array of shape (3,)"),
        ("return x + x[1:]", "must match in shape"),
        ("return np.zeros(len(x), 3)", "brackets of its own"),
        ("total += x[0]\nreturn total", "Set it before the loop"),
        ("values = x\nreturn valeus[0]", "Did you mean `values`?"),
        ("return sqrt(x[0])", "Did you mean `np.sqrt`?"),
        ("return stats.norm.cdf(x[0])", "Add `from scipy import stats`"),
        ("for value in x:\n    return value", "inside the loop"),
        ("return np.sum(x == np.nan)", "`np.isnan`"),
        ("return len(x > 1)", "counts every row"),
        ("return np.sqrt(-x[0])", "square root of a negative"),
        ("return x[0] / x[1] * x[2]", "they need brackets"),
        ("z = 2\nreturn x[0]", "sets `z`, but never reads"),
        ("for value in x:\n    total = value\nreturn total", "only what the last round"),
        ("return len(x) == 1 or 'two'", "always true"),
        ("return [[0] * len(x)] * 2", "one and the same list"),
        ("n = len(x)\nreturn x[0] + 1 / n + 1", "divides by `n` alone"),
        ("return int(x[0] * np.nan)", "already NaN"),
        ("return 0.5", "never uses its parameter `x`"),
    ],
)
def test_a_slip_is_explained(code, words):
    assert words in "\n".join(said(code))


@pytest.mark.parametrize(
    "code",
    [
        "y = np.sort(x)\nreturn y[0]",
        "total = 0\nfor value in x:\n    total = total + value\nreturn total",
        "return np.sum((x > 1) ^ (x > 2))",
        "for value in x:\n    if value > 1:\n        return value",
        "def inner():\n    return x[0]\nreturn inner()",
        "x.sort()\nreturn x[0] / (x[1] * x[2]) * 3",
    ],
)
def test_sound_python_draws_no_remark(code):
    assert not said(code)


def test_a_constant_in_the_answers_own_cell_is_not_the_lessons():
    assert "elsewhere" not in failure("Z = 2\ndef f(x): return x[0] * Z", ARRAY)


def test_a_caret_brings_no_doubts_about_brackets():
    lines = " ".join(said("n = z = len(x)\nreturn 1 / n + z ^ 2"))
    assert "not a power" in lines and "rackets" not in lines


def test_a_string_method_on_a_column_needs_its_str():
    code = "import pandas as pd\nreturn pd.Series(x).astype(str).str.lower().strip()"
    assert "`.str.strip`" in " ".join(said(code))


def test_a_whole_result_is_not_called_by_its_class():
    assert "is an object" in " ".join(said("return course_utils.error_interval(1, len(x))"))


def test_a_parameter_may_be_spare():
    assert not said("return 0.5", f"answer.may_ignore_arguments(); {ARRAY}")


def test_an_error_inside_the_checks_function_is_not_explained_as_the_students():
    lines = said("return x([1, 2])", "answer(lambda rows: rows[:, 0]).should_be(1)")
    assert lines[1:] == ["The error arose in `x`. Look at what this line gives it."]
