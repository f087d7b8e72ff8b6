"""`course review`: serve the marking page to this machine's user, and store what they decide."""

import asyncio
import getpass
import hmac
import secrets
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from tornado import httpserver, netutil, web

from course_cli.chapter.layout import pick_chapter
from course_cli.console import say
from course_cli.errors import NotGradedYet, UserError
from course_cli.grading import marks
from course_cli.grading.cohort import Cohort
from course_cli.grading.folder import open_folder
from course_cli.grading.marks import Decision, Value
from course_cli.grading.reports.summary import summarise
from course_cli.grading.reports.write import outdated_chapters, write_reports
from course_cli.grading.review.views import Views, in_words, page, pseudonym
from course_cli.grading.standing import Row, Status
from course_cli.grading.store import Store, encode, now

_QUIET_SECONDS = 1.5


class _Change(msgspec.Struct):
    student: str
    about: str
    seen: int
    value: Value


class _Desk:
    """What the requests share. They are all handled on one thread."""

    def __init__(self, store: Store) -> None:
        self.store, self.token = store, secrets.token_urlsafe(24)
        self.cohorts: dict[str, Cohort] = {}
        self.marked: set[str] = set()
        self.unwritten: set[str] = set()  # The chapters whose files lag behind the store.
        self._labels: dict[tuple[str, str], str] = {}
        self.who = "the instructor"
        with suppress(OSError, KeyError):
            self.who = getpass.getuser()

    def cohort(self, name: str) -> Cohort:
        if name not in self.cohorts:
            self.cohorts[name] = Cohort(self.store, pick_chapter(self.store.chapters(), name))
        return self.cohorts[name]

    def label(self, name: str, student: str) -> str:
        if (name, student) not in self._labels:
            for label in self.cohort(name).refresh().works:
                self._labels[name, pseudonym(self.store, name, label)] = label
        if (name, student) not in self._labels:
            raise web.HTTPError(404)
        return self._labels[name, student]


class _Handler(web.RequestHandler):
    def initialize(self, desk: _Desk) -> None:
        self.desk = desk

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")

    def prepare(self) -> None:
        """There is no cookie for another site to ride on: each request has to know the token."""
        request, token = self.request, self.get_query_argument("token", "")
        ours = f"http://{request.host}"
        if (
            request.host_name not in ("127.0.0.1", "localhost")
            or request.headers.get("Origin", ours) != ours
            or not hmac.compare_digest(token.encode(), self.desk.token.encode())
        ):
            raise web.HTTPError(403)
        self.names = bool(self.get_query_argument("names", ""))

    def send(self, value: object) -> None:
        self.set_header("Content-Type", "application/json")
        self.finish(encode(value))

    def row(self, name: str, student: str) -> Row:
        cohort, label = self.desk.cohort(name).refresh(), self.desk.label(name, student)
        if label not in cohort.attempts:
            raise UserError("This student was dropped, or joined to another. Reload this page.")
        return cohort.row(label)

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if not isinstance(error, UserError | web.HTTPError):
            super().log_exception(kind, error, trace)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        said = {403: "Open the address that `course review` printed when it last started."}
        fallback = f"`course review` answered {status_code}. See its terminal."
        self.send(
            {
                "error": str(error)
                if isinstance(error, UserError)
                else said.get(status_code, fallback)
            }
        )


class _Page(_Handler):
    def get(self) -> None:
        self.finish(page("server.js", None))


class _Overview(_Handler):
    def get(self, name: str) -> None:
        self.send(Views(self.desk.cohort(name).refresh()).overview(self.names))


class _Student(_Handler):
    def get(self, name: str, student: str) -> None:
        row = self.row(name, student)
        self.send(Views(self.desk.cohort(name)).student(row, self.names))


class _Answer(_Handler):
    def get(self, name: str, student: str, exercise: str) -> None:
        row, views = self.row(name, student), Views(self.desk.cohort(name))
        if exercise not in row.scores:
            raise UserError("The chapter has changed. Reload this page.")
        score = row.scores[exercise]
        extras = {
            "summary": views.summary(row, self.names),
            "question": views.question(score.exercise),
        }
        self.send(views.answer(row, score) | extras)


