// The timeline and the network graph, as SVG. Neither grows with a flood.
import { happenings } from "./events.js";
import { clip, count, defangedName, fill, make, section } from "./parts.js";
import { aim, processName, report } from "./run.js";

const WIDTH = 1100;
const LANE = 30;
const LANES = {
  finding: "Findings", process: "Processes", change: "File changes", registry: "Registry", network: "Network",
  action: "Actions",
};
const MARK = 7;
const GRAPH_ROWS = 16;
const BOX = 330;

/**
 * @param {string} description as for make
 * @param {Record<string, string | number>} attributes
 * @param {Content[]} contents
 */
function shape(description, attributes, ...contents) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return fill(element, classes.join(" "), contents);
}

/**
 * @param {string} label
 * @param {number} height
 * @param {Content[]} shapes
 */
function drawing(label, height, shapes) {
  return make("div.scroller", shape("svg", { "viewBox": `0 0 ${WIDTH} ${height}`, "aria-label": label }, ...shapes));
}

/**
 * Events that would overlap share a mark, which is taller and leads to the first of them.
 * @param {Happening[]} events
 * @param {(time: number) => number} place
 * @param {number} middle
 */
function drawLane(events, place, middle) {
  /** @type {Map<number, Happening[]>} */
  const marks = new Map();
  for (const event of events) {
    const x = Math.round(place(event.t) / MARK) * MARK;
    (marks.get(x) ?? marks.set(x, []).get(x))?.push(event);
  }
  return [...marks].map(([x, shared]) => {
    const first = shared.find(({ level }) => level === "critical" || level === "high") ?? shared[0];
    const height = Math.min(LANE - 6, 10 + 4 * Math.log2(shared.length));
    const others = shared.length > 1 ? `, and ${shared.length - 1} more` : "";
    const title = `${first.t.toFixed(2)} s: ${clip(first.text, 200)}${others}`;
    const box = { x: x - MARK / 2, y: middle - height / 2, width: MARK - 1, height, rx: 2 };
    return aim(shape("a", {}, shape(`rect.mark.${first.level ?? "plain"}`, box, shape("title", {}, title))), first.ref);
  });
}

export function drawTimeline() {
  const events = happenings().filter(({ kind }) => kind in LANES);
  if (!events.length) return "";
  const end = Math.max(events[events.length - 1].t, 0.1);
  const lanes = Object.entries(LANES).filter(([kind]) => events.some((event) => event.kind === kind));
  const bottom = lanes.length * LANE;
  /** @param {number} time */
  const place = (time) => 100 + (time / end) * (WIDTH - 125);
  const power = 10 ** Math.floor(Math.log10(end / 8));
  const step = power * ([1, 2, 5].find((factor) => end / (power * factor) <= 10) ?? 10);
  const ticks = Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step).flatMap((time) => [
    shape("line", { x1: place(time), x2: place(time), y1: 0, y2: bottom }),
    shape("text", { "x": place(time), "y": bottom + 16, "text-anchor": "middle" }, `${Number(time.toPrecision(3))} s`),
  ]);
  const marks = lanes.flatMap(([kind, name], index) => [
    shape("text", { x: 0, y: (index + 0.5) * LANE + 4 }, name),
    ...drawLane(events.filter((event) => event.kind === kind), place, (index + 0.5) * LANE),
  ]);
  return section("Timeline", drawing("What happened when", bottom + 22, [...ticks, ...marks]));
}

/** A scan is one destination, and the guest's own resolver is shown as the names that got no further. */
function listContacts() {
  const { connections, scans, dns } = report.network;
  const reached = new Set(connections.map(({ name }) => name));
  return [
    ...scans.map(({ process, dst, dport, targets, answered }, index) => ({
      process, answered: answered > 0, ref: `/network/scans/${index}`,
      label: dst ? `${targets} ports of ${dst}` : `${targets} addresses, port ${dport}`,
    })),
    ...connections.flatMap(({ process, name, dst, dport, service, proto, result, scan }, index) =>
      (scan || (service === "dns" && dst === "10.24.0.1") ? [] : [{
        process, answered: ["connected", "answered"].includes(result), ref: `/network/connections/${index}`,
        label: `${defangedName(clip(name ?? dst, 30))}${dport ? `:${dport}` : ""} · ${service ?? proto}`,
      }])),
    ...dns.flatMap(({ process, query, result }, index) => (reached.has(query) ? [] : [{
      process, answered: result === "answered", ref: `/network/dns/${index}`,
      label: `${defangedName(clip(query, 30))} · lookup only`,
    }])),
  ];
}

/**
 * @param {number} x
 * @param {number} middle
 * @param {string} text
 * @param {string} ref
 */
function drawNode(x, middle, text, ref) {
  const box = shape("rect.box", { x, y: middle - 12, width: BOX, height: 24, rx: 4 });
  return aim(shape("a", {}, box, shape("text", { x: x + 8, y: middle + 4 }, text)), ref);
}

export function drawGraph() {
  const contacts = listContacts();
  if (!contacts.length) return "";
  const labels = [...new Set(contacts.map(({ label }) => label))];
  const targets = labels.slice(0, GRAPH_ROWS);
  const callers = [...new Set(contacts.filter(({ label }) => targets.includes(label)).map(({ process }) => process))];
  const shown = callers.slice(0, GRAPH_ROWS);
  const height = Math.max(shown.length, targets.length) * LANE;
  const middle = (/** @type {unknown[]} */ column, /** @type {unknown} */ item) =>
    ((column.indexOf(item) + 0.5) * height) / column.length;
  const drawable = contacts.filter(({ process, label }) => shown.includes(process) && targets.includes(label));
  const edges = drawable.map((contact) => {
    const [from, to] = [middle(shown, contact.process), middle(targets, contact.label)];
    const d = `M${BOX + 1},${from} C${WIDTH / 2},${from} ${WIDTH / 2},${to} ${WIDTH - BOX - 1},${to}`;
    return shape(contact.answered ? "path.edge" : "path.unanswered", { d });
  });
  const nodes = [
    ...shown.map((id) =>
      drawNode(1, middle(shown, id), id ? processName(id) : "unknown", `/processes/${(id ?? 0) - 1}`)),
    ...targets.map((label) =>
      drawNode(WIDTH - BOX - 1, middle(targets, label), label, contacts.find((one) => one.label === label)?.ref ?? "")),
  ];
  const hidden = labels.length - targets.length + callers.length - shown.length;
  const legend = [
    drawable.some(({ answered }) => !answered) ? "A dashed line got no answer. " : "",
    hidden ? `The tables have ${count(hidden, "more party", "more parties")}.` : "",
  ].join("");
  return section("Network graph", drawing("Who called whom", height, [...edges, ...nodes]), make("p.faint", legend));
}
