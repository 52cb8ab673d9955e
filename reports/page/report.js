// Draws the report that the page holds.
import { drawCalls } from "./calls.js";
import { drawBrowser, drawDocuments, drawMacros } from "./documents.js";
import { drawGraph, drawTimeline } from "./drawings.js";
import { drawEvents } from "./events.js";
import { drawFiles, drawKept, drawPersistence } from "./files.js";
import { drawFindings, drawHead, drawIndicators, drawMatrix } from "./findings.js";
import { fitSurroundings } from "./frame.js";
import { drawConfigs, drawLeaks, drawScripts } from "./inside.js";
import { drawMembers } from "./members.js";
import { drawNetwork } from "./network.js";
import { drawPackage } from "./package.js";
import { code, count, definitions, make, part, section, short, table, visible } from "./parts.js";
import { drawProcesses } from "./processes.js";
import { ending, follow, outcomeText, processLink, report, seconds } from "./run.js";
import { drawCommands, drawInjections, drawPe, drawRegistry, drawScreenshots, drawWindowsObjects } from "./windows.js";

function drawActions() {
  if (!report.actions.length) return "";
  const rows = table(["Action", "Detail", "Times", "By", "First"], report.actions, (row) => [
    short(row.action.replace("_", " ")),
    make("span", code(row.detail), row.error ? make("span.failed", ` failed: ${row.error}`) : ""),
    `${row.count}`,
    processLink(row.process),
    seconds(row.t),
  ]);
  return section("Other actions", rows);
}

function drawOutput() {
  const { stdout, stderr } = report.run;
  const messages = report.windows?.messages ?? [];
  if (!stdout && !stderr && !messages.length) return "";
  return section(
    "Output",
    part("Standard output", stdout, make("pre", stdout)),
    part("Standard error", stderr, make("pre", stderr)),
    part("Wine's messages", messages, make("pre", messages.join("\n"))),
  );
}

function drawAnalyst() {
  const { acts, commands } = report.run.live ?? { acts: [], commands: [] };
  if (!acts.length) return "";
  const steps = table(["Time", "Step", "What", "In the verdict"], acts, ({ time, act, text, as_sample: counts }) => [
    seconds(time), short(act), code(text), counts ? make("strong", "as the sample's") : make("span.faint", "no"),
  ]);
  const programs = table(["Time", "Command"], commands, ({ time, command }) => [seconds(time), code(command)]);
  return section("By the analyst", steps, part("Their programs, which no rule has seen", commands, programs));
}

function drawStatic() {
  const { tlsh, ssdeep, entropy, elf, pe, strings } = report.static;
  const damage = [elf?.cut_off && "cut off", elf?.sections_damaged && "section headers damaged"].filter(Boolean);
  const facts = definitions({
    ELF: elf && [`${elf.bits}-bit ${elf.machine} ${elf.type}`, ...damage].join("; "),
    Interpreter: elf?.interpreter && code(elf.interpreter),
    Libraries: elf?.libraries.join(", "),
    Imports: elf?.imports.join(", "),
    "Bundled scripts": report.static.bundled?.join(", "),
    Entropy: `${entropy} bits in each byte`,
    TLSH: tlsh && code(tlsh),
    ssdeep: ssdeep && code(ssdeep),
  });
  const notable = part("Notable strings", strings, make("pre", strings.join("\n")));
  return section("Static analysis", pe ? drawPe(pe) : "", facts, drawCommands(), notable);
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
    Duration: `${run.guest_seconds.toFixed(2)} s of guest time, in ${run.wall_seconds.toFixed(2)} s of real time`,
    Skipped: run.skips ? `${run.skipped_seconds.toFixed(2)} s, in ${count(run.skips, "skip", "skips")}` : "",
    Outcome: [outcomeText(), run.reason, ending(run.exit_code, run.signal)].filter(Boolean).join("; "),
    Rebooted: run.reboots?.map((time) => `at ${time.toFixed(2)} s`).join(", and "),
    Engine: run.engine,
    Machine: run.machine && [run.machine.profile, count(run.machine.cpus, "processor", "processors"),
      `${run.machine.memory_mib / 1024} GiB`, `seed ${run.machine.seed}`].join(", "),
    Network: run.net,
    Image: make("span", `${run.image.name} `, code(run.image.digest)),
  };
  return section("Sample and run", definitions(facts));
}

/** @param {Content[]} drawn */
function drawContents(drawn) {
  const links = drawn.flatMap((element) => {
    if (typeof element === "string" || !(element instanceof HTMLElement) || !element.id) return [];
    const link = make("a", element.querySelector("h2")?.textContent ?? "");
    link.setAttribute("href", `#${element.id}`);
    return [link];
  });
  return make("nav", ...links);
}

const sections = [
  drawMatrix, drawFindings, drawPackage, drawDocuments, drawBrowser, drawMacros, drawLeaks, drawConfigs, drawIndicators,
  drawMembers, drawPersistence, drawScreenshots, drawProcesses, drawInjections, drawScripts, drawTimeline, drawGraph,
  drawNetwork, drawFiles, drawRegistry, drawWindowsObjects, drawActions, drawKept, drawOutput, drawCalls, drawEvents,
  drawAnalyst, drawStatic, drawFacts,
].map((draw) => draw());
document.title = `${visible(report.sample.name)}: ${report.verdict.label}`;
document.querySelector("main")?.append(drawHead(), drawContents(sections), ...sections);
fitSurroundings();
window.addEventListener("hashchange", () => follow(location.hash.slice(1)));
follow(location.hash.slice(1));
