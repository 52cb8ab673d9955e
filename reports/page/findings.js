// The first screen, and the findings and indicators behind it.
import { drawChain } from "./chain.js";
import { drawMembersRun } from "./members.js";
import { clip, code, count, defanged, defangedName, hash, list, make, part, section, short, table } from "./parts.js";
import { aim, levelMark, linkTo, outcomeText, report, seconds } from "./run.js";

const TOP_ROWS = 7;
/** @type {Record<string, string>} */
const PLACES = {
  sample: "In the sample", dropped: "In the file", memory: "In memory", network: "On the network, in",
  script: "In the script",
};
// In the order of ATT&CK's own matrix.
const TACTICS = [
  "reconnaissance", "resource-development", "initial-access", "execution", "persistence", "privilege-escalation",
  "stealth", "defense-impairment", "credential-access", "discovery", "lateral-movement", "collection",
  "command-and-control", "exfiltration", "impact",
];
const LEVELS = ["critical", "high", "medium", "low", "informational"];

/** @param {Indicator} indicator */
function indicatorText({ type, value }) {
  return ["domain", "ipv4", "email"].includes(type) ? value.replaceAll(".", "[.]") : value;
}

/**
 * In the service's web interface, an indicator leads to the other runs that have it.
 * @param {Indicator} indicator
 * @param {number} most
 */
function drawIndicator(indicator, most) {
  const text = code(clip(indicatorText(indicator), most));
  if (window.parent === window) return text;
  const button = make("button.pivot", text);
  button.title = "Find other runs with this";
  button.addEventListener("click", () => window.parent.postMessage({ search: indicator.value }, "*"));
  return button;
}

/**
 * @param {number} total
 * @param {string} anchor
 */
function andMore(total, anchor) {
  const link = make("a", `and ${total - TOP_ROWS} more`);
  link.setAttribute("href", anchor);
  return total > TOP_ROWS ? link : "";
}

function drawTopFindings() {
  const points = new Map(report.verdict.contributions.map((part) => [part.ref, part.points]));
  const all = [
    ...report.verdict.chains.map(({ title }, index) => ({ title, level: "high", ref: `/verdict/chains/${index}` })),
    ...report.signatures.map(({ title, level }, index) => ({ title, level, ref: `/signatures/${index}` })),
    ...report.yara.map(({ rule, level }, index) => ({ title: `YARA: ${rule}`, level, ref: `/yara/${index}` })),
  ].filter(({ level, title }, index, each) =>
    level !== "informational" && each.findIndex((other) => other.title === title) === index);
  all.sort((one, other) => LEVELS.indexOf(one.level) - LEVELS.indexOf(other.level));
  const rows = table([], all.slice(0, TOP_ROWS), ({ title, level, ref }) => [
    levelMark(level), linkTo(ref, title), make("span.faint", points.has(ref) ? `+${points.get(ref)}` : ""),
  ]);
  const content = all.length ? rows : make("p.faint", "No rule found anything of note.");
  return make("div", make("h3", "Top findings"), content, andMore(all.length, "#findings"));
}

function drawTopIndicators() {
  const actionable = report.iocs.filter((indicator) => indicator.actionable && indicator.role !== "sample");
  const rows = table([], actionable.slice(0, TOP_ROWS), (indicator) => [
    make("span.faint", indicator.type), drawIndicator(indicator, 66),
  ]);
  const content = actionable.length ? rows : make("p.faint", "None to act on.");
  return make("div", make("h3", "Indicators"), content, andMore(actionable.length, "#indicators"));
}

export function drawHead() {
  const { sample, run, verdict } = report;
  // The first caveat of an inconclusive run is why it is so.
  const reason = verdict.label === "inconclusive" ? verdict.caveats.slice(0, 1) : [];
  const others = [...verdict.caveats.slice(reason.length), ...sample.adapted, ...run.truncated];
  return make(
    "section",
    make("div.verdict", make(`span.${verdict.label}`, `${verdict.label}, ${verdict.score} of 10`),
      verdict.family ? ` ${verdict.family}` : ""),
    make("h1", sample.name),
    make("p.faint", code(sample.sha256), ` · ${outcomeText()} · network: ${run.net}`),
    report.chain.length ? drawChain() : drawMembersRun(),
    make("p", verdict.summary.map(defanged).join(" ")),
    ...reason.map((sentence) => make("p", make("strong", sentence))),
    make("div.columns", drawTopFindings(), drawTopIndicators()),
    make("div.caveats", list(others)),
  );
}

