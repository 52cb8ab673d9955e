// What was found inside the sample and its traffic: its code, its configuration, and the bait that it sent.
import { code, count, defangedName, definitions, hash, make, section, short, table } from "./parts.js";
import { linkTo, processLink, report, seconds } from "./run.js";

const OPEN_LINES = 12;
/** @type {Record<string, string>} */
const SOURCES = { file: "a file", argument: "a command line", input: "a stream", eval: "eval" };

/** @param {Script} script */
function drawScriptText({ text, cut, size }) {
  const lines = text.trimEnd().split("\n");
  const end = cut ? make("div.faint", `Only the start of its ${size} bytes is shown.`) : "";
  if (lines.length <= OPEN_LINES && text.length < 1000) return make("div", make("pre", lines.join("\n")), end);
  return make("details.diff", make("summary", `${count(lines.length, "line", "lines")}, ${size} bytes`),
    make("pre", text), end);
}

export function drawScripts() {
  if (!report.scripts.length) return "";
  const rows = table(["Layer", "From", "By", "Code"], report.scripts, (script) => [
    linkTo(script.parent === null ? null : `/scripts/${script.parent}`, `${script.layer}`),
    make("div", script.path ? code(script.path) : short(`${script.language}, from ${SOURCES[script.source]}`),
      make("div.faint", script.encoding ? `under ${script.encoding}` : "")),
    make("div", processLink(script.process), make("div.faint", seconds(script.t))),
    drawScriptText(script),
  ]);
  return section("Scripts", rows);
}

export function drawLeaks() {
  if (!report.leaks.length) return "";
  const rows = table(["File", "Kind", "Sent to", "Over", "Under", "By"], report.leaks, (leak) => [
    code(leak.path), leak.kind, code(leak.destination.replaceAll(".", "[.]")), leak.channel, leak.encoding ?? "",
    processLink(leak.process),
  ]);
  return section("Stolen files", rows);
}

/** @param {unknown} value */
function drawSetting(value) {
  const texts = [value].flat().map((each) => (typeof each === "string" ? each : JSON.stringify(each, null, 1)));
  return make("pre", defangedName(texts.join("\n")));
}

export function drawConfigs() {
  if (!report.configs.length) return "";
  const rows = table(["Family", "Read from", "Settings"], report.configs, (each) => [
    make("div", make("strong", each.family), make("div.faint", each.extractor)),
    make("div", `${each.where} `, hash(each.target)),
    definitions(Object.fromEntries(Object.entries(each.config).map(([name, value]) => [name, drawSetting(value)]))),
  ]);
  return section("Configuration", rows);
}
