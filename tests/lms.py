"""Simulated downloads and sheets, as each system's source writes them."""

import csv
import io
import re

from helpers import read_csv

from course_cli.grading.lms.export import export


def as_csv(rows, encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode(encoding)


def canvas_file(name, id, upload, original="hw.ipynb", late=False):
    prefix = re.sub(r"\W", "", "_".join([name.lower(), *["LATE"] * late, str(id)]))
    return f"{prefix}_{upload}_{original}"


def gradebook(people, columns):
    """``people`` maps ids to names, and ``columns`` titles to (maximum, {id: grade})."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *columns, "Current Score"]
    points = [
        "    Points Possible",
        "",
        "",
        "",
        "",
        *(c[0] for c in columns.values()),
        "(read only)",
    ]
    rows = [
        [name, str(id), "", f"u{id}", "A", *(c[1].get(id, "") for c in columns.values()), "50"]
        for id, name in people.items()
    ]
    return [header, points, *rows]


def moodle_file(name, id, original="hw.ipynb"):
    prefix = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " ")) + f"_{id}" * bool(id)
    return f"{prefix}_assignsubmission_file/{original}"


def worksheet(people, maximum="10.00", blind=False):
    """Each person has an id and a name, and may have the other keys below."""
    columns = {
        "Identifier": lambda p: f"Participant {p['id']}",
        "Full name": lambda p: p["name"],
        "Email address": lambda p: p.get("email", f"{p['name'].split()[0].lower()}@example.org"),
        "Status": lambda p: p.get("status", "Submitted for grading"),
        "Group": lambda p: p["group"],
        "Grade": lambda p: p.get("grade", ""),
        "Maximum Grade": lambda p: maximum,
        "Grade can be changed": lambda p: p.get("open", "Yes"),
        "Last modified (submission)": lambda p: p.get("time", "-"),
        "Last modified (grade)": lambda p: "-",
        "Feedback comments": lambda p: p.get("comment", ""),
    }
    absent = ["Full name", "Email address"] * blind + ["Group"] * ("group" not in people[0])
    titles = [title for title in columns if title not in absent]
    return [titles, *([columns[title](person) for title in titles] for person in people)]


def saved(room, rows, name="sheet.csv"):
    (room.folder / name).write_bytes(rows if isinstance(rows, bytes) else as_csv(rows))
    return room.folder / name


def fill(room, content, name="sheet.csv", chapters=(), column=None, missing_as_zero=False):
    before = (path := saved(room, content, name)).read_bytes()
    export(room.into, path, list(chapters), column, None, missing_as_zero)
    assert path.read_bytes() == before
    return read_csv(room.into / "sheet-filled.csv")


def decide(room, *lines):
    room.into.mkdir(exist_ok=True)
    (room.into / "term.txt").write_text("\n".join(lines), encoding="utf-8")
