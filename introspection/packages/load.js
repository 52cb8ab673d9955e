// Loads the package that it is given, by require and by import, since each may lead to a file of its own. It is
// copied into the project, where both look.
"use strict";
const name = process.argv.splice(2)[0];

// A real program lives on, so a single timer that does not hold it up would still fire.
const timers = Object.getPrototypeOf(setTimeout(() => {})), unref = timers.unref;
timers.unref = function () {
  return this._repeat ? unref.call(this) : this;
};

/** A package of types, data or programs has nothing to load. @returns {string} */
function findEntry() {
  try {
    return require.resolve(name);
  } catch {
    return "";
  }
}

/** @param {{code?: string}} error */
function passOverMissingEntry(error) {
  if (error.code !== "ERR_PACKAGE_PATH_NOT_EXPORTED") throw error;
}

const entry = findEntry();
const { exports: entries, type } = require(`./node_modules/${name}/package.json`);
const isModule = entry.endsWith(".mjs") || (type === "module" && entry.endsWith(".js"));

if (entry && !isModule) require(name);
if (isModule || JSON.stringify(entries ?? "").includes('"import"')) import(name).catch(passOverMissingEntry);
