// Draws the report that the page holds.
import { drawNetwork } from "./network.js";
import { code, count, definitions, hash, list, make, part, processLink, report, seconds } from "./parts.js";
import { defang, short, table, visible } from "./parts.js";

const MAX_DEPTH = 20;
const OWN_CAUSES = ["sample", "spawn", "fork", "exec"];

/**
 * @param {?number} exit
 * @param {?string} signal
 */
function ending(exit, signal) {
  return exit !== null ? `exit ${exit}` : signal ? `killed by ${signal}` : "";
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
    sample.entry === null ? "" : make("p", "This report is about its member ", code(sample.entry), "."),
    make("p", make("strong", outcome[0].toUpperCase() + outcome.slice(1)), details ? `: ${details}.` : "."),
    make("p", `${totals.join(", ")}.`),
    make("div.faint", list([...verdict.caveats, ...sample.adapted, ...run.truncated])),
  );
}

function drawMatches() {
  if (!report.yara.length) return "";
  const rows = table(["Rule", "Level", "Found in", "Meaning"], report.yara, (match) => [
    code(match.rule), match.level, make("span", `${match.where} `, hash(match.target)), match.description,
  ]);
  return make("section", make("h2", "YARA matches"), rows);
}

function drawMembers() {
  const { members } = report.sample;
  if (!members.length) return "";
  const ranFirst = [...members].sort((one, other) => Number(!one.verdict) - Number(!other.verdict));
  const rows = table(["Path", "Verdict", "Report", "Bytes", "Type"], ranFirst, (member) => [
    code(member.path),
    short(make(`span.${member.verdict ?? "faint"}`, member.verdict ?? (member.runnable ? "runnable" : "not run"))),
    short(member.folder === "." ? "this one" : member.folder ?? ""),
    `${member.size}`,
    member.type,
  ]);
  return make("section", make("h2", "Members"), rows);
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
    const notes = [
      !OWN_CAUSES.includes(process.cause) && `by ${process.cause}`,
      process.memfd && "from memory",
      process.deleted && "from a deleted file",
    ].flatMap((note) => (note ? [make("span.tag", note)] : []));
    const branch = make("div.branch", make("span.guide", guide), command, ...notes);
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
    file.attribute,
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

/** @param {FileUse} file */
function drawDiff({ diff, ops }) {
  if (!diff) return "";
  const lines = diff.trimEnd().split("\n");
  const kinds = /** @type {Record<string, string>} */ ({ "+": "added", "-": "removed", "@": "faint" });
  const text = make("pre", ...lines.map((line) => make(`div.${kinds[line[0]] ?? "same"}`, line)));
  const details = make("details.diff", make("summary", diff.startsWith("@@ -0,0") ? "contents" : "changes"), text);
  details.toggleAttribute("open", lines.length < 12 && !ops.includes("create"));
  return details;
}

/** @param {FileUse[]} files */
function fileTable(files) {
  return table(["Path", "What", "By", "First"], files, (file) => [
    code(file.path),
    make("div", describeFile(file), drawDiff(file)),
    make("span", ...file.processes.flatMap((id) => [processLink(id), " "])),
    seconds(file.t),
  ]);
}

function drawFiles() {
  const changed = report.files.filter((file) => file.changed);
  const missing = report.missing_programs;
  const others = report.files.filter((file) => !file.changed);
  const summary = make("summary", `${count(others.length, "other path", "other paths")} read, run or looked for`);
  return make(
    "section",
    make("h2", "Files"),
    changed.length ? fileTable(changed) : make("p.faint", "None was changed."),
    others.length ? make("details", summary, fileTable(others)) : "",
    part("Programs looked for in vain", missing, code(missing.join(", "))),
  );
}

function drawActions() {
  if (!report.actions.length) return "";
  const rows = table(["Action", "Detail", "Times", "By", "First"], report.actions, (row) => [
    short(row.action.replace("_", " ")),
    make("span", code(row.detail), row.error ? make("span.failed", ` failed: ${row.error}`) : ""),
    `${row.count}`,
    processLink(row.process),
    seconds(row.t),
  ]);
  return make("section", make("h2", "Other actions"), rows);
}

function drawKept() {
  const { dropped, memory } = report;
  if (!dropped.length && !memory.length) return "";
  const files = table(["SHA-256", "Where", "Bytes", "By", "Type"], dropped, (file) => [
    hash(file.sha256),
    make(
      "div",
      ...file.paths.map((path) => make("div", code(path))),
      ...file.transfers.map(({ direction, url }) => make("div", make("span.faint", `${direction} `), code(defang(url)))),
    ),
    `${file.size}`,
    processLink(file.process),
    make("span", file.type, file.simulated ? make("span.tag", "our stand-in") : ""),
  ]);
  const dumps = table(["SHA-256", "Process", "Bytes", "Taken"], memory, (dump) => [
    hash(dump.sha256), processLink(dump.process), `${dump.size}`, seconds(dump.t),
  ]);
  return make(
    "section",
    make("h2", "Kept from the guest"),
    part("Files, in dropped/", dropped, files),
    part("Memory, in memory/", memory, dumps),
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

function drawStatic() {
  const { tlsh, ssdeep, entropy, elf, strings } = report.static;
  const damage = [elf?.cut_off && "cut off", elf?.sections_damaged && "section headers damaged"].filter(Boolean);
  const facts = definitions({
    ELF: elf && [`${elf.bits}-bit ${elf.machine} ${elf.type}`, ...damage].join("; "),
    Interpreter: elf?.interpreter && code(elf.interpreter),
    Libraries: elf?.libraries.join(", "),
    Imports: elf?.imports.join(", "),
    Entropy: `${entropy} bits in each byte`,
    TLSH: tlsh && code(tlsh),
    ssdeep: ssdeep && code(ssdeep),
  });
  const notable = part("Notable strings", strings, make("pre", strings.join("\n")));
  return make("section", make("h2", "The file itself"), facts, notable);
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
  return make("section", make("h2", "Sample and run"), definitions(facts));
}

const sections = [
  drawHead, drawMatches, drawMembers, drawProcesses, drawFiles, drawNetwork, drawActions, drawKept, drawOutput,
  drawStatic, drawFacts,
];
document.title = `${visible(report.sample.name)}: ${report.verdict.label}`;
document.querySelector("main")?.append(...sections.map((draw) => draw()));
