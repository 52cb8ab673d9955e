// What the user sees of one frame. It runs in a world of its own, where the page's scripts cannot change anything.

const CALLS_TO_ACT = new RegExp("continue|proceed|download|open|view|review|read|verif|human|robot|confirm|log ?in|"
  + "sign ?in|next|start|access|enable|fix|copy|install|update|click|play|unlock|submit|get ", "i");
const REFUSALS = /cancel|decline|reject|close|back|privacy|terms|unsubscribe|forgot|help/i;
const NAMES_OF_SECRETS = /passw|pwd|passcode/i;
const NAMES_OF_ACCOUNTS = /mail|user|login|account/i;
const MOST_ELEMENTS = 3000;

/**
 * @param {ParentNode} root
 * @returns {HTMLElement[]}
 */
function everything(root = document) {
  const elements = /** @type {HTMLElement[]} */ ([...root.querySelectorAll("*")]).slice(0, MOST_ELEMENTS);
  return elements.flatMap((element) => [element, ...element.shadowRoot ? everything(element.shadowRoot) : []]);
}

/** @param {Element} element */
function areaOf(element) {
  const { width, height } = element.getBoundingClientRect();
  return element.checkVisibility({ visibilityProperty: true }) ? width * height : 0;
}

/** @param {HTMLElement} element */
function labelOf(element) {
  const own = element instanceof HTMLInputElement ? element.labels?.[0]?.innerText || element.value : element.innerText;
  return (own || element.ariaLabel || element.textContent || "").trim().slice(0, 100);
}

function inputs() {
  return everything().filter((element) => element instanceof HTMLInputElement);
}

/**
 * Some pages draw dots in a plain field, to pass for having no password field.
 * @param {HTMLInputElement} input
 */
function kindOf(input) {
  const hints = `${input.name} ${input.id} ${input.placeholder}`;
  if (input.type !== "text") return input.type;
  if (NAMES_OF_SECRETS.test(hints) || getComputedStyle(input).getPropertyValue("-webkit-text-security") !== "none") {
    return "password";
  }
  return NAMES_OF_ACCOUNTS.test(hints) ? "email" : "text";
}

/** The fields that belong to no form count as one. */
function describe() {
  const all = inputs();
  const forms = [...new Set(all.map(({ form }) => form))].slice(0, 20).map((form) => ({
    action: form ? URL.parse(form.getAttribute("action") ?? "", document.baseURI)?.href ?? "" : "",
    method: form ? form.getAttribute("method") ?? "get" : "",
    fields: all.filter((input) => input.form === form).slice(0, 30).map((input) => `${kindOf(input)}:${input.name}`),
  }));
  const root = document.body ?? document.documentElement;
  const isLively = everything().some((element) => ["script", "iframe"].includes(element.localName)
    || element.matches("meta[http-equiv=refresh i]") || element.getAttributeNames().some((name) => /^on/.test(name)));
  const text = (root?.innerText ?? root?.textContent ?? "").slice(0, 20000);
  return { url: location.href, title: document.title, text, forms, isLively };
}

/** Those of a login form, which may ask for the account first and for the password later. */
function fieldsToFill() {
  const shown = inputs().filter((input) => areaOf(input) && !input.readOnly && !input.disabled);
  const first = shown.find((input) => kindOf(input) === "password") ?? shown.find((input) => kindOf(input) === "email");
  return shown.filter((input) =>
    first && input.form === first.form && ["password", "email", "text", "tel"].includes(kindOf(input)));
}

/** @param {HTMLElement} element */
function isButton(element) {
  if (element.matches("a[href]")) {
    return element.matches("[download], [href^='blob:' i], [href^='data:' i], [href^='javascript:' i], [onclick]");
  }
  return element.matches("button, [type=submit], [type=button], [type=checkbox], [role=button], [onclick]")
    || (getComputedStyle(element).cursor === "pointer" && !element.closest("a[href], button, summary"));
}

/**
 * A plain link counts only if it calls for action, or is about all that the page has.
 * @param {string[]} pressed the labels of those that were pressed already
 */
function mainButton(pressed) {
  const shown = everything().filter((element) => !element.matches("html, body") && areaOf(element) > 20);
  const links = shown.filter((element) => element instanceof HTMLAnchorElement && /^https?:/.test(element.href));
  const isCall = (/** @type {HTMLElement} */ element) => CALLS_TO_ACT.test(labelOf(element));
  const weigh = (/** @type {HTMLElement} */ element) =>
    Math.min(areaOf(element), 30000) * (isCall(element) ? 20 : 1) * (isButton(element) ? 3 : 1);
  const choices = [...shown.filter(isButton), ...links.filter((link) => links.length <= 2 || isCall(link))]
    .filter((element) => !REFUSALS.test(labelOf(element)) && !pressed.includes(labelOf(element)));
  return choices.sort((one, other) => weigh(other) - weigh(one))[0] ?? null;
}

/** @param {HTMLInputElement} field */
function buttonFor(field) {
  const own = [...field.form?.querySelectorAll("button:not([type=button]), [type=submit], [type=image]") ?? []];
  return own.find(areaOf) ?? mainButton([]);
}

Object.assign(globalThis, { describe, fieldsToFill, mainButton, buttonFor, kindOf, labelOf });
