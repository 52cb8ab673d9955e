// An archive's members: how many are bad, and the way to each one's report.
import { clip, code, count, defanged, make, section, short, table } from "./parts.js";
import { report } from "./run.js";

const ORDER = ["malicious", "suspicious", "inconclusive", "unexamined", "clean", "run", "opened", "read", "inert"];

/** @param {Member} member */
function standing({ verdict, treatment }) {
  return verdict ?? treatment;
}

function worstFirst() {
  const rank = (/** @type {Member} */ member) => ORDER.indexOf(standing(member));
  return [...report.sample.members].sort((one, other) => rank(one) - rank(other));
}

/**
 * In the service's web interface, the page around this one shows the member's report.
 * @param {{folder: ?string}} member
 * @param {Content} content
 */
export function linkToMember({ folder }, content) {
  const number = Number(folder?.match(/^members\/(\d+)$/)?.[1]);
  if (!number) return content;
  const link = make("a", content);
  link.setAttribute("href", `members/${number}/report.html`);
  link.addEventListener("click", (event) => {
    if (window.parent === window) return;
    event.preventDefault();
    window.parent.postMessage({ member: number }, "*");
  });
  return link;
}

/** @param {Member} member */
function drawStanding(member) {
  const label = member.treatment === "unexamined" ? "inconclusive" : member.verdict ?? "faint";
  return short(make(`span.${label}`, standing(member)));
}

/** For the first screen. */
export function drawMembersRun() {
  const { entry, members } = report.sample;
  const run = worstFirst().filter(({ verdict }) => verdict);
  if (entry === null) return "";
  if (run.length < 2) return make("p", "This report is about its member ", code(entry), ".");
  const bad = run.filter(({ verdict }) => verdict === "malicious" || verdict === "suspicious").length;
  const unexamined = members.filter(({ treatment }) => treatment === "unexamined").length;
  const rows = table([], run, (member) => [
    drawStanding(member),
    linkToMember(member, code(clip(member.path, 60))),
    make("span.faint", clip(defanged(member.findings?.verdict.summary[0] ?? "This report is about it."), 110)),
  ]);
  const title = `${bad} of ${count(run.length, "member", "members")} run ${bad === 1 ? "is" : "are"} bad`;
  return make("div", make("h3", title, unexamined ? `, and ${unexamined} more not examined` : ""), rows);
}

export function drawMembers() {
  if (!report.sample.members.length) return "";
  const rows = table(["Path", "Verdict", "Report", "Bytes", "Type"], worstFirst(), (member) => [
    code(member.path),
    drawStanding(member),
    short(member.folder === "." ? "this one" : linkToMember(member, member.folder ?? "")),
    `${member.size}`,
    member.type,
  ]);
  return section(report.chain.length ? "Members" : "Archive members", rows);
}
