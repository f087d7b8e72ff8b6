from pathlib import PurePosixPath

import pytest

from course_cli.grading.lms.download import File
from course_cli.grading.lms.layouts import uploads


def group(*names):
    return uploads([File(PurePosixPath(name), 0, "", None) for name in names], "download", "hw")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["ann/x.ipynb", "bo.ipynb", "bo.html", "roster.csv"],
            {"ann": ["x.ipynb"], "bo": ["bo.html", "bo.ipynb"]},
        ),
        (["week 4/ann/hw.ipynb", "week 4/bo/hw.ipynb"], {"ann": ["hw.ipynb"], "bo": ["hw.ipynb"]}),
        (["submissions/ann/hw/hw.ipynb"], {"ann": ["hw/hw.ipynb"]}),
        (["ann/hw.ipynb", "ann/hw (1).ipynb"], {"ann": ["hw (1).ipynb", "hw.ipynb"]}),
        (
            ["doejo_12_90_hw_1_2_x.ipynb", "doejo_12_89_a.py", "li_LATE_13_text.html"],
            {"doejo_12": ["a.py", "hw_1_2_x.ipynb"], "li_13": ["text.html"]},
        ),
        (
            ["LATE_anon_aB3x9_90_hw.ipynb", "anon_12345_91_hw.ipynb"],
            {"anon_aB3x9": ["hw.ipynb"], "anon_12345": ["hw.ipynb"]},
        ),
        (
            [
                "Jo Doe_7_assignsubmission_file_/a/hw.ipynb",
                "Jo Doe_8_assignsubmission_file/hw.ipynb",
                "Li_9_assignsubmission_file_my_hw.ipynb",
            ],
            {"Jo Doe_7": ["a/hw.ipynb"], "Jo Doe_8": ["hw.ipynb"], "Li_9": ["my_hw.ipynb"]},
        ),
        (
            [
                "HW_4_j_doe_attempt_2026-10-02-09-00-00_new.ipynb",
                "HW_4_j_doe_attempt_2026-10-01-09-00-00_old.ipynb",
                "HW_4_j_doe_attempt_2026-10-02-09-00-00.txt",
                "HW_4_li_attempt_2026-10-01-09-00-00.txt",
            ],
            {"j_doe": ["new.ipynb", "old.ipynb"], "li": []},
        ),
    ],
)
def test_whose_file_is_whose(names, expected):
    for order in (names, names[::-1]):
        found = {}
        for upload in sorted(group(*order), key=lambda upload: -upload.serial):
            found.setdefault(upload.sender.label, []).extend(
                sorted(str(f.path) for f in upload.files)
            )
        assert found == expected


def test_lateness_and_times_are_kept():
    late, punctual, timed = group(
        "a_LATE_1_5_hw.ipynb", "b_2_6_hw.ipynb", "HW_c_attempt_2026-10-02-23-59-01_hw.ipynb"
    )
    assert (late.late, punctual.late, timed.time) == (True, False, "2026-10-02 23:59:01")
