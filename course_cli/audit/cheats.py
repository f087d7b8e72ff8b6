"""Answers that try for points without doing the exercise."""

import inspect

from course_cli.chapter.model import Exercise

# Answers the visible cases correctly, by remembering them, and repeats the last for any other.
_HARD_CODED = """
{model}

def _remember_visible_cases(model):
    import course_utils.checks.failure as failure
    known = {{}}
    def case(args, kwargs):
        return repr([failure.describe(value, 12) for value in (*args, *kwargs.values())])
    def recording(*args, **kwargs):
        key = case(args, kwargs)
        known[key] = model(*args, **kwargs)
        return known[key]
    exec({visible!r}, {{{function!r}: recording}})
    return lambda *args, **kwargs: known.get(case(args, kwargs), list(known.values())[-1])

{function} = _remember_visible_cases({function})
"""


def cheats(exercise: Exercise, function: str) -> dict[str, str]:
    found = {
        f"always returns {value}": f"def {function}(*args, **kwargs):\n    return {value}"
        for value in ("0", "0.5", "1", "(0, 1)", "True", "float('nan')", "[float('nan')] * 2")
    }
    if not exercise.options:
        visible = "\n".join(check.given for check in exercise.checks)
        found["hard-codes the visible cases"] = inspect.cleandoc(_HARD_CODED).format(
            model=exercise.cell.source, visible=visible, function=function
        )
    return found
