// What one run did and another did not. It waits for either that is still going.
import { get } from "./api.js";
import { code, make, table } from "./parts.js";
import { drawProgress, isActive } from "./task.js";
import { badge, empty, heading, link, live } from "./widgets.js";

/**
 * @param {string} title
 * @param {Difference[]} rows
 */
function drawRows(title, rows) {
  /** @param {Difference} row */
  const ending = ({ outcome, first, second }) => (outcome ?? `${first}, then ${second}`).replaceAll("_", " ");
  return make("section.card", make("h2", title, make("span.chip", `${rows.length}`)), rows.length
    ? table(["Kind", "What", "Result"], rows, (row) =>
      [make("span.faint.short", row.kind), code(row.what), make("span.faint", ending(row))])
    : make("p.faint", "Nothing."));
}

/**
 * @param {string[]} ids
 * @param {Comparison} comparison
 */
function drawComparison(ids, comparison) {
  const { first, second, same } = comparison;
  const sides = [first, second].map((side, index) => make(
    "div.card.side", link("a.name", `#/tasks/${ids[index]}`, side.name),
    make("span.faint", `task ${ids[index]} · ${side.net}`), badge(side),
  ));
  return make("div.stack", make("div.pair", ...sides), ...same ? [empty("Their behaviour is the same")] : [
    make("div.pair", drawRows(`Only in task ${ids[0]}`, comparison.only_in_first),
      drawRows(`Only in task ${ids[1]}`, comparison.only_in_second)),
    drawRows("Tried in both, and ended differently", comparison.ended_differently),
  ]);
}

/** @param {View} view */
export function showDiff(view) {
  const ids = view.parts;
  /** @returns {Promise<Progress | Comparison>} */
  const load = async () => {
    const both = await Promise.all(ids.map((id) => get(`/tasks/${id}/progress`)));
    return both.find(({ task }) => isActive(task)) ?? get(`/tasks/${ids[0]}/diff/${ids[1]}`);
  };
  view.root.append(
    heading("Difference", "Process ids, times and random names are left out."),
    live(view, load, (data) => ["task" in data ? drawProgress(data) : drawComparison(ids, data)],
      (data) => "task" in data),
  );
}
