// The way from the submitted file to each link, page and program that came of it, as a diagram.
import { linkToMember } from "./members.js";
import { clip, make, picture } from "./parts.js";
import { datumAt, levelMark, linkTo, report } from "./run.js";

const SHOWN_BRANCHES = 4;
/** @type {Record<string, string>} */
const WAYS = {
  submitted: "", qr: "QR code", linked: "link", link: "link pressed", script: "by a script", sent: "password sent to",
  commanded: "command of a macro", pasted: "command to paste", written: "written by a macro", shown: "shows",
  requested: "asked for by a macro", assembled: "put together", code: "URL in code", form: "form", refresh: "redirect",
};

/** @type {number[][]} for each step, those that came of it */
const branchesOf = report.chain.map(() => []);
report.chain.forEach(({ parent }, index) => parent !== null && branchesOf[parent].push(index));

/**
 * @param {number} index
 * @returns {number}
 */
function interestOf(index) {
  const { level, verdict } = report.chain[index];
  const own = level === "high" || verdict === "malicious" ? 4 : level === "medium" || verdict === "suspicious" ? 3
    : level || verdict ? 2 : 0;
  return Math.max(own, ...branchesOf[index].map((branch) => Math.max(1, interestOf(branch))));
}

/** @param {ChainStep} step */
function drawCard(step) {
  const way = WAYS[step.how] ?? step.how;
  const name = make("span.name", clip(step.name, 70));
  const hasOwnReport = step.verdict && step.folder !== ".";
  const isRunHere = step.folder === "." && ["file", "command"].includes(step.kind);
  const target = isRunHere && report.processes.length ? "/processes/0" : step.ref;
  const card = make(
    "div.card",
    make("span.faint", way || step.kind),
    step.picture ? linkTo(step.ref, picture(datumAt(step.picture), "What it shows")) : "",
    hasOwnReport && ["file", "command"].includes(step.kind) ? linkToMember(step, name) : linkTo(target, name),
    step.verdict ? linkToMember(step, make(`span.${step.verdict}`, step.verdict))
      : step.level ? levelMark(step.level) : "",
  );
  card.dataset.kind = step.kind;
  return card;
}

/**
 * @param {number} index
 * @returns {HTMLElement}
 */
function drawStep(index) {
  const branches = [...branchesOf[index]].sort((one, other) => interestOf(other) - interestOf(one));
  const shown = make("ul", ...branches.slice(0, SHOWN_BRANCHES).map(drawStep));
  if (branches.length > SHOWN_BRANCHES) {
    const more = make("li", make("button", `and ${branches.length - SHOWN_BRANCHES} more`));
    more.addEventListener("click", () => more.replaceWith(...branches.slice(SHOWN_BRANCHES).map(drawStep)));
    shown.append(more);
  }
  return make("li", drawCard(report.chain[index]), branches.length ? shown : "");
}

export function drawChain() {
  const [first] = report.chain;
  return report.chain.length > 1 || first?.picture ? make("div.scroller", make("ul.chain", drawStep(0))) : "";
}