class _File(_Handler):
    def get(self, name: str, student: str, number: str, place: str) -> None:
        work = self.row(name, student).work
        attempts = self.desk.cohort(name).attempts[work]
        files = [file for a in attempts if a.number == int(number) for file in a.files]
        if int(place) >= len(files):
            raise web.HTTPError(404)
        path = Path(files[int(place)].path)
        saved_as = quote(path.name if self.names else f"{student}{path.suffix}", safe="")
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{saved_as}")
        self.finish(self.desk.store.file(files[int(place)].content))


class _Decide(_Handler):
    def post(self, name: str) -> None:
        try:
            change = msgspec.json.decode(self.request.body, type=_Change)
        except msgspec.DecodeError as error:
            raise UserError(f"That can't be stored: {error}.") from None
        if not marks.fits(change.about, change.value):
            raise web.HTTPError(400)
        desk, cohort = self.desk, self.desk.cohort(name)
        label = desk.label(name, change.student)
        with desk.store.transaction():
            cohort.catch_up()
            standing = cohort.latest(label).get(change.about)
            if standing and standing.number != change.seen and standing.value != change.value:
                theirs = {"who": standing.who, "words": in_words(standing.value)}
                reply: Any = {
                    "conflict": theirs | {"seen": standing.number, "value": standing.value}
                }
            else:
                decision = Decision(label, change.about, change.value, desk.who, now())
                reply = {"seen": cohort.decide(decision)}
        desk.marked.add(name)
        desk.unwritten.add(name)
        self.send(reply)


def _keep_files_written(into: Path, unwritten: set[str], stop: threading.Event) -> None:
    """Pass marks on to grades.csv and the feedback, on a thread so that marking never waits."""
    cohorts: dict[str, Cohort] = {}
    complaint = ""
    with open_folder(into) as store:
        while not stop.wait(_QUIET_SECONDS):
            with suppress(UserError):
                unwritten.update(outdated_chapters(store))
            for name in sorted(unwritten):
                unwritten.discard(name)
                try:
                    write_reports(cohorts.setdefault(name, Cohort(store, name)))
                except UserError as error:  # Excel may have grades.csv open for now.
                    unwritten.add(name)
                    if complaint != (complaint := str(error)) and not isinstance(
                        error, NotGradedYet
                    ):
                        say(f"Your marks are saved, but {error}", "yellow")


async def _serve(desk: _Desk, chapter: str, port: int, browser: bool) -> None:
    routes: list[Any] = [
        ("/", _Page),
        ("/class/([^/]+)", _Overview),
        ("/student/([^/]+)/([^/]+)", _Student),
        ("/answer/([^/]+)/([^/]+)/([^/]+)", _Answer),
        (r"/file/([^/]+)/([^/]+)/(\d+)/(\d+)", _File),
        ("/decide/([^/]+)", _Decide),
    ]
    routes = [(*route, {"desk": desk}) for route in routes]
    server = httpserver.HTTPServer(web.Application(routes, log_function=lambda handler: None))
    try:
        sockets = netutil.bind_sockets(port, "127.0.0.1")
    except OSError as error:
        raise UserError(
            f"Port {port} can't be used ({error.strerror}). Leave out --port."
        ) from None
    server.add_sockets(sockets)
    query = f"token={desk.token}&chapter={quote(chapter, safe='')}"
    address = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/?{query}"
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    say(f"The marking page is at {address}\nPress Ctrl-C here when you are done.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await stop.wait()
    server.stop()
    await server.close_all_connections()


def _first_to_open(desk: _Desk) -> str:
    """Return the last chapter that needs a person, or else the last of all."""
    names = desk.store.chapters()
    if not names:
        raise UserError(f"Nothing has been graded in {desk.store.folder}. Run `course grade`.")
    for name in reversed(names):
        if any(
            row.to_mark or row.status is Status.REVIEW for row in desk.cohort(name).refresh().rows()
        ):
            return name
    return names[-1]


def serve(into: Path, chapter: str | None, port: int, browser: bool) -> None:
    with open_folder(into) as store:
        desk, stop = _Desk(store), threading.Event()
        name = pick_chapter(store.chapters(), chapter) if chapter else _first_to_open(desk)
        desk.cohort(name).refresh().rows()
        writer = threading.Thread(target=_keep_files_written, args=(into, desk.unwritten, stop))
        sys.setswitchinterval(0.0005)  # So that the writer never keeps a request waiting for long.
        writer.start()
        try:
            asyncio.run(_serve(desk, name, port, browser))
        finally:
            stop.set()
            writer.join()
        for each in sorted(desk.marked | {name}):
            summarise(each, write_reports(desk.cohort(each)), into)
