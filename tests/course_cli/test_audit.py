"""The audit must itself be able to fail."""

import pytest
from helpers import answer_cell, check_cell, course, write_course

from course_cli.audit.mutants import mutants

MODEL = "def passes(score):\n    ### BEGIN SOLUTION\n    return score >= 50\n    ### END SOLUTION"
BANK = """
@right("passes")
def negated(score): return not score < 50
@right("passes")
def by_maximum(score): return max(score, 50) == score
@wrong("passes", says="both ways")
def backwards(score): return score < 50
@wrong("passes", says="both ways")
def always(score): return True
@wrong("passes", says="both ways")
def too_strict(score): return score >= 99
"""


def check(name, scores):
    lines = [f"    answer({s}).should_be({s >= 50}, hint='Try it both ways.')" for s in scores]
    head = ["import course_utils", "@course_utils.check('passes')", "def _check(answer):"]
    source = "\n".join(head + lines)
    if name == "hidden":
        source = f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"
    return check_cell(name, source, 1)


def audit(folder, hidden, bank):
    write_course(
        folder, "hw", [answer_cell("q", MODEL), check("seen", [10, 90]), check("hidden", hidden)]
    )
    (folder / "solutions/audit").mkdir()
    (folder / "solutions/audit/hw.py").write_text(bank)
    return course("audit", cwd=folder)


def test_strong_checks_pass(tmp_path):
    result = audit(tmp_path, [49, 50, 51], BANK)
    assert result.returncode == 0 and "4 of 4 mutants lose points" in result.stdout


@pytest.mark.parametrize(
    ("hidden", "bank", "shortfalls"),
    [
        (
            [10, 90],
            BANK,
            [
                "full marks: return score > 50",
                "hard-codes the visible",
                "takes turns",
                "Fewer than 97%",
            ],
        ),
        (
            [49, 50],
            "@right('passes')\ndef slip(score): return score > 50\n"
            "@wrong('passes', says='never said')\ndef never(score): return False\n"
            "equivalent('passes', 'return score > 50', because='It is not.')",
            [
                "slip fails",
                "is not told 'never said'",
                "needs 2 right",
                "needs 3",
                "no such mutant",
            ],
        ),
    ],
    ids=["weak checks", "weak bank"],
)
def test_each_shortfall_is_named(tmp_path, hidden, bank, shortfalls):
    result = audit(tmp_path, hidden, bank)
    assert result.returncode == 1
    assert [text for text in shortfalls if text not in result.stdout] == []


def test_mutants_change_the_body_and_not_the_signature():
    found = mutants("def f(a, b=2):\n    return np.mean(a - b)")
    assert set(found) == {
        "return np.sum(a - b)",
        "return np.median(a - b)",
        "return np.mean(a + b)",
        "return np.mean(b - a)",
    }
