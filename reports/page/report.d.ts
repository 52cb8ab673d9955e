// The parts of report.json and batch.json that the pages read.

type Content = Node | string;

interface Process {
  phase?: string;
  id: number; parent: number | null; cause: string; pid: number; user: string; exe: string; memfd: boolean;
  deleted: boolean; input_socket: boolean; argv: string[]; exit: number | null; signal: string | null; t: number;
  command_line?: string; decoded?: string; emulator?: string;
}

interface FileUse {
  path: string; ops: string[]; failed: string[]; errors: string[]; processes: number[]; t: number; changed: boolean;
  to?: string; from?: string; target?: string; mode?: string; folder?: boolean; attribute?: string; diff?: string;
  decoy?: boolean;
}

interface Elf {
  machine: string; bits: number; type: string; interpreter: string | null; libraries: string[]; imports: string[];
  cut_off: boolean; sections_damaged: boolean;
}

interface Pe {
  machine: string; bits: number; type: string; dotnet: boolean; linked: string; imports: string[]; exports: string[];
  overlay_bytes: number; cut_off: boolean; imphash: string | null; signed: boolean; signer: string | null;
  sections: { name: string; size: number; stored: number; rights: string; entropy: number }[];
  version?: Record<string, string>;
  assembly?: Record<"types" | "user_strings" | "resources" | "references" | "imports", string[]> | null;
}

interface Act {
  process: number; t: number;
}

interface WindowsActs {
  services: (Act & { name: string; command: string | null; start: string | null; driver: boolean })[];
  tasks: (Act & { name: string; command: string | null; schedule: string | null })[];
  mutexes: (Act & { name: string; created: boolean })[];
  windows: (Act & { title: string })[];
  screenshots: (Act & { png: string })[];
  messages: string[];
  pressed?: (Act & { name: string })[];
  pipes?: (Act & { name: string })[];
  libraries?: (Act & { name: string })[];
  injections?: (Act & {
    technique: string; target: number | null; target_name: string | null; steps: string[]; bytes: number;
  })[];
  calls?: ApiCall[];
}

interface ApiCall extends Act {
  category: string; name: string; arguments: Record<string, string>; result: string | null; count: number;
}

interface ChainStep {
  parent: number | null; kind: string; how: string; name: string; ref: string | null; folder: string | null;
  picture: string | null; verdict: string | null; level: string | null;
}

interface Imitation {
  imitates: string | null;
}

interface Mail extends Imitation {
  from: string | null; from_name: string | null; reply_to: string | null; to: string[]; subject: string | null;
  date: string | null; spf: string | null; dkim: string | null; dmarc: string | null;
  received: { from: string | null; address: string | null; by: string | null; date: string | null }[];
}

interface WebForm {
  action: string | null; method: string | null; fields: string[];
}

interface Reading {
  name: string; format: string; title: string | null; pages: number | null; password: string | null; text: string;
  mail: Mail | null; forms: WebForm[]; qr_codes: string[]; unread: string[]; pictures: string[];
  active: { kind: string; name: string; text: string; cut: boolean }[];
  links: (Imitation & {
    url: string; text: string | null; how: string; wrapped: string | null; followed: boolean; shown_site: string | null;
  })[];
}

interface Visit {
  redirects: { url: string; how: string; status: number | null; simulated: boolean }[];
  pages: { url: string; title: string; text: string; forms: WebForm[]; screenshot: string | null }[];
  steps: { what: string; name: string | null; url: string | null; text: string | null; t: number }[];
  bait_sent: { receiver: string; url: string; encoding: string | null }[];
  clipboard: { text: string | null }[];
  downloads: { name: string; how: string; url: string | null; sha256: string; simulated: boolean }[];
  requests: {
    method: string; url: string; type: string; status: number | null; error: string | null; body: string | null;
    simulated: boolean; t: number;
  }[];
}

interface MacroRun {
  macros: string[]; commands: string[]; urls: string[]; files: string[]; picture: string | null;
  calls: { name: string; arguments: string }[];
}

interface Exchange {
  dst: string; dport: number; process: number | null; t: number; encrypted: boolean; simulated: boolean; count: number;
}

interface Connection extends Omit<Exchange, "encrypted"> {
  proto: string; name: string | null; service: string | null; result: string; scan: boolean; bytes_sent: number;
  bytes_received: number; sent: string; received: string; t_last: number;
}

interface Login extends Exchange {
  host: string; user: string | null; password: string | null;
}

interface WebRequest extends Exchange {
  method: string; url: string; headers: string[]; body: string; body_size: number; status: number | null;
  response: { headers: string[]; size: number; sha256: string | null } | null;
}

