// One student at a time: the queue of those who need a person, and the list of everyone.
const whenText = (when) => new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const isUnmarked = (student) => Object.values(student.waiting).includes(true);
let searched = "";

async function openStudent(kind, wanted) {
  const listed = course.students.filter((s) => kind === "students" || needsYou(s) || s.id === wanted);
  if (kind === "queue") listed.sort((a, b) => (a.status === "unreadable") - (b.status === "unreadable"));
  else listed.sort((a, b) => a.name.localeCompare(b.name));
  const id = (listed.find((s) => s.id === wanted) ?? listed[0])?.id;
  const student = id && (await backend.student(id));
  const detail = h("section", { id: "student", tabIndex: 0 });
  const questionOf = (exercise) => course.questions.find((question) => question.id === exercise);
  const forms = [];
  const hasUnsaved = () => forms.some(({ isChanged }) => isChanged());

  // Whatever is typed anywhere on the page is stored along with any other change, or before leaving.
  async function save(...changes) {
    const all = [...forms.filter(({ isChanged }) => isChanged()).map(({ change }) => change()), ...changes];
    const before = all.map(([target]) => target.seen);
    const isStored = await decide(...all);
    if (!isStored && all.some(([target], i) => target.seen !== before[i])) await redraw();
    return isStored;
  }

  async function redraw() {
    const [top, opened] = [
      detail.scrollTop,
      [...detail.querySelectorAll("details[id][open]")].map((box) => box.id),
    ];
    await openStudent(kind, id);
    for (const box of opened) $(box)?.setAttribute("open", "");
    $("student").scrollTop = top;
  }

  const button = (text, changes, more = {}) =>
    h("button", { onclick: act(async () => (await save(...changes())) && redraw()), ...more }, text);
  const leave = (...place) => act(async () => (await save()) && go(...place));

  function form(boxes, change, ...content) {
    const before = boxes.map((box) => box.value);
    forms.push({ isChanged: () => boxes.some((box, i) => box.value !== before[i]), change });
    const submit = button("Save", () => []);
    for (const box of boxes)
      box.onkeydown = (event) =>
        event.key === "Enter" &&
        !event.shiftKey &&
        !event.isComposing &&
        (event.preventDefault(), submit.click());
    return h("div", {}, content, submit);
  }

  function marking(answer) {
    const question = questionOf(answer.exercise);
    const points = pointsBox(`Points for ${question.title}`, answer.typed, {
      placeholder: show(answer.points),
    });
    const comment = h("textarea", {
      rows: 2,
      "aria-label": `Comment on ${question.title}`,
      placeholder: "A comment for the student",
      value: answer.comment,
    });
    const change = () => [
      answer,
      markOf(question, answer, { typed: pointsIn(points), comment: comment.value }),
    ];
    const byChecks = answer.auto !== null;
    return h(
      "div",
      { class: "beside" },
      h(
        "div",
        {},
        h("div", { html: answer.html || (answer.elsewhere ? "" : "<p>Not answered.</p>") }),
        h("div", { html: answer.elsewhere }),
        h("div", { html: answer.checks }),
        h(
          "details",
          {},
          h("summary", { class: "quiet" }, "The question"),
          h("div", { html: question.statement }),
        ),
      ),
      h(
        "div",
        {},
        answer.remark && h("p", { class: "alarm" }, answer.remark),
        form(
          [points, comment],
          change,
          h("p", {}, h("label", {}, "Points ", points, ` of ${show(question.points)}`)),
          comment,
        ),
        byChecks &&
          answer.typed !== null &&
          h(
            "p",
            {},
            button(`Use the checks' ${show(answer.auto)}`, () => ((points.value = ""), [])),
          ),
        answer.exercise in student.waiting &&
          h(
            "p",
            {},
            h("button", { onclick: leave("question", answer.exercise, id) }, "Mark it by the rubric"),
          ),
      ),
    );
  }

  const settling = (doubt) => [doubt, { type: "Settled", text: doubt.text }];
  const answerTo = (exercise) => student.answers.find((answer) => answer.exercise === exercise);
  const scoreText = (answer) =>
    `${questionOf(answer.exercise).title}: ${answer.points === null ? "not marked" : `${show(answer.points)} of ${show(questionOf(answer.exercise).points)}`}${answer.who && `, by ${answer.who}`}`;

  function doubtCard(doubt, place) {
    const answer = answerTo(doubt.exercise);
    const isFirst = student.doubts.findIndex((other) => other.exercise === doubt.exercise) === place;
    return h(
      "div",
      { class: "card doubt" },
      h("p", { class: "alarm" }, doubt.text),
      doubt.theirs &&
        h(
          "p",
          {},
          `Theirs: ${doubt.theirsInWords}. `,
          button("Use theirs", () => [[answer, doubt.theirs], settling(doubt)]),
        ),
      answer && isFirst && [h("h3", {}, scoreText(answer)), marking(answer)],
      h("div", { html: doubt.html }),
    );
  }

  // If the typed changes raise a new doubt, the student stays in view.
  async function settle() {
    if (!(await save(...student.doubts.map(settling)))) return;
    const following = listed.slice(listed.findIndex((s) => s.id === id) + 1).find(needsYou);
    update(await backend.student(id));
    await go(
      kind,
      kind === "queue" && !needsYou(course.students.find((s) => s.id === id)) ? following?.id : id,
    );
  }

  function attemptRow(attempt, place) {
    const choice = () => [
      [student.choice, { type: "Choice", attempt: attempt.number, newest: student.choice.newest }],
    ];
    const file = (f, i) =>
      f.problem
        ? h("div", {}, f.problem)
        : h("div", {}, h("a", { href: backend.file(id, attempt.number, i), download: "" }, f.name));
    return h(
      "tr",
      {},
      h("td", {}, String(place + 1)),
      h(
        "td",
        {},
        attempt.time ? `Handed in ${attempt.time}` : `Graded ${whenText(attempt.received)}`,
        attempt.download && `, from ${attempt.download}`,
        attempt.late && h("span", { class: "alarm" }, " late"),
      ),
      h(
        "td",
        {},
        attempt.problem || (attempt.hasWork ? `${show(attempt.passed)} from the checks` : "No answers"),
      ),
      h("td", {}, attempt.files.map(file)),
      h(
        "td",
        {},
        attempt.counts
          ? h("strong", {}, attempt.problem ? "" : "Counts")
          : !attempt.problem && button("Count this one", choice),
      ),
    );
  }

  function adjustmentForm() {
    const { points: before, reason: why } = student.adjustment.value ?? {};
    const points = pointsBox("Adjustment", before, { signed: true });
    const reason = h("textarea", {
      rows: 1,
      "aria-label": "Reason",
      placeholder: "The reason, which the student will read",
      value: why ?? "",
    });
    return form(
      [points, reason],
      () => {
        const value = { type: "Adjustment", points: pointsIn(points) ?? 0, reason: reason.value.trim() };
        if (value.points && !value.reason)
          throw new Error("The adjustment is not saved yet. Give a reason for it.");
        return [student.adjustment, value.reason ? value : null];
      },
      h("label", {}, "Add to the total ", points, h("span", { class: "quiet" }, " A penalty is negative.")),
      reason,
    );
  }

  const canSettle = student?.doubts.length > 0 && student.score !== null;
  if (student) {
    update(student);
    const doubted = new Set(student.doubts.map((doubt) => doubt.exercise));
    const entry = (e) =>
      h(
        "p",
        {},
        h("span", { class: "quiet" }, `${whenText(e.when)}, ${e.who}. `),
        `${e.text} `,
        e.stands && button("Undo", () => [[e, e.previous]]),
      );
    detail.append(
      h(
        "div",
        {},
        h(
          "div",
          { class: "row" },
          h(
            "h2",
            {},
            `${nameOf(student)}: ${student.score === null ? "no score" : `${show(student.score)} of ${show(course.outOf)}${isUnmarked(student) ? " so far" : ""}`}`,
          ),
          h("span", { class: needsYou(student) ? "alarm" : "quiet" }, student.status),
          student.late && h("span", { class: "alarm" }, `Handed in ${student.lateNote}`),
          h("span", { class: "spread" }),
          canSettle &&
            h(
              "button",
              { class: "main", onclick: act(settle) },
              "The score is right ",
              h("kbd", {}, "Enter"),
            ),
        ),
        student.doubts.map(doubtCard),
        student.score === null &&
          h(
            "p",
            {},
            "Ask for the file again, or type points below and then ",
            h("button", { onclick: act(settle) }, "Count the points that I typed"),
          ),
        h("h3", {}, "Attempts"),
        h("table", {}, student.attempts.map(attemptRow)),
        student.choice.value &&
          h(
            "p",
            {},
            "This attempt was chosen by hand. ",
            button("Count the latest again", () => [[student.choice, null]]),
          ),
        h("h3", {}, student.isShared ? "Adjustment, for all who share this work" : "Adjustment"),
        adjustmentForm(),
        h("h3", {}, "Exercises"),
        student.answers
          .filter((a) => !doubted.has(a.exercise))
          .map((a) =>
            h(
              "details",
              { class: "card", id: `of ${a.exercise}` },
              h("summary", {}, scoreText(a)),
              marking(a),
            ),
          ),
        student.cells &&
          h(
            "details",
            { class: "card", id: "cells" },
            h("summary", {}, "Every cell of theirs"),
            h("div", { html: student.cells }),
          ),
        student.notes.length > 0 &&
          h("p", { class: "quiet" }, `Notes from grading: ${student.notes.join("; ")}`),
        student.history.length > 0 && [h("h3", {}, "History"), student.history.map(entry)],
      ),
    );
  } else detail.append(h("p", {}, "Nothing needs you here."));

  const list = h("div", {});
  const drawList = () =>
    list.replaceChildren(
      ...listed
        .filter((s) => `${nameOf(s)} ${s.late ? "late" : ""} ${s.status}`.toLowerCase().includes(searched))
        .map((s) =>
          h(
            "button",
            { class: "student", "aria-current": s.id === id, onclick: leave(kind, s.id) },
            h("span", { class: "spread" }, nameOf(s)),
            h(
              "span",
              {},
              [s.late && "late", needsYou(s) ? s.status : isUnmarked(s) && "to mark", show(s.score)]
                .filter(Boolean)
                .join(", "),
            ),
          ),
        ),
    );
  const search = h("input", {
    type: "search",
    "aria-label": "Find a student",
    placeholder: "Find a name, or “late”",
    value: searched,
    oninput: () => ((searched = search.value.toLowerCase()), drawList()),
  });
  drawList();
  $("main").className = "students";
  $("main").replaceChildren(h("section", {}, search, list), detail);
  list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });

  function onKey(key) {
    const neighbour =
      listed[listed.findIndex((s) => s.id === id) + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? NaN)];
    // A second Enter must not settle a student who has not been seen yet.
    if (key === "Enter" && canSettle && !busy) return (act(settle)(), true);
    if (neighbour) return (leave(kind, neighbour.id)(), true);
  }
  arrive({ onKey, hasUnsaved, save }, kind, id);
}
