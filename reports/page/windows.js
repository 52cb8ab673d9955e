// What only a Windows program has: the registry, services, tasks, mutexes and windows.
import { code, definitions, make, part, picture, section, short, table } from "./parts.js";
import { processLink, report, seconds } from "./run.js";

export function drawRegistry() {
  const rows = table(["Key", "Change", "Value", "By", "First"], report.registry, (row) => [
    make("span", code(row.key), row.name === null ? "" : make("div", make("strong", code(row.name || "(default)")))),
    make("span", short(row.op.replace("_", " ")), row.error ? make("span.failed", ` failed: ${row.error}`) : ""),
    make("span", row.value ? code(row.value) : "", row.type ? make("span.tag", row.type) : ""),
    processLink(row.process),
    seconds(row.t),
  ]);
  return report.registry.length ? section("Registry", rows) : "";
}

export function drawScreenshots() {
  const { windows = [], screenshots = [] } = report.windows ?? {};
  if (!windows.length) return "";
  const titles = table(["Title", "By", "First"], windows, (row) => [
    code(row.title), processLink(row.process), seconds(row.t),
  ]);
  const figures = screenshots.map(({ png, t }) =>
    make("figure", picture(png, "The guest's display"), make("figcaption.faint", `At ${t.toFixed(2)} s`)));
  return section("Screenshots", titles, make("div.screens", ...figures));
}

export function drawWindowsObjects() {
  const { services = [], tasks = [], mutexes = [] } = report.windows ?? {};
  if (!services.length && !tasks.length && !mutexes.length) return "";
  return section(
    "Services, tasks and mutexes",
    part("Services", services, table(["Name", "Command", "Start", "By"], services, (row) => [
      code(row.name), code(row.command ?? ""), `${row.start ?? ""}${row.driver ? " driver" : ""}`,
      processLink(row.process),
    ])),
    part("Scheduled tasks", tasks, table(["Name", "Command", "When", "By"], tasks, (row) => [
      code(row.name), code(row.command ?? ""), row.schedule ?? "", processLink(row.process),
    ])),
    part("Mutexes", mutexes, table(["Name", "Use", "By", "First"], mutexes, (row) => [
      code(row.name), row.created ? "created" : "looked for", processLink(row.process), seconds(row.t),
    ])),
  );
}

/** @param {Pe} pe */
export function drawPe(pe) {
  const traits = [
    pe.dotnet && ".NET", pe.cut_off && "cut off", pe.overlay_bytes && `${pe.overlay_bytes} bytes appended`,
  ];
  const facts = definitions({
    PE: [`${pe.bits}-bit ${pe.machine} ${pe.type}`, ...traits].filter(Boolean).join("; "),
    Linked: pe.linked,
    Signature: pe.signed ? `by ${pe.signer}, not verified` : "none",
    imphash: pe.imphash && code(pe.imphash),
    Exports: pe.exports.join(", "),
  });
  const sections = table(["Name", "In memory", "In the file", "Rights", "Entropy"], pe.sections, (row) => [
    code(row.name), `${row.size}`, `${row.stored}`, code(row.rights), `${row.entropy}`,
  ]);
  const imports = make("details", make("summary", `${pe.imports.length} imports`), make("pre", pe.imports.join("\n")));
  return make("div", facts, part("Sections", pe.sections, sections), pe.imports.length ? imports : "");
}

export function drawCommands() {
  const { commands, urls } = report.static;
  const rows = table([], commands, ({ text, decoded }) => [
    make("span", code(text), decoded ? make("span.tag", "decoded") : ""),
  ]);
  return make(
    "div",
    part("Commands found in the file", commands, rows),
    part("URLs found in the file", urls, make("pre", urls.join("\n"))),
  );
}
