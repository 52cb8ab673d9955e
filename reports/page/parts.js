// What every page is built from. Text from a sample becomes text nodes, and never markup or a link.

const FIRST_ROWS = 200;
// Controls and direction marks would let a name hide part of itself.
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

/**
 * For each datum that has a row in a table: a function that draws the row if need be, and returns it.
 * @type {Map<unknown, () => HTMLElement>}
 */
export const rowFinders = new Map();

export function readData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/**
 * URLs are defanged too, so that no mail program or careless paste makes a link of one.
 * @param {string} text
 */
export function visible(text) {
  return text
    .replace(HIDDEN, (character) => encodeURIComponent(character).toLowerCase().replaceAll("%", "\\x"))
    .replace(/(?:(ht|f)tp(s?))?:\/\/([^/\s"']*)/gi, (_, start, secure, host) =>
      `${start ? (start.length === 2 ? "hxxp" : "fxp") + secure : ""}://${host.replace(/(?<!\[)\.(?=.)/g, "[.]")}`);
}

/** @param {string} text that has a host's name, and no other word with a dot */
export function defangedName(text) {
  return text.replace(/(?<!\[)\.(?=[^\s:]*[a-z])/gi, "[.]");
}

/**
 * A summary's sentences on the network name hosts with no scheme before them.
 * @param {string} sentence
 */
export function defanged(sentence) {
  const namesHosts =
    /^It (sent the typed password to|contacted|tried to reach|scanned|beaconed to|looked up) /.test(sentence);
  if (!namesHosts && sentence.startsWith("It sent ")) {
    return sentence.replace(/(?<= to \S*\w)\.(?=\w)/g, "[.]");
  }
  return namesHosts ? sentence.replace(/(?<=\w)\.(?=\w)/g, "[.]") : sentence;
}

/**
 * @template {Element} Parent
 * @param {Parent} element
 * @param {string | undefined} className
 * @param {Content[]} contents
 */
export function fill(element, className, contents) {
  if (className) element.setAttribute("class", className);
  for (const content of contents) element.append(typeof content === "string" ? visible(content) : content);
  return element;
}

/**
 * @param {string} description a tag, and perhaps classes, each after a dot
 * @param {Content[]} contents
 */
export function make(description, ...contents) {
  const [tag, ...classes] = description.split(".");
  return fill(document.createElement(tag), classes.join(" "), contents);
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
  const element = /^[0-9a-f]{64}$/.test(text) ? make("code.short", text.slice(0, 12)) : code(text);
  element.title = visible(text);
  return element;
}

/**
 * @param {string} text
 * @param {number} most
 */
export function clip(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/**
 * @param {string} png in Base64
 * @param {string} description
 */
export function picture(png, description) {
  const element = make("img");
  element.setAttribute("src", `data:image/png;base64,${png}`);
  element.setAttribute("alt", description);
  return element;
}

/** @param {string[]} sentences */
export function list(sentences) {
  return sentences.length ? make("ul", ...sentences.map((sentence) => make("li", sentence))) : "";
}

/**
 * A long table starts with its first rows, so that a flooded run opens at once.
 * @template Row
 * @param {string[]} headings none for a table with no head, which links do not lead to
 * @param {Row[]} rows
 * @param {(row: Row) => Content[]} cells
 */
export function table(headings, rows, cells) {
  const body = make("tbody");
  const more = make("button", `Show all ${rows.length}`);
  /** @param {number} end */
  const drawUpTo = (end, into = body, control = more) => {
    for (const row of rows.slice(into.childElementCount, end)) {
      into.append(make("tr", ...cells(row).map((cell) => make("td", cell))));
    }
    control.hidden = into.childElementCount === rows.length;
  };

  drawUpTo(FIRST_ROWS);
  // A live page hands this on to the table that it already shows.
  more.onclick = ({ currentTarget }) => {
    const control = /** @type {HTMLElement} */ (currentTarget);
    drawUpTo(rows.length, control.parentElement?.querySelector("tbody") ?? body, control);
  };
  if (!headings.length) return make("table", body);
  rows.forEach((row, index) => rowFinders.set(row, () => {
    drawUpTo(index + 1);
    return /** @type {HTMLElement} */ (body.children[index]);
  }));
  const head = make("thead", make("tr", ...headings.map((heading) => make("th", heading))));
  return make("div.scroller", make("table", head, body), more);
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
 * @param {Content[]} contents
 */
export function section(title, ...contents) {
  const element = make("section", make("h2", title), ...contents);
  element.id = title.toLowerCase().replace(/[^a-z]+/g, "-");
  return element;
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