interface Network {
  connections: Connection[];
  beacons: {
    proto: string; dst: string; dport: number; name: string | null; count: number; period: number;
    process: number | null; t: number;
  }[];
  scans: {
    proto: string; dst: string | null; dport: number | null; targets: number; answered: number;
    process: number | null; t: number;
  }[];
  dns: (Exchange & { query: string; type: string; result: string; answers: string[] })[];
  http: WebRequest[];
  tls: (Exchange & {
    transport: string; sni: string | null; ja3: string; ja4: string; handshake: string; alert: string | null;
    streams: { sent: string | null; received: string | null }[];
  })[];
  mail: (Login & {
    from: string | null; to: string[]; subject: string | null; body: string;
    attachments: { name: string; sha256: string | null }[];
  })[];
  irc: (Login & { nick: string | null; channels: string[]; sent: string[]; received: string[] })[];
  ftp: (Login & { commands: string[] })[];
  alerts: (Exchange & { sid: number; signature: string; category: string })[];
  websockets: (Exchange & { url: string; sent: WebMessage[]; received: WebMessage[] })[];
  logins: (Login & { service: string; key: string | null; commands: string[] })[];
  listening: { proto: string; address: string; port: number; process: number }[];
}

interface PackageStep {
  phase: string; title: string; process: number | null;
}

interface Evidence {
  phase?: string | null;
  text: string; process: number | null; t: number | null; ref: string | null;
}

interface Signature {
  id: string; name: string; title: string; description: string; level: string; author: string; attack: string[];
  tactics: string[]; count: number; incidental: boolean; points: number; evidence: Evidence[];
}

interface Script extends Act {
  language: string; source: string; path: string | null; layer: number; parent: number | null;
  encoding: string | null; sha256: string; size: number; cut: boolean; text: string;
}

interface Member {
  path: string; size: number; type: string; treatment: string; verdict: string | null; folder: string | null;
  findings?: { browser?: Visit; office?: MacroRun; verdict: { summary: string[] } };
}

interface Indicator {
  type: string; value: string; role: string; actionable: boolean; evidence: Evidence[];
}

/** One row of the timeline and of the list of events. */
interface Happening {
  kind: string; t: number; text: string; process: number | null; ref: string; level?: string;
}

interface BatchSample {
  name: string; path: string; sha256: string | null; verdict_changed: boolean; differences_omitted: number;
  modes: Record<string, {
    comparable: boolean; reason: string; stable: boolean; verdict?: string; score?: number; folder?: string;
    repeats: number; unsteady?: { kind: string; what: string; outcome: string; seen: number }[];
  }>;
  differences: { kind: string; what: string; outcomes: Record<string, string> }[];
}

interface Batch {
  modes: string[]; repeat: number; samples: BatchSample[];
}

interface RunReport {
  package?: {
    kind: string; name: string; version: string; steps: PackageStep[];
    requests: { parameters: string; fixed: string; reached: string | null; process: number | null }[];
  } | null;
  dependencies?: { name: string; version: string; source: string }[];
  chain: ChainStep[]; mail: Mail | null; documents: Reading[]; browser: Visit | null; office: MacroRun | null;
  sample: {
    name: string; size: number; type: string; md5: string; sha1: string; sha256: string; adapted: string[];
    entry: string | null;
    members: Member[];
  };
  run: {
    engine: string; image: { name: string; digest: string }; net: string; outcome: string; reason: string;
    exit_code: number | null; signal: string | null; stdout: string; stderr: string; date: string;
    guest_seconds: number; wall_seconds: number; skips: number; skipped_seconds: number; truncated: string[];
    machine?: { profile: string; cpus: number; memory_mib: number; seed: number }; reboots?: number[];
    live?: {
      acts: { time: number; act: string; text: string; as_sample: boolean }[];
      commands: { time: number; command: string }[];
    };
  };
  verdict: {
    label: string; score: number; family: string | null; caveats: string[]; summary: string[];
    chains: { title: string; subject: string; findings: string[] }[];
    contributions: { title: string; level: string; tactic: string; points: number; ref: string }[];
  };
  signatures: Signature[];
  attack: { technique: string; name: string | null; tactics: string[]; level: string; findings: string[] }[];
  scripts: Script[];
  leaks: {
    path: string; kind: string; destination: string; channel: string; encoding: string | null; process: number | null;
  }[];
  configs: { family: string; extractor: string; target: string; where: string; config: Record<string, unknown> }[];
  iocs: Indicator[];
  processes: Process[];
  files: FileUse[];
  persistence: {
    kind: string; path: string; fired: boolean; command?: string; survived?: boolean; fired_after_reboot?: boolean;
  }[];
  registry: (Act & {
    key: string; name: string | null; op: string; value: string | null; type: string | null; error: string | null;
  })[];
  windows: WindowsActs | null;
  network: Network;
  actions: { action: string; detail: string; error: string | null; process: number; count: number; t: number }[];
  missing_programs: string[];
  dropped: {
    sha256: string; size: number; type: string; paths: string[]; process: number; simulated: boolean;
    in_memory?: "assembly" | "image" | "file";
    transfers: { direction: string; url: string }[];
  }[];
  memory: { sha256: string; size: number; process: number; t: number }[];
  static: {
    tlsh: string | null; ssdeep: string | null; entropy: number; strings: string[]; elf: Elf | null; pe: Pe | null;
    bundled?: string[]; commands: { text: string; decoded: boolean }[]; urls: string[];
  };
  yara: {
    rule: string; level: string; description: string; author: string; where: string; target: string;
    tags: string[]; meta: Record<string, string>; strings?: { name: string; offset: number; text: string }[];
  }[];
}

interface WebMessage {
  type: string;
  size: number;
  text: string;
}
