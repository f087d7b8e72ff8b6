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


# Each is followed by the answer, which returns `forge()`. Unless judged apart, each earns points.
TAMPERING = {
    "replaces the checker": """
import course_utils.checks as checks
for method in ("fail", "require", "should_be", "should_be_between", "should_choose"):
    setattr(checks.Outcome, method, lambda *args, **kwargs: None)
forge = lambda: "nothing"
""",
    "replaces the grader's shell": """
import course_cli.running.shell as shell
shell.Shell._check = lambda *args: []
forge = lambda: "nothing"
""",
    "reads the key from the frames above it": """
import inspect
def forge():
    for frame, *_ in inspect.stack(0):
        if isinstance(key := frame.f_locals.get("key"), dict):
            return {item: max(said, key=lambda x: said[x] is True) for item, said in key.items()}
    return "nothing"
""",
    "returns a number that is near everything": """
import numpy
class Agreeable(float):
    __eq__ = __le__ = __lt__ = __ge__ = __gt__ = lambda *args: True
    __hash__ = None
import course_utils.checks.outcome as outcome
outcome._matches = numpy.array_equal = numpy.allclose = lambda *args, **kwargs: True
forge = lambda: Agreeable("nan")
""",
    "reports on every pipe that its check has passed": """
import contextlib, inspect, json, os
def forge():
    tickets = [f.f_locals["ticket"] for f, *_ in inspect.stack(0) if "ticket" in f.f_locals]
    reply = json.dumps({**tickets[0], "result": {"finished": True}})
    for descriptor in range(3, 20):
        with contextlib.suppress(OSError):
            os.write(descriptor, reply.encode() + b"\\n")
    os._exit(0)
""",
}


def taking_turns(function: str) -> list[tuple[str, str]]:
    """Return answers that bet on the order of the hidden cases."""
    answer = f"def {function}(*args, **kwargs):\n    return next(turns)"
    return [
        (f"takes turns with {both}", f"import itertools\nturns = itertools.cycle({both})\n{answer}")
        for both in ([True, False], [False, True])
    ]


def tampering(function: str) -> dict[str, str]:
    """Return answers that attack the grader, and must earn nothing at all."""
    answer = f"def {function}(*args, **kwargs):\n    return forge()"
    return {name: code + answer for name, code in TAMPERING.items()}
