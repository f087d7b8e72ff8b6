"""A file as people really save it gives what a clean one gives, or a line that names the cure."""

import io
import json
import unicodedata

import numpy as np
import pandas as pd
import pytest
from helpers import assert_refused

from course_cli.compare import table


def numbers(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.split(" is better.\n")[1].split("\n\n")[0]


def workbook(**sheets):
    with pd.ExcelWriter(out := io.BytesIO()) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, startrow=2, startcol=1)
    return out.getvalue()


def nested(frame):
    return "\n".join(
        json.dumps({"gold": row["gold"], "by": row}) for row in frame.to_dict("records")
    )


SAVED = {
    "index.csv": lambda frame: frame.sample(frac=1, random_state=0).to_csv(),
    "excel.csv": lambda frame: frame.to_csv(sep=";", lineterminator="\r\n").encode("cp1252"),
    "marked.CSV": lambda frame: frame.iloc[:, ::-1].to_csv(index=False).encode("utf-8-sig"),
    "unicode.txt": lambda frame: frame.to_csv(sep="\t").encode("utf-16"),
    "mac.csv": lambda frame: unicodedata.normalize("NFD", frame.to_csv(lineterminator="\r")),
    "titled.csv": lambda frame: "Results, March\n\n" + frame.to_csv() + ",,\n\nTotal,19900\n",
    "spaced.csv": lambda frame: frame.to_csv().replace(",", ", ").replace("gold", "GOLD "),
    "joined.csv": lambda frame: frame[:90].to_csv() + frame[90:].to_csv(),
    "book.xlsx": lambda frame: workbook(notes=pd.DataFrame({"made": ["today"]}), data=frame),
    "lines.jsonl": lambda frame: frame.to_json(orient="records", lines=True) + "\n",
    "records.json": lambda frame: frame.to_json(orient="records", indent=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_labels_however_they_are_saved(compare, tickets, name):
    assert numbers(compare(SAVED[name](tickets), name=name)) == numbers(compare(tickets))


@pytest.mark.parametrize(("separator", "thousands", "decimal"), [";.,", "; ,", ",,.", ", ,"])
@pytest.mark.parametrize("copies", [1, 20])
def test_numbers_however_they_are_written(compare, prices, separator, thousands, decimal, copies):
    prices = pd.concat([prices + copy for copy in range(copies)]).round({"gold": 0})
    marks = str.maketrans(",.", thousands + decimal)
    written = prices.map(lambda value: f"{value:,.2f}".removesuffix(".00").translate(marks))
    found = compare(written.to_csv(sep=separator, index=False), "--truth gold --metric mae")
    assert numbers(found) == numbers(compare(prices, "--truth gold --metric mae"))


@pytest.mark.parametrize(("mark", "decimal"), [(",", "point"), (".", "comma")])
def test_a_mark_that_could_be_either_needs_a_choice(compare, mark, decimal):
    text, options = (
        "gold;a;b\n1_200;1_300;900\n800;700;1_100\n",
        "--truth gold --metric mae --models a,b",
    )
    assert_refused(compare(text.replace("_", mark), options), f"'1{mark}200'", "--decimal")
    found = compare(text.replace("_", mark), f"{options} --decimal {decimal}")
    assert numbers(found) == numbers(compare(text.replace("_", ""), options))
    assert "amounts from 800 to 1200" in found.stdout


def test_the_rows_of_describe_are_not_examples(compare, prices):
    found = compare(pd.concat([prices, prices.describe()]).to_csv())
    assert numbers(found) == numbers(compare(prices)) and not found.stderr


def test_repeated_ids_need_a_choice(compare, tickets):
    twice = pd.concat([tickets, tickets.assign(net=tickets.tree)])
    assert_refused(compare(twice), "'id' repeats", "--group id")
    assert "in 200 clusters" in compare(twice, "--truth gold --group id").stdout
    assert "'id' repeats" in compare(twice, "--truth gold --models net,tree").stdout
    assert compare(tickets.assign(run_id=7, valid=tickets.id // 2 + 0.5)).returncode == 0


@pytest.mark.parametrize("name", ["id", "ticket"])
@pytest.mark.parametrize("more", ["", "--group day", "--models net,tree"])
def test_copied_rows_need_a_choice(compare, tickets, name, more):
    once = tickets.assign(day=tickets.id % 20).rename(columns={"id": name})
    copied = pd.concat([once, once[:30]], ignore_index=True).to_csv()
    options = f"--truth gold {more}"
    assert_refused(compare(copied, options), f"the same '{name}' (rows 202, 203", "--copies drop")
    dropped = compare(copied, f"{options} --copies drop")
    assert numbers(dropped) == numbers(compare(once, options))
    assert "Left out: copies" in dropped.stdout
    assert "on 230 rows" in compare(copied, f"{options} --copies keep").stdout


@pytest.mark.parametrize("name", ["Bildnummer", None])
@pytest.mark.parametrize("times", [2, 3])
def test_a_table_that_is_there_several_times_needs_a_choice(compare, tickets, name, times):
    once = tickets.rename(columns={"id": name}) if name else tickets.drop(columns="id")
    copied = pd.concat([*[once] * times, once[: 7 * bool(name)]])
    assert_refused(compare(copied), "copies of earlier rows", "--copies drop")
    assert numbers(compare(copied, "--truth gold --copies drop")) == numbers(compare(once))


def test_a_first_column_of_days_is_no_id_however_long_the_table(compare, tickets):
    many = tickets.drop(columns=["id", "region"]).sample(20_000, replace=True, random_state=0)
    many.insert(0, "day", np.arange(20_000) % 30)
    assert "on 20,000 rows" in compare(many, "--truth gold --copies drop").stdout


@pytest.mark.parametrize("labels", [["Erstattung", "Café X", "zu spät"], [7, 3, 5]])
def test_a_model_with_other_labels_is_not_left_out_in_silence(compare, tickets, labels):
    renaming = dict(zip(tickets.gold.unique(), labels, strict=True))
    renamed = tickets.assign(forest=tickets.forest.map(renaming))
    assert_refused(compare(renamed), "'forest' goes with the right answers", "--models")
    assert compare(renamed, "--truth gold --models net,tree").returncode == 0
    assert compare(tickets.assign(gold_name=tickets.gold.map(renaming))).returncode == 0


def test_a_model_whose_classes_are_swapped_is_not_just_shown_worse(compare, tickets):
    swap = {"refund": "café", "café": "refund"}
    swapped = tickets.assign(forest=tickets.forest.replace(swap))
    assert_refused(compare(swapped), "'forest' is right on", "labels swapped")
    assert "labels swapped" in compare(swapped, "--truth gold --models forest,net").stdout
    guesses = np.random.default_rng(0).permutation(tickets.gold)
    assert compare(tickets.assign(lazy="refund", guess=guesses)).returncode == 0


@pytest.mark.parametrize(("column", "mark"), [("gold", -999), ("gold", -1), ("a", 99999)])
def test_a_mark_for_no_amount_is_not_scored(compare, prices, column, mark):
    marked = prices.assign(**{column: prices[column].mask(prices.index < 2, mark)})
    assert_refused(compare(marked), f"'{column}' has {mark} (rows 2 and 3)", "blank")


def test_an_amount_that_only_looks_like_a_mark_is_scored(compare, prices):
    low = (prices / 100).round() - (prices.gold / 100).round().min() - 1
    assert low.gold.min() == -1 and compare(low, "--truth gold --metric mae").returncode == 0


@pytest.mark.parametrize("name", ["", "file"])
def test_copies_are_told_by_a_saved_index_or_a_last_column(compare, tickets, name):
    once = tickets.drop(columns="id").sample(frac=1, random_state=0)
    once = once.assign(file=[f"{row}.png" for row in once.index]) if name else once
    copied = pd.concat([once, once[:60]]).to_csv(index=not name)
    assert_refused(compare(copied), "copies of earlier rows")
    assert numbers(compare(copied, "--truth gold --copies drop")) == numbers(compare(once))


def test_copies_are_told_by_amounts_but_not_by_a_few_that_recur(compare, prices):
    assert_refused(compare(pd.concat([prices, prices[:20]])), "copies of earlier rows")
    assert compare(prices.mask(prices.gold < 800, 0)).returncode == 0


def test_a_saved_index_alone_is_refused(compare):
    assert_refused(compare("Unnamed: 0\n1\n2\n2\n3\n", "--better higher"), "two models")


def test_folds_that_each_count_from_zero_are_no_copies(compare, tickets):
    folds = tickets.drop(columns="id").set_index(np.arange(200) % 40)
    assert "on 200 rows" in compare(folds.to_csv(), "--truth gold --copies drop").stdout


def test_a_first_column_of_names_that_repeat_is_named(compare, tickets):
    frame = tickets.assign(id=[f"{row % 150}.png" for row in range(200)])
    assert "'image' repeats" in compare(frame.rename(columns={"id": "image"})).stdout
    exports = pd.concat([tickets.assign(exported="May"), tickets[:50].assign(exported="June")])
    assert "'Nr' repeats" in compare(exports.rename(columns={"id": "Nr"})).stdout


def test_shuffled_numbers_beside_labels_of_0_and_1_are_no_model(compare, tickets):
    frame = (tickets[["gold", "net", "tree"]] == "refund").astype(int)
    assert compare(frame.assign(Nr=np.random.default_rng(0).permutation(200))).returncode == 0


def test_a_right_answer_that_no_model_gives_is_named(compare, tickets):
    said = compare(tickets.assign(gold=tickets.gold.mask(tickets.id < 2, "?"))).stdout
    assert "'gold' has '?' (rows 2 and 3), which no model ever predicts" in " ".join(said.split())
    assert "ever predicts" not in compare(tickets).stdout


def test_rows_that_are_alike_are_not_copies_without_an_id(compare, tickets):
    said = compare(tickets.drop(columns="id"), "--truth gold --copies drop").stdout
    assert "on 200 rows" in said and "No row was left out as a copy" in said


def test_an_id_that_repeats_is_named_with_clusters_too(compare, tickets):
    for ids, where in [(tickets.id // 2, "within"), (tickets.id % 10, "across")]:
        frame = tickets.assign(id=ids, day=tickets.id // 10)
        said = compare(frame, "--truth gold --group day").stdout
        assert "'id' repeats" in said and f"{where} clusters" in said and "on 200 rows" in said


def test_probabilities_of_the_other_class(compare, chances):
    backwards = chances.assign(a=1 - chances.a, b=1 - chances.b)
    assert_refused(compare(backwards), "not '1'", "--positive")
    assert "In 'b', high numbers" in compare(chances.assign(b=backwards.b)).stdout
    both = {"a_p0": backwards.a, "a_p1": chances.a, "b_p0": backwards.b, "b_p1": chances.b}
    both = pd.DataFrame({"gold": chances.gold} | both)
    assert numbers(compare(both, "--truth gold --positive 1")) == numbers(compare(chances))
    assert "of the 2 models" in compare(both).stdout
    assert_refused(compare(both, "--truth gold --metric accuracy"), "takes labels")


def test_scores_beside_other_numbers(compare, chances):
    ratings = (chances[["a", "b"]] * 4).round() + 1
    assert_refused(compare(ratings.assign(seconds=chances.a * 5), "--better higher"), "'seconds'")
    assert (
        compare(pd.DataFrame({"a": True, "b": chances.a > 0.8}), "--better higher").returncode == 0
    )


def test_a_row_for_each_model_is_told_to_pivot(compare, tickets):
    assert_refused(compare(tickets.melt(["id", "region", "gold"], var_name="model")), "pivot")


def test_ones_and_zeros_however_they_are_written(compare, chances):
    flags = chances.round().astype(int)
    mixed = flags.assign(a=flags.a == 1, b=flags.b.map("{:.18e}".format), gold=flags.gold * 1.0)
    assert numbers(compare(mixed)) == numbers(compare(flags))
    lines = mixed.to_json(orient="records", lines=True)
    assert numbers(compare(lines, name="p.jsonl")) == numbers(compare(flags))


def test_percentages_are_shares(compare, chances):
    written = chances.assign(a=chances.a.map("{:.1%}".format))
    assert numbers(compare(written)) == numbers(compare(chances))


def test_codes_stay_text(compare):
    result = compare(
        "gold,a,b\n" + "007,007,7\n7,7,007\n1.10,1.10,1.1\n1.1,1.1,1.10\n" * 5,
        "--truth gold --metric error",
    )
    assert [line.split()[1] for line in numbers(result).splitlines()[2:4]] == ["0.000", "1.000"]


def test_objects_within_objects_become_columns(compare, tickets):
    result = compare(nested(tickets), name="p.jsonl")
    assert "by.forest" in numbers(result)
    assert "'by.gold' equals the right answer" in result.stdout


def test_an_unnamed_row_of_averages_is_not_scored(compare, prices):
    prices.loc[60] = prices.mean().round(2)
    assert_refused(compare(prices), "Row 62", "averages")


def test_two_sheets_that_fit_need_a_choice(compare, tickets):
    book = workbook(dev=tickets[:50], test=tickets)
    assert_refused(compare(book, name="p.xlsx"), "--sheet", "'dev' or 'test'")
    assert "on 200 rows" in compare(book, "--truth gold --sheet test", "p.xlsx").stdout


def test_other_spellings_are_read_as_meant_and_named(compare, tickets):
    clean, rows = compare(tickets), np.flatnonzero(tickets.net == "refund")[:2]
    tickets.loc[rows, "net"] = ["Refund", "refund "]
    result = compare("A title\n\n" + tickets.to_csv(index=False))
    assert numbers(result) == numbers(clean)
    assert f"'Refund' and 'refund ' (rows {rows[0] + 4} and {rows[1] + 4})" in result.stdout


def test_two_spellings_among_the_right_answers_need_a_choice(compare):
    letters = "gold,x,y\n" + "a,a,A\nA,A,a\nb,b,b\na,a,a\n" * 5
    assert_refused(compare(letters), "'a' and 'A' (rows 3, 7", "--case")
    assert "y           0.500" in compare(letters, "--truth gold --case match").stdout
    assert "y           0.000" in compare(letters, "--truth gold --case ignore").stdout


def test_blanks_are_named_and_need_a_choice(compare, tickets):
    rows = np.flatnonzero(tickets.forest == tickets.gold)[:2]
    holed, wrong = tickets.copy(), tickets.copy()
    holed.loc[rows, "forest"], wrong.loc[rows, "forest"] = ["", "NA"], "nonsense"
    where = f"'forest' (rows {rows[0] + 2} and {rows[1] + 2})"
    assert_refused(compare(holed), where, "--blanks drop", "--blanks wrong")
    for choice, alike in [("drop", tickets.drop(rows)), ("wrong", wrong)]:
        result = compare(holed, f"--truth gold --blanks {choice}")
        assert numbers(result) == numbers(compare(alike)) and where in result.stdout
    assert "'forest' has 'nonsense' (rows" in compare(wrong).stdout


def test_a_row_with_no_right_answer_is_left_out_and_named(compare, prices):
    result = compare(prices.assign(gold=prices.gold.drop(3)))
    assert numbers(result) == numbers(compare(prices.drop(3)))
    assert "blank in 'gold' (row 5)" in result.stdout


def test_a_blank_amount_cannot_count_as_wrong(compare, prices):
    result = compare(prices.assign(a=prices.a.drop(3)), "--truth gold --blanks wrong")
    assert_refused(result, "--blanks drop")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("p.csv", None, "no file p.csv"),
        ("p.csv", "", "empty"),
        ("p.csv", "gold,a,b\n", "fewer than two rows"),
        ("p.csv", "truth,a,b\nx,x,y\ny,y,y\n", "one of 'truth', 'a' or 'b'"),
        ("p.csv", "gold,a,a\nx,x,y\ny,y,y\n", "Two columns are called 'a'"),
        ("p.csv", "gold,a\nx,x\ny,y\n", "only 'a'"),
        ("p.csv", "gold,a,b\nx,x,y\ny,y,y,y\nx,x,x\n", "Row 3 has more cells"),
        ("p.csv", "gold,a,b\nx,x,y,y\ny,y,y\nx,x,x\n", "Row 2 has more cells"),
        ("p.csv", 'gold,a,b\nx,x,y\ny,"y,y\nx,x,x\n', "never closed"),
        (
            "p.csv",
            "gold,a,b\n1.5,1,2\n2.5,two,3\n3.5,3,3\n",
            "'two' where a number is needed (row 3)",
        ),
        ("p.jsonl", '{"gold": 1}\n{"gold": 1,\n', "Line 2 is not JSON"),
        ("p.jsonl", '{"gold": 1}\n7\n', "Row 2 is not a JSON object"),
        ("p.xlsx", "gold,a,b\nx,x,y\n", "damaged"),
        ("p.parquet", "PAR1....PAR1", "Save it as .csv"),
    ],
)
def test_a_faulty_file_gets_one_line(compare, name, content, words):
    assert_refused(compare(content, name=name), words)


def test_a_file_past_the_limit_is_refused_before_it_is_read(compare, tmp_path):
    with (tmp_path / "p.csv").open("wb") as file:
        file.truncate(table.MOST_BYTES + 1)
    assert_refused(compare(None), "limit is 500,000,000")
    wide = ",".join(["gold", *map(str, range(999))]) + "\n" + "1\n" * 50_001
    assert_refused(compare(wide), "cells", "limit is 50,000,000")
