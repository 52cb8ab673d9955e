// Draws the report that the page holds. Text from the sample becomes text nodes, and never markup or a link.

/**
 * @typedef {{id: number, parent: ?number, cause: string, pid: number, user: string, exe: string,
 *     argv: string[], exit: ?number, signal: ?string, t: number}} Process
 * @typedef {{path: string, ops: string[], failed: string[], errors: string[], processes: number[], t: number,
 *     changed: boolean, to?: string, from?: string, target?: string, mode?: string, folder?: boolean}} FileUse
 * @typedef {{
 *     sample: {name: string, size: number, type: string, md5: string, sha1: string, sha256: string,
 *         adapted: string[]},
 *     run: {engine: string, image: {name: string, digest: string}, net: string, outcome: string,
 *         reason: string, exit_code: ?number, signal: ?string, stdout: string, stderr: string, date: string,
 *         guest_seconds: number, wall_seconds: number, truncated: string[]},
 *     verdict: {label: string, score: number, caveats: string[]},
 *     processes: Process[],
 *     files: FileUse[],
 *     network: {
 *         dns: {query: string, type: string}[],
 *         connections: {proto: string, dst: string, dport: number, process: ?number, result: string,
 *             t: number}[],
 *         listening: {proto: string, address: string, port: number, process: number}[]},
 *     yara: {rule: string, level: string, description: string}[],
 * }} Report
 * @typedef {Node | string} Content
 */

const FIRST_ROWS = 200;
const MAX_DEPTH = 20;
// Controls and direction marks would let a name hide part of itself.
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

/** @type {Report} */
const report = JSON.parse(document.getElementById("report")?.textContent ?? "");

/** @param {string} text */
function visible(text) {
  return text.replace(HIDDEN, (character) => encodeURIComponent(character).toLowerCase().replaceAll("%", "\\x"));
}

/**
 * @param {string} description a tag, and perhaps a dot and a class
 * @param {Content[]} contents
 */
function make(description, ...contents) {
  const [tag, className] = description.split(".");
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const content of contents) element.append(typeof content === "string" ? visible(content) : content);
  return element;
}

/** @param {string} text */
function code(text) {
  return make("code", text.replaceAll("\n", "\\x0a"));
}

/** @param {Content} content */
function short(content) {
  return make("span.short", content);
}

/** @param {number} time */
function seconds(time) {
  return short(`${time.toFixed(2)} s`);
}

/** @param {string[]} sentences */
function list(sentences) {
  return sentences.length ? make("ul", ...sentences.map((sentence) => make("li", sentence))) : "";
}

/**
 * A long table starts with its first rows, so that a flooded run opens at once.
 * @template Row
 * @param {string[]} headings
 * @param {Row[]} rows
 * @param {(row: Row) => Content[]} cells
 */
