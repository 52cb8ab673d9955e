// Live guests: their list, a form for a new one, and each one's page.
import { BASE, call, get } from "./api.js";
import { drawScreen, drawTerminal } from "./console.js";
import { live } from "./live.js";
import { drawModes, isAllowed } from "./options.js";
import { code, make, table } from "./parts.js";
import {
  badge, banner, button, empty, field, form, guarded, heading, input, link, messageArea, MODES, select, when,
} from "./widgets.js";

const MOMENTS = [["", "never"], ["start", "before the sample starts"], ["network", "before its first packet"]];
const MOST_DEPTH = 12;

/** @param {Guest} guest */
function drawState({ state }) {
  return make(`span.badge.${state === "running" ? "running" : state === "stopped" ? "cancelled" : "pending"}`, state);
}

/** @param {Session} session */
function drawStart(session) {
  /** @param {FormData} body */
  const start = async (body) => {
    if (!(/** @type {File} */ (body.get("file"))).name) body.delete("file");
    location.hash = `#/guests/${(await call("POST", "/guests", { body })).id}`;
  };
  return form(
    "form.card.stack", start,
    make("div.grid", field("A file to run, if any", input({ type: "file", name: "file", accept: "*/*" })),
      field("Pause", select("pause-at", MOMENTS)),
      field("Image", input({ name: "image", placeholder: "by the file's type" }))),
    drawModes(session, "radio", session.net), make("div.row", make("button.primary", "Start a guest")),
  );
}

/** @param {View} view */
export function showGuests(view) {
  /** @param {{guests: Guest[]}} reply */
  const draw = ({ guests }) => [!guests.length ? empty("There is no live guest") : make("div.card", table(
    ["Guest", "Sample", "State", "Network", "Started", "Checkpoints"], guests, (guest) => [
      link("a", `#/guests/${guest.id}`, guest.id), code(guest.name), drawState(guest), guest.net, when(guest.started),
      guest.checkpoints.join(", "),
    ]))];
  view.root.append(
    heading("Live guests", "Look around in a guest while it is recorded, save a moment, and fork it."),
    make("div.stack", view.session.read_only ? "" : drawStart(view.session),
      live(view, () => get("/guests"), draw, () => true)),
  );
}

/**
 * @param {Guest} guest
 * @param {HTMLElement} messages
 */
function drawActions({ id, state }, messages) {
  /** @param {string} label @param {string} verb @param {object} [body] */
  const step = (label, verb, body) =>
    button("button", label, guarded(messages, () => call("POST", `/guests/${id}/${verb}`, { body })));
  const remove = button("button.danger", "Delete", guarded(messages, async () => {
    if (!window.confirm(`Delete the guest ${id}, with its evidence and checkpoints?`)) return;
    await call("DELETE", `/guests/${id}`);
    location.hash = "#/guests";
  }));
  if (state === "stopped") return [remove];
  return [...(state === "paused" ? [step("Resume", "resume")]
    : [step("Pause", "pause"), step("Skip ten minutes", "wait", { "guest-time": 600 })]), step("End", "stop")];
}

/**
 * Its controls are made once, so that what is typed or chosen in them stays.
 * @param {View} view
 * @param {string} id
 * @param {HTMLElement} messages
 */
function drawCheckpoints(view, id, messages) {
  const modes = [...MODES.keys()].filter((mode) => isAllowed(view.session, mode)).map((mode) => [mode, mode]);
  const net = select("net", [["", "the same"], ...modes]);
  const box = input({ name: "name", required: "", placeholder: "before-request" });
  /** @param {string} label @param {string} verb @param {string} name */
  const go = (label, verb, name) => button("button", label, guarded(messages, async () => {
    const made = await call("POST", `/guests/${id}/${verb}`, { body: { name, net: net.value } });
    location.hash = `#/guests/${made.id}`;
    if (made.id === id) location.reload();
  }));
  const save = async (/** @type {FormData} */ body) => {
    await call("POST", `/guests/${id}/checkpoint`, { body });
    box.value = "";
  };
  const saved = live(view, async () => (await get(`/guests/${id}`)).checkpoints, (/** @type {string[]} */ names) => [
    table([], names, (name) => [code(name), go("Restore", "restore", name), go("Fork", "fork", name)]),
  ], () => true);
  return make("section.card.stack", make("h2", "Checkpoints"),
    make("div.row", form("form.row", save, field("Name", box), make("button", "Save this moment")),
      field("Network of a fork or a restore", net), go("Fork now", "fork", "")), saved);
}

