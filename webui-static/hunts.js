// Trying a rule on stored runs, and what that found.
import { call, get } from "./api.js";
import { pager } from "./lists.js";
import { count, make, table } from "./parts.js";
import {
  badge, banner, button, empty, field, form, guarded, heading, input, link, live, meter, select, set, when,
} from "./widgets.js";

/** The last hunt's form, so that its rule can be changed or applied without typing it again. */
const draft = { id: 0, data: new FormData() };

/** @param {Hunt} hunt */
function isGoing({ status }) {
  return status === "pending" || status === "running";
}

/**
 * @param {FormData} data
 * @param {boolean} apply
 */
async function start(data, apply) {
  const body = new FormData();
  body.append(`${data.get("kind")}`, new Blob([data.get("rule") ?? ""]), "rule");
  for (const name of ["since", "tag"]) body.append(name, data.get(name) ?? "");
  body.append("apply", `${apply}`);
  draft.id = (await call("POST", "/hunts", { body })).id;
  draft.data = data;
  location.hash = `#/hunts/${draft.id}`;
}

function drawForm() {
  /** @param {string} name */
  const before = (name) => `${draft.data.get(name) ?? ""}`;
  const rule = set(document.createElement("textarea"), { name: "rule", rows: "11", required: "", spellcheck: "false" });
  const kind = select("kind", [["sigma", "Sigma"], ["yara", "YARA"]], before("kind"));
  const file = input({ type: "file", accept: ".yml,.yaml,.yar,.yara" });
  const guess = () => (kind.value = /^\s*((private|global)\s+)*rule\s+\w+[^{]*\{/m.test(rule.value) ? "yara" : "sigma");
  rule.value = before("rule");
  rule.addEventListener("input", guess);
  file.addEventListener("change", async () => {
    rule.value = await file.files?.[0]?.text() ?? rule.value;
    guess();
  });
  return form(
    "form.card.stack", (data) => start(data, false), field("A Sigma or YARA rule", rule),
    make("div.row", field("Or from a file", file), field("Language", kind),
      field("Since", input({ type: "date", name: "since", value: before("since") })),
      field("Tag", input({ name: "tag", value: before("tag") })), make("button.primary", "Hunt")),
  );
}

/** @param {View} view */
export function showHunts(view) {
  /** @param {{hunts: Hunt[], next: ?number}} page */
  const draw = ({ hunts, next }) => [
    hunts.length ? make("div.card.flush", table(["Hunt", "State", "Matched", "Started"], hunts, (hunt) => [
      link("a.name", `#/hunts/${hunt.id}`, `Hunt ${hunt.id}`),
      make("span", make(`span.badge.${hunt.status}`, hunt.status), hunt.apply ? make("span.chip", "applied") : ""),
      `${hunt.matched} of ${hunt.searched}`,
      make("span", when(hunt.created), make("span.faint", ` · ${hunt.submitter}`)),
    ])) : empty("There has been no hunt yet"),
    pager("/hunts", view.query, next),
  ];
  view.root.append(
    heading("Hunts", "Try a new rule on stored runs. Nothing is detonated, and nothing changes until you apply it."),
    make("div.stack", view.session.read_only ? "" : drawForm(),
      live(view, () => get(`/hunts?${view.query}`), draw, () => true)),
  );
}

/** @param {Hunt} hunt */
function drawMatches(hunt) {
  if (!hunt.matches.length) return isGoing(hunt) ? "" : empty("No run matched");
  const headings = ["Task", "Sample", "Rules", hunt.apply ? "Verdict" : "Verdict if applied"];
  return make("div.card.flush", table(headings, hunt.matches, ({ task, name, rules, before, after }) => [
    make("span.faint", `${task}`), link("a.name", `#/tasks/${task}`, name), rules.map(({ title }) => title).join("; "),
    make("span.short", badge(before), ...JSON.stringify(before) === JSON.stringify(after) ? [] : [" → ", badge(after)]),
  ]));
}

/** @param {View} view */
export function showHunt(view) {
  const path = `/hunts/${view.parts[0]}`;
  const messages = make("div");
  const apply = guarded(messages, () =>
    window.confirm("Update these reports, and judge every later run by this rule too?") && start(draft.data, true));
  const cancel = guarded(messages, () => call("POST", `${path}/cancel`));
  /** @param {Hunt} hunt */
  const draw = (hunt) => [
    heading(
      `Hunt ${hunt.id}`, make("span.about", make(`span.badge.${hunt.status}`, hunt.status), when(hunt.created)),
      isGoing(hunt) && !view.session.read_only ? button("button", "Cancel", cancel) : "",
      hunt.id === draft.id ? link("a.button", "#/hunts", "Change the rule") : "",
      hunt.id === draft.id && hunt.status === "done" && !hunt.apply ? button("button.primary", "Apply", apply) : "",
    ),
    messages,
    ...[hunt.reason ?? [], hunt.warnings].flat().map((sentence) => banner("problem", sentence)),
    banner("note", isGoing(hunt) ? meter(hunt.searched + hunt.expired, hunt.total) : "",
      `Searched ${count(hunt.searched, "run", "runs")}: ${hunt.matched} matched. ${hunt.expired} had expired.`,
      hunt.unreadable ? ` ${hunt.unreadable} could not be read.` : "",
      hunt.apply ? ` Reports changed: ${hunt.changed}.` : ""),
    drawMatches(hunt), pager(path, view.query, hunt.next),
  ];
  view.root.append(live(view, () => get(`${path}?${view.query}`), draw, isGoing));
}
