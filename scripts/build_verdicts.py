"""Rebuild verdicts.csv.gz and attempts.csv.gz in course_utils/data, in about ten minutes.

uv run --with torch --with transformers python scripts/build_verdicts.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

DATA = Path(__file__).parents[1] / "course_utils" / "data"
CANDIDATE, JUDGE = "google/flan-t5-small", "google/flan-t5-base"
QUESTIONS = 2000
ATTEMPTED_QUESTIONS, ATTEMPTS = 200, 50
SEED = 2013
BATCH = 50
ANSWER_TOKENS = 6
CITIES = {
    **{"ATL": "Atlanta", "BOS": "Boston", "CLT": "Charlotte", "DEN": "Denver", "DFW": "Dallas"},
    **{"DTW": "Detroit", "IAH": "Houston", "LAS": "Las Vegas", "LAX": "Los Angeles"},
    **{"MCO": "Orlando", "MIA": "Miami", "ORD": "Chicago", "PHX": "Phoenix", "SEA": "Seattle"},
    **{"SFO": "San Francisco", "TPA": "Tampa"},
}
KINDS = ["look-up", "longest", "look-up", "longest", "shortest"]
JUDGE_PROMPTS = {
    "unaided": "{question} Is {answer} right, yes or no?",
    "with_key": "Correct answer: {key}. Student answer: {answer}. "
    "Is the student correct, yes or no?",
}


def make_questions() -> pd.DataFrame:
    """Return questions about three delayed flights each, with the right answers as `key`."""
    flights = pd.read_csv(DATA / "flights.csv.gz")
    flights = flights[flights["dest"].isin(CITIES) & (flights["arr_delay"] > 1)]
    # RandomState's stream is frozen across NumPy versions; Generator's is not.
    random = np.random.RandomState(SEED)
    rows: list[tuple[str, str]] = []
    while len(rows) < QUESTIONS:
        three = flights.iloc[random.choice(len(flights), 3)]
        if three["dest"].nunique() < 3 or three["arr_delay"].nunique() < 3:
            continue
        cities, delays = [CITIES[code] for code in three["dest"]], list(three["arr_delay"])
        facts = "{0} was {3} minutes late, {1} {4} and {2} {5}.".format(*cities, *delays)
        kind = KINDS[len(rows) % len(KINDS)]
        if kind == "look-up":
            chosen = random.randint(3)
            asked = f"Which city was {delays[chosen]} minutes late?"
        else:
            chosen = delays.index(max(delays) if kind == "longest" else min(delays))
            asked = f"Which city had the {kind} delay?"
        rows.append((f"{facts} {asked}", cities[chosen]))
    return pd.DataFrame(rows, columns=["question", "key"])


def is_right(answer: str, key: str) -> bool:
    """An answer is right if it names the key's city and no other, in capitals or not."""
    return [city for city in CITIES.values() if city.lower() in answer.lower()] == [key]


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(name)

    def answer(self, prompts: list[str], **sampling: float) -> list[str]:
        tokens = self.tokenizer(prompts, return_tensors="pt", padding=True)
        written = self.model.generate(**tokens, max_new_tokens=ANSWER_TOKENS, **sampling)
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))

    def says_yes(self, prompts: list[str]) -> list[bool]:
        """Return whether "yes" is a likelier first word of the reply than "no"."""
        yes, no = (self.tokenizer(word).input_ids[0] for word in ("yes", "no"))
        tokens = self.tokenizer(prompts, return_tensors="pt", padding=True)
        start = torch.full((len(prompts), 1), self.model.config.decoder_start_token_id)
        scores = self.model(**tokens, decoder_input_ids=start).logits[:, 0]
        return list((scores[:, yes] > scores[:, no]).tolist())


def batches(prompts: list[str]) -> list[list[str]]:
    """Return each distinct prompt once, beside others of its length, which saves padding."""
    ordered = sorted(set(prompts), key=lambda prompt: (len(prompt), prompt))
    return [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]


def save(table: pd.DataFrame, name: str) -> None:
    table.to_csv(
        DATA / name, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0}
    )
    print(f"Wrote {len(table):,} rows to {name}.", flush=True)


def judged_answers(questions: pd.DataFrame, candidate: LanguageModel) -> pd.DataFrame:
    answers: dict[str, str] = {}
    for batch in batches(list(questions["question"])):
        answers.update(zip(batch, candidate.answer(batch), strict=True))
    table = questions.assign(answer=questions["question"].map(answers))
    table["right"] = list(map(int, map(is_right, table["answer"], table["key"])))

    judge = LanguageModel(JUDGE)
    for column, template in JUDGE_PROMPTS.items():
        prompts = [template.format(**row) for _, row in table.iterrows()]
        verdicts: dict[str, bool] = {}
        for batch in batches(prompts):
            verdicts.update(zip(batch, judge.says_yes(batch), strict=True))
        table[column] = [int(verdicts[prompt]) for prompt in prompts]
    return table


def sampled_attempts(questions: pd.DataFrame, candidate: LanguageModel) -> pd.DataFrame:
    torch.manual_seed(SEED)
    right = []
    for question, key in zip(questions["question"], questions["key"], strict=True):
        attempts = candidate.answer(
            [question], do_sample=True, temperature=1.0, top_k=50, num_return_sequences=ATTEMPTS
        )
        right.append(sum(is_right(attempt, key) for attempt in attempts))
    return questions.assign(attempts=ATTEMPTS, right=right)


def main() -> None:
    torch.set_grad_enabled(False)
    questions, candidate = make_questions(), LanguageModel(CANDIDATE)
    save(judged_answers(questions, candidate), "verdicts.csv.gz")
    save(sampled_attempts(questions[:ATTEMPTED_QUESTIONS], candidate), "attempts.csv.gz")


if __name__ == "__main__":
    main()
