// A live guest's terminal and screen. A read-only token sees both, and sends nothing.
import { BASE, call, get } from "./api.js";
import { make } from "./parts.js";
import { banner, explain, set } from "./widgets.js";

const PAUSE = 1000;
const PIECE = 4000;
const MOST_SIDE = 2048;
// Linux's key codes, each row from its first. X11's are 8 more.
const KEY_ROWS = {
  1: "Escape Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 Digit0 Minus Equal Backspace Tab",
  16: "KeyQ KeyW KeyE KeyR KeyT KeyY KeyU KeyI KeyO KeyP BracketLeft BracketRight Enter ControlLeft",
  30: "KeyA KeyS KeyD KeyF KeyG KeyH KeyJ KeyK KeyL Semicolon Quote Backquote ShiftLeft Backslash",
  44: "KeyZ KeyX KeyC KeyV KeyB KeyN KeyM Comma Period Slash ShiftRight NumpadMultiply AltLeft Space CapsLock",
  59: "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10",
  102: "Home ArrowUp PageUp ArrowLeft ArrowRight End ArrowDown PageDown Insert Delete",
};
const KEYS = new Map(Object.entries(KEY_ROWS).flatMap(([first, names]) =>
  names.split(" ").map((name, index) => [name, Number(first) + index + 8])));

const pause = () => new Promise((resolve) => setTimeout(resolve, PAUSE));

/**
 * Sends what it is given in order, and as much at once as has gathered meanwhile.
 * @template Item
 * @param {HTMLElement} messages
 * @param {(items: Item[]) => Promise<unknown>} send takes the items that it sends out of the list
 */
function sender(messages, send) {
  /** @type {Item[]} */
  const waiting = [];
  let isBusy = false;
  return async (/** @type {Item[]} */ ...items) => {
    waiting.push(...items);
    if (isBusy) return;
    isBusy = true;
    while (waiting.length) {
      await send(waiting).then(() => messages.replaceChildren(), (error) => {
        waiting.length = 0;
        messages.replaceChildren(banner("problem", explain(error)));
      });
    }
    isBusy = false;
  };
}

/**
 * @param {View} view
 * @param {string} id
 * @param {HTMLElement} messages
 */
export function drawTerminal({ session, signal }, id, messages) {
  const frame = document.createElement("iframe");
  set(frame, { title: "Terminal", src: "static/terminal.html", class: "terminal" });
  const path = `/guests/${id}/terminal`;
  let size = {};
  let from = 0;
  /** @type {(...input: string[]) => unknown} */
  const type = sender(messages, (waiting) =>
    call("POST", path, { body: { input: waiting.splice(0, PIECE).join(""), ...size } }));
  // The next piece is asked for only once the last is drawn, so a flood cannot fill the page's memory.
  const read = async () => {
    const reply = await get(`${path}?from=${from}`).catch(pause);
    if (signal.aborted) return;
    from = reply?.next ?? from;
    const bytes = Uint8Array.from(window.atob(reply?.output ?? ""), (character) => character.charCodeAt(0));
    frame.contentWindow?.postMessage({ bytes, isReadOnly: session.read_only }, "*");
  };
  window.addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    size = { rows: data.rows, columns: data.columns };
    if (data.isReady || data.isDrawn) read();
    if (!session.read_only && typeof data.input === "string") type(...data.input);
  }, { signal });
  return frame;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ArrayBuffer} file in XWD, with four bytes for each pixel: blue, green, red and one unused
 */
function paint(canvas, file) {
  const header = new DataView(file);
  const [start, width, height, colours] = [0, 4, 5, 19].map((word) => header.getUint32(4 * word));
  if (width > MOST_SIDE || height > MOST_SIDE) return;
  const pixels = new Uint8ClampedArray(file, start + 12 * colours, 4 * width * height);
  for (let at = 0; at < pixels.length; at += 4) {
    [pixels[at], pixels[at + 2], pixels[at + 3]] = [pixels[at + 2], pixels[at], 255];
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(new window.ImageData(pixels, width, height), 0, 0);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(...events: string[]) => unknown} send
 */
function passInput(canvas, send) {
  /** @param {MouseEvent} event */
  const move = ({ offsetX, offsetY }) =>
    `move ${[offsetX, offsetY].map((offset) => Math.round(offset * canvas.width / canvas.clientWidth)).join(" ")}`;
  canvas.onmousedown = (event) => send(move(event), `button-down ${event.button + 1}`);
  canvas.onmouseup = (event) => send(move(event), `button-up ${event.button + 1}`);
  canvas.onmousemove = (event) => event.buttons && send(move(event));
  canvas.oncontextmenu = () => false;
  // Shift and Escape together give the keyboard back to the page.
  canvas.onkeydown = canvas.onkeyup = (event) => {
    if (event.code === "Escape" && event.shiftKey) return canvas.blur();
    if (!KEYS.has(event.code)) return;
    event.preventDefault();
    event.stopPropagation();
    send(`key-${event.type === "keydown" ? "down" : "up"} ${KEYS.get(event.code)}`);
  };
}

/**
 * @param {View} view
 * @param {string} id
 * @param {HTMLElement} messages
 */
export function drawScreen({ session, signal }, id, messages) {
  const canvas = set(document.createElement("canvas"), { tabindex: "0", "aria-label": "The guest's screen" });
  const path = `/guests/${id}/screen`;
  const look = async () => {
    while (!signal.aborted) {
      const reply = document.hidden ? null : await window.fetch(BASE + path).catch(() => null);
      if (reply?.ok) await reply.arrayBuffer().then((file) => paint(canvas, file)).catch(() => null);
      await pause();
    }
  };
  if (!session.read_only) {
    passInput(canvas, sender(messages, (waiting) => call("POST", path, { body: { event: waiting.splice(0, 100) } })));
  }
  look();
  return make("div.screen", canvas);
}
