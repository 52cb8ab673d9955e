// What the API gives, in the parts that the pages read. openapi.yaml has all of it.

interface Session {
  name: string; read_only: boolean; signed_in: boolean; version: string; net: string; allow_full: boolean;
  max_upload: number; role: string;
}

interface Judged {
  verdict: string | null; score: number | null;
}

interface Retry extends Judged {
  task: number; option: string; value: string; status: string;
}

interface Task extends Judged {
  id: number; status: string; name: string; sha256: string | null; size: number; net: string; tags: string[];
  options: Record<string, string | string[]>; priority: number; reference: string | null; submitter: string;
  parent: number | null; batch: number | null; created: string; stage: string | null; reason: string | null;
  waiting_for: string | null; summary: string | null; expired: boolean; distance?: number | null;
  same_behaviour?: boolean; matched?: string[]; retry?: Retry | null; retry_of?: Retry | null;
  files: { role: string; name: string }[]; ruling: (Judged & { by: string; time: string; reason: string }) | null;
  history: {
    time: string; event: string; by: string | null;
    detail: Partial<Judged> & {
      reason?: string; text?: string; task?: number; before?: Judged; after?: Judged; hunt?: number; rules?: string[];
    };
  }[];
}

interface Progress {
  task: Task; more: boolean; comparable?: boolean;
  processes: { id: number; parent: number | null; pid: number; command: string; t: number; running: boolean }[];
}

interface Status {
  problems: string[]; tasks: Record<string, number>; verdicts: Record<string, number>; workers: number;
  hosts: { name: string; slots: number; running: number; offers: string[]; version: string; seen: string; up: boolean }[];
}

interface StoredBatch {
  id: number; name: string; submitter: string; created: string; total: number; ended: number; tasks: Task[];
}

interface Difference {
  kind: string; what: string; outcome?: string; first?: string; second?: string;
}

interface Comparison {
  same: boolean; only_in_first: Difference[]; only_in_second: Difference[]; ended_differently: Difference[];
  first: Judged & { name: string; net: string }; second: Judged & { name: string; net: string };
}

interface Hunt {
  id: number; status: string; reason: string | null; submitter: string; created: string; apply: boolean;
  total: number; searched: number; expired: number; unreadable: number; matched: number; changed: number;
  warnings: string[]; next: number | null; since: string | null; tag: string | null; rules: number;
  withdraw?: string[]; tried?: { title: string }[]; removed?: { title: string }[];
  matches: { task: number; name: string; rules: { title: string }[]; before: Judged; after: Judged }[];
}

interface RuleFile {
  name: string; kind: string; text: string;
}

interface AppliedRule {
  kind: string; rule: string; title: string; level: string; author: string; text: string; matches: number;
  versions: { hunt: number; by: string; created: string }[];
}

/** Where the user was on a page. `inFrame` is what the report in it said of itself. */
interface Place {
  scroll: number; open: boolean[]; focus: string; inFrame?: unknown;
}

/** What a page is given. Its signal is aborted when the user leaves it. */
interface View {
  session: Session; parts: string[]; query: URLSearchParams; signal: AbortSignal; root: HTMLElement;
}

interface Guest {
  id: string; name: string; state: string; net: string; image: string; started: string; expires: string;
  stopped: string | null; checkpoints: string[]; has_screen: boolean;
}

interface LiveReport {
  verdict: { label: string; score: number }; signatures: { title: string }[];
  processes: {
    id: number; parent: number | null; argv: string[]; t: number; exit: number | null; signal: string | null;
  }[];
  network: {
    dns: { t: number; type: string; query: string }[];
    http: { t: number; method: string; url: string; status: number | null }[];
    connections: { t: number; proto: string; dst: string; dport: number; service: string | null }[];
  };
}
