// An assistant's page: the answers are in the file, and the marks stay in this browser until saved.
const packet = JSON.parse(document.getElementById("data").textContent);
const {
  folder,
  marker,
  overview: { chapter },
} = packet;
const drawer = JSON.stringify(["course marks", folder, chapter, marker]);
const keyOf = ({ student, about }) => `${student} ${about}`;

// Read afresh each time, since another tab may have written.
const kept = () => JSON.parse(localStorage.getItem(drawer)) ?? { marks: {}, unsent: false };

function withItsMark(answer, marks = kept().marks) {
  const given = marks[keyOf(answer)];
  // A mark from before this page was made has been merged, or is for an older rubric.
  if (!given || given.seen < answer.seen) return { ...answer };
  const { points, lines } = packet.overview.questions.find((q) => q.id === answer.exercise);
  const mark = given.value ?? { points: null, lines: [], comment: "" };
  const fits = mark.out_of === points && mark.lines.every(([text], i) => text === lines[i]?.text);
  const ticks = fits ? mark.lines.map(([, ticked]) => ticked) : [];
  const typed = fits ? mark.points : null;
  const ticked = ticks.length ? lines.reduce((sum, line, i) => sum + line.points * !!ticks[i], 0) : null;
  const state = { ticks, typed, points: typed ?? ticked, comment: mark.comment };
  return { ...answer, ...state, seen: given.when, value: given.value, who: given.value ? marker : "" };
}

function saveFile() {
  const state = kept();
  const file = JSON.stringify({ folder, chapter, marker, marks: Object.values(state.marks) }, null, 1);
  const href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  h("a", { href, download: `${chapter}-${marker}-marks.json` }).click();
  localStorage.setItem(drawer, JSON.stringify({ ...state, unsent: false }));
  tell("Send the saved file to the instructor");
}

async function loadFile({ target }) {
  const file = await target.files[0]
    .text()
    .then(JSON.parse)
    .catch(() => null);
  target.value = "";
  if (file?.folder !== folder || file.chapter !== chapter || file.marker !== marker)
    throw new Error(`That is not a file of ${marker}'s marks for ${chapter}.`);
  const state = kept();
  for (const given of file.marks)
    if (!(state.marks[keyOf(given)]?.when > given.when)) state.marks[keyOf(given)] = given;
  localStorage.setItem(drawer, JSON.stringify(state));
  location.reload();
}

const backend = {
  async overview() {
    const { marks } = kept();
    const overview = structuredClone(packet.overview);
    for (const answer of packet.answers.map((answer) => withItsMark(answer, marks))) {
      overview.students.find(({ id }) => id === answer.student).waiting[answer.exercise] =
        answer.points === null;
      const { comments } = overview.questions.find(({ id }) => id === answer.exercise);
      if (answer.comment && !comments.includes(answer.comment)) comments.push(answer.comment);
    }
    return overview;
  },
  answer: async (student, exercise) =>
    withItsMark(packet.answers.find((a) => a.student === student && a.exercise === exercise)),
  async decide({ student, about, seen, value }) {
    const state = kept();
    const answer = packet.answers.find((a) => keyOf(a) === keyOf({ student, about }));
    const standing = withItsMark(answer, state.marks);
    if (standing.seen !== seen)
      return { conflict: { ...standing, who: "another tab", words: `${show(standing.points)} points` } };
    // Later than their last mark even if the clock is not, since the later one is merged.
    const last = Date.parse(state.marks[keyOf(answer)]?.when) || 0;
    const when = new Date(Math.max(Date.now(), last + 1)).toISOString();
    state.marks[keyOf(answer)] = { student, about, seen: answer.seen, value, when };
    localStorage.setItem(drawer, JSON.stringify({ ...state, unsent: true }));
    return { seen: when };
  },
  saved: () => "Kept in this browser",
  finished:
    "Every answer to this question is marked. Press “Save my marks”, and send the file to the instructor.",
  tools() {
    const picker = h("input", { type: "file", accept: ".json", hidden: true, onchange: act(loadFile) });
    if (kept().unsent) tell("Some marks are in no saved file yet");
    return [
      h("span", {}, `Marker: ${marker}`),
      h("button", { onclick: () => picker.click() }, "Load saved marks"),
      picker,
      h("button", { class: "main", onclick: act(saveFile) }, "Save my marks"),
    ];
  },
};