/** Each technique stands under its rules' tactics, with the level of the worst of them. */
export function drawMatrix() {
  const drawn = [...new Set([...TACTICS, ...report.attack.flatMap(({ tactics }) => tactics)])].flatMap((tactic) => {
    const cells = report.attack.filter(({ tactics }) => tactics.includes(tactic)).map((row) => {
      const { title } = report.signatures[Number(row.findings[0].split("/")[2])];
      const cell = make(`a.${row.level}`, row.technique, make("span", row.name ?? title));
      cell.title = title;
      return aim(cell, row.findings[0]);
    });
    const name = tactic.replaceAll("-", " ").replace(/\b(?!and)\w/g, (letter) => letter.toUpperCase());
    return cells.length ? [make("div", make("h3", name), ...cells)] : [];
  });
  return drawn.length ? section("ATT&CK", make("div.matrix", ...drawn)) : "";
}

function drawChains() {
  const rows = table(["Level", "Chain", "Its links"], report.verdict.chains, (chain) => [
    levelMark("high"),
    make("div", make("strong", chain.title), make("div", code(chain.subject))),
    make("div", ...chain.findings.map((ref) =>
      make("div", linkTo(ref, report.signatures[Number(ref.split("/")[2])].title)))),
  ]);
  rows.classList.add("findings");
  return report.verdict.chains.length ? rows : "";
}

/** @param {Signature} signature */
function drawEvidence({ evidence, count: total }) {
  const lines = evidence.map(({ text, t, ref, phase }) => {
    const namesHosts = /\/(links|bait_sent)\//.test(ref ?? "") || text.startsWith("a mail from ");
    const isUntimed = !t && /^\/(documents|browser|office|sample)\//.test(ref ?? "");
    const shown = namesHosts ? text.replace(/\S+/g, (word) => word.includes("://") ? word : defangedName(word)) : text;
    return make("div", linkTo(ref, code(shown)), " ", isUntimed ? "" : make("span.faint", seconds(t ?? 0)),
      phase ? make("span.tag", phase) : "");
  });
  const rest = make("details.diff", make("summary", `${count(total, "match", "matches")} in all`), ...lines.slice(3));
  return make("div", ...lines.slice(0, 3), lines.length > 3 ? rest : "");
}

export function drawFindings() {
  const { signatures, yara, verdict } = report;
  if (!signatures.length && !yara.length) return "";
  const sum = verdict.contributions.map(({ title, points }) => `${points} for “${title}”`).join(", ");
  const behaviour = table(["Level", "Finding", "Evidence"], signatures, (signature) => [
    levelMark(signature.level),
    make(
      "div",
      make("strong", signature.title),
      make("div", signature.description),
      make("div.faint", signature.attack.join(" "), signature.author && ` · rule by ${signature.author}`,
        ` · worth ${signature.points}`),
    ),
    drawEvidence(signature),
  ]);
  behaviour.classList.add("findings");
  const contents = table(["Level", "Rule", "Evidence"], yara, (match) => {
    const lists = /** @type {const} */ (["dropped", "memory", "scripts"]);
    const [ref = null] = lists.flatMap((name) => {
      const index = report[name].findIndex(({ sha256 }) => sha256 === match.target);
      return index < 0 ? [] : [`/${name}/${index}`];
    });
    const path = report.dropped.find(({ sha256 }) => sha256 === match.target)?.paths.at(-1);
    const strings = (match.strings ?? []).map(({ name, offset, text }) =>
      make("div", code(text), make("span.faint", ` ${name} at byte ${offset}`)));
    return [
      levelMark(match.level),
      make("div", make("strong", match.rule), make("div", match.description),
        ...Object.entries(match.meta).filter(([name]) => !["description", "level"].includes(name))
          .map(([name, value]) => make("div.faint", `${name}: ${value}`)),
        make("div.faint", match.tags.join(" "))),
      make("div", make("div", `${PLACES[match.where]} `, linkTo(ref, path ? code(path) : hash(match.target))),
        ...strings.length ? strings : [make("div.faint", "Its condition holds without any of its strings.")]),
    ];
  });
  contents.classList.add("findings");
  return section(
    "Findings",
    make("p.faint", sum ? `The score is ${sum}.` : "Nothing here adds to the score."),
    drawChains(),
    signatures.length ? behaviour : "",
    part("YARA matches", yara, contents),
  );
}

export function drawIndicators() {
  const rows = table(["Type", "Value", "Role", "Actionable"], report.iocs, (indicator) => [
    indicator.type,
    drawIndicator(indicator, Infinity),
    short(linkTo(indicator.role === "sample" ? null : indicator.evidence[0].ref, indicator.role)),
    indicator.actionable ? "yes" : make("span.faint", "no"),
  ]);
  return section("Indicators", rows);
}
