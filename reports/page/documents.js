// What was read in mails and documents, and what they did in the desktop. Their markup is only ever text or a picture.
import { code, defangedName, definitions, hash, list, make, part, picture, rowFinders } from "./parts.js";
import { section, short, table } from "./parts.js";
import { report, seconds } from "./run.js";

/** @param {?string} address */
function drawAddress(address) {
  return address && code(defangedName(address));
}

/** @param {Imitation} imitation */
function drawImitation({ imitates }) {
  return imitates ? make("span.tag", `imitates ${defangedName(imitates)}`) : "";
}

/** @param {Mail} mail */
function drawHeaders(mail) {
  const checks = Object.entries({ SPF: mail.spf, DKIM: mail.dkim, DMARC: mail.dmarc }).flatMap(([name, result]) =>
    result ? [make(result.endsWith("fail") ? "span.failed" : "span", `${name} ${result}`), " · "] : []);
  const hops = table(["From", "Address", "By", "Date"], mail.received, (hop) => [
    drawAddress(hop.from) ?? "", code(hop.address?.replaceAll(".", "[.]") ?? ""), drawAddress(hop.by) ?? "",
    hop.date ?? "",
  ]);
  const facts = definitions({
    From: mail.from ? make("span", `${mail.from_name ?? ""} `, drawAddress(mail.from) ?? "", drawImitation(mail)) : "",
    "Reply-To": drawAddress(mail.reply_to),
    To: drawAddress(mail.to.join(", ")),
    Subject: mail.subject,
    Date: mail.date,
    "As recorded": checks.length ? make("span", ...checks.slice(0, -1)) : "no SPF, DKIM or DMARC result",
  });
  return make("div", facts, part("Received, from the sender on", mail.received, hops));
}

/** @param {WebForm[]} forms */
function drawForms(forms) {
  return part("Forms", forms, table(["Posts to", "Method", "Fields"], forms, (form) => [
    form.action ? code(form.action) : make("span.faint", "its script"), form.method ?? "", code(form.fields.join(" ")),
  ]));
}

/**
 * @param {string} title
 * @param {string} text
 */
function drawFolded(title, text) {
  return text ? make("details", make("summary", title), make("pre", text)) : "";
}

/**
 * @param {unknown} datum that links lead to
 * @param {(?string)[]} pictures
 * @param {Content[]} contents
 */
function drawBeside(datum, pictures, ...contents) {
  const shown = pictures.flatMap((png) => (png ? [picture(png, "What it shows")] : []));
  const element = make("div.beside", make("div", ...contents), shown.length ? make("div", ...shown) : "");
  rowFinders.set(datum, () => element);
  return element;
}

/** @param {Reading} reading */
function drawReading(reading) {
  const links = table(["Leads to", "Shown as", "Kind"], reading.links, (link) => [
    make("div", code(link.url), drawImitation(link), link.wrapped ? make("span.tag", "unwrapped") : ""),
    make(link.shown_site ? "span.failed" : "span", link.text ? defangedName(link.text) : ""),
    short(`${link.how === "qr" ? "QR code" : link.how}${link.followed ? ", followed" : ""}`),
  ]);
  const active = table(["Kind", "Content"], reading.active, ({ kind, name, text, cut }) => [
    short(kind),
    make("div", make("div", name, cut ? make("span.tag", "cut short") : ""), text ? make("pre", text) : ""),
  ]);
  const facts = definitions({
    Title: reading.title,
    Pages: reading.pages ? `${reading.pages}` : "",
    Password: reading.password && code(reading.password),
    "QR codes": reading.qr_codes.length ? make("span", ...reading.qr_codes.map((text) => make("div", code(text)))) : "",
  });
  return drawBeside(
    reading, reading.pictures, make("h3", reading.name, make("span.faint", ` · ${reading.format}`)),
    reading.mail ? drawHeaders(reading.mail) : "", facts,
    list(reading.unread.map((clause) => `Not all read: ${clause}.`)),
    part("Links", reading.links, links), drawForms(reading.forms), part("Active content", reading.active, active),
    drawFolded("Its text", reading.text),
  );
}

export function drawDocuments() {
  const title = report.mail ? "Mail and documents" : "Documents";
  return report.documents.length ? section(title, ...report.documents.map(drawReading)) : "";
}

/** This report's own run, then those of the other members. */
function desktopRuns() {
  const others = report.sample.members.flatMap(({ path, findings }) => (findings ? [{ ...findings, path }] : []));
  const { browser, office, sample } = report;
  return [{ browser, office, path: sample.entry ?? sample.name }, ...others];
}

/** @param {{status: ?number, simulated: boolean, error?: ?string}} answer */
function drawAnswer({ status, simulated, error }) {
  return make("span", error ? make("span.failed", error) : `${status ?? ""}`,
    simulated && !error ? make("span.tag", "our stand-in") : "");
}

/**
 * @param {string} path
 * @param {Visit} visit
 */
function drawVisit(path, { redirects, pages, steps, bait_sent: sent, clipboard, downloads, requests }) {
  return make(
    "div.visit",
    make("h3", code(path)),
    table(["Went to", "How", "Answer"], redirects, (row) => [code(row.url), row.how, drawAnswer(row)]),
    ...pages.map((page) => drawBeside(page, [page.screenshot], make("h3", page.title || "A page with no title"),
      make("p", code(page.url)), drawForms(page.forms), page.text ? make("pre", page.text) : "")),
    part("What the user did and met", steps, table(["What", "Name", "Text", "Time"], steps, (step) => [
      step.what, step.name ?? "", code(step.text ?? (step.what === "window" ? step.url ?? "" : "")), seconds(step.t),
    ])),
    part("Where the typed password went", sent, table(["Receiver", "URL", "Encoding"], sent, (row) => [
      make("strong", defangedName(row.receiver)), code(row.url), row.encoding ?? "none",
    ])),
    part("Put on the clipboard", clipboard, table(["Text"], clipboard, (row) => [make("pre", row.text ?? "")])),
    part("Files and commands that it gave", downloads, table(["Name", "How", "From", "SHA-256"], downloads, (row) => [
      make("span", code(row.name), row.simulated ? make("span.tag", "our stand-in") : ""), row.how, code(row.url ?? ""),
      hash(row.sha256),
    ])),
    part("Requests", requests, table(["Request", "Kind", "Answer", "Time"], requests, (row) => [
      make("div", code(`${row.method} ${row.url}`), row.body ? make("pre", row.body) : ""), row.type, drawAnswer(row),
      seconds(row.t),
    ])),
  );
}

export function drawBrowser() {
  const visits = desktopRuns().flatMap(({ path, browser }) => (browser ? [drawVisit(path, browser)] : []));
  return visits.length ? section("Browser", ...visits) : "";
}

export function drawMacros() {
  /** @param {string} title @param {string[]} goals */
  const drawGoals = (title, goals) => (goals.length ? table([title], goals, (goal) => [code(goal)]) : "");
  const runs = desktopRuns().flatMap(({ path, office }) => (office ? [drawBeside(
    office, [office.picture], make("h3", path), definitions({ Started: office.macros.join(", ") || "nothing" }),
    drawGoals("Commands", office.commands), drawGoals("URLs", office.urls), drawGoals("Files", office.files),
    part("Calls", office.calls, table(["Call", "Arguments"], office.calls, (call) => [
      code(call.name), code(call.arguments),
    ])),
  )] : []));
  return runs.length ? section("Macros", ...runs) : "";
}
