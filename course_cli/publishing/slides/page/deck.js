"use strict";

// The handout is a copy of the slides as they begin, with the answers to the questions at its end.
function makeHandout() {
  const copies = [...document.querySelectorAll(".slide")].map((slide) => slide.cloneNode(true));
  const answers = copies.filter((slide) => slide.matches(".is-answer"));
  const handout = document.querySelector(".handout");
  handout.firstElementChild.append(...copies.filter((slide) => !answers.includes(slide)));
  handout.lastElementChild.append(...answers);
  handout.querySelectorAll(".frames > :not(.shown), input, kbd, .prompt, .onward, footer a").forEach((part) => part.remove());
}

// A formula can't wrap, and a question can't be split, so a slide that is too full gets smaller type.
function fit() {
  const body = Reveal.getCurrentSlide().querySelector(".body");
  const shrink = (box, isTooFull) => {
    for (let size = 100; size >= 60; size -= 4) {
      box.style.fontSize = `calc(var(--size, 1em) * ${size / 100})`;
      if (!isTooFull()) break;
    }
  };
  for (const box of body.querySelectorAll(".formula, pre")) shrink(box, () => box.scrollWidth > box.clientWidth);
  shrink(body, () => body.scrollHeight > body.clientHeight || body.scrollWidth > body.clientWidth);
}

// The speaker's view shows copies of this page. Each tells the audience's window that it is there.
const sliders = [...document.querySelectorAll(".reveal input[type=range]")];
const isCopy = new URLSearchParams(location.search).has("receiver");
const others = new Set(isCopy && parent.opener ? [parent.opener] : []);
const tell = (other, message) => other.postMessage({ sliders: message }, "*");
const positions = () => sliders.map((slider) => slider.value);

function showFrame(slider) {
  const figure = slider.closest("figure");
  for (const frames of figure.querySelectorAll(".frames")) {
    [...frames.children].forEach((frame, place) => frame.classList.toggle("shown", place === slider.valueAsNumber));
  }
  slider.setAttribute("aria-valuetext", figure.querySelector("b .shown").textContent);
}

function moved(slider) {
  showFrame(slider);
  others.forEach((other) => tell(other, positions()));
}

addEventListener("message", ({ data, source }) => {
  if (data?.sliders === "hello") {
    others.add(source);
    tell(source, positions());
  } else if (data?.sliders && others.has(source)) {
    sliders.forEach((slider, place) => {
      slider.value = data.sliders[place];
      showFrame(slider);
    });
  }
});

for (const slider of sliders) {
  slider.addEventListener("input", () => moved(slider));
  // While a slider has the focus, it takes the keys that a clicker sends.
  slider.addEventListener("pointerup", () => setTimeout(() => slider.blur()));
}

function step(by) {
  const slider = Reveal.getCurrentSlide().querySelector("input[type=range]");
  if (!slider) return;
  slider.stepUp(by);
  moved(slider);
}

makeHandout();
others.forEach((other) => tell(other, "hello"));
Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 8,
  center: false,
  controls: false,
  hash: true,
  transition: "none",
  // Both would put a vote and its answer on the screen together.
  overview: false,
  scrollActivationWidth: null,
  keyboard: { 38: () => step(1), 40: () => step(-1) },
  plugins: [RevealNotes],
}).then(async () => {
  Reveal.on("slidechanged", fit);
  await Promise.all([...document.fonts].map((font) => font.load()));
  fit();
  document.body.classList.add("fitted");
});
