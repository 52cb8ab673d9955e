// One task: its processes while it runs, and then its report, files and history.
import { BASE, call, get } from "./api.js";
import { noteOf, tagLinks } from "./lists.js";
import { code, definitions, make, table } from "./parts.js";
import { drawModes, drawOptions } from "./submit.js";
import {
  badge, banner, button, empty, form, guarded, heading, link, live, searchPath, set, size, when,
} from "./widgets.js";

/** @param {Task} task */
export function isActive({ status }) {
  return status === "pending" || status === "running";
}

/** @param {Progress} progress */
export function drawProgress({ task, processes, more }) {
  /** @type {Map<?number, number>} */
  const depths = new Map([[null, -1]]);
  const rows = table(["Time", "Pid", "Process", "State"], processes, ({ id, parent, pid, command, t, running }) => {
    const depth = Math.min((depths.get(parent) ?? 0) + 1, 12);
    depths.set(id, depth);
    return [
      make("span.faint.short", `${t.toFixed(2)} s`), make("span.faint", `${pid}`),
      code(`${"  ".repeat(Math.max(depth - 1, 0))}${depth ? "└ " : ""}${command}`),
      running ? make("span.badge.running", "running") : make("span.faint", "ended"),
    ];
  });
  return make(
    "div", banner("note.loading", noteOf(task)),
    processes.length ? make("div.card.flush.processes", rows) : empty("Its processes will appear here"),
    more ? make("p.faint", "There are more. The report will have them.") : "",
  );
}

/**
 * The frame is report.html itself, in a sandbox. It can only ask for a search, or for a member's report.
 * @param {View} view
 * @param {Task} task
 */
function drawReport({ signal, parts }, task) {
  const member = parts[1] === "members" ? `members/${Number(parts[2])}/` : "";
  const src = `${BASE}/tasks/${task.id}/${member}report.html`;
  const frame = set(document.createElement("iframe"), { title: "Report", src });
  window.addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (typeof data?.search === "string") location.hash = searchPath(data.search);
    else if (Number.isInteger(data?.member)) location.hash = `#/tasks/${task.id}/members/${data.member}`;
  }, { signal });
  return frame;
}

/**
 * @param {View} view
 * @param {Task} task
 */
function drawFiles(view, { id }) {
  /** @param {string} path @param {string} label */
  const download = (path, label, description = "a") =>
    set(link(description, `${BASE}/tasks/${id}/${path}`, label), { download: "" });
  /** @type {() => Promise<[{files: {path: string, size: number, zipped: boolean}[]}, RunReport]>} */
  const load = () => Promise.all([get(`/tasks/${id}/evidence`), get(`/tasks/${id}/report`)]);
  return live(view, load, ([{ files }, { dropped }]) => [
    make("div.row", download("sample", "Sample", "a.button"), download("evidence.zip", "All evidence", "a.button"),
      ...["STIX", "MISP", "CSV", "Cuckoo"].map((name) => download(`export/${name.toLowerCase()}`, name, "a.button"))),
    make("p.faint", "Whatever may be a program comes in a zip with the password ", code("infected"), "."),
    make("div.card.flush", table(["File", "In the guest", "Size", ""], files, (file) => [
      download(`evidence/${file.path}`, file.path.replace(/([0-9a-f]{12})[0-9a-f]{52}$/, "$1…")),
      code(dropped.find(({ sha256 }) => file.path === `dropped/${sha256}`)?.paths.join(", ") ?? ""),
      make("span.short", size(file.size)), file.zipped ? make("span.chip", "zip") : "",
    ])),
  ], () => false);
}

