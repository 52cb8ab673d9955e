// Choosing files, modes and options.
import { call } from "./api.js";
import { count, make } from "./parts.js";
import { button, empty, field, form, heading, input, meter, MODES, select, set, size } from "./widgets.js";

/** @type {[string, string][]} */
const TRIGGERS = [
  ["", "default"], ["boot,login", "a boot and a login"], ["boot", "a boot"], ["login", "a login"], ["none", "nothing"],
];

/**
 * @param {Session} session
 * @param {"checkbox" | "radio"} type
 * @param {string} chosen
 */
export function drawModes(session, type, chosen) {
  const choices = [...MODES].map(([mode, about]) => {
    const box = input({ type, name: "net", value: mode });
    box.checked = mode === chosen;
    box.disabled = mode === "full" && !session.allow_full;
    const note = make("span.faint", box.disabled ? "Not allowed here." : about);
    return make("label.choice", box, make("strong", mode), note);
  });
  return make("fieldset", make("legend", "Network"), make("div.choices", ...choices));
}

/** @param {Task["options"]} options */
export function drawOptions(options) {
  /** @param {string} name @param {Record<string, string>} [more] */
  const box = (name, more) =>
    input({ name, value: typeof options[name] === "string" ? options[name] : "", placeholder: "default", ...more });
  const seconds = { type: "number", min: "0.001", step: "any" };
  return make("details", make("summary", "More options"), make(
    "div.grid",
    field("Real time, in seconds", box("timeout", seconds)),
    field("Guest time, in seconds", box("guest-time", seconds)),
    field("Idle time", select("real-time", [["", "default"], ["no", "skip it"], ["yes", "wait it out"]],
      `${options["real-time"]}`)),
    field("Set off persistence for", select("trigger", TRIGGERS, `${options.trigger}`)),
    field("Run as", select("user", [["", "default"], ["root", "root"], ["user", "user"]], `${options.user}`)),
    field("Image", box("image", { placeholder: "by the file's type" })),
    field("DLL's export", box("export")),
    field("Guest's date", box("clock", { placeholder: "2031-04-01T09:30Z" })),
    field("Archive's password", box("password", { placeholder: "infected and the like" })),
    field("Variable", box("env", { placeholder: "NAME=VALUE" })),
    field("Tags, with commas", box("tag", { placeholder: "" })),
    field("Priority", box("priority", { type: "number" })),
  ));
}

/**
 * @param {View} view
 * @param {File[]} files is kept as the list of what has been chosen
 */
function drawDropZone({ session, root }, files) {
  const chooser = input({ type: "file", multiple: "" });
  const list = make("ul.files");
  const zone = make("label.drop", chooser, make("strong", "Drop files here, or choose them"),
    make("span.faint", `Programs, scripts, packages, archives and mail, up to ${size(session.max_upload)} each`));
  /** @param {FileList | null | undefined} added */
  const draw = (added) => {
    files.push(...added ?? []);
    chooser.value = "";
    list.replaceChildren(...files.map((file, index) => make(
      "li", make("span.name", file.name),
      make(file.size > session.max_upload ? "span.malicious" : "span.faint", size(file.size)),
      button("button.quiet", "Remove", () => {
        files.splice(index, 1);
        draw(null);
        chooser.focus();
      }),
    )));
  };
  chooser.addEventListener("change", () => draw(chooser.files));
  root.addEventListener("dragover", () => zone.classList.add("over"));
  root.addEventListener("dragleave", () => zone.classList.remove("over"));
  root.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    draw(event.dataTransfer?.files);
  });
  return make("div", zone, list);
}

/**
 * One file in one mode is a task. Anything more is a batch.
 * @param {Session} session
 * @param {FormData} body
 * @param {File[]} files
 * @param {HTMLElement} status
 */
async function send(session, body, files, status) {
  const modes = body.getAll("net").length;
  const large = files.find((file) => file.size > session.max_upload);
  if (!files.length === !body.has("url")) throw new Error("Choose files, or else give a URL.");
  if (!modes || (modes > 1 && body.has("url"))) throw new Error("Choose a network mode; only one for a URL.");
  if (large) throw new Error(`${large.name} is larger than ${size(session.max_upload)}.`);
  for (const file of files) body.append("file", file);
  const path = files.length * modes > 1 ? "/batches" : "/tasks";
  /** @param {number} share */
  const sent = (share) => status.replaceChildren(meter(share, 1), ` Sending ${count(files.length, "file", "files")}`);
  const made = await call("POST", path, { body, sent }).finally(() => status.replaceChildren());
  location.hash = `#${path}/${made.id}`;
}

/** @param {View} view */
export function showSubmit(view) {
  const { root, session } = view;
  /** @type {File[]} */
  const files = [];
  const status = set(make("span.faint"), { role: "status" });
  root.append(heading("Submit", "Each file runs in a clean guest, once for each mode that you choose."));
  if (session.read_only) return root.append(empty("This token is read-only"));
  root.append(form(
    "form.card.stack", (body) => send(session, body, files, status),
    drawDropZone(view, files),
    field("Or a URL, which is fetched inside the guest", input({ name: "url", autocomplete: "off" })),
    drawModes(session, "checkbox", session.net), drawOptions({}),
    make("div.row", make("button.primary", "Detonate"), status),
  ));
}
