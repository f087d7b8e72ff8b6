// The page's way to `course review`, which stores each decision before it answers.
const query = new URLSearchParams(location.search);

function address(kind, ...parts) {
  const path = [kind, query.get("chapter"), ...parts].map(encodeURIComponent).join("/");
  return `/${path}?${new URLSearchParams({ token: query.get("token"), names: query.get("names") ?? "" })}`;
}

async function ask(url, body) {
  let reply;
  try {
    const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
    reply = await (await fetch(url, { ...options, signal: AbortSignal.timeout(20000) })).json();
  } catch {
    throw new Error(
      "`course review` does not answer. If it has stopped, start it again and use the new address that it prints.",
    );
  }
  if (reply.error) throw new Error(reply.error);
  return reply;
}

function reopen(key, value) {
  query.set(key, value);
  location.assign(`?${query}${key === "names" ? location.hash : ""}`);
}

const backend = {
  overview: () => ask(address("class")),
  answer: (student, exercise) => ask(address("answer", student, exercise)),
  student: (student) => ask(address("student", student)),
  file: (...parts) => address("file", ...parts),
  decide: (change) => ask(address("decide"), change),
  saved: () => "Saved",
  finished: "Every answer to this question is marked.",
  tools: ({ chapter, chapters }) => [
    chapters.length > 1 &&
      h(
        "select",
        { "aria-label": "Chapter", onchange: act((e) => reopen("chapter", e.target.value)) },
        chapters.map((name) => h("option", { selected: name === chapter }, name)),
      ),
    h(
      "label",
      {},
      h("input", {
        type: "checkbox",
        checked: !!query.get("names"),
        onchange: act((e) => reopen("names", e.target.checked ? "1" : "")),
      }),
      " Show names",
    ),
  ],
};
