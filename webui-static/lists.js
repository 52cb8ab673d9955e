// The queue, and the results of a search.
import { get } from "./api.js";
import { live } from "./live.js";
import { code, defanged, make, table } from "./parts.js";
import { drawBulkActions } from "./rerun.js";
import { badge, banner, empty, field, form, heading, input, link, select, when } from "./widgets.js";

const STATUSES = ["pending", "running", "reported", "failed", "refused", "cancelled"];
const VERDICTS = ["malicious", "suspicious", "inconclusive", "clean"];

/** @param {Task} task */
export function noteOf({ waiting_for: waiting, stage, reason, summary }) {
  const note = waiting ? `waiting for ${waiting}` : stage ?? reason ?? defanged(summary ?? "");
  return note.charAt(0).toUpperCase() + note.slice(1);
}

/** @param {Task} task */
export function tagLinks({ tags }) {
  return tags.map((tag) => link("a.chip", `#/tasks?${new URLSearchParams({ tag })}`, tag));
}

/** @param {Task} task */
function likeness({ distance, same_behaviour: same }) {
  const marks = [typeof distance === "number" && `distance ${distance}`, same && "same behaviour"];
  return marks.flatMap((mark) => (mark ? [make("span.chip", mark)] : []));
}

/** @param {Task[]} tasks */
export function taskTable(tasks) {
  return make("div.card.flush.tasks", table(["Task", "Result", "Sample", "Network", "Submitted"], tasks, (task) => [
    make("span.faint", `${task.id}`),
    badge(task),
    make(
      "div",
      link("a.name", `#/tasks/${task.id}`, task.name), ...tagLinks(task), ...likeness(task),
      task.expired ? make("span.chip", "expired") : "", make("div.faint.line", noteOf(task)),
    ),
    make("span.short", task.net),
    make("div.short", when(task.created), make("div.faint", task.submitter)),
  ]));
}

/**
 * @param {string} path
 * @param {URLSearchParams} query
 * @param {?number} next
 */
export function pager(path, query, next) {
  const first = new URLSearchParams(query);
  first.delete("before");
  return make(
    "div.pager",
    query.has("before") ? link("a.button", `#${path}?${first}`, "Newest") : "",
    next ? link("a.button", `#${path}?${first}&before=${next}`, "Older") : "",
  );
}

/** @param {Status["hosts"]} hosts */
function drawWorkers(hosts) {
  return make("div.card.flush.workers", table(["Worker", "State", "Running", "Offers", "Version"], hosts, (host) => [
    code(host.name),
    host.up ? "up" : make("strong", "silent since ", when(host.seen)),
    `${host.running} of ${host.slots}`,
    make("span", ...host.offers.filter((offer) => !/:(auto|[0-9a-f]{12})$/.test(offer))
      .map((offer) => make("span.chip", offer))),
    host.version,
  ]));
}

/** @param {Status} status */
function drawCounts({ tasks, verdicts, workers, problems, hosts }) {
  /** @type {[string, string, string, string][]} */
  const counts = [
    ["status", "pending", `${tasks.pending}`, "Waiting"],
    ["status", "running", `${tasks.running} of ${workers}`, "Running"],
  ];
  for (const verdict of VERDICTS) counts.push(["verdict", verdict, `${verdicts[verdict]}`, verdict]);
  return [
    ...problems.map((problem) => banner("problem", `Attention: ${problem}.`)),
    make("div.counts", ...counts.map(([key, value, number, label]) =>
      link(`a.card.${value}`, `#/tasks?${key}=${value}`, make("span", label), make("strong", number)))),
    hosts.length ? drawWorkers(hosts) : "",
  ];
}

/** @param {URLSearchParams} query */
function drawFilters(query) {
  /** @param {string} name @param {string[]} values */
  const choice = (name, values) => select(name, [["", "any"], ...values.map((each) => [each, each])], query.get(name));
  return form(
    "form.row", (data) => (location.hash = `#/tasks?${new URLSearchParams(/** @type {any} */ (data))}`),
    field("Status", choice("status", STATUSES)), field("Verdict", choice("verdict", VERDICTS)),
    field("Tag", input({ name: "tag", value: query.get("tag") ?? "" })), make("button", "Filter"),
  );
}

/** @param {View} view */
function drawTagActions({ session, query }) {
  const filters = new URLSearchParams([...query].filter(([name]) => !["before", "limit"].includes(name)));
  const described = [...filters].map(([name, value]) => `the ${name} ${value}`).join(" and ");
  return drawBulkActions(session, filters, `every task with ${described}`);
}

/** @param {View} view */
export function showQueue(view) {
  const { root, query, session } = view;
  const tag = query.get("tag");
  const submit = () => (session.read_only ? "" : link("a.button.primary", "#/submit", "Submit files"));
  const nothing = () => ([...query].length
    ? empty("No task fits these filters", link("a", "#/tasks", "Show all"))
    : empty("Nothing has been submitted yet", make("p", "Files from the API and the watched folder show here too."),
      submit()));
  root.append(
    heading("Queue", "Every task, newest first.", submit()),
    live(view, () => get("/status").then((/** @type {Status} */ { tasks, verdicts, workers, problems, hosts }) => ({
      tasks, verdicts, workers, problems, hosts: hosts.map((host) => (host.up ? { ...host, seen: "" } : host)),
    })), drawCounts, () => true),
    make("div.toolbar", drawFilters(query), tag && !session.read_only ? drawTagActions(view) : ""),
    live(view, () => get(`/tasks?${query}`), ({ tasks, next }) =>
      [tasks.length ? taskTable(tasks) : nothing(), pager("/tasks", query, next)], () => true),
  );
}

function searchHelp() {
  const examples = {
    "A hash of a sample or a dropped file": "MD5, SHA-1, SHA-256, or its start",
    "An indicator, defanged or not": "badhost.test:443",
    "A rule, or words of its title": "mining pool",
    "A path or a command": "/etc/cron.d/job",
    "A technique": "T1053",
    "The start of any of those": "192.0.2.*",
    "Samples like one of a task": "similar:12",
  };
  return make("dl", ...Object.entries(examples).flatMap(([what, how]) => [make("dt", what), make("dd", code(how))]));
}

/** @param {View} view */
export function showSearch(view) {
  const { root, query } = view;
  const text = query.get("q")?.trim();
  root.append(heading("Search", text ? make("span", "Runs with ", code(text)) : "Across all runs."));
  if (!text) return root.append(empty("Type in the box above", searchHelp()));
  root.append(live(view, () => get(`/search?${query}`), ({ tasks, next }) =>
    [tasks.length ? taskTable(tasks) : empty("No run has that", searchHelp()), pager("/search", query, next)],
  () => false));
}
