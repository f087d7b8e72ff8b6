// The practice quiz. Without this script, each question shows one case and its worked answer.

for (const form of document.querySelectorAll("form.practice")) {
  const others = [...form.querySelectorAll("template")].map(({ content }) => content.firstElementChild);
  const cases = [form.querySelector(".case"), ...others];
  const heading = form.querySelector("h3");
  const count = element("small");
  const verdict = element("div", { class: "verdict", role: "status" });
  const another = button("Another case", () => {
    show((shown + 1) % cases.length);
    heading.focus();
  });
  const controls = element("div", { class: "controls" }, element("button", { class: "primary" }, "Check"), another);
  let shown = 0;

  const tell = (state, ...content) => {
    verdict.dataset.state = state;
    verdict.replaceChildren(...content);
    form.dispatchEvent(new Event("practice")); // course.js then marks what is too wide.
  };
  const show = (place) => {
    shown = place;
    form.querySelector(".case").replaceWith(cases[place]);
    cases[place].querySelector("fieldset").after(controls, verdict);
    cases[place].querySelector("details").open = false;
    count.textContent = `case ${place + 1} of ${cases.length}`;
    form.reset();
    tell("unanswered");
  };

  heading.append(" ", count);
  show(0);
  form.addEventListener("change", () => tell("unanswered"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const chosen = [...form.querySelectorAll("input")].findIndex((input) => input.checked);
    if (chosen < 0) return tell("unanswered", "Choose an option first.");
    const reason = form.querySelectorAll("dd")[chosen];
    const isRight = "right" in reason.dataset;
    const why = (isRight ? form.querySelector("details .worked") : reason).cloneNode(true);
    tell(isRight ? "passed" : "failed", element("strong", {}, isRight ? "Right." : "Not quite."), " ", ...why.childNodes);
  });
}