/** @param {LiveReport} report */
function drawActivity({ processes, network }) {
  /** @type {Map<?number, number>} */
  const depths = new Map([[null, -1]]);
  const tree = table(["Time", "Process", "State"], processes, ({ id, parent, argv, t, exit, signal }) => {
    const depth = Math.min((depths.get(parent) ?? 0) + 1, MOST_DEPTH);
    depths.set(id, depth);
    return [make("span.faint.short", `${t.toFixed(2)} s`),
      code(`${"\u00a0\u00a0".repeat(Math.max(depth - 1, 0))}${depth ? "└ " : ""}${argv.join(" ")}`),
      make("span.faint.short", exit === null ? signal ?? "" : `exit ${exit}`)];
  });
  const requests = [
    ...network.dns.map(({ t, type, query }) => ({ t, text: `DNS ${type} ${query.replaceAll(".", "[.]")}` })),
    ...network.http.map(({ t, method, url, status }) => ({ t, text: `${method} ${url} → ${status ?? "no answer"}` })),
    ...network.connections.filter(({ service }) => !["dns", "http"].includes(service ?? ""))
      .map(({ t, proto, dst, dport }) => ({ t, text: `${proto} ${dst} port ${dport}` })),
  ].sort((one, other) => one.t - other.t);
  const asked = table(["Time", "Request"], requests,
    ({ t, text }) => [make("span.faint.short", `${t.toFixed(2)} s`), code(text)]);
  return make("div.pair", make("section.card", make("h2", "The sample's processes"), tree),
    make("section.card", make("h2", "Its requests"), requests.length ? asked : make("p.faint", "None so far.")));
}

/** @param {View} view */
export function showGuest(view) {
  const [id] = view.parts;
  const messages = messageArea();
  const consoles = make("div.stack");
  const isWriter = !view.session.read_only;
  /** @param {Guest} guest */
  const drawHead = (guest) => {
    if (!consoles.firstChild) {
      consoles.append(guest.has_screen ? drawScreen(view, id, messages) : "", make(
        "section.card", make("h2", "Terminal"),
        make("p.faint", isWriter ? "Press a key for a shell. What you do here is recorded, and kept out of the verdict."
          : "This token can watch, and cannot type."), drawTerminal(view, id, messages)));
    }
    consoles.hidden = guest.state === "stopped";
    const about = make("span.about", drawState(guest), `Guest ${id} · ${guest.net} · ${guest.image}`,
      ...(guest.stopped ? [] : [" · until ", when(guest.expires)]));
    const files = [["Report", "report.html"], ["Evidence", "evidence.zip"]].map(([label, name]) =>
      link("a.button", `${BASE}/guests/${id}/${name}`, label));
    return [heading(guest.name, about, ...files, ...(isWriter ? drawActions(guest, messages) : [])),
      guest.stopped ? banner("note", `It has stopped: ${guest.stopped}.`) : ""];
  };
  /** @param {LiveReport} report */
  const drawReport = (report) => {
    const findings = report.signatures.slice(0, 3).map(({ title }) => title).join(" · ");
    const verdict = badge({ verdict: report.verdict.label, score: report.verdict.score });
    return [make("div.stack", make("p", verdict, ` so far. ${findings}`), drawActivity(report))];
  };
  view.root.append(
    live(view, () => get(`/guests/${id}`), drawHead, () => true), messages,
    make("div.stack", consoles, live(view, () => get(`/guests/${id}/report`), drawReport, () => true),
      isWriter ? drawCheckpoints(view, id, messages) : ""),
  );
}
