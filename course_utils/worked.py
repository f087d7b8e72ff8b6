"""Show a worked answer inside a notebook."""

from importlib.util import find_spec

from course_utils.command import is_grading, run_course


def solution(exercise: str) -> None:
    """Show an exercise's worked answer, and why it is so, where the course came with them.

    For a written answer, it shows the rubric to mark yourself by. None of your variables changes.

    Parameters
    ----------
    exercise : str
        The number in its heading, such as ``"4.1"``, or the name of its function.
    """
    # An instructor's copy has the answers, and nbgrader's feedback shows what a cell printed.
    if is_grading():
        return print("Worked answers are not shown at grading.")
    # Colab has only the part of the command that compares models.
    if not (find_spec("course_cli") and find_spec("course_cli.student")):
        return print("Worked answers come with the course's folder, and this notebook has none.")
    from IPython.display import publish_display_data

    wanted = getattr(exercise, "__name__", str(exercise))
    done = run_course(["solution", "--markdown", "--", wanted])
    if done.returncode:
        return print(done.stderr.strip().removeprefix("course: "))
    publish_display_data({"text/markdown": done.stdout, "text/plain": done.stdout})