/** @param {Task} task */
function drawHistory(task) {
  const options = Object.entries(task.options).map(([name, value]) => `${name}: ${[value].flat().join(" ")}`);
  const facts = definitions({
    "SHA-256": task.sha256 && code(task.sha256), Size: size(task.size), Priority: `${task.priority}`,
    Reference: task.reference, Options: options.length ? code(options.join("; ")) : "the defaults",
  });
  const rows = table(["When", "What", "By", "Detail"], task.history, ({ time, event, by, detail }) => [
    when(time), event.replace("_", " "), by ?? "",
    detail.before && detail.after ? make("span", badge(detail.before), " → ", badge(detail.after))
      : detail.verdict ? badge({ verdict: detail.verdict, score: detail.score ?? 0 }) : detail.reason ?? "",
  ]);
  return make("div.stack", make("div.card", facts), make("div.card.flush", rows));
}

/**
 * @param {View} view
 * @param {Task} task
 */
function askToRerun({ session, root }, task) {
  const dialog = document.createElement("dialog");
  /** @param {FormData} body */
  const rerun = async (body) => {
    const { id } = await call("POST", `/tasks/${task.id}/rerun`, { body });
    location.hash = task.status === "reported" ? `#/diff/${task.id}/${id}` : `#/tasks/${id}`;
  };
  dialog.append(form(
    "form.stack", rerun, make("h2", "Run it again"),
    drawModes(session, "radio", task.net === "simulated" ? "air-gapped" : "simulated"), drawOptions(task.options),
    make("div.row", make("button.primary", task.status === "reported" ? "Run and compare" : "Run"),
      button("button", "Close", () => dialog.close())),
  ));
  dialog.addEventListener("close", () => dialog.remove());
  root.append(dialog);
  dialog.showModal();
}

/**
 * @param {View} view
 * @param {Task} task
 * @param {HTMLElement} messages
 */
function drawActions(view, task, messages) {
  const remove = async () => {
    if (!window.confirm(`Delete task ${task.id}, with its report and evidence?`)) return;
    await call("DELETE", `/tasks/${task.id}`);
    location.hash = "#/tasks";
  };
  const looks = task.verdict ? [
    task.parent ? link("a.button", `#/diff/${task.parent}/${task.id}`, `Compare with ${task.parent}`) : "",
    link("a.button", searchPath(`similar:${task.id}`), "Similar samples"),
  ] : [];
  if (view.session.read_only) return looks;
  const cancel = () => call("POST", `/tasks/${task.id}/cancel`);
  if (isActive(task)) return [button("button", "Cancel", guarded(messages, cancel))];
  return [
    ...looks, button("button.danger", "Delete", guarded(messages, remove)),
    task.size && !task.expired ? button("button.primary", "Run again…", () => askToRerun(view, task)) : "",
  ];
}

/**
 * @param {View} view
 * @param {Progress} progress
 */
function drawBody(view, progress) {
  const { task } = progress;
  const tab = view.parts[1];
  if (tab === "history") return drawHistory(task);
  if (isActive(task)) return drawProgress(progress);
  const ending = task.status === "failed" ? "has failed" : `was ${task.status}`;
  if (!task.verdict) return empty(`This task ${ending}`, make("p", noteOf(task)));
  if (task.expired) return empty("Its report and evidence have expired", make("p", noteOf(task)));
  return tab === "files" ? drawFiles(view, task) : drawReport(view, task);
}

/** @param {View} view */
export function showTask(view) {
  const [id, tab = ""] = view.parts;
  const messages = make("div");
  /** @param {Progress} progress */
  const draw = (progress) => {
    const { task } = progress;
    const batch = task.batch ? link("a.chip", `#/batches/${task.batch}`, `batch ${task.batch}`) : "";
    const about = make("span.about", badge(task), `Task ${id} · ${task.net} · `, when(task.created),
      ` · ${task.submitter}`, batch, ...tagLinks(task));
    const tabs = [["", "Report"], ["files", "Files"], ["history", "History"]].map(([path, label]) =>
      set(link("a", `#/tasks/${id}${path && "/"}${path}`, label), path === tab ? { "aria-current": "page" } : {}));
    return [heading(task.name, about, ...drawActions(view, task, messages)), messages, make("nav.tabs", ...tabs),
      drawBody(view, progress)];
  };
  view.root.append(live(view, () => get(`/tasks/${id}/progress`), draw, ({ task }) => isActive(task)));
}
