// Remembers where the user was on each page of the history, and goes back there.

/** @type {Map<number, Place>} by the number in a history entry's state */
const places = new Map();
/** @type {Place} */
let current = { scroll: 0, open: [], focus: "" };
let isSettled = true;

window.history.scrollRestoration = "manual";

function controls() {
  return [...document.querySelectorAll("main a, main button, main summary")];
}

/** @param {Element} control */
function labelOf(control) {
  return `${control.getAttribute("href")} ${control.textContent}`;
}

function note() {
  if (!isSettled) return;
  current.scroll = window.scrollY;
  current.open = [...document.querySelectorAll("details")].map(({ open }) => open);
  const { activeElement } = document;
  if (activeElement && controls().includes(activeElement)) current.focus = labelOf(activeElement);
}

/** A page fills in steps, so this is done after each, until the user takes over. */
function restore() {
  if (isSettled) return;
  document.querySelectorAll("details").forEach((each, index) => (each.open = current.open[index] ?? each.open));
  const control = controls().find((each) => labelOf(each) === current.focus);
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
  window.scrollTo(0, current.scroll);
  isSettled = (control !== undefined || !current.focus) && Math.abs(window.scrollY - current.scroll) < 1 &&
    !document.querySelector(".state.loading");
}

/** Call it before the last page is taken down. Returns a function to call once the next is up. */
export function enterPlace() {
  if (!window.history.state) window.history.replaceState(Date.now() + Math.random(), "");
  current = places.get(window.history.state) ?? { scroll: 0, open: [], focus: "" };
  places.set(window.history.state, current);
  isSettled = false;
  return restore;
}

export function currentPlace() {
  return current;
}

window.addEventListener("drawn", restore);
for (const name of ["scroll", "toggle", "focusin", "click"]) window.addEventListener(name, note, true);
for (const name of ["wheel", "pointerdown", "keydown"]) window.addEventListener(name, () => (isSettled = true), true);
