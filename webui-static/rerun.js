// Running one task again, and acting on many at once.
import { call, newKey } from "./api.js";
import { drawModes, drawOptions, drawResponses, formOf, isAllowed, readOptions } from "./options.js";
import { make } from "./parts.js";
import { ask, banner, button, field, guarded, messageArea, MODES, select } from "./widgets.js";

/**
 * @param {View} view
 * @param {Task} task
 */
export function askToRerun({ session, root }, task) {
  const options = drawOptions(task);
  const responses = drawResponses(task);
  /** @param {FormData} data @param {string} key */
  const rerun = async (data, key) => {
    const fields = { net: `${data.get("net")}`, ...readOptions(options) };
    const body = responses.isChosen() ? responses.addTo(formOf(fields)) : fields;
    const { id } = await call("POST", `/tasks/${task.id}/rerun`, { body, key });
    location.hash = task.status === "reported" ? `#/diff/${task.id}/${id}` : `#/tasks/${id}`;
  };
  ask(root, "Run it again", task.status === "reported" ? "Run and compare" : "Run", rerun,
    drawModes(session, "radio", task.net === "simulated" ? "air-gapped" : "simulated"), responses.element, options);
}

/**
 * Run again, Cancel and Delete, for all the tasks that fit the filters. Each asks first.
 * @param {Session} session
 * @param {URLSearchParams} filters with a tag or a batch
 * @param {string} subject as in "every task of batch 3"
 */
export function drawBulkActions(session, filters, subject) {
  const messages = messageArea();
  const modes = [...MODES.keys()].filter((mode) => isAllowed(session, mode));
  const net = select("net", [["", "as before"], ...modes.map((mode) => [mode, mode])]);
  let key = newKey();
  const rerun = async () => {
    if (!window.confirm(`Run ${subject} again${net.value && `, with the network ${net.value}`}?`)) return;
    location.hash = `#/batches/${(await call("POST", `/tasks/rerun?${filters}&net=${net.value}`, { key })).id}`;
  };
  /** @param {string} method @param {string} path @param {string} verb */
  const act = (method, path, verb) => guarded(messages, async () => {
    if (!window.confirm(`${verb} ${subject}?`)) return;
    messages.append(banner("note", `Tasks affected: ${(await call(method, `${path}?${filters}`)).count}.`));
    if (method === "DELETE" && filters.has("batch")) location.hash = "#/batches";
  });
  net.addEventListener("change", () => (key = newKey()));
  return make(
    "div.row.bulk", field("All of these, with the network", net),
    button("button", "Run again", guarded(messages, rerun)),
    button("button", "Cancel", act("POST", "/tasks/cancel", "Cancel")),
    session.role === "administrator" ? button("button.danger", "Delete", act("DELETE", "/tasks", "Delete")) : "",
    messages,
  );
}
