// The page in the terminal's frame. It has no origin, so it can only pass bytes to and from the page around it.

const ROWS = 24;
const CELL_PIXELS = 8.5;

/** @param {any} Terminal xterm.js's */
function showTerminal(Terminal) {
  const columns = () => Math.max(20, Math.floor((document.body.clientWidth - 30) / CELL_PIXELS));
  const terminal = new Terminal({ rows: ROWS, cols: columns(), fontSize: 14, fontFamily: "monospace" });
  /** @param {object} message */
  const tell = (message) => window.parent.postMessage({ rows: ROWS, columns: terminal.cols, ...message }, "*");
  // A guest may neither show a link nor have the terminal type an answer, which every watcher would send again.
  for (const code of [4, 8, 10, 11, 12, 52]) terminal.parser.registerOscHandler(code, () => true);
  for (const id of [{ final: "c" }, { prefix: ">", final: "c" }, { final: "n" }, { prefix: "?", final: "n" },
    { intermediates: "$", final: "p" }, { prefix: "?", intermediates: "$", final: "p" }, { prefix: ">", final: "q" }]) {
    terminal.parser.registerCsiHandler(id, () => true);
  }
  terminal.parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  terminal.open(document.body);
  terminal.onData((/** @type {string} */ input) => tell({ input }));
  window.addEventListener("resize", () => terminal.resize(columns(), ROWS));
  window.addEventListener("message", ({ source, data }) => {
    if (source !== window.parent) return;
    terminal.options.disableStdin = data.isReadOnly;
    terminal.write(data.bytes, () => tell({ isDrawn: true }));
  });
  tell({ isReady: true });
}

if ("Terminal" in window) showTerminal(window.Terminal);
else document.body.append("This service was built without xterm.js. Install npm, run ./detonate --set-up, and reload.");
