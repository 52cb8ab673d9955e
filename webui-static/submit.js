// Choosing files, modes and options.
import { call } from "./api.js";
import { checkReadable, choose, chosen, passedOver } from "./chosen.js";
import { drawModes, drawOptions, drawResponses, formOf, readOptions } from "./options.js";
import { count, make } from "./parts.js";
import { button, empty, field, form, heading, input, meter, set, size } from "./widgets.js";

/** @type {?{form: HTMLElement, drawChosen: () => void}} it is kept as it is until it has been sent */
let draft = null;

/** @param {Session} session */
function drawDropZone(session) {
  const chooser = input({ type: "file", multiple: "" });
  const list = make("ul.files");
  const zone = make("label.drop", chooser, make("strong", "Drop files or folders here, or choose them"),
    make("span.faint", `Programs, scripts, archives, mail and documents, up to ${size(session.max_upload)} each`));
  const drawChosen = () => {
    chooser.value = "";
    list.replaceChildren(...chosen.map((file, index) => make(
      "li", make("span.name", file.name),
      make(file.size > session.max_upload ? "span.malicious" : "span.faint", size(file.size)),
      button("button.quiet", "Remove", () => {
        chosen.splice(index, 1);
        drawChosen();
        chooser.focus();
      }),
    )), ...passedOver.map((why) => make("li.faint", `Left out: ${why}.`)));
    list.dispatchEvent(new Event("input", { bubbles: true }));
  };
  chooser.addEventListener("change", () => choose([...chooser.files ?? []]));
  return { element: make("div", zone, list), drawChosen };
}

/**
 * One file in one mode is a task. Anything more is a batch.
 * @param {Session} session
 * @param {FormData} body
 * @param {string} key
 * @param {HTMLElement} status
 */
async function send(session, body, key, status) {
  const modes = body.getAll("net").length;
  const large = chosen.find((file) => file.size > session.max_upload);
  if (!chosen.length === !body.has("url")) throw new Error("Choose files, or else give a URL.");
  if (!modes || (modes > 1 && body.has("url"))) throw new Error("Choose a network mode; only one for a URL.");
  if (large) throw new Error(`${large.name} is larger than ${size(session.max_upload)}.`);
  await checkReadable();
  for (const file of chosen) body.append("file", file, file.name);
  const path = chosen.length * modes > 1 ? "/batches" : "/tasks";
  /** @param {number} share */
  const sent = (share) => status.replaceChildren(meter(share, 1), ` Sending ${count(chosen.length, "file", "files")}`);
  const made = await call("POST", path, { body, key, sent }).finally(() => status.replaceChildren());
  chosen.length = passedOver.length = 0;
  draft = null;
  location.hash = `#${path}/${made.id}`;
}

/** @param {Session} session */
function drawForm(session) {
  const status = set(make("span.faint"), { role: "status" });
  const { element, drawChosen } = drawDropZone(session);
  const options = drawOptions();
  const responses = drawResponses();
  const url = input({ name: "url", autocomplete: "off", "data-label": "The URL" });
  /** @param {FormData} data @param {string} key */
  const submit = (data, key) => {
    const body = responses.addTo(formOf({ url: data.getAll("url"), net: data.getAll("net"), ...readOptions(options) }));
    return send(session, body, key, status);
  };
  return {
    drawChosen,
    form: form(
      "form.card.stack", submit, element,
      field("Or a URL, which is opened inside a guest", url),
      drawModes(session, "checkbox", session.net), responses.element, options,
      make("div.row", make("button.primary", "Detonate"), status),
    ),
  };
}

/** @param {View} view */
export function showSubmit({ root, session }) {
  root.append(heading("Submit", "Each file runs in a clean guest, once for each mode that you choose."));
  if (session.read_only) return root.append(empty("You may only read"));
  if (!draft) (draft = drawForm(session)).drawChosen();
  draft.form.querySelector(".messages")?.replaceChildren();
  root.append(draft.form);
}

window.addEventListener("chosen", () => draft?.drawChosen());
