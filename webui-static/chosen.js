// The files that wait to be submitted. They outlast a change of page, and a sign-in.

/** @type {File[]} */
export const chosen = [];
/** @type {string[]} what was dropped and cannot be submitted */
export const passedOver = [];

/** @param {File[]} files */
export function choose(files) {
  /** @param {File} file */
  const identity = ({ name, size, lastModified }) => `${name} ${size} ${lastModified}`;
  const known = new Set(chosen.map(identity));
  for (const file of files) {
    if (!file.size) passedOver.push(`${file.name} is empty`);
    else if (!known.has(identity(file))) chosen.push(file);
  }
  window.dispatchEvent(new Event("chosen"));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesBelow(entry) {
  if (entry.isFile) {
    return [await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return files;
    for (const inner of some) files.push(...await filesOrNote(inner));
  }
}

/** @param {FileSystemEntry} entry */
function filesOrNote(entry) {
  return filesBelow(entry).catch(() => {
    passedOver.push(`${entry.name} cannot be read`);
    return [];
  });
}

/** @param {DataTransfer} dropped */
export async function chooseDropped(dropped) {
  const found = [...dropped.items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesOrNote(entry) : [item.getAsFile() ?? []].flat();
  });
  passedOver.length = 0;
  choose((await Promise.all(found)).flat());
}

/** A browser reports a file that it cannot read as a failure of the network, so each is tried first. */
export async function checkReadable() {
  for (const file of chosen) {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error(`${file.name} has gone or has changed since it was chosen. Remove it, and choose it again.`);
    });
  }
}