function table(headings, rows, cells) {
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
function processLink(id) {
  if (!id) return make("span.faint", "unknown");
  const link = make("a.short", `${report.processes[id - 1].exe.split("/").pop()?.slice(0, 24)} #${id}`);
  link.setAttribute("href", `#process-${id}`);
  return link;
}

/**
 * @param {?number} exit
 * @param {?string} signal
 */
function ending(exit, signal) {
  return exit !== null ? `exit ${exit}` : signal ? `killed by ${signal}` : "";
}

/**
 * @param {number} number
 * @param {string} one
 * @param {string} many
 */
function count(number, one, many) {
  return `${number} ${number === 1 ? one : many}`;
}

function drawHead() {
  const { sample, run, verdict, network } = report;
  const totals = [
    count(report.processes.length, "process", "processes"),
    count(report.files.filter((file) => file.changed).length, "file changed or tried", "files changed or tried"),
    count(network.connections.length, "connection", "connections"),
    count(network.dns.length, "DNS query", "DNS queries"),
  ];
  const outcome = run.outcome.replace("_", " ");
  const details = [run.reason, ending(run.exit_code, run.signal)].filter(Boolean).join("; ");
  return make(
    "section",
    make("div.verdict", make(`span.${verdict.label}`, `${verdict.label}, ${verdict.score} of 10`)),
    make("h1", sample.name),
    make("p", make("strong", outcome[0].toUpperCase() + outcome.slice(1)), details ? `: ${details}.` : "."),
    make("p", `${totals.join(", ")}.`),
    make("div.faint", list([...verdict.caveats, ...sample.adapted, ...run.truncated])),
  );
}

function drawMatches() {
  if (!report.yara.length) return "";
  const rows = table(["Rule", "Level", "Meaning"], report.yara, (match) => [
    code(match.rule), match.level, match.description,
  ]);
  return make("section", make("h2", "YARA matches"), rows);
}

/** Lists the processes depth first, each with the lines that join it to its parent. */
function walkTree() {
  /** @type {Process[][]} */
  const children = [[], ...report.processes.map(() => [])];
  for (const process of report.processes) children[process.parent ?? 0].push(process);

  const rows = [];
  const waiting = children[0].map((process) => ({ process, guide: "", stem: "" })).reverse();
  for (let row; (row = waiting.pop()); ) {
    const stem = row.stem.slice(-3 * MAX_DEPTH);
    rows.push(row);
    [...children[row.process.id]].reverse().forEach((process, fromLast) => {
      waiting.push({ process, guide: stem + (fromLast ? "├─ " : "└─ "), stem: stem + (fromLast ? "│  " : "   ") });
    });
  }
  return rows;
}

/** @param {string} word */
function quote(word) {
  return /^[^\s'"]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function drawProcesses() {
  const replaced = new Set(report.processes.filter(({ cause }) => cause === "exec").map(({ parent }) => parent));
  const headings = ["#", "Command", "Program", "User", "Pid", "Start", "End"];
  const rows = table(headings, walkTree(), ({ process, guide }) => {
    const command = process.cause === "fork" ? make("span.faint", "a fork") : code(process.argv.map(quote).join(" "));
    const branch = make("div.branch", make("span.guide", guide), command);
    const end = ending(process.exit, process.signal) || (replaced.has(process.id) ? "exec" : "running");
    branch.id = `process-${process.id}`;
    return [`${process.id}`, branch, code(process.exe), process.user, `${process.pid}`, seconds(process.t), short(end)];
  });
  return make("section", make("h2", "Processes"), report.processes.length ? rows : make("p.faint", "None ran."));
}

/** @param {FileUse} file */
function describeFile(file) {
  const notes = [
    file.folder && "a folder",
    file.mode && `mode ${file.mode}`,
    file.from && `was ${file.from}`,
    file.to && `became ${file.to}`,
    file.target && `to ${file.target}`,
  ].filter(Boolean);
  return make(
    "span",
    file.ops.join(", "),
    notes.length ? make("span.faint", ` (${notes.join("; ")})`) : "",
    file.failed.length ? make("span.failed", ` failed to ${file.failed.join(", ")}: ${file.errors.join(", ")}`) : "",
  );
}

/** @param {FileUse[]} files */
function fileTable(files) {
  return table(["Path", "What", "By", "First"], files, (file) => [
    code(file.path),
    describeFile(file),
    make("span", ...file.processes.flatMap((id) => [processLink(id), " "])),
    seconds(file.t),
  ]);
}

function drawFiles() {
  const changed = report.files.filter((file) => file.changed);
  const others = report.files.filter((file) => !file.changed);
  const summary = make("summary", `${count(others.length, "other path", "other paths")} read, run or looked for`);
  return make(
    "section",
    make("h2", "Files"),
    changed.length ? fileTable(changed) : make("p.faint", "None was changed."),
    others.length ? make("details", summary, fileTable(others)) : "",
  );
}

/**
 * @param {string} title
 * @param {{length: number}} subject
 * @param {Content} content
 */
function part(title, subject, content) {
  return subject.length ? make("div", make("h3", title), content) : "";
}

function drawNetwork() {
  const { connections, dns, listening } = report.network;
  const contacts = table(["Destination", "Port", "Protocol", "Result", "By", "First"], connections, (row) => [
    code(row.dst), `${row.dport || ""}`, row.proto, short(row.result.replace("_", " ")), processLink(row.process),
    seconds(row.t),
  ]);
  const listeners = table(["Address", "Port", "Protocol", "By"], listening, (row) => [
    code(row.address), `${row.port}`, row.proto, processLink(row.process),
  ]);
  return make(
    "section",
    make("h2", "Network"),
    connections.length ? contacts : make("p.faint", "No connection was tried."),
    part("DNS queries", dns, table(["Name", "Type"], dns, (row) => [code(row.query), row.type])),
    part("Listening", listening, listeners),
  );
}

function drawOutput() {
  const { stdout, stderr } = report.run;
  if (!stdout && !stderr) return "";
  return make(
    "section",
    make("h2", "Output"),
    part("Standard output", stdout, make("pre", stdout)),
    part("Standard error", stderr, make("pre", stderr)),
  );
}

function drawFacts() {
  const { sample, run } = report;
  const facts = {
    Type: sample.type,
    Size: count(sample.size, "byte", "bytes"),
    "SHA-256": code(sample.sha256),
    "SHA-1": code(sample.sha1),
    MD5: code(sample.md5),
    Date: run.date,
    Duration: `${run.guest_seconds.toFixed(2)} s in the guest, ${run.wall_seconds.toFixed(2)} s in all`,
    Engine: run.engine,
    Network: run.net,
    Image: make("span", `${run.image.name} `, code(run.image.digest)),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => [make("dt", name), make("dd", value)]);
  return make("section", make("h2", "Sample and run"), make("dl", ...rows));
}

document.title = `${visible(report.sample.name)}: ${report.verdict.label}`;
document
  .querySelector("main")
  ?.append(drawHead(), drawMatches(), drawProcesses(), drawFiles(), drawNetwork(), drawOutput(), drawFacts());
