// The network modes and the options of a run, as fields of a form.
import { make } from "./parts.js";
import { field, input, MODES, select, set } from "./widgets.js";

const TRIGGERS = [["boot,login", "a boot and a login"], ["boot", "a boot"], ["login", "a login"],
  ["reboot", "a real reboot"], ["none", "nothing"]];
const USUAL_PRIORITY = "1";

/**
 * @param {Session} session
 * @param {string} mode
 */
export function isAllowed(session, mode) {
  return mode !== "full" || session.allow_full;
}

/**
 * @param {Session} session
 * @param {"checkbox" | "radio"} type
 * @param {string} chosen
 */
export function drawModes(session, type, chosen) {
  const choices = [...MODES].map(([mode, about]) => {
    const box = input({ type, name: "net", value: mode });
    box.checked = mode === chosen;
    box.disabled = !isAllowed(session, mode);
    const note = make("span.faint", box.disabled ? "Not allowed here." : about);
    return make("label.choice", box, make("strong", mode), note);
  });
  return make("fieldset", make("legend", "Network"), make("div.choices", ...choices));
}

/**
 * Every option that a re-run would inherit is shown, so they start unfolded if there is one.
 * @param {Task} [task]
 */
export function drawOptions(task) {
  /** @type {Task["options"]} */
  const options = { ...task?.options };
  if (task && `${task.priority}` !== USUAL_PRIORITY) options.priority = `${task.priority}`;
  /** @param {string} name */
  const valueOf = (name) => [options[name] ?? []].flat().join("\n");
  /** @param {string} name @param {Record<string, string>} [more] */
  const box = (name, more) => input({ name, value: valueOf(name), placeholder: "default", ...more });
  /** @param {string} name @param {string[][]} choices */
  const choice = (name, choices) => {
    const isListed = !valueOf(name) || choices.some(([value]) => value === valueOf(name));
    const inherited = isListed ? [] : [[valueOf(name), valueOf(name)]];
    return select(name, [["", "default"], ...choices, ...inherited], valueOf(name));
  };
  /** @param {string} name @param {string} placeholder */
  const lines = (name, placeholder) => {
    const area = set(document.createElement("textarea"), { name, placeholder, rows: "2" });
    area.defaultValue = valueOf(name);
    return area;
  };
  const seconds = { inputmode: "decimal" };
  const details = make("details", make("summary", "More options"), make(
    "div.grid",
    field("Real time, in seconds", box("timeout", seconds)),
    field("Guest time, in seconds", box("guest-time", seconds)),
    field("Idle time", choice("real-time", [["no", "skip it"], ["yes", "wait it out"]])),
    field("Set off persistence for", choice("trigger", TRIGGERS)),
    field("Run as", choice("user", [["root", "root"], ["user", "user"]])),
    field("Machine", choice("profile", [["server", "server"], ["workstation", "workstation"]])),
    field("Processors", box("cpus", { inputmode: "numeric" })),
    field("Memory", box("memory", { placeholder: "8G" })),
    field("Image", box("image", { placeholder: "by the file's type" })),
    field("Library's export", box("export")),
    field("Command to run instead", box("command", { placeholder: "make test" })),
    field("Guest's date", box("clock", { placeholder: "2031-04-01T09:30Z" })),
    field("Variables", lines("env", "NAME=VALUE, one on each line")),
    field("Arguments", lines("args", "one on each line")),
    field("On the real internet", choice("interact", [["no", "only look"], ["yes", "follow links, fill in forms"]])),
    field("Archive's passwords", lines("password", "infected and the like")),
    field("Archive's members to run", lines("entry", "all that can run")),
    field(task?.tags.length ? "Tags to add, with commas" : "Tags, with commas", box("tag", { placeholder: "" })),
    field("Priority", box("priority", { type: "number", placeholder: USUAL_PRIORITY })),
    options.seed ? field("Machine's seed", box("seed")) : "",
    options.engine ? field("Engine", box("engine")) : "",
  ));
  details.toggleAttribute("open", Object.keys(options).length > 0);
  return details;
}

/**
 * What the user has changed, as the API takes it. A field that was emptied takes the inherited value away.
 * @param {HTMLElement} details that of drawOptions
 */
export function readOptions(details) {
  /** @type {Record<string, string | string[]>} */
  const changes = {};
  for (const control of details.querySelectorAll("input, select, textarea")) {
    const { name, value } = /** @type {HTMLInputElement} */ (control);
    const before = control.matches("select") ? control.querySelector("[selected]")?.getAttribute("value")
      : /** @type {HTMLInputElement} */ (control).defaultValue;
    if (value === before) continue;
    changes[name] = control.matches("textarea") ? value.split("\n").filter(Boolean) : value;
  }
  return changes.priority === "" ? { ...changes, priority: USUAL_PRIORITY } : changes;
}

/**
 * A form cannot hold an empty list, but an empty value takes an inherited one away too.
 * @param {Record<string, string | FormDataEntryValue[]>} fields
 */
export function formOf(fields) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    if (name === "args" && !values.length) throw new Error("Take the arguments away in a re-run of its own.");
    for (const value of values.length || name === "url" || name === "net" ? [values].flat() : [""]) {
      body.append(name, value);
    }
  }
  return body;
}

/**
 * The choosers of a responses file and of the files that it names.
 * @param {Task} [task]
 */
export function drawResponses(task) {
  const inherited = task?.files.find(({ role }) => role === "responses");
  const [own, named] = [input({ type: "file", accept: "" }), input({ type: "file", accept: "", multiple: "" })];
  const element = make("details", make("summary", "Answers of the simulated internet"), make(
    "div.grid", field(inherited ? `A responses file, in place of ${inherited.name}` : "A responses file", own),
    field("The files that it names", named),
  ));
  /** @param {FormData} body */
  const addTo = (body) => {
    for (const file of own.files ?? []) body.append("responses", file, file.name);
    for (const file of named.files ?? []) body.append("enclosed", file, file.name);
    return body;
  };
  own.addEventListener("change", () => {
    const simulated = own.form?.querySelector("input[name=net][value=simulated]");
    if (simulated instanceof HTMLInputElement) simulated.checked = true;
  });
  return { element, addTo, isChosen: () => Boolean(own.files?.length || named.files?.length) };
}
