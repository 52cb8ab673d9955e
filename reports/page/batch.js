// Draws a batch: a row for each sample, and a column for each network mode.
import { fitSurroundings } from "./frame.js";
import { drawDifferences } from "./modes.js";
import { count, make, readData, table } from "./parts.js";

/** @type {Batch} */
const batch = readData();

/**
 * @param {BatchSample} sample
 * @param {string} net
 */
function drawCell(sample, net) {
  const { comparable, reason, verdict, score, folder } = sample.modes[net];
  if (!comparable) return make("div.faint", make("strong", "not comparable"), make("div", reason));
  const link = make(`a.${verdict}`, make("strong", `${verdict}, ${score} of 10`));
  link.setAttribute("href", `${folder}/report.html`);
  return make("div", link, drawDifferences(sample, net));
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
fitSurroundings();
