// Printing a report whole, and living in the frame of the service's web interface.

const PAPER_PIXELS = 680;

/** Shows all that is folded or not yet drawn. Returns a function that puts it back. */
function unfoldAll() {
  const folded = [...document.querySelectorAll("details:not([open])")].filter((each) => !each.closest("#events"));
  const hiddenRows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("tr[hidden]")]);
  const tables = [...document.querySelectorAll(".scroller > button:not([hidden])")].flatMap((more) => {
    const body = more.parentElement?.querySelector("tbody");
    return body && !more.closest("#events") ? [{ more, body, rows: body.childElementCount }] : [];
  });
  for (const { more } of tables) more.dispatchEvent(new Event("click"));
  folded.push(...[...document.querySelectorAll("details:not([open])")].filter((each) => !each.closest("#events")));
  for (const details of folded) details.setAttribute("open", "");
  for (const row of hiddenRows) row.hidden = false;
  document.body.classList.add("paper");
  return () => {
    document.body.classList.remove("paper");
    for (const details of folded) details.removeAttribute("open");
    for (const row of hiddenRows) row.hidden = true;
    for (const { more, body, rows } of tables) {
      while (body.childElementCount > rows) body.lastElementChild?.remove();
      more.removeAttribute("hidden");
    }
  };
}

/** The page around cannot wait for an answer once it prints, so it is told beforehand how long this will be. */
function tellPaperHeight() {
  const { scrollY } = window;
  const fold = unfoldAll();
  document.body.style.width = `${PAPER_PIXELS}px`;
  window.parent.postMessage({ paper: { width: PAPER_PIXELS, height: document.body.scrollHeight } }, "*");
  document.body.style.width = "";
  fold();
  window.scrollTo(0, scrollY);
}

function tellPlace() {
  const open = [...document.querySelectorAll("details")].map((details) => details.open);
  window.parent.postMessage({ place: { scroll: window.scrollY, open } }, "*");
}

/** @param {MessageEvent} message */
function takePlace({ source, data }) {
  if (source !== window.parent || !data?.place) return;
  document.querySelectorAll("details").forEach((details, index) => (details.open = Boolean(data.place.open[index])));
  window.scrollTo(0, data.place.scroll);
}

export function fitSurroundings() {
  let fold = () => {};
  window.addEventListener("beforeprint", () => (fold = unfoldAll()));
  window.addEventListener("afterprint", () => fold());
  if (window.parent === window) return;
  document.querySelector("main")?.classList.add("framed");
  window.addEventListener("message", takePlace);
  for (const name of ["scroll", "click"]) window.addEventListener(name, () => setTimeout(tellPlace), true);
  // A sample that is dropped here must not be opened. The page around takes it.
  window.addEventListener("dragenter", () => window.parent.postMessage({ dragging: true }, "*"));
  for (const name of ["dragover", "drop"]) window.addEventListener(name, (event) => event.preventDefault());
  window.requestAnimationFrame(() => setTimeout(tellPaperHeight));
}
