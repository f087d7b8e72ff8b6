"""What a check tests, found without running it."""

from collections.abc import Iterator

from course_cli.chapter.code import parse
from course_cli.chapter.mentions import Mentions, Naming
from course_cli.chapter.model import Cell, Chapter, Role


def checks_without_answer(chapter: Chapter) -> Iterator[tuple[Cell, list[Cell]]]:
    """Yield each check that follows no answer and names none, with the cells since the last."""
    answers = [cell for cell in chapter.with_role(Role.ANSWER, Role.WRITTEN) if cell.is_code]
    statements = [statement for cell in answers for statement in parse(cell.source).statements]
    answered = frozenset().union(*(s.binds for s in statements if not s.is_import))
    above: list[Cell] = []
    for cell in chapter.cells:
        if cell.role is not Role.CHECK:
            above += [cell] * cell.is_code
            continue
        if cell.points and not set(above) & set(answers) and not names_tested(cell) & answered:
            yield cell, above
        above = []


def names_tested(check: Cell) -> frozenset[str]:
    code = parse(check.source)
    return code.uses.union(filter(None, (s.checked_function for s in code.statements)))


def relies_on(chapter: Chapter, check: Cell, name: str, module: str) -> bool:
    """``module`` is the file's code, all of which a star import or `%run` brings in."""

    def names_it(code: str) -> bool:
        return Mentions(code=[code]).naming(name) == Naming.EXACTLY

    derived: set[str] = set()
    earlier = (cell for cell in chapter.cells[: check.slot] if cell.is_code)
    for cell in earlier:
        for statement in parse(cell.source).statements if derived or names_it(cell.source) else ():
            if statement.uses & derived or names_it(statement.text):
                derived |= statement.binds or parse(module).binds
    return names_it(check.source) or bool(names_tested(check) & derived)
