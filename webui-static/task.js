// One task: its processes while it runs, and then its report, files and history.
import { BASE, call, get } from "./api.js";
import { noteOf, tagLinks } from "./lists.js";
import { live } from "./live.js";
import { code, definitions, make, table } from "./parts.js";
import { currentPlace } from "./places.js";
import { drawRemark, drawRemarkButtons, drawRemarks } from "./remarks.js";
import { askToRerun } from "./rerun.js";
import {
  badge, banner, button, empty, guarded, heading, link, messageArea, searchPath, set, size, when,
} from "./widgets.js";

const MOST_PAPER_PIXELS = 2e6;

/** @param {{status: string}} task */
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
 * @param {HTMLElement} frame
 * @param {{width: number, height: number}} paper
 */
function fitToPaper(frame, { width, height }) {
  frame.style.setProperty("--paper-width", `${Math.min(Number(width), MOST_PAPER_PIXELS)}px`);
  frame.style.setProperty("--paper-height", `${Math.min(Number(height), MOST_PAPER_PIXELS)}px`);
}

/**
 * The frame is report.html itself, in a sandbox. It can only ask for a search or a member's report, and tell of its
 * own size and place.
 * @param {View} view
 * @param {Task} task
 */
function drawReport({ signal, parts }, task) {
  const member = parts[1] === "members" ? `members/${Number(parts[2])}/` : "";
  const src = `${BASE}/tasks/${task.id}/${member}report.html`;
  const place = currentPlace();
  const frame = set(document.createElement("iframe"), { title: "Report", src });
  window.addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (typeof data?.search === "string") location.hash = searchPath(data.search);
    else if (Number.isInteger(data?.member)) location.hash = `#/tasks/${task.id}/members/${data.member}`;
    else if (data?.place) place.inFrame = data.place;
    else if (data?.dragging) document.body.classList.add("dragging");
    else if (data?.paper) fitToPaper(frame, data.paper);
  }, { signal });
  frame.addEventListener("load", () => frame.contentWindow?.postMessage({ place: place.inFrame }, "*"));
  return frame;
}

/**
 * @param {number} id
 * @param {string} path
 * @param {string} label
 */
function linkToFile(id, path, label, description = "a.button") {
  return set(link(description, `${BASE}/tasks/${id}/${path}`, label), { download: "" });
}

/**
 * @param {View} view
 * @param {Task} task
 */
function drawFiles(view, { id }) {
  /** @type {() => Promise<[{files: {path: string, size: number, zipped: boolean}[]}, RunReport]>} */
  const load = () => Promise.all([get(`/tasks/${id}/evidence`), get(`/tasks/${id}/report`)]);
  return live(view, load, ([{ files }, { dropped }]) => [
    make("div.row", linkToFile(id, "sample", "Sample"), linkToFile(id, "evidence.zip", "All evidence"),
      ...["STIX", "MISP", "CSV", "Cuckoo", "CAPE", "Navigator"].map((name) =>
        linkToFile(id, `export/${name.toLowerCase()}`, name))),
    make("p.faint", "Whatever may be a program comes in a zip with the password ", code("infected"), "."),
    make("div.card.flush", table(["File", "In the guest", "Size", ""], files, (file) => [
      linkToFile(id, `evidence/${file.path}`, file.path.replace(/([0-9a-f]{12})[0-9a-f]{52}$/, "$1…"), "a"),
      code(dropped.find(({ sha256 }) => file.path === `dropped/${sha256}`)?.paths.join(", ") ?? ""),
      make("span.short", size(file.size)), file.zipped ? make("span.chip", "zip") : "",
    ])),
  ], () => false);
}

/**
 * @param {Judged} before
 * @param {Judged} after
 * @param {{hunt?: ?number, rules?: string[], reason?: ?string}} cause
 */
function drawRevision(before, after, { hunt, rules = [], reason }) {
  return make("div", badge(before), " → ", badge(after), hunt ? link("a.chip", `#/hunts/${hunt}`, `hunt ${hunt}`) : "",
    reason ? make("div", drawRemark(reason)) : make("div.faint", rules.join("; ")));
}

