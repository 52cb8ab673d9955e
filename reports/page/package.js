// What was done with a package: its steps, its dependencies, and the requests that a PHP script was sent.
import { code, make, part, section, short, table } from "./parts.js";
import { ending, processLink, report } from "./run.js";

/** @type {Record<string, string>} */
const DEPENDENCY_SOURCES = {
  supplied: "the file that was supplied", image: "the image's own copy", registry: "the real registry",
  "stand-in": "an empty stand-in",
};

/** @param {PackageStep} step */
function drawPackageStep({ phase, title, process }) {
  const first = process ? report.processes[process - 1] : null;
  return [short(phase), title, processLink(process), short(first ? ending(first.exit, first.signal) : "did not start")];
}

export function drawPackage() {
  const { name = "", version = "", kind = "", steps = [], requests = [] } = report.package ?? {};
  const dependencies = report.dependencies ?? [];
  if (!kind && !dependencies.length) return "";
  return section(
    "Package",
    name ? make("p", code(`${name} ${version}`), make("span.tag", kind)) : "",
    part("Steps", steps, table(["Phase", "Step", "By", "End"], steps, drawPackageStep)),
    part("Dependencies", dependencies, table(["Name", "Version", "It got"], dependencies, (row) => [
      code(row.name), code(row.version), DEPENDENCY_SOURCES[row.source] ?? row.source,
    ])),
    part("Requests", requests, table(["A command in", "Other values", "It reached", "By"], requests, (row) => [
      code(row.parameters), code(row.fixed), row.reached ? make("strong", row.reached) : make("span.faint", "nothing"),
      processLink(row.process),
    ])),
  );
}
