// The rules that hunts have applied.
import { call, get } from "./api.js";
import { live } from "./live.js";
import { count, make } from "./parts.js";
import { button, empty, guarded, heading, link, messageArea, searchPath, source, when } from "./widgets.js";

/** @param {AppliedRule} rule */
function drawVersions({ versions }) {
  if (!versions.length) return make("p.faint", "No hunt records who applied it.");
  return make("ul.versions", ...versions.map(({ hunt, by, created }, index) => make(
    "li", link("a", `#/hunts/${hunt}`, `Version ${versions.length - index}`), `, applied by ${by}, `, when(created),
  )));
}

/** @param {View} view */
export function showRules(view) {
  const messages = messageArea();
  /** @param {AppliedRule} rule */
  const withdraw = ({ rule, title, matches }) => guarded(messages, async () => {
    if (!window.confirm(`Withdraw “${title}”, and judge ${count(matches, "task", "tasks")} again without it?`)) return;
    location.hash = `#/hunts/${(await call("POST", "/hunts", { body: { withdraw: rule, apply: true } })).id}`;
  });
  /** @param {AppliedRule} rule */
  const drawRule = (rule) => make(
    "section.card",
    make("div.heading",
      make("div", make("h2", rule.title), make(
        "p", `${rule.kind === "yara" ? "YARA" : "Sigma"} · ${rule.level} · `,
        rule.author && `written by ${rule.author} · `,
        link("a", searchPath(`rule:${rule.rule}`), `matches ${count(rule.matches, "task", "tasks")}`),
      )),
      view.session.role === "administrator" ? button("button.danger", "Withdraw", withdraw(rule)) : ""),
    drawVersions(rule), make("details", make("summary", "Its text"), source(rule.text)),
  );
  view.root.append(
    heading("Rules", "What hunts have applied. These judge every run, beside the shipped rules."), messages,
    live(view, () => get("/rules"), (/** @type {{rules: AppliedRule[]}} */ { rules }) => [
      rules.length ? make("div.stack", ...rules.map(drawRule))
        : empty("No rule has been applied", link("a", "#/hunts", "Try one in a hunt")),
    ], () => false),
  );
}
