// The network's section: a table for each protocol.
import { code, count, defangedName, definitions, hash, make, part, section, short, table } from "./parts.js";
import { processLink, report, seconds } from "./run.js";

/** @param {string} name */
function host(name) {
  return code(defangedName(name));
}

/**
 * A table whose rows end with who and when.
 * @template {{process: ?number, t: number, count?: number}} Row
 * @param {string} title
 * @param {string[]} headings
 * @param {Row[]} rows
 * @param {(row: Row) => Content[]} cells
 */
function exchanges(title, headings, rows, cells) {
  const drawn = table([...headings, "By", "First"], rows, (row) => [
    ...cells(row),
    processLink(row.process),
    make("span", seconds(row.t), (row.count ?? 1) > 1 ? make("span.faint", short(` ×${row.count}`)) : ""),
  ]);
  return part(title, rows, drawn);
}

/**
 * @param {string} label
 * @param {string[]} lines
 */
function folded(label, lines) {
  const text = lines.join("\n").replaceAll("\r\n", "\n").trim();
  return text ? make("details.diff", make("summary", label), make("pre", text)) : "";
}

/**
 * @param {string} result
 * @param {boolean} simulated
 */
function outcomeOf(result, simulated) {
  return make("span.short", result.replace("_", " "), simulated ? make("span.tag", "simulated") : "");
}

/** @param {Connection} row */
function connectionCells(row) {
  const bytes = row.bytes_sent || row.bytes_received ? `${row.bytes_sent} / ${row.bytes_received}` : "";
  const unread = !row.service || ["telnet", "ssh", "stratum", "redis"].includes(row.service);
  return [
    make(
      "div",
      host(row.name ?? row.dst),
      row.name ? make("span.faint", ` ${row.dst}`) : "",
      unread ? folded("first bytes sent", [row.sent]) : "",
      unread ? folded("first bytes received", [row.received]) : "",
    ),
    `${row.dport || ""}`,
    short([row.proto, row.service].filter(Boolean).join(", ")),
    outcomeOf(row.result, row.simulated),
    short(bytes),
  ];
}

/** @param {WebRequest} row */
function requestCells({ method, url, headers, body, body_size: size, status, response, simulated }) {
  return [
    make(
      "div",
      code(`${method} ${url}`),
      body.length > 80 || !body ? "" : make("div", make("span.faint", "sent "), code(body)),
      folded(size ? `request, with ${count(size, "byte", "bytes")}` : "request", [...headers, "", body]),
    ),
    make("div", outcomeOf(`${status ?? "none"}`, simulated && status !== null),
      folded("headers", response?.headers ?? [])),
    response?.sha256 ? hash(response.sha256) : "",
  ];
}

/** @param {{user: ?string, password: ?string}} row */
function account({ user, password }) {
  return code([user, password].filter((word) => word !== null).join(" / "));
}

/**
 * @param {string} label
 * @param {WebMessage[]} list
 */
function messages(label, list) {
  return folded(`${list.length} ${label}`, list.map(({ text }) => text));
}

function drawConversations() {
  const { mail, irc, ftp, websockets, logins } = report.network;
  return [
    exchanges("WebSockets", ["URL", "Messages"], websockets, (row) => [
      code(row.url), make("div", messages("sent", row.sent), messages("received", row.received)),
    ]),
    exchanges("Logins", ["Server", "Service", "Account", "Commands"], logins, (row) => [
      host(row.host),
      row.service,
      make("div", account(row), row.key ? make("div.faint", `key ${row.key}`) : ""),
      make("div", ...row.commands.map((command) => make("div", code(command)))),
    ]),
    exchanges("Mail", ["Server", "Account", "Message"], mail, (row) => [
      host(row.host),
      account(row),
      make(
        "div",
        definitions({ From: row.from, To: row.to.join(", "), Subject: row.subject }),
        ...row.attachments.map(({ name, sha256 }) => make("div", code(name), " ", hash(sha256 ?? "empty"))),
        folded("text", [row.body]),
      ),
    ]),
    exchanges("IRC", ["Server", "Nick", "Account", "Channels"], irc, (row) => [
      host(row.host),
      code(row.nick ?? ""),
      account(row),
      make("div", code(row.channels.join(", ")), folded("said", row.sent), folded("heard", row.received)),
    ]),
    exchanges("FTP", ["Server", "Account", "Commands"], ftp, (row) => [
      host(row.host), account(row), code(row.commands.join("; ")),
    ]),
  ];
}

export function drawNetwork() {
  const { alerts, beacons, connections, scans, dns, http, tls, listening } = report.network;
  const listeners = table(["Address", "Port", "Protocol", "By"], listening, (row) => [
    code(row.address), `${row.port}`, row.proto, processLink(row.process),
  ]);
  return section(
    "Network",
    connections.length ? "" : make("p.faint", "No connection was tried."),
    exchanges("Suricata's alerts", ["Rule", "Destination", "Port"], alerts, (row) => [
      make("div", row.signature, make("div.faint", [`sid ${row.sid}`, row.category].filter(Boolean).join(", "))),
      make("div", host(row.dst), row.encrypted ? make("span.tag", "inside TLS") : ""),
      `${row.dport || ""}`,
    ]),
    exchanges("Scans", ["Targets", "Protocol", "Answered"], scans, ({ dst, dport, targets, proto, answered }) => [
      dst ? `${targets} ports of ${dst}` : `${targets} addresses${dport ? ` on port ${dport}` : ""}`,
      proto,
      `${answered}`,
    ]),
    exchanges("Beacons", ["Destination", "Port", "Protocol", "Every"], beacons, (row) => [
      host(row.name ?? row.dst), `${row.dport || ""}`, row.proto, seconds(row.period),
    ]),
    exchanges("Connections", ["Destination", "Port", "Protocol", "Result", "Bytes out / in"], connections,
      connectionCells),
    exchanges("DNS queries", ["Name", "Type", "Answers"], dns, (row) => [
      host(row.query),
      row.type,
      outcomeOf(row.answers.join(", ") || row.result.replace("answered", "no records"), row.simulated),
    ]),
    exchanges("HTTP", ["Request", "Response", "File"], http, requestCells),
    exchanges("TLS", ["Name", "Handshake", "JA4 and JA3"], tls, (row) => [
      host(row.sni ?? row.dst),
      make("div", short(row.handshake.replace("_", " ")),
        make("div.faint", row.transport === "quic" ? "over QUIC" : row.alert ?? "")),
      make("div", make("div", code(row.ja4)), code(row.ja3)),
    ]),
    ...drawConversations(),
    part("Listening", listening, listeners),
  );
}
