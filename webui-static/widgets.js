// The pieces that the pages share. As in a report, a sample's text only ever becomes a text node.
import { ApiError, get, newKey } from "./api.js";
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

export function messageArea() {
  return make("div.messages");
}

/**
 * The service names an option as its flag does. A form has its own label for that.
 * @param {string} message
 * @param {HTMLElement} control
 */
function relabel(message, control) {
  for (const each of control.querySelectorAll(".field > [name]")) {
    const name = new RegExp(`^(--)?${each.getAttribute("name")}(?= (is|must|may|needs) )`, "i");
    const label = each.getAttribute("data-label") ?? `“${each.previousElementSibling?.textContent}”`;
    if (!name.test(message)) continue;
    each.closest("details")?.setAttribute("open", "");
    return message.replace(name, label);
  }
  return message;
}

/**
 * Takes the message away once the service answers again.
 * @param {HTMLElement} message
 */
function removeOnceBack(message) {
  const look = () => get("/session").then(
    () => message.replaceWith(banner("note", "The service answers again. It is safe to try once more.")),
    ({ status }) => (status ? message.remove() : message.isConnected && removeOnceBack(message)),
  );
  setTimeout(look, 1000);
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
      const message = banner("problem", relabel(explain(error), control));
      messages.replaceChildren(message);
      message.scrollIntoView({ block: "nearest" });
      if (error instanceof ApiError && !error.status) removeOnceBack(message);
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
  element.onclick = listener;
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
  element.append(...choices.map(([value, label]) => new Option(label, value, value === chosen, value === chosen)));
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
 * @param {(data: FormData, key: string) => unknown} action is given the fields that are not empty, and a key that
 *   stays the same until they change
 * @param {Content[]} contents
 */
export function form(description, action, ...contents) {
  const messages = messageArea();
  let key = newKey();
  const element = /** @type {HTMLFormElement} */ (make(description, ...contents, messages));
  element.addEventListener("input", () => {
    messages.replaceChildren();
    key = newKey();
  });
  element.addEventListener("submit", guarded(messages, () => {
    const data = new FormData();
    new FormData(element).forEach((value, name) => value !== "" && data.append(name, value));
    return action(data, key);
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
 * The service escapes a backslash that is followed by what reads as a byte, as it often is in a rule.
 * @param {string} text
 */
export function unescaped(text) {
  return text.replaceAll("\\x5c", "\\");
}

/**
 * A rule's text, exactly as it is, so that it can be copied.
 * @param {string} text
 */
export function source(text) {
  const element = make("pre");
  element.textContent = unescaped(text);
  return element;
}

/**
 * Shows a form in a dialog.
 * @param {HTMLElement} root
 * @param {string} title
 * @param {string} verb
 * @param {(data: FormData, key: string) => unknown} action
 * @param {...Content} contents
 */
export function ask(root, title, verb, action, ...contents) {
  const dialog = document.createElement("dialog");
  dialog.append(form("form.stack", action, make("h2", title), ...contents,
    make("div.row", make("button.primary", verb), button("button", "Close", () => dialog.close()))));
  dialog.addEventListener("close", () => dialog.remove());
  root.append(dialog);
  dialog.showModal();
}
