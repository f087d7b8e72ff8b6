// One question at a time, across the class.

function openQuestion(question, first) {
  const students = answering(question);
  const panel = {
    answer: h("div", { id: "answer", tabIndex: 0 }),
    rubric: h("div", {}),
    reuse: h("div", {}),
    total: h("strong", { id: "total" }),
  };
  // The full list is drawn only while it is in use, which keeps a large class quick.
  const option = (other) =>
    h(
      "option",
      { value: other.id, selected: other === student },
      `${other.waiting[question.id] ? "○" : "✓"} ${students.indexOf(other) + 1} of ${students.length}: ${nameOf(other)}`,
    );
  const listAll = () => chooser.length < students.length && chooser.replaceChildren(...students.map(option));
  const chooser = h("select", {
    "aria-label": "Answer",
    onfocus: listAll,
    onpointerdown: listAll,
    onchange: () => act(open)(students.find(({ id }) => id === chooser.value)),
  });
  const points = pointsBox("Points", null, { id: "points", onkeydown: finishOnEnter });
  const comment = h("textarea", {
    id: "comment",
    rows: 2,
    "aria-label": "Comment",
    placeholder: "A comment for the student",
    onkeydown: finishOnEnter,
  });
  let student, answer, drafted, lastKey;
  points.onblur = comment.onblur = act(() => save());

  const hasUnsaved = () =>
    !!answer && (points.value !== String(answer.typed ?? "") || comment.value.trim() !== answer.comment);

  function finishOnEnter(event) {
    // Letters mean nothing in the box for points, so they keep their jobs.
    if (event.target === points && /^[a-z]$/.test(event.key) && !event.ctrlKey && !event.metaKey)
      return (points.blur(), event.preventDefault(), press(event.key));
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.blur();
    act(next)();
  }

  // Return whether all that is on the page is stored.
  async function save(changes = {}) {
    if (view?.question !== question || !answer) return true;
    const isTypedOnly = !Object.keys(changes).length;
    if (isTypedOnly && !hasUnsaved()) return true;
    // A comment that is still being typed is saved when it is finished.
    const sent = {
      points: points.value,
      comment: document.activeElement === comment ? answer.comment : comment.value,
    };
    const mark = markOf(question, answer, {
      comment: sent.comment,
      typed: "typed" in changes ? null : pointsIn(points),
      ...changes,
    });
    const { seen } = answer;
    const isStored = await decide([answer, mark]);
    if (isStored && mark?.comment && !question.comments.includes(mark.comment)) {
      if (drafted === student) question.comments.pop(); // Only its last wording is worth reusing.
      question.comments.push(mark.comment);
      drafted = student;
    }
    // After a failure, what was typed stays in view. After a conflict, the mark that stands does.
    if (isStored || answer.seen !== seen) await load(student, sent);
    return isStored;
  }

  // What was typed after `sent` was read stays in its box.
  async function load(wanted, sent) {
    const { summary, question: current, ...found } = await backend.answer(wanted.id, question.id);
    const wasReplaced = sent && found.about !== answer.about;
    [student, answer] = [wanted, found];
    Object.assign(question, current);
    if (summary) update(summary);
    else student.waiting[question.id] = answer.points === null;
    if (!sent || wasReplaced || points.value === sent.points) points.value = answer.typed ?? "";
    if (!sent || wasReplaced || comment.value === sent.comment) comment.value = answer.comment;
    if (!sent) chooser.blur();
    drawMark();
    if (!sent || wasReplaced) drawAnswer();
    if (wasReplaced)
      await interrupt(
        "This student's answer has just been replaced by a new upload. Your mark stays with the old one.",
        "Read the new one",
      );
  }

  function drawMark() {
    const button = (line, i) =>
      h(
        "button",
        {
          class: "line",
          title: line.advice && `If not ticked, they read: ${line.advice}`,
          "aria-pressed": answer.ticks[i] === true,
          onclick: act(() => tick(i)),
        },
        i < 9 && h("kbd", {}, String(i + 1)),
        h("span", { class: "spread", html: line.html }),
        h("span", {}, `${answer.ticks[i] ? "✓ " : ""}${show(line.points)}`),
      );
    const reuse = (text, i) =>
      h(
        "button",
        { class: "reuse", onclick: act(() => reuseComment(i)) },
        i < 9 && h("kbd", {}, `R ${i + 1}`),
        text,
      );
    panel.rubric.replaceChildren(...question.lines.map(button));
    panel.reuse.replaceChildren(...question.comments.map(reuse));
    panel.total.textContent =
      answer.points === null
        ? "Not marked"
        : `${show(answer.points)} of ${show(question.points)}${answer.who ? `, by ${answer.who}` : ""}`;
    panel.total.className = answer.points > question.points ? "alarm" : "";
    if (document.activeElement !== chooser) chooser.replaceChildren(option(student));
    arrive({ question, onKey, hasUnsaved, save }, "question", question.id, student.id);
  }

  function drawAnswer() {
    const heading = answer.html
      ? "What else they handed in"
      : "The answer's cell is blank. This is what else they handed in";
    panel.answer.replaceChildren(
      h(
        "div",
        {},
        answer.late && h("p", { class: "alarm" }, "Handed in late"),
        answer.remark && h("p", { class: "alarm" }, answer.remark),
        h("div", { html: answer.html }),
        answer.elsewhere &&
          h(
            "details",
            { open: true },
            h("summary", { class: answer.html ? "quiet" : "alarm" }, heading),
            h("div", { html: answer.elsewhere }),
          ),
      ),
    );
    panel.answer.scrollTop = 0;
    if (!question.lines.length) (points.focus(), points.select());
  }

  async function open(wanted) {
    if (!wanted || !(await save())) return;
    drafted = null;
    await load(wanted);
  }

  async function next() {
    if (!(await save())) return;
    const here = students.indexOf(student);
    for (const other of [...students.slice(here + 1), ...students.slice(0, here)]) {
      if (!other.waiting[question.id]) continue;
      await open(other);
      if (answer.points === null) return; // Otherwise someone else has marked it meanwhile.
    }
    tell(answer.points === null ? "This is the last unmarked answer" : backend.finished);
  }

  const setTicks = (isTicked) =>
    question.lines.length && save({ typed: null, ticks: question.lines.map((_, i) => isTicked(i)) });
  const tick = (place) =>
    place < question.lines.length && setTicks((i) => (i === place) !== (answer.ticks[i] === true));
  const step = (by) => open(students[students.indexOf(student) + by]);
  const all = () => setTicks(() => true);
  const unmark = () => save({ typed: null, ticks: [] });

  function reuseComment(place) {
    const [text, own] = [question.comments[place], comment.value.trim()];
    if (text) return save({ comment: own.includes(text) ? own.replace(text, "") : `${own}\n\n${text}` });
  }

  // No letter gives a mark, so a comment that is typed outside its box does no harm.
  function onKey(key) {
    const isReusing = lastKey === "r";
    if (key !== "Shift") lastKey = key;
    const box = { c: comment, p: points }[key];
    if (box) return (box.focus(), box === points && box.select(), true);
    let action = {
      Enter: next,
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      0: () => setTicks(() => false),
      "+": all,
      "=": all,
      Delete: unmark,
      Backspace: unmark,
    }[key];
    if (/^[1-9]$/.test(key)) action = () => (isReusing ? reuseComment : tick)(key - 1);
    return action && (act(action)(), true);
  }

  const keyed = (text, key, shown = key.toUpperCase(), more = {}) =>
    h("button", { onclick: () => onKey(key), ...more }, `${text} `, h("kbd", {}, shown));
  $("main").className = "";
  $("main").replaceChildren(
    h(
      "section",
      { class: "reading" },
      h(
        "div",
        { id: "question", tabIndex: 0 },
        h("h2", {}, question.title),
        h("div", { html: question.statement }),
      ),
      students.length > 0 &&
        h(
          "p",
          { class: "row" },
          h("button", { "aria-label": "Previous answer", onclick: () => onKey("ArrowLeft") }, "←"),
          chooser,
          h("button", { "aria-label": "Following answer", onclick: () => onKey("ArrowRight") }, "→"),
          h("span", { class: "spread" }),
          backend.student &&
            h("button", { onclick: act(() => go("students", student.id)) }, "All their work"),
        ),
      students.length ? panel.answer : h("p", {}, "Nobody has answered this question."),
    ),
    h(
      "section",
      { hidden: !students.length },
      h(
        "p",
        { class: "row" },
        panel.total,
        h("span", { class: "spread" }),
        keyed("Next unmarked", "Enter", "Enter", { class: "main" }),
      ),
      panel.rubric,
      h("div", { class: "quiet", html: question.remarks }),
      h(
        "p",
        { class: "row" },
        question.lines.length > 0 && [keyed("All", "+"), keyed("None", "0")],
        h("label", {}, question.lines.length ? "or points " : "Points ", h("kbd", {}, "P"), " ", points),
        h("span", { class: "spread" }),
        keyed("Unmark", "Delete", "Del"),
      ),
      h("label", { htmlFor: "comment" }, "Comment ", h("kbd", {}, "C")),
      comment,
      panel.reuse,
      h(
        "details",
        { open: true },
        h("summary", {}, "Model answer"),
        h("div", { class: "quiet", html: question.model }),
      ),
    ),
  );
  arrive(null, "question", question.id);
  return open(
    students.find(({ id }) => id === first) ??
      students.find(({ waiting }) => waiting[question.id]) ??
      students[0],
  );
}