/** @param {Task} task */
function drawHistory(task) {
  const options = Object.entries(task.options).map(([name, value]) => `${name}: ${[value].flat().join(" ")}`);
  const facts = definitions({
    "SHA-256": task.sha256 && code(task.sha256), Size: size(task.size), Priority: `${task.priority}`,
    Reference: task.reference, Options: options.length ? code(options.join("; ")) : "the defaults",
    Responses: task.files.filter(({ role }) => role === "responses" || role === "enclosed").map(({ name }) => name)
      .join(", "),
  });
  const rows = table(["When", "What", "By", "Detail"], task.history, ({ time, event, by, detail }) => [
    when(time), event.replace("_", " "), by ?? "",
    detail.before && detail.after ? drawRevision(detail.before, detail.after, detail)
      : detail.verdict ? badge({ verdict: detail.verdict, score: detail.score ?? 0 })
        : detail.task ? link("a", `#/tasks/${detail.task}`, `task ${detail.task}`)
          : detail.text ? drawRemark(detail.text) : detail.reason ?? "",
  ]);
  return make("div.stack", make("div.card", facts), make("div.card.flush", rows));
}

/**
 * @param {View} view
 * @param {Progress} progress
 * @param {HTMLElement} messages
 */
function drawActions(view, { task, comparable }, messages) {
  const remove = async () => {
    if (!window.confirm(`Delete task ${task.id}, with its report and evidence?`)) return;
    await call("DELETE", `/tasks/${task.id}`);
    location.hash = "#/tasks";
  };
  const looks = task.verdict ? [
    comparable ? link("a.button", `#/diff/${task.parent}/${task.id}`, `Compare with ${task.parent}`) : "",
    link("a.button", searchPath(`similar:${task.id}`), "Similar samples"),
  ] : [];
  if (view.session.read_only) return looks;
  const cancel = () => call("POST", `/tasks/${task.id}/cancel`);
  if (isActive(task)) return [button("button", "Cancel", guarded(messages, cancel))];
  return [
    ...looks, ...drawRemarkButtons(view, task),
    view.session.role === "administrator" ? button("button.danger", "Delete", guarded(messages, remove)) : "",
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
  const sample = task.size && !task.expired ? linkToFile(task.id, "sample", "Download the sample") : "";
  if (!task.verdict) return empty(`This task ${ending}`, make("p", noteOf(task)), sample);
  if (task.expired) return empty("Its report and evidence have expired", make("p", noteOf(task)));
  return tab === "files" ? drawFiles(view, task) : drawReport(view, task);
}

/**
 * @param {string} words
 * @param {Retry | null | undefined} other
 */
function drawRetry(words, other) {
  if (!other) return "";
  return make("p", `${words} `, link("a", `#/tasks/${other.task}`, `task ${other.task}`), " ", badge(other), ", with ",
    code(`--${other.option} ${other.value}`));
}

/** @param {View} view */
export function showTask(view) {
  const [id, tab = ""] = view.parts;
  const shown = tab === "members" ? "" : tab;
  const messages = messageArea();
  /** @returns {Promise<Progress>} */
  const load = async () => {
    const progress = await get(`/tasks/${id}/progress`);
    const { parent, verdict, expired } = progress.task;
    const earlier = parent && verdict && !expired ? await get(`/tasks/${parent}`).catch(() => null) : null;
    return { ...progress, comparable: Boolean(earlier?.verdict && !earlier.expired) };
  };
  /** @param {Progress} progress */
  const draw = (progress) => {
    const { task } = progress;
    if (!isActive(task)) messages.replaceChildren();
    const batch = task.batch ? link("a.chip", `#/batches/${task.batch}`, `batch ${task.batch}`) : "";
    const about = make("span.about", badge(task), `Task ${id} · ${task.net} · `, when(task.created),
      ` · ${task.submitter}`, batch, ...tagLinks(task));
    const tabs = [["", "Report"], ["files", "Files"], ["history", "History"]].map(([path, label]) =>
      set(link("a", `#/tasks/${id}${path && "/"}${path}`, label), path === shown ? { "aria-current": "page" } : {}));
    return [heading(task.name, about, ...drawActions(view, progress, messages)), messages,
      drawRetry("This is a retry of", task.retry_of), drawRetry("This was retried as", task.retry),
      ...drawRemarks(task), make("nav.tabs", ...tabs), drawBody(view, progress)];
  };
  view.root.append(live(view, load, draw, ({ task }) => isActive(task) || Boolean(task.retry && isActive(task.retry))));
}
