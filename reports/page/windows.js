// What only a Windows program has: the registry, services, tasks, mutexes, windows and injections.
import { code, count, definitions, make, part, picture, section, short, table } from "./parts.js";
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
  const { windows = [], screenshots = [], pressed = [] } = report.windows ?? {};
  if (!windows.length) return "";
  const titles = table(["Title", "By", "First"], windows, (row) => [
    code(row.title), processLink(row.process), seconds(row.t),
  ]);
  const figures = screenshots.map(({ png, t }) =>
    make("figure", picture(png, "The guest's display"), make("figcaption.faint", `At ${t.toFixed(2)} s`)));
  const labels = pressed.map(({ name }) => name).join(", ");
  const clicks = labels ? make("p", "The simulated user pressed: ", code(labels)) : "";
  return section("Screenshots", titles, clicks, make("div.screens", ...figures));
}

/** @type {Record<string, string>} */
const STEPS = {
  unmap: "removed its program", write_image: "wrote a program", write: "wrote to its memory", map: "mapped a section",
  thread: "started a thread", apc: "queued an APC", context: "redirected a thread",
};

export function drawInjections() {
  const { injections = [] } = report.windows ?? {};
  const rows = table(["Technique", "By", "Into", "Steps", "Bytes", "First"], injections, (row) => [
    short(row.technique),
    processLink(row.process),
    row.target ? processLink(row.target) : code(row.target_name ?? "another process"),
    row.steps.map((step) => STEPS[step]).join(", "),
    `${row.bytes}`,
    seconds(row.t),
  ]);
  return injections.length ? section("Injections", rows) : "";
}

/** @param {(Act & {name: string})[]} rows */
function nameTable(rows) {
  return table(["Name", "By", "First"], rows, (row) => [code(row.name), processLink(row.process), seconds(row.t)]);
}

export function drawWindowsObjects() {
  const { services = [], tasks = [], mutexes = [], pipes = [], libraries = [] } = report.windows ?? {};
  if (![services, tasks, mutexes, pipes, libraries].some((rows) => rows.length)) return "";
  return section(
    "Windows objects",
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
    part("Named pipes", pipes, nameTable(pipes)),
    part("The sample's libraries that were loaded", libraries, nameTable(libraries)),
  );
}

/**
 * @param {string[] | undefined} names
 * @param {string} one
 */
function foldNames(names, one) {
  if (!names?.length) return "";
  return make("details", make("summary", count(names.length, one, `${one}s`)), make("pre", names.join("\n")));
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
    Version: Object.values(pe.version ?? {}).filter(Boolean).join("; "),
    References: pe.assembly?.references.join(", "),
    imphash: pe.imphash && code(pe.imphash),
    Exports: pe.exports.join(", "),
  });
  const sections = table(["Name", "In memory", "In the file", "Rights", "Entropy"], pe.sections, (row) => [
    code(row.name), `${row.size}`, `${row.stored}`, code(row.rights), `${row.entropy}`,
  ]);
  return make(
    "div", facts, part("Sections", pe.sections, sections), foldNames(pe.imports, "import"),
    foldNames(pe.assembly?.types, ".NET type"), foldNames(pe.assembly?.user_strings, ".NET string"),
    foldNames(pe.assembly?.resources, ".NET resource"), foldNames(pe.assembly?.imports, ".NET import"),
  );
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
