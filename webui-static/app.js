// Signs in, draws the frame, and shows the page that the address names.
import { ApiError, call, get } from "./api.js";
import { showBatch, showBatches } from "./batches.js";
import { chooseDropped } from "./chosen.js";
import { showDiff } from "./diff.js";
import { showGuest, showGuests } from "./guests.js";
import { showHunt, showHunts } from "./hunts.js";
import { showQueue, showSearch } from "./lists.js";
import { code, make } from "./parts.js";
import { enterPlace } from "./places.js";
import { showRules } from "./rules.js";
import { showSubmit } from "./submit.js";
import { showTask } from "./task.js";
import {
  banner, button, empty, explain, field, form, guarded, input, link, messageArea, searchPath, set,
} from "./widgets.js";

/** @type {[RegExp, (view: View) => void, string][]} each with the section that it belongs to */
const PAGES = [
  [/^\/?(?:tasks)?$/, showQueue, "tasks"],
  [/^\/submit$/, showSubmit, "submit"],
  [/^\/search$/, showSearch, "search"],
  [/^\/tasks\/(\d+)(?:\/(files|history|members)(?:\/(\d+))?)?$/, showTask, "tasks"],
  [/^\/diff\/(\d+)\/(\d+)$/, showDiff, "tasks"],
  [/^\/batches$/, showBatches, "batches"],
  [/^\/batches\/(\d+)$/, showBatch, "batches"],
  [/^\/hunts$/, showHunts, "hunts"],
  [/^\/hunts\/(\d+)$/, showHunt, "hunts"],
  [/^\/guests$/, showGuests, "guests"],
  [/^\/guests\/(\w+)$/, showGuest, "guests"],
  [/^\/rules$/, showRules, "rules"],
];

const SIGN_IN_PROBLEMS = new Map([
  ["group", "Your account is in none of the groups that may use this service. Ask its administrator."],
  ["refused", "The provider did not sign you in."],
  ["expired", "That sign-in took too long, or began in another browser. Try again."],
  ["provider", "The service could not complete the sign-in with the provider. Its log says why."],
]);

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
/** @type {?Session} */
let session = null;
let leaving = new AbortController();

function brand() {
  return link("a.brand", "#/", set(make("img"), { src: "static/mark.svg", alt: "" }), "Detonator");
}

/**
 * @param {Session} signedIn
 * @param {string | undefined} section
 * @param {string} text what the search box holds
 */
function drawBar({ name, role, read_only: readOnly, signed_in: hasToken }, section, text) {
  const sections = {
    tasks: "Queue", ...(readOnly ? {} : { submit: "Submit" }), batches: "Batches", guests: "Live", hunts: "Hunts",
    rules: "Rules",
  };
  const links = Object.entries(sections).map(([path, label]) =>
    set(link("a", `#/${path}`, label), path === section ? { "aria-current": "page" } : {}));
  const box = input({
    type: "search", name: "q", value: text, "aria-label": "Search", "aria-keyshortcuts": "/",
    placeholder: "Search hashes, indicators, rules, techniques   /",
  });
  const search = form("form.search", () => (location.hash = searchPath(box.value)), box);
  const messages = messageArea();
  const signOut = button("button.quiet", "Sign out", guarded(messages, async () => {
    await call("DELETE", "/session").catch((/** @type {ApiError} */ { message, status }) => {
      throw new ApiError(`You are still signed in. ${message}`, status);
    });
    location.reload();
  }));
  const who = make("span", name, role === "administrator" ? "" : ` (${role})`);
  const user = hasToken ? make("div.user", who, signOut) : "";
  return make("header", brand(), make("nav", ...links), set(search, { role: "search" }), user, messages);
}

function route() {
  if (!session) return;
  const [path, search] = location.hash.slice(1).split(/\?(.*)/);
  const [pattern, show, section] = PAGES.find(([each]) => each.test(path)) ?? [];
  const query = new URLSearchParams(search);
  const root = set(make("main"), { tabindex: "-1" });
  const returnToPlace = enterPlace();
  leaving.abort();
  leaving = new AbortController();
  app.replaceChildren(drawBar(session, section, query.get("q") ?? ""), root);
  if (show) show({ session, parts: pattern?.exec(path)?.slice(1) ?? [], query, signal: leaving.signal, root });
  else root.append(empty("There is no such page", link("a", "#/", "Go to the queue")));
  root.focus({ preventScroll: true });
  returnToPlace();
}

/** The address of the page is kept meanwhile, since the provider leads back to the front one. */
function drawProviderButton() {
  const area = make("div.stack");
  area.hidden = true;
  get("/oidc").then(({ login }) => {
    if (!login) return;
    const door = link("a.button.primary", login, "Sign in with your organisation's account");
    door.addEventListener("click", () => window.sessionStorage.setItem("place", location.hash));
    area.append(door, make("p.faint", "Or with a token:"));
    area.hidden = false;
  }, () => null);
  return area;
}

/** Returns what the service says went wrong at the provider, if anything. */
function returnFromProvider() {
  const problem = SIGN_IN_PROBLEMS.get(new URLSearchParams(location.search).get("problem") ?? "");
  const place = window.sessionStorage.getItem("place");
  window.sessionStorage.removeItem("place");
  if (problem || place) window.history.replaceState(null, "", location.pathname + (location.hash || place || ""));
  return problem ? banner("problem", problem) : "";
}

/** @param {Content} notice */
function showSignIn(notice) {
  const token = input({ type: "password", name: "token", required: "", autocomplete: "current-password" });
  const signIn = async () => {
    session = await call("POST", "/session", { token: token.value.trim().replace(/^.*=/, "") });
    route();
  };
  session = null;
  leaving.abort();
  document.title = "Sign in · Detonator";
  app.replaceChildren(make("main.door", form(
    "form.card", signIn, brand(), make("h1", "Sign in"), notice, drawProviderButton(), field("Token", token),
    make("button.primary", "Sign in"),
    make("p.faint", "The service showed one at its first start. To make another, run ",
      code("detonator token create NAME"), " on its computer."),
  )));
  token.focus();
}

async function start() {
  const problem = returnFromProvider();
  try {
    session = await get("/session");
    route();
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) showSignIn(problem);
    else app.replaceChildren(make("main", banner("problem", explain(error), button("button", "Try again", start))));
  }
}

window.addEventListener("hashchange", route);
window.addEventListener("signed-out", () => session && showSignIn(banner(
  "note", "Your sign-in has expired, or its token was revoked. Sign in to go on; the files that you chose are kept.",
)));
window.addEventListener("keydown", (event) => {
  const box = document.querySelector("header input");
  const typing = event.target instanceof HTMLElement && event.target.matches("input, textarea, select");
  if (event.key !== "/" || typing || !(box instanceof HTMLElement)) return;
  event.preventDefault();
  box.focus();
});
// A browser would open a file that is dropped beside the mark, and a sample must not be opened.
window.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
for (const name of ["drop", "pointermove"]) {
  window.addEventListener(name, () => document.body.classList.remove("dragging"));
}
window.addEventListener("drop", (event) => {
  if (event.target instanceof HTMLElement && event.target.matches("input[accept]")) return;
  event.preventDefault();
  if (!event.dataTransfer?.files.length || session?.read_only) return;
  chooseDropped(event.dataTransfer);
  location.hash = "#/submit";
});
start();
