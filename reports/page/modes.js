// What a sample of a batch did in one network mode. The web interface shows this too.
import { clip, code, make } from "./parts.js";

const FIRST_DIFFERENCES = 6;

/** @param {BatchSample["modes"][string]} mode */
function drawUnsteady({ unsteady = [], repeats }) {
  const lines = unsteady.map(({ kind, what, outcome, seen }) => make(
    "div", make("span.tag", `${kind}, in ${seen} of ${repeats}`), code(clip(what, 200)),
    outcome === "done" ? "" : `: ${outcome.replace("_", " ")}`,
  ));
  const details = make("details.diff", make("summary", `${lines.length} came and went between repeats`), ...lines);
  details.toggleAttribute("open", lines.length <= FIRST_DIFFERENCES);
  return lines.length ? details : "";
}

/**
 * What the sample did in this mode and not in every other, and then what ended differently here.
 * @param {BatchSample} sample
 * @param {string} net
 */
export function drawDifferences({ differences, differences_omitted: omitted, modes }, net) {
  const comparable = Object.values(modes).filter((mode) => mode.comparable).length;
  const lines = differences.filter(({ outcomes }) => net in outcomes).map(({ kind, what, outcomes }) => {
    const seen = Object.keys(outcomes).length;
    const text = code(clip(what, 200));
    if (seen === comparable) return make("div.faint", `${kind} `, text, `: ${outcomes[net].replace("_", " ")}`);
    return make("div", make("span.tag", `${kind}, ${seen === 1 ? "only here" : "not in all"}`), text);
  });
  const rest = lines.slice(FIRST_DIFFERENCES);
  return make(
    "div",
    drawUnsteady(modes[net]),
    ...lines.slice(0, FIRST_DIFFERENCES),
    rest.length ? make("details.diff", make("summary", `${rest.length} more`), ...rest) : "",
    omitted && lines.length ? make("div.faint", "detonator diff has the rest.") : "",
  );
}
