// What every view shares: building elements, saving, undoing, and the tabs.
const $ = (id) => document.getElementById(id);
const show = (points) => (points === null ? "–" : String(Math.round(points * 100) / 100));
const nameOf = (student) => student.name || `Student ${student.id}`;
const undoable = [];
let course,
  view,
  queue = Promise.resolve(),
  turn = 0,
  busy = 0;

// Text goes in as text. `html` is only for what the server has rendered and cleaned.
function h(tag, { html, ...properties }, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties))
    if (name in element) element[name] = value;
    else element.setAttribute(name, value);
  if (html) element.innerHTML = html;
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

function tell(text, isAlarm = false) {
  $("saved").textContent = text;
  $("saved").className = isAlarm ? "alarm" : "quiet";
}

// No key answers this, so that someone who is typing fast can't miss it.
function interrupt(text, ...choices) {
  turn++;
  return new Promise((resolve) => {
    const choose = (choice) => () => ($("dialog").close(), resolve(choice));
    $("dialog").replaceChildren(
      h("p", {}, text),
      h(
        "div",
        { class: "row" },
        choices.map((c) => h("button", { onclick: choose(c) }, c)),
      ),
    );
    $("dialog").onclose = () => $("dialog").open || resolve(choices[0]);
    $("dialog").showModal();
    $("dialog").focus();
  });
}

// Actions run one at a time, in the order given. Those behind an interruption are dropped.
function act(action) {
  return (event) => {
    const mine = turn;
    document.body.ariaBusy = ++busy > 0;
    queue = queue
      .then(() => mine === turn && action(event))
      .catch((error) => (tell(""), interrupt(error.message, "Close")))
      .finally(() => (document.body.ariaBusy = --busy > 0));
  };
}

// A comment must not take away their points, nor points their comment.
function onTopOf(theirs, before, mine) {
  if (theirs?.type !== "Mark" || mine?.type !== "Mark") return mine;
  const scoring = (mark) => JSON.stringify([mark?.points ?? null, mark?.lines ?? []]);
  const comment = mine.comment === (before?.comment ?? "") ? theirs.comment : mine.comment;
  return { ...(scoring(mine) === scoring(before) ? theirs : mine), comment };
}

// Return whether the decision was stored. `target` is what the page last knew about that thing.
async function store(target, value) {
  tell("Saving…");
  let reply;
  try {
    reply = await backend.decide({ student: target.student, about: target.about, seen: target.seen, value });
  } catch (error) {
    tell("Not saved", true);
    const choice = await interrupt(`This was not saved. ${error.message}`, "Leave it unsaved", "Try again");
    return choice === "Try again" && store(target, value);
  }
  if (reply.conflict) {
    const { who, words, seen, value: theirs } = reply.conflict;
    tell("Not saved", true);
    const choice = await interrupt(
      `This was changed elsewhere, by ${who}, to: ${words}. Yours is not saved.`,
      "Keep theirs",
      "Make my change",
    );
    const mine = onTopOf(theirs, target.value, value);
    Object.assign(target, { seen, value: theirs });
    return choice !== "Keep theirs" && store(target, mine);
  }
  for (const step of undoable.flatMap(({ steps }) => steps))
    if (step.student === target.student && step.about === target.about && step.seen === target.seen)
      step.seen = reply.seen;
  Object.assign(target, { previous: target.value, seen: reply.seen, value });
  tell(backend.saved());
  return true;
}

// Store some [target, value] pairs, as one step to undo.
async function decide(...changes) {
  const steps = [];
  for (const [target, value] of changes) {
    if (!(await store(target, value))) break;
    const { student, about, seen, previous } = target;
    steps.push({ student, about, seen, value, back: previous });
  }
  if (steps.length) undoable.push({ steps, place: location.hash });
  return steps.length === changes.length;
}

async function undo() {
  const last = undoable.at(-1);
  if (!last) return tell("Nothing to undo");
  let done = true;
  for (const step of last.steps) done &&= await store({ ...step }, step.back);
  undoable.pop();
  await go(...placeIn(last.place));
  if (done) tell("Undone");
}

