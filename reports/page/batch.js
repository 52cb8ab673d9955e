// Draws a batch: a row for each sample, and a column for each network mode.
import { clip, code, count, make, readData, table } from "./parts.js";

const FIRST_DIFFERENCES = 6;

/** @type {Batch} */
const batch = readData();

/**
 * What the sample did in this mode and not in every other, and then what ended differently here.
 * @param {BatchSample} sample
 * @param {string} net
 */
function drawDifferences({ differences, differences_omitted: omitted, modes }, net) {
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
    ...lines.slice(0, FIRST_DIFFERENCES),
    rest.length ? make("details.diff", make("summary", `${rest.length} more`), ...rest) : "",
    omitted && lines.length ? make("div.faint", "detonator diff has the rest.") : "",
  );
}

/**
 * @param {BatchSample} sample
 * @param {string} net
 */
function drawCell(sample, net) {
  const { comparable, reason, stable, verdict, score, folder } = sample.modes[net];
  if (!comparable) return make("div.faint", make("strong", "not comparable"), make("div", reason));
  const link = make(`a.${verdict}`, make("strong", `${verdict}, ${score} of 10`));
  link.setAttribute("href", `${folder}/report.html`);
  return make("div", link, stable ? "" : make("span.faint", " (its repeats differ)"), drawDifferences(sample, net));
}

function drawBatch() {
  const { samples, modes, repeat } = batch;
  const changed = samples.filter((sample) => sample.verdict_changed).length;
  const differing = samples.filter((sample) => sample.differences.length).length;
  const rows = table(["Sample", ...modes], samples, (sample) => {
    const name = make("strong", sample.name);
    return [make("div", name, sample.verdict_changed ? make("div.failed", "verdict changed") : ""),
      ...modes.map((net) => drawCell(sample, net))];
  });
  return make(
    "section.batch",
    make("h1", count(samples.length, "sample", "samples"), " under ", count(modes.length, "mode", "modes")),
    make("p", `Behaviour depends on the mode for ${differing}, and the verdict for ${changed}. Those come first.`,
      repeat > 1 ? ` Each was run ${repeat} times in each mode.` : ""),
    rows,
  );
}

document.title = "Detonator batch";
document.querySelector("main")?.append(drawBatch());
