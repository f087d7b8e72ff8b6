"""Things that classifiers are used for, so that makers can vary their story."""

from typing import NamedTuple


class Task(NamedTuple):
    """Each part fits "A {model} flags the {rows} that it takes to be {positive}"."""

    model: str
    rows: str
    positive: str
    negative: str


TASKS = (
    Task("mail filter", "emails", "spam", "genuine"),
    Task("fraud detector", "payments", "fraudulent", "honest"),
    Task("delay predictor", "flights", "late", "on time"),
    Task("factory scanner", "parts", "cracked", "sound"),
    Task("screening model", "scans", "abnormal", "normal"),
    Task("moderation model", "comments", "abusive", "harmless"),
    Task("sorting camera", "apples", "bruised", "unblemished"),
    Task("help-desk model", "tickets", "urgent", "routine"),
    Task("virus scanner", "files", "infected", "clean"),
    Task("review checker", "reviews", "fake", "real"),
)
