// The tree of processes, whose branches fold.
import { code, make, rowFinders, section, short, table } from "./parts.js";
import { ending, report, seconds } from "./run.js";

const MAX_DEPTH = 20;
const OWN_CAUSES = ["sample", "spawn", "fork", "exec"];

/** Lists the processes depth first, each with the lines that join it to its parent. */
function walkTree() {
  /** @type {Process[][]} */
  const children = [[], ...report.processes.map(() => [])];
  for (const process of report.processes) children[process.parent ?? 0].push(process);

  const rows = [];
  const waiting = children[0].map((process) => ({ process, guide: "", stem: "", depth: 0 })).reverse();
  for (let row; (row = waiting.pop()); ) {
    const stem = row.stem.slice(-3 * MAX_DEPTH);
    const depth = row.depth + 1;
    rows.push(row);
    [...children[row.process.id]].reverse().forEach((process, fromLast) => {
      const [guide, below] = fromLast ? ["├─ ", "│  "] : ["└─ ", "   "];
      waiting.push({ process, guide: stem + guide, stem: stem + below, depth });
    });
  }
  return rows;
}

/** @param {string} word */
function quote(word) {
  return /^[^\s'"]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {{process: Process, depth: number}[]} rows
 * @param {number} index
 */
function foldButton(rows, index) {
  if (!(rows[index + 1]?.depth > rows[index].depth)) return make("span.fold");
  const button = make("button.fold", "▾");
  button.setAttribute("aria-expanded", "true");
  button.setAttribute("aria-label", "Its children");
  button.addEventListener("click", () => {
    const folding = button.textContent === "▾";
    for (let next = index; next === index || rows[next]?.depth > rows[index].depth; next++) {
      const row = rowFinders.get(rows[next].process)?.();
      const inner = row?.querySelector("button.fold");
      if (row && next > index) row.hidden = folding;
      inner?.replaceChildren(folding ? "▸" : "▾");
      inner?.setAttribute("aria-expanded", `${!folding}`);
    }
  });
  return button;
}

export function drawProcesses() {
  const replaced = new Set(report.processes.filter(({ cause }) => cause === "exec").map(({ parent }) => parent));
  const rows = walkTree();
  const places = new Map(rows.map(({ process }, index) => [process, index]));
  const headings = ["#", "Command", "Program", "User", "Pid", "Start", "End"];
  const drawn = table(headings, [...places.keys()], (process) => {
    const index = places.get(process) ?? 0;
    const line = process.command_line ?? process.argv.map(quote).join(" ");
    const command = process.cause === "fork" ? make("span.faint", "a fork") : code(line);
    if (process.decoded) command.append(make("div.decoded", `decoded: ${process.decoded}`));
    const notes = [
      process.parent === 1 && process.phase,
      !OWN_CAUSES.includes(process.cause) && `by ${process.cause}`,
      process.emulator && `emulated ${process.emulator}`,
      process.memfd && "from memory",
      process.deleted && "from a deleted file",
      process.input_socket && "input from a socket",
    ].flatMap((note) => (note ? [make("span.tag", note)] : []));
    const guide = make("span.guide", rows[index].guide);
    const branch = make("div.branch", guide, foldButton(rows, index), command, ...notes);
    const end = ending(process.exit, process.signal) || (replaced.has(process.id) ? "exec" : "running");
    return [`${process.id}`, branch, code(process.exe), process.user, `${process.pid}`, seconds(process.t), short(end)];
  });
  return section("Processes", rows.length ? drawn : make("p.faint", "None ran."));
}
