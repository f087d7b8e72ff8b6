// What the theme leaves out for people who use a phone, a keyboard, a screen reader or a printer.

// Printed sentences may wrap. Anything in columns must not, or a number lands under the wrong heading.
const isSentence = (line) => !/ {2}|\t|\[/.test(line) && (/\.\n?$/.test(line) || line.length > 100);
for (const printed of document.querySelectorAll(".cell_output pre")) {
  const isOneLine = !printed.textContent.trim().includes("\n");
  for (const text of [...printed.childNodes].filter((node) => node instanceof Text)) {
    const lines = text.data.match(/.*\n|.+/g) ?? [];
    const wrapping = (line) => Object.assign(document.createElement("span"), { className: "sentence", textContent: line });
    text.replaceWith(...lines.map((line) => (isOneLine || isSentence(line) ? wrapping(line) : line)));
  }
}

// What is wider than the screen says so, and can be scrolled from the keyboard.
function markWideBlocks() {
  const blocks = document.querySelectorAll("article :is(pre, .formula, .table-wrapper, .output.text_html, picture)");
  const beyond = [...blocks].map((block) =>
    getComputedStyle(block).overflowX === "visible" ? 0 : block.scrollWidth - block.clientWidth,
  );
  blocks.forEach((block, place) => {
    block.classList.toggle("wide", beyond[place] > 1); // One pixel is only rounding.
    if (beyond[place] > 0) block.tabIndex = 0;
    else block.removeAttribute("tabindex");
  });
}
markWideBlocks();
document.fonts.addEventListener("loadingdone", markWideBlocks);
for (const change of ["load", "resize", "toggle", "practice"]) addEventListener(change, markWideBlocks, true);

// A slider's other pictures are fetched when the reader reaches for it.
for (const slider of document.querySelectorAll(".explorable input")) {
  const fetchFrames = () => {
    const source = slider.closest("figure").querySelector("source");
    const size = source && matchMedia(source.media).matches ? "narrow" : "src";
    slider.pictures = JSON.parse(slider.dataset.frames).map((frame) =>
      Object.assign(new Image(), { src: frame[size] }),
    );
  };
  for (const reach of ["pointerenter", "focus"]) slider.addEventListener(reach, fetchFrames, { once: true });
}

// The menus open from labels, which the keyboard can't reach.
for (const label of document.querySelectorAll("label.nav-overlay-icon, label.toc-overlay-icon")) {
  label.tabIndex = 0;
  label.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      label.click();
      const drawer = label.matches(".nav-overlay-icon") ? ".sidebar-drawer" : ".toc-drawer";
      const links = [...document.querySelectorAll(`${drawer} a`)];
      links.find((link) => link.offsetParent)?.focus({ preventScroll: true });
    }
  });
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    for (const menu of document.querySelectorAll(".sidebar-toggle:checked")) {
      menu.checked = false;
      for (const label of menu.labels) label.focus({ preventScroll: true });
    }
  }
});

// Paper can't unfold.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not(.hide):not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((d) => (d.open = false)), { once: true });
});

// Sphinx calls the menu's captions headings, but gives them no level.
for (const caption of document.querySelectorAll("p.caption[role=heading]")) {
  caption.setAttribute("aria-level", "2");
}
