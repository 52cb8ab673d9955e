// What one run did and another did not. It waits for either that is still going.
import { call, get } from "./api.js";
import { noteOf } from "./lists.js";
import { live } from "./live.js";
import { code, defangedName, make, table } from "./parts.js";
import { drawProgress, isActive } from "./task.js";
import { badge, button, empty, guarded, heading, link, messageArea } from "./widgets.js";

/**
 * @param {string} title
 * @param {Difference[]} rows
 */
function drawRows(title, rows) {
  /** @param {Difference} row */
  const ending = ({ outcome, first, second }) => (outcome ?? `${first}, then ${second}`).replaceAll("_", " ");
  /** @param {Difference} row */
  const subject = ({ kind, what }) => code(["connection", "lookup"].includes(kind) ? defangedName(what) : what);
  return make("section.card", make("h2", title, make("span.chip", `${rows.length}`)), rows.length
    ? table(["Kind", "What", "Result"], rows, (row) =>
      [make("span.faint.short", row.kind), subject(row), make("span.faint", ending(row))])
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

/**
 * @param {View} view
 * @param {Progress} progress of a task that has no report
 * @param {HTMLElement} messages
 */
function drawUnreported({ session }, progress, messages) {
  const { task } = progress;
  const name = link("a.name", `#/tasks/${task.id}`, `task ${task.id}, ${task.name}`);
  if (!isActive(task)) {
    return empty("There is nothing to compare", make("p", "There is no report of ", name, ". ", noteOf(task)));
  }
  const cancel = button("button", "Cancel", guarded(messages, () => call("POST", `/tasks/${task.id}/cancel`)));
  const waiting = make("div", "Waiting for ", name, ` (${task.net})`);
  return make("div", make("div.heading", waiting, session.read_only ? "" : cancel), drawProgress(progress));
}

/** @param {View} view */
export function showDiff(view) {
  const ids = view.parts;
  const messages = messageArea();
  /** @returns {Promise<Progress | Comparison>} */
  const load = async () => {
    const both = await Promise.all(ids.map((id) => get(`/tasks/${id}/progress`)));
    return both.find(({ task }) => !task.verdict && !isActive(task)) ?? both.find(({ task }) => isActive(task)) ??
      get(`/tasks/${ids[0]}/diff/${ids[1]}`);
  };
  /** @param {Progress | Comparison} data */
  const draw = (data) => ["task" in data ? drawUnreported(view, data, messages) : drawComparison(ids, data)];
  view.root.append(
    heading("Difference", `Between tasks ${ids.join(" and ")}. Process ids, times and random names are left out.`),
    messages, live(view, load, draw, (data) => "task" in data && isActive(data.task)),
  );
}
