// What every section is built from. Text from the sample becomes text nodes, and never markup or a link.

const FIRST_ROWS = 200;
// Controls and direction marks would let a name hide part of itself.
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

/** @type {RunReport} */
export const report = JSON.parse(document.getElementById("report")?.textContent ?? "");

/** @param {string} text */
export function visible(text) {
  return text.replace(HIDDEN, (character) => encodeURIComponent(character).toLowerCase().replaceAll("%", "\\x"));
}

/**
 * @param {string} description a tag, and perhaps a dot and a class
 * @param {Content[]} contents
 */
export function make(description, ...contents) {
  const [tag, className] = description.split(".");
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const content of contents) element.append(typeof content === "string" ? visible(content) : content);
  return element;
}

/** @param {string} text */
export function code(text) {
  return make("code", text.replaceAll("\n", "\\x0a"));
}

/** @param {Content} content */
export function short(content) {
  return make("span.short", content);
}

/** @param {string} text a SHA-256, which is shortened, or a name */
export function hash(text) {
  const element = make("code.short", /^[0-9a-f]{64}$/.test(text) ? text.slice(0, 12) : text);
  element.title = visible(text);
  return element;
}

/** @param {number} time */
export function seconds(time) {
  return short(`${time.toFixed(2)} s`);
}

/** @param {string[]} sentences */
export function list(sentences) {
  return sentences.length ? make("ul", ...sentences.map((sentence) => make("li", sentence))) : "";
}

/**
 * A long table starts with its first rows, so that a flooded run opens at once.
 * @template Row
 * @param {string[]} headings
 * @param {Row[]} rows
 * @param {(row: Row) => Content[]} cells
 */
export function table(headings, rows, cells) {
  const body = make("tbody");
  const more = make("button", `Show all ${rows.length}`);
  /** @param {Row[]} part */
  const add = (part) => body.append(...part.map((row) => make("tr", ...cells(row).map((cell) => make("td", cell)))));

  add(rows.slice(0, FIRST_ROWS));
  more.addEventListener("click", () => {
    add(rows.slice(FIRST_ROWS));
    more.remove();
  });
  const head = make("thead", make("tr", ...headings.map((heading) => make("th", heading))));
  return make("div.scroller", make("table", head, body), rows.length > FIRST_ROWS ? more : "");
}

/** @param {?number} id */
export function processLink(id) {
  if (!id) return make("span.faint", "unknown");
  const link = make("a.short", `${report.processes[id - 1].exe.split("/").pop()?.slice(0, 24)} #${id}`);
  link.setAttribute("href", `#process-${id}`);
  return link;
}

/**
 * @param {number} number
 * @param {string} one
 * @param {string} many
 */
export function count(number, one, many) {
  return `${number} ${number === 1 ? one : many}`;
}

/**
 * @param {string} title
 * @param {{length: number}} subject
 * @param {Content} content
 */
export function part(title, subject, content) {
  return subject.length ? make("div", make("h3", title), content) : "";
}

/** @param {Record<string, Content | null | undefined>} facts those with no value are left out */
export function definitions(facts) {
  const rows = Object.entries(facts).flatMap(([name, fact]) => (fact ? [make("dt", name), make("dd", fact)] : []));
  return make("dl", ...rows);
}

/**
 * So that no mail program or careless paste makes a link of it.
 * @param {string} text
 */
export function defang(text) {
  return text.replace(/\b(ht|f)tp(s?):\/\/([^/\s]*)/gi, (_, start, secure, host) =>
    `${start.length === 2 ? "hxxp" : "fxp"}${secure}://${host.replaceAll(".", "[.]")}`);
}
