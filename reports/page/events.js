// Everything that the report lists, in the order of time, with a filter.
import { code, count, make, section, short, table, visible } from "./parts.js";
import { linkTo, processLink, processName, report, seconds } from "./run.js";

const KINDS = {
  "": "All but reads", finding: "Findings", process: "Processes", change: "File changes", read: "File reads",
  registry: "Registry", network: "Network", action: "Other actions",
};

/** @returns {Happening[]} */
export function happenings() {
  const { signatures, processes, files, actions, network } = report;
  /**
   * @template {{t: number, process?: ?number}} Row
   * @param {string} pointer
   * @param {Row[]} rows
   * @param {(row: Row) => {kind: string, text: string, process?: ?number, level?: string}} describe
   */
  const take = (pointer, rows, describe) => rows.map((row, index) =>
    ({ t: row.t, process: row.process ?? null, ref: `${pointer}/${index}`, ...describe(row) }));
  const timed = signatures.map((row) => ({ ...row, t: row.evidence[0].t ?? 0 }));

  return [
    ...take("/processes", processes, ({ id, cause, argv, command_line: line }) =>
      ({ kind: "process", process: id, text: cause === "fork" ? "fork" : line ?? argv.join(" ") })),
    ...take("/registry", report.registry, ({ op, key, name }) =>
      ({ kind: "registry", text: `${op} ${key}${name ? `\\${name}` : ""}` })),
    ...take("/files", files, ({ changed, ops, failed, path, processes: users }) => ({
      kind: changed ? "change" : "read", process: users[0] ?? null,
      text: `${[...ops, ...failed.map((operation) => `failed to ${operation}`)].join(", ")} ${path}`,
    })),
    ...take("/actions", actions, ({ action, detail }) => ({ kind: "action", text: `${action} ${detail}` })),
    ...take("/network/connections", network.connections, ({ proto, name, dst, dport, result }) =>
      ({ kind: "network", text: `${proto} ${name ?? dst} port ${dport}, ${result}` })),
    ...take("/network/dns", network.dns, ({ query, type }) => ({ kind: "network", text: `look up ${query} ${type}` })),
    ...take("/network/http", network.http, ({ method, url }) => ({ kind: "network", text: `${method} ${url}` })),
    ...take("/signatures", timed, ({ title, level, evidence }) =>
      ({ kind: "finding", text: title, level, process: evidence[0].process })),
  ].sort((one, other) => one.t - other.t);
}

export function drawEvents() {
  const all = happenings();
  const [search, choice] = [document.createElement("input"), document.createElement("select")];
  const [total, holder] = [make("span.faint"), make("div.events")];
  const update = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = all.filter(({ kind, text, process }) => {
      if (choice.value ? kind !== choice.value : kind === "read" && !words.length) return false;
      const whole = words.length ? `${text} ${visible(text)} ${process ? processName(process) : ""}`.toLowerCase() : "";
      return words.every((word) => whole.includes(word));
    });
    total.textContent = count(chosen.length, "event", "events");
    holder.replaceChildren(table(["Time", "Kind", "By", "What"], chosen, ({ t, kind, process, text, ref }) => [
      seconds(t), short(linkTo(ref, kind)), processLink(process), code(text),
    ]));
  };

  for (const [value, label] of Object.entries(KINDS)) {
    choice.appendChild(make("option", label)).setAttribute("value", value);
  }
  Object.assign(search, { type: "search", placeholder: "Filter by any words", ariaLabel: "Filter" });
  choice.ariaLabel = "Kind";
  search.addEventListener("input", update);
  choice.addEventListener("change", update);
  update();
  return section("Events", make("div.filters", search, choice, total), holder);
}
