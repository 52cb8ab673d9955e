// The list of batches, and one batch's matrix.
import { get } from "./api.js";
import { pager } from "./lists.js";
import { live } from "./live.js";
import { drawDifferences } from "./modes.js";
import { count, make, table } from "./parts.js";
import { drawBulkActions } from "./rerun.js";
import { badge, banner, empty, heading, link, meter, when } from "./widgets.js";

/** @param {View} view */
export function showBatches(view) {
  /** @param {{batches: StoredBatch[], next: ?number}} page */
  const draw = ({ batches, next }) => [
    batches.length ? make("div.card.flush", table(["Batch", "Name", "Progress", "Submitted"], batches, (batch) => [
      make("span.faint", `${batch.id}`), link("a.name", `#/batches/${batch.id}`, batch.name),
      make("span.short", meter(batch.ended, batch.total), ` ${batch.ended} of ${batch.total}`),
      make("span", when(batch.created), make("span.faint", ` · ${batch.submitter}`)),
    ])) : empty("There is no batch yet", make("p", "Submit several files, or one under several modes.")),
    pager("/batches", view.query, next),
  ];
  view.root.append(
    heading("Batches", "Files that were submitted together, compared across network modes."),
    live(view, () => get(`/batches?${view.query}`), draw, () => true),
  );
}

/**
 * @param {Task[]} tasks of one sample
 * @param {string} net
 * @param {BatchSample | undefined} sample
 */
function drawCell(tasks, net, sample) {
  const own = tasks.filter((task) => task.net === net);
  return make(
    "div", make("div.row", ...own.map((task) => link("a.bare", `#/tasks/${task.id}`, badge(task)))),
    make("div.faint", own.find((task) => task.reason)?.reason ?? ""),
    sample?.modes[net]?.comparable ? drawDifferences(sample, net) : "",
  );
}

/**
 * @param {StoredBatch} batch
 * @param {?Batch} matrix
 */
function drawMatrix(batch, matrix) {
  const tasks = [...batch.tasks].reverse();
  const modes = [...new Set(tasks.map((task) => task.net))];
  /** @param {{sha256: ?string, name: string}} sample */
  const keyOf = ({ sha256, name }) => `${sha256} ${name}`;
  const compared = new Map(matrix?.samples.map((sample) => [keyOf(sample), sample]));
  const keys = [...new Set([...compared.keys(), ...tasks.map(keyOf)])];
  return make("div.card.flush.matrix", table(["Sample", ...modes], keys, (key) => {
    const own = tasks.filter((task) => keyOf(task) === key);
    const sample = compared.get(key);
    const [one, other] = modes.flatMap((net) => own.find((task) => task.net === net && task.verdict) ?? []);
    return [
      make("div", make("span.name", own[0]?.name ?? ""),
        sample?.verdict_changed ? make("div.suspicious", "verdict changed") : "",
        other ? make("div", link("a", `#/diff/${one.id}/${other.id}`, "Difference")) : ""),
      ...modes.map((net) => drawCell(own, net, sample)),
    ];
  }));
}

/** @param {View} view */
export function showBatch(view) {
  const path = `/batches/${view.parts[0]}`;
  /** @returns {Promise<{batch: StoredBatch, matrix: ?Batch}>} */
  const load = async () => {
    const batch = await get(path);
    return { batch, matrix: batch.ended < batch.total ? null : await get(`${path}/matrix`) };
  };
  const [id] = view.parts;
  const bulk = drawBulkActions(view.session, new URLSearchParams({ batch: id }), `every task of batch ${id}`);
  const actions = view.session.read_only ? "" : make("div.toolbar", bulk);
  view.root.append(live(view, load, ({ batch, matrix }) => [
    heading(batch.name,
      make("span", `Batch ${batch.id} · ${count(batch.total, "run", "runs")} · `, when(batch.created))),
    actions,
    matrix ? "" : banner("note", meter(batch.ended, batch.total), `${batch.ended} of ${batch.total} have ended.`),
    drawMatrix(batch, matrix),
  ], ({ matrix }) => !matrix));
}
