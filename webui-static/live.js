// Areas that follow the service, and change in place so that no click, focus, selection or fold is lost.
import { ApiError } from "./api.js";
import { make, visible } from "./parts.js";
import { banner, explain, set } from "./widgets.js";

/** What the user set, and not the service. */
const USERS_OWN = ["open", "aria-busy"];

/**
 * Two nodes with one key are the same thing at two times. A row is known by its first cell.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof HTMLElement)) return node.nodeName;
  const mark = node.matches("tr") ? node.firstElementChild?.textContent
    : node.matches("button, a.button") ? node.textContent : node.getAttribute("src");
  return `${node.nodeName} ${node.classList[0]} ${mark}`;
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 */
function update(shown, wanted) {
  if (!(shown instanceof HTMLElement && wanted instanceof HTMLElement)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  // A table that the user has drawn out stays so.
  const drawnOut = shown.matches(".scroller") && shown.querySelector(":scope > button[hidden]");
  const rest = wanted.querySelector(":scope > button");
  const isLonger = drawnOut && shown.querySelectorAll("tr").length > wanted.querySelectorAll("tr").length;
  if (isLonger) rest?.dispatchEvent(new Event("click"));
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (USERS_OWN.includes(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  shown.onclick = wanted.onclick;
  updateChildren(shown, [...wanted.childNodes]);
}

/**
 * Nodes that stay are never moved, since moving one would take its focus away.
 * @param {HTMLElement} parent
 * @param {Node[]} wanted
 */
function updateChildren(parent, wanted) {
  /** @type {Map<string, Node[]>} */
  const spare = new Map();
  const own = new Set(wanted);
  for (const node of parent.childNodes) {
    if (!own.has(node)) spare.set(keyOf(node), [...spare.get(keyOf(node)) ?? [], node]);
  }
  const final = wanted.map((node) => {
    const isOwned = node.parentNode === parent || (node instanceof HTMLElement && node.matches(".live, .messages"));
    const shown = isOwned ? undefined : spare.get(keyOf(node))?.shift();
    if (shown) update(shown, node);
    return shown ?? node;
  });
  for (const node of [...spare.values()].flat()) parent.removeChild(node);
  final.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/**
 * An area that loads something, and shows it again whenever it changes. It outlasts a restart of the service.
 * @template Data
 * @param {View} view
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Content[]} draw gives elements, and "" for those that it leaves out
 * @param {(data: Data) => boolean} goesOn whether to ask again
 */
export function live({ signal }, load, draw, goesOn) {
  const trouble = make("div.trouble");
  const area = make("div", set(make("div.state.loading", "Loading…"), { role: "status" }));
  let shown = "";
  const refresh = async () => {
    let again = true;
    try {
      if (document.hidden && shown) return;
      const data = await load();
      if (signal.aborted) return;
      trouble.replaceChildren();
      if (shown !== JSON.stringify(data)) {
        updateChildren(area, draw(data).flatMap((each) => (typeof each === "string" ? [] : [each])));
        window.dispatchEvent(new Event("drawn"));
      }
      shown = JSON.stringify(data);
      again = goesOn(data);
    } catch (error) {
      again = error instanceof ApiError && (!error.status || error.status >= 500);
      const text = explain(error) + (again ? " Trying again…" : "");
      if (trouble.textContent !== visible(text)) trouble.replaceChildren(banner("problem", text));
      if (!shown || !again) area.replaceChildren();
    } finally {
      if (again) setTimeout(() => signal.aborted || refresh(), 1000);
    }
  };
  refresh();
  return make("div.live", trouble, area);
}
