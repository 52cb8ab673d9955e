// Trying a rule on stored runs, and what that found.
import { call, get } from "./api.js";
import { pager } from "./lists.js";
import { live } from "./live.js";
import { count, definitions, make, table } from "./parts.js";
import {
  badge, banner, button, empty, field, form, guarded, heading, input, link, messageArea, meter, select, set, source,
  unescaped, when,
} from "./widgets.js";

/** @param {Hunt} hunt */
function isGoing({ status }) {
  return status === "pending" || status === "running";
}

/** @param {FormData} data */
async function start(data) {
  const body = new FormData();
  body.append(`${data.get("kind")}`, new Blob([data.get("rule") ?? ""]), "rule");
  for (const name of ["since", "tag"]) body.append(name, data.get(name) ?? "");
  location.hash = `#/hunts/${(await call("POST", "/hunts", { body })).id}`;
}

/**
 * Sigma's keys start a line and end in a colon. YARA's do too, but follow a rule's opening brace.
 * @param {string} text
 */
function guessLanguage(text) {
  const isYara = /(^|[\s"/])rule\s+\w+[\w\s:]*(\/\/.*\s*)*\{/.test(text) && /\bcondition\s*:/.test(text);
  return isYara && !/^(detection|correlation|logsource)\s*:/im.test(text) ? "yara" : "sigma";
}

/** @param {?string} from the number of a hunt whose rule and filters it starts with */
function drawForm(from) {
  const rule = set(document.createElement("textarea"), { name: "rule", rows: "11", required: "", spellcheck: "false" });
  const kind = select("kind", [["sigma", "Sigma"], ["yara", "YARA"]]);
  const file = input({ type: "file", accept: ".yml,.yaml,.yar,.yara" });
  const [since, tag] = [input({ type: "date", name: "since" }), input({ name: "tag" })];
  rule.addEventListener("input", () => (kind.value = guessLanguage(rule.value)));
  file.addEventListener("change", async () => {
    rule.value = await file.files?.[0]?.text() ?? rule.value;
    kind.value = guessLanguage(rule.value);
  });
  if (from) {
    Promise.all([get(`/hunts/${Number(from)}`), get(`/hunts/${Number(from)}/rules`)]).then(([hunt, { files }]) => {
      [rule.value, kind.value] = [unescaped(files[0].text), files[0].kind];
      [since.value, tag.value] = [hunt.since?.slice(0, 10) ?? "", hunt.tag ?? ""];
    }).catch(() => (rule.placeholder = `The rule of hunt ${from} cannot be read.`));
  }
  return form(
    "form.card.stack", start, field("A Sigma or YARA rule", rule),
    make("div.row", field("Or from a file", file), field("Language", kind), field("Since", since), field("Tag", tag),
      make("button.primary", "Hunt")),
  );
}

/** @param {{title: string}[] | undefined} rules */
function titlesOf(rules) {
  return rules?.map(({ title }) => title).join("; ") ?? "";
}

/** @param {Hunt} hunt */
function subjectOf({ withdraw, removed, tried, rules }) {
  if (withdraw) return `Withdrawal of ${titlesOf(removed) || withdraw.join("; ")}`;
  return rules ? titlesOf(tried) : "Today's rules";
}

/** @param {View} view */
export function showHunts(view) {
  const page = new URLSearchParams([...view.query].filter(([name]) => name !== "from"));
  /** @param {{hunts: Hunt[], next: ?number}} found */
  const draw = ({ hunts, next }) => [
    hunts.length ? make("div.card.flush", table(["Hunt", "Rules", "State", "Matched", "Started"], hunts, (hunt) => [
      link("a.name", `#/hunts/${hunt.id}`, `Hunt ${hunt.id}`), make("div.subject", subjectOf(hunt)),
      make("span", make(`span.badge.${hunt.status}`, hunt.status), hunt.apply ? make("span.chip", "applied") : ""),
      `${hunt.matched} of ${hunt.searched}`,
      make("span", when(hunt.created), make("span.faint", ` · ${hunt.submitter}`)),
    ])) : empty("There has been no hunt yet"),
    pager("/hunts", page, next),
  ];
  view.root.append(
    heading("Hunts", "Try a new rule on stored runs. Nothing is detonated, and nothing changes until you apply it."),
    make("div.stack", view.session.read_only ? "" : drawForm(view.query.get("from")),
      live(view, () => get(`/hunts?${page}`), draw, () => true)),
  );
}

/** @param {Hunt} hunt */
function drawMatches(hunt) {
  if (!hunt.matches.length) return isGoing(hunt) ? "" : empty("No run matched");
  const headings = ["Task", "Sample", "Rules", hunt.apply ? "Verdict" : "Verdict if applied"];
  return make("div.card.flush", table(headings, hunt.matches, ({ task, name, rules, before, after }) => [
    make("span.faint", `${task}`), link("a.name", `#/tasks/${task}`, name), titlesOf(rules),
    make("span", badge(before), ...JSON.stringify(before) === JSON.stringify(after) ? [] : [" → ", badge(after)]),
  ]));
}

/**
 * @param {Hunt} hunt
 * @param {RuleFile[]} files
 */
function drawSubject(hunt, files) {
  const facts = definitions({
    Rules: subjectOf(hunt), [hunt.apply ? "Replaced" : "Would replace"]: hunt.withdraw ? "" : titlesOf(hunt.removed),
    Tag: hunt.tag ?? "any", Since: hunt.since ? when(hunt.since) : "any date", By: hunt.submitter,
  });
  return make("div.card", facts, ...files.map(({ text }) => source(text)));
}

/** @param {View} view */
export function showHunt(view) {
  const path = `/hunts/${view.parts[0]}`;
  const messages = messageArea();
  const mayWrite = !view.session.read_only;
  const mayApply = view.session.role === "administrator";
  const apply = guarded(messages, async () => {
    if (!window.confirm("Update these reports, and judge every later run by this rule too?")) return;
    location.hash = `#/hunts/${(await call("POST", `${path}/apply`)).id}`;
  });
  const cancel = guarded(messages, () => call("POST", `${path}/cancel`));
  /** @type {RuleFile[] | undefined} */
  let files;
  /** @returns {Promise<Hunt>} */
  const load = async () => {
    files ??= (await get(`${path}/rules`)).files;
    return get(`${path}?${view.query}`);
  };
  /** @param {Hunt} hunt */
  const draw = (hunt) => [
    heading(
      `Hunt ${hunt.id}`, make("span.about", make(`span.badge.${hunt.status}`, hunt.status), when(hunt.created)),
      mayWrite && isGoing(hunt) ? button("button", "Cancel", cancel) : "",
      mayWrite && files?.length === 1 ? link("a.button", `#/hunts?from=${hunt.id}`, "Change the rule") : "",
      mayApply && hunt.status === "done" && !hunt.apply ? button("button.primary", "Apply", apply) : "",
    ),
    messages,
    ...[hunt.reason ?? [], hunt.warnings].flat().map((sentence) => banner("problem", sentence)),
    banner("note", isGoing(hunt) ? meter(hunt.searched + hunt.expired, hunt.total) : "",
      `Searched ${count(hunt.searched, "run", "runs")}: ${hunt.matched} matched. ${hunt.expired} had expired.`,
      hunt.unreadable ? ` ${hunt.unreadable} could not be read.` : "",
      hunt.apply ? ` Reports changed: ${hunt.changed}.` : ""),
    drawMatches(hunt), pager(path, view.query, hunt.next), drawSubject(hunt, files ?? []),
  ];
  view.root.append(live(view, load, draw, isGoing));
}
