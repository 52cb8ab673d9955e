// What analysts say of a task: comments, and a verdict in place of the analysis's.
import { call } from "./api.js";
import { make } from "./parts.js";
import { ask, badge, banner, button, field, select, set, unescaped, when } from "./widgets.js";

const VERDICTS = ["clean", "inconclusive", "suspicious", "malicious"];

/** @param {string} name */
function drawWords(name) {
  return set(document.createElement("textarea"), { name, rows: "4", required: "", maxlength: "4000" });
}

/** The address stays, so the page is told to draw itself again. */
function showAgain() {
  window.dispatchEvent(new Event("hashchange"));
}

/**
 * @param {View} view
 * @param {Task} task
 */
function askToComment({ root }, { id }) {
  ask(root, "Add a comment", "Comment", async (data) => {
    await call("POST", `/tasks/${id}/comments`, { body: { text: data.get("text") } });
    showAgain();
  }, field("It stays in the task's history", drawWords("text")));
}

/**
 * @param {View} view
 * @param {Task} task
 */
function askToOverrule({ root }, { id, verdict, ruling }) {
  const choices = [...VERDICTS.map((each) => [each, each]), ...(ruling ? [["none", "the analysis's own again"]] : [])];
  /** @param {FormData} data */
  const overrule = async (data) => {
    const body = { verdict: data.get("verdict"), reason: data.get("reason") };
    if (body.verdict === "none") await call("DELETE", `/tasks/${id}/overrule`, { body: { reason: body.reason } });
    else await call("POST", `/tasks/${id}/overrule`, { body });
    showAgain();
  };
  ask(root, "Overrule the verdict", "Overrule", overrule,
    make("p.faint", "Lists, webhooks and exports follow it. The report keeps the analysis's own verdict."),
    field("Verdict", select("verdict", choices, verdict === "malicious" ? "clean" : "malicious")),
    field("Why", drawWords("reason")));
}

/**
 * @param {View} view
 * @param {Task} task
 */
export function drawRemarkButtons(view, task) {
  return [button("button", "Comment…", () => askToComment(view, task)),
    task.verdict ? button("button", "Overrule…", () => askToOverrule(view, task)) : ""];
}

/** @param {string} text */
export function drawRemark(text) {
  return make("span.remark", unescaped(text));
}

/**
 * The ruling and the latest comment. The history has the rest.
 * @param {Task} task
 */
export function drawRemarks({ ruling, history }) {
  const comments = history.filter(({ event }) => event === "commented");
  const latest = comments.at(-1);
  return [
    ruling ? banner("note", make("div", make("strong", ruling.by), " overruled the analysis with ", badge(ruling), " ",
      when(ruling.time), ": ", drawRemark(ruling.reason))) : "",
    latest ? make("p", make("strong", latest.by ?? ""), " commented ", when(latest.time), ": ",
      drawRemark(latest.detail.text ?? ""),
      comments.length > 1 ? make("span.faint", ` (the history has ${comments.length - 1} more)`) : "") : "",
  ];
}
