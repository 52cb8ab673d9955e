// Activates the VS Code extension in a folder, and then calls each command that it registered.
"use strict";
const Module = require("node:module");
const { exec } = require("node:child_process");
const path = require("node:path");

const [folder, main] = process.argv.splice(2);
/** @type {Function[]} */
const commands = [];

/** Stands for any part of the editor: it has what it is given, and all else does nothing.
 * @param {Record<string | symbol, unknown>} known @returns {any} */
function anything(known = {}) {
  return new Proxy(function () {}, {
    get(target, key) {
      if (key in known) return known[key];
      if (key === Symbol.toPrimitive) return () => "";
      if (key === Symbol.iterator) return () => [].values();
      if (key === "prototype") return target.prototype;
      return key === "then" || typeof key === "symbol" ? undefined : anything();
    },
    apply: () => anything(),
    construct: (_, __, kind) => Object.setPrototypeOf(anything(), kind.prototype),
  });
}

/** @param {string} fsPath */
const uri = (fsPath) => anything({ fsPath, path: fsPath, scheme: "file" });
/** @param {string} _ @param {unknown} otherwise */
const get = (_, otherwise) => otherwise;
/** @param {string} _ @param {Function} command */
const register = (_, command) => commands.push(command) && anything();
const answer = async () => undefined;
const editor = anything({
  version: "1.96.2",
  commands: anything({ registerCommand: register, registerTextEditorCommand: register, executeCommand: answer }),
  window: anything({
    createTerminal: () => anything({ sendText: (/** @type {string} */ line) => exec(line) }),
    showInformationMessage: answer, showWarningMessage: answer, showErrorMessage: answer,
  }),
  workspace: anything({
    rootPath: process.cwd(), workspaceFolders: [{ uri: uri(process.cwd()), name: "storefront", index: 0 }],
    getConfiguration: () => anything({ get }),
  }),
});

const loader = /** @type {any} */ (Module), load = loader._load;
loader._load = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) =>
  name === "vscode" ? editor : load(name, ...rest);

async function activate() {
  await require(path.resolve(folder, main)).activate?.(anything({
    subscriptions: [], extensionPath: folder, extensionUri: uri(folder), globalStorageUri: uri(folder),
    globalState: anything({ get }), workspaceState: anything({ get }),
    asAbsolutePath: (/** @type {string} */ name) => path.resolve(folder, name),
  }));
  await Promise.all(commands.map(async (command) => command(anything())));
}

activate();
