// The pieces that the pages share. As in a report, a sample's text only ever becomes a text node.
import { ApiError } from "./api.js";
import { make, visible } from "./parts.js";

export const MODES = new Map([
  ["air-gapped", "Nothing answers."],
  ["simulated", "A made-up internet answers."],
  ["host-only", "Only your lab answers."],
  ["full", "The real internet answers."],
]);

/**
 * @template {HTMLElement} Given
 * @param {Given} element
 * @param {Record<string, string>} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * @param {string} description as for `make`
 * @param {string} href
 * @param {Content[]} contents
 */
export function link(description, href, ...contents) {
  return set(make(description, ...contents), { href });
}

/** @param {string} text */
export function searchPath(text) {
  return `#/search?${new URLSearchParams({ q: text })}`;
}

/**
 * @param {string} kind "problem" or "note"
 * @param {Content[]} contents
 */
export function banner(kind, ...contents) {
  return set(make(`div.banner.${kind}`, ...contents), { role: kind === "problem" ? "alert" : "status" });
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Runs the action once at a time, and shows its failure in `messages`.
 * @param {HTMLElement} messages
 * @param {() => unknown} action
 */
export function guarded(messages, action) {
  return async (/** @type {Event} */ event) => {
    const control = /** @type {HTMLElement} */ (event.currentTarget);
    event.preventDefault();
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    messages.replaceChildren();
    try {
      await action();
    } catch (error) {
      messages.replaceChildren(banner("problem", explain(error)));
    }
    control.ariaBusy = null;
  };
}

/**
 * @param {string} description
 * @param {string} label
 * @param {(event: Event) => unknown} listener
 */
export function button(description, label, listener) {
  const element = set(make(description, label), { type: "button" });
  element.addEventListener("click", listener);
  return element;
}

/** @param {Record<string, string>} attributes */
export function input(attributes) {
  return set(document.createElement("input"), attributes);
}

/**
 * @param {string} name
 * @param {string[][]} choices each a value and its label
 * @param {?string} [chosen]
 */
export function select(name, choices, chosen) {
  const element = set(document.createElement("select"), { name });
  element.append(...choices.map(([value, label]) => new Option(label, value, false, value === chosen)));
  return element;
}

/**
 * @param {string} label
 * @param {Content[]} contents
 */
export function field(label, ...contents) {
  return make("label.field", make("span", label), ...contents);
}

/**
 * @param {string} description
 * @param {(data: FormData) => unknown} action is given the fields that are not empty
 * @param {Content[]} contents
 */
export function form(description, action, ...contents) {
  const messages = make("div");
  const element = /** @type {HTMLFormElement} */ (make(description, ...contents, messages));
  element.addEventListener("change", () => messages.replaceChildren());
  element.addEventListener("submit", guarded(messages, () => {
    const data = new FormData();
    new FormData(element).forEach((value, name) => value !== "" && data.append(name, value));
    return action(data);
  }));
  return element;
}

/**
 * @param {string} title
 * @param {Content[]} contents
 */
export function empty(title, ...contents) {
  return make("div.state", make("strong", title), ...contents);
}

/**
 * @param {string} title
 * @param {Content} about
 * @param {Content[]} actions
 */
export function heading(title, about, ...actions) {
  document.title = `${visible(title)} · Detonator`;
  return make("div.heading", make("div", make("h1", title), make("p", about)), make("div.actions", ...actions));
}

/** @param {Judged & {status?: string}} judged */
export function badge({ verdict, score, status }) {
  return make(`span.badge.${verdict ?? status}`, verdict ? `${verdict} ${score}` : status ?? "");
}

/** @param {string} date */
export function when(date) {
  const text = new Date(date).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return set(make("time", text), { datetime: date, title: date });
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/**
 * @param {number} value
 * @param {number} max
 */
export function meter(value, max) {
  return set(make("progress"), { value: `${value}`, max: `${max || 1}`, "aria-label": "Progress" });
}

/**
 * Replaces the contents, and leaves the keyboard on the control that it was on.
 * @param {HTMLElement} area
 * @param {Content[]} contents
 */
function redraw(area, contents) {
  /** @param {?Element} control */
  const identify = (control) => control?.getAttribute("href") ?? control?.textContent;
  const focused = area.contains(document.activeElement) ? identify(document.activeElement) : null;
  area.replaceChildren(...contents);
  const again = [...area.querySelectorAll("a, button")].find((control) => identify(control) === focused);
  if (again instanceof HTMLElement) again.focus();
}

/**
 * An area that loads something, and draws it again whenever it changes. It outlasts a restart of the service.
 * @template Data
 * @param {View} view
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Content[]} draw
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
      if (shown !== JSON.stringify(data)) redraw(area, draw(data));
      shown = JSON.stringify(data);
      again = goesOn(data);
    } catch (error) {
      again = error instanceof ApiError && (!error.status || error.status >= 500);
      const text = explain(error) + (again ? " Trying again…" : "");
      if (trouble.textContent !== visible(text)) trouble.replaceChildren(banner("problem", text));
      if (!shown) area.replaceChildren();
    } finally {
      if (again) setTimeout(() => signal.aborted || refresh(), 1000);
    }
  };
  refresh();
  return make("div.live", trouble, area);
}
