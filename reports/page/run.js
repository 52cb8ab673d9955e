// The report that the page holds, and links between its rows.
import { clip, make, readData, rowFinders, short } from "./parts.js";

/** @type {RunReport} */
export const report = readData();
for (const signature of report.signatures.filter(({ incidental }) => incidental)) {
  signature.description += ` (A ${signature.level} rule, which matches only because of our folder or of dpkg.)`;
  signature.level = "informational";
}

/**
 * @param {string} pointer a JSON pointer into the report
 * @returns {any}
 */
export function datumAt(pointer) {
  return pointer.split("/").slice(1).reduce((/** @type {any} */ value, key) => value?.[key], report);
}

/**
 * Shows and marks the row that a JSON pointer into the report names.
 * @param {string} pointer
 */
export function follow(pointer) {
  const row = rowFinders.get(datumAt(pointer))?.();
  if (!row) return;
  document.querySelector(".found")?.classList.remove("found");
  row.classList.add("found");
  row.hidden = false;
  row.closest("details")?.setAttribute("open", "");
  row.scrollIntoView({ block: row.matches("tr") ? "center" : "start" });
}

/**
 * @template {Element} Link
 * @param {Link} link
 * @param {string} pointer
 */
export function aim(link, pointer) {
  link.setAttribute("href", `#${pointer}`);
  link.addEventListener("click", () => follow(pointer));
  return link;
}

/**
 * @param {?string} pointer
 * @param {Content} content
 */
export function linkTo(pointer, content) {
  return pointer ? aim(make("a", content), pointer) : content;
}

/** @param {number} id */
export function processName(id) {
  return `${clip(report.processes[id - 1].exe.split(/[/\\]/).pop() ?? "", 24)} #${id}`;
}

/** @param {?number} id */
export function processLink(id) {
  return id ? short(linkTo(`/processes/${id - 1}`, processName(id))) : make("span.faint", "unknown");
}

/** @param {number} time */
export function seconds(time) {
  return short(`${time.toFixed(2)} s`);
}

/** @param {string} level */
export function levelMark(level) {
  return make(`span.level.${level}`, level === "informational" ? "info" : level);
}

/**
 * @param {?number} exit
 * @param {?string} signal
 */
export function ending(exit, signal) {
  return exit !== null ? `exit ${exit}` : signal ? `killed by ${signal}` : "";
}

/** A daemon is watched until a limit, which is no failure. */
export function outcomeText() {
  const { outcome, guest_seconds: watched } = report.run;
  if (outcome === "completed" && report.documents.length && !report.processes.length) return "read, with no guest";
  return outcome === "timeout" ? `watched for ${watched.toFixed(0)} s` : outcome.replace("_", " ");
}