// A text box, so that neither the wheel nor the browser's language can change a number.
function pointsBox(label, value, { signed = false, ...properties } = {}) {
  const pattern = `\\s*${signed ? "[+\\-−–]?" : ""}(\\d{1,5}([.,]\\d{0,2})?|[.,]\\d{1,2})\\s*`;
  return h("input", {
    inputmode: signed ? "text" : "decimal",
    pattern,
    autocomplete: "off",
    "aria-label": label,
    value: value ?? "",
    ...properties,
  });
}

function pointsIn(box) {
  if (box.value.trim() === "") return null;
  if (!box.validity.valid)
    throw new Error(`“${box.value}” is not saved. Give points as a number such as 2 or 2.5.`);
  return Number(box.value.replace(",", ".").replace(/[−–]/, "-"));
}

function markOf(question, answer, changes) {
  const { ticks, typed, comment } = { ...answer, ...changes };
  const lines =
    ticks.length && !ticks.includes(null) ? question.lines.map((line, i) => [line.text, ticks[i]]) : [];
  if (typed === null && !lines.length && !comment.trim()) return null;
  return {
    type: "Mark",
    out_of: question.points,
    points: typed,
    lines,
    comment: comment.trim(),
    auto: answer.auto,
    saw: answer.saw,
  };
}

const placeIn = (hash) => hash.slice(1).split("/").map(decodeURIComponent);
const answering = (question) => course.students.filter((student) => question.id in student.waiting);
const needsYou = (student) => student.status !== "graded";
const byHand = () => course.questions.filter((question) => question.byHand);

function update(summary) {
  const { name, status, score, late, waiting } = summary;
  Object.assign(
    course.students.find(({ id }) => id === summary.id),
    { name, status, score, late, waiting },
  );
}

function drawTabs() {
  const [kind, id] = placeIn(location.hash);
  const tab = (text, ...place) =>
    h(
      "button",
      {
        "aria-current": kind === place[0] && (kind !== "question" || id === place[1]),
        onclick: act(async () => (await view?.save()) !== false && go(...place)),
      },
      text,
    );
  const left = (question) => answering(question).filter((student) => student.waiting[question.id]).length;
  $("tabs").replaceChildren(
    ...byHand().map((question) =>
      tab(`${question.title.split(":")[0]} (${left(question)} left)`, "question", question.id),
    ),
    ...(backend.student
      ? [tab(`Needs you (${course.students.filter(needsYou).length})`, "queue"), tab("Students", "students")]
      : []),
  );
}

function arrive(newView, ...place) {
  view = newView;
  history.replaceState(null, "", `#${place.filter(Boolean).map(encodeURIComponent).join("/")}`);
  drawTabs();
}

async function go(kind, ...rest) {
  course = await backend.overview();
  if (kind === "queue" || kind === "students") return openStudent(kind, rest[0]);
  const waits = (question) => answering(question).some((student) => student.waiting[question.id]);
  const question = byHand().find(({ id }) => id === rest[0]) ?? byHand().find(waits);
  if (question || !backend.student) return openQuestion(question ?? byHand()[0], rest[1]);
  return openStudent(course.students.some(needsYou) ? "queue" : "students");
}

const press = (key) => (key === "z" ? (act(undo)(), true) : view?.onKey(key));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  // Enter belongs to a button that was reached with Tab, but not to one that was clicked.
  const isPressing =
    key === "Enter" && target.matches("button, summary, a") && target.matches(":focus-visible");
  if ($("dialog").open || event.isComposing || event.altKey || isPressing) return;
  if (isTyping && key === "Escape") return target.blur();
  if (isTyping || event.repeat || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  if (press(key.length === 1 ? key.toLowerCase() : key)) event.preventDefault();
});
document.addEventListener(
  "click",
  (event) => event.detail && event.target.closest("button, summary, a")?.blur(),
);
addEventListener("beforeunload", (event) => (busy > 1 || view?.hasUnsaved()) && event.preventDefault());

act(async () => {
  await go(...placeIn(location.hash));
  document.title = $("chapter").textContent = `Marking ${course.chapter}`;
  $("tools").append(
    h("button", { onclick: act(undo) }, "Undo ", h("kbd", {}, "Z")),
    ...backend.tools(course).filter(Boolean),
  );
})();
