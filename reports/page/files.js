// The files that were touched, and those that were kept.
import { code, count, hash, make, part, section, table } from "./parts.js";
import { processLink, report, seconds } from "./run.js";

const IN_MEMORY = { assembly: "a .NET assembly that was loaded", image: "a program laid out to run", file: "a file" };

/** @param {FileUse} file */
function describeFile(file) {
  const notes = [
    file.decoy && "a decoy",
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

export function drawFiles() {
  const changed = report.files.filter((file) => file.changed);
  const missing = report.missing_programs;
  const others = report.files.filter((file) => !file.changed);
  const summary = make("summary", `${count(others.length, "other path", "other paths")} read, run or looked for`);
  return section(
    "Files",
    changed.length ? fileTable(changed) : make("p.faint", "None was changed."),
    others.length ? make("details", summary, fileTable(others)) : "",
    part("Programs not found", missing, code(missing.join(", "))),
  );
}

export function drawPersistence() {
  const headings = ["Path", "Kind", "Fired", ...(report.run.reboots ? ["After the reboot"] : [])];
  const rows = table(headings, report.persistence, (row) => [
    make("div", code(row.path), row.command ? make("div.faint", code(row.command)) : ""),
    row.kind,
    row.fired ? make("strong", "fired") : make("span.faint", "not during the run"),
    row.fired_after_reboot ? make("strong", "survived, and ran")
      : row.survived === undefined ? "" : row.survived ? "survived" : make("span.faint", "lost"),
  ].slice(0, headings.length));
  return report.persistence.length ? section("Persistence", rows) : "";
}

export function drawKept() {
  const { dropped, memory } = report;
  if (!dropped.length && !memory.length) return "";
  const files = table(["SHA-256", "Where", "Bytes", "By", "Type"], dropped, (file) => [
    hash(file.sha256),
    make(
      "div",
      ...file.paths.map((path) => make("div", code(path))),
      file.in_memory ? make("div.faint", `in memory, as ${IN_MEMORY[file.in_memory]}`) : "",
      ...file.transfers.map(({ direction, url }) => make("div", make("span.faint", `${direction} `), code(url))),
    ),
    `${file.size}`,
    processLink(file.process),
    make("span", file.type, file.simulated ? make("span.tag", "our stand-in") : ""),
  ]);
  const dumps = table(["SHA-256", "Process", "Bytes", "Taken"], memory, (dump) => [
    hash(dump.sha256), processLink(dump.process), `${dump.size}`, seconds(dump.t),
  ]);
  return section(
    "Dropped files and memory dumps",
    part("Files (saved in dropped/)", dropped, files),
    part("Memory dumps (saved in memory/)", memory, dumps),
  );
}
