-- Times are nanoseconds since 1970. Texts are escaped as in report.json.

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    status TEXT NOT NULL DEFAULT 'pending',
    priority INTEGER NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT,
    size INTEGER NOT NULL,
    url TEXT,
    net TEXT NOT NULL,
    options TEXT NOT NULL,  -- these three are JSON
    files TEXT NOT NULL,
    tags TEXT NOT NULL,
    reference TEXT,
    submitter TEXT NOT NULL,
    request_key TEXT,       -- lets a caller repeat a request whose answer it lost
    parent INTEGER,         -- the task that this one re-runs
    batch INTEGER,
    created INTEGER NOT NULL,
    started INTEGER,
    ended INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,  -- the latest one's number is its lease
    failures INTEGER NOT NULL DEFAULT 0,
    due INTEGER NOT NULL DEFAULT 0,       -- pending: its earliest start; running: the end of its lease
    stage TEXT,
    reason TEXT,
    verdict TEXT,
    score INTEGER,
    outcome TEXT,
    type TEXT,
    summary TEXT,
    tlsh TEXT,
    behaviour TEXT,
    rules TEXT,             -- JSON
    bytes INTEGER NOT NULL,
    expired INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX tasks_in_line ON tasks (priority DESC, id) WHERE status = 'pending';
CREATE INDEX tasks_by_status ON tasks (status);
CREATE INDEX tasks_by_verdict ON tasks (verdict) WHERE verdict IS NOT NULL;
CREATE INDEX tasks_by_batch ON tasks (batch) WHERE batch IS NOT NULL;
CREATE INDEX tasks_by_age ON tasks (ended) WHERE ended IS NOT NULL AND expired = 0;
CREATE UNIQUE INDEX tasks_by_request ON tasks (request_key, submitter) WHERE request_key IS NOT NULL;

CREATE TABLE history (task INTEGER NOT NULL, time INTEGER NOT NULL, event TEXT NOT NULL, who TEXT, detail TEXT);
CREATE INDEX history_by_task ON history (task);

-- What a task is found by. `reported` marks the terms that came from its report.
CREATE TABLE terms (
    term TEXT NOT NULL, task INTEGER NOT NULL, kind TEXT NOT NULL, reported INTEGER NOT NULL,
    PRIMARY KEY (term, task, kind)
) WITHOUT ROWID;
CREATE INDEX terms_by_task ON terms (task);

-- Which stored samples each task needs, and what is left to remove from the disk: a sample or a task's folder.
CREATE TABLE uses (sha256 TEXT NOT NULL, task INTEGER NOT NULL, PRIMARY KEY (sha256, task)) WITHOUT ROWID;
CREATE INDEX uses_by_task ON uses (task);
CREATE TABLE litter (id INTEGER PRIMARY KEY AUTOINCREMENT, sha256 TEXT, task INTEGER);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, submitter TEXT NOT NULL, created INTEGER NOT NULL
);

-- A file from the watched folder, until its result is in the outbox. It outlives a deleted task.
CREATE TABLE inputs (key TEXT PRIMARY KEY, task INTEGER NOT NULL, result TEXT, staged INTEGER NOT NULL DEFAULT 0);
CREATE INDEX inputs_by_task ON inputs (task);
CREATE INDEX inputs_ended ON inputs (task) WHERE result IS NOT NULL;

-- A webhook is known by the SHA-256 of its URL, which may hold a secret.
CREATE TABLE webhooks (digest TEXT PRIMARY KEY);
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, webhook TEXT NOT NULL, body TEXT NOT NULL, created INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due INTEGER NOT NULL
);
CREATE INDEX deliveries_in_line ON deliveries (webhook, due);

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, name TEXT NOT NULL, read_only INTEGER NOT NULL, created INTEGER NOT NULL,
    revoked INTEGER
);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, token TEXT NOT NULL, ends INTEGER NOT NULL);

-- `request`, `rules`, `progress` and `found` are JSON.
CREATE TABLE hunts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, status TEXT NOT NULL DEFAULT 'pending', request TEXT NOT NULL,
    rules TEXT NOT NULL, progress TEXT NOT NULL, reason TEXT, submitter TEXT NOT NULL, created INTEGER NOT NULL
);
CREATE INDEX hunts_by_status ON hunts (status);
CREATE TABLE hunted (
    hunt INTEGER NOT NULL, task INTEGER NOT NULL, found TEXT NOT NULL, PRIMARY KEY (hunt, task)
) WITHOUT ROWID;
CREATE INDEX hunted_by_task ON hunted (task);

-- Sums that would otherwise take a pass over every task.
CREATE TABLE tallies (kind TEXT NOT NULL, name TEXT NOT NULL, value INTEGER NOT NULL, PRIMARY KEY (kind, name));

CREATE TRIGGER tally_new AFTER INSERT ON tasks BEGIN
    INSERT INTO tallies VALUES ('status', new.status, 1), ('total', 'bytes', new.bytes)
    ON CONFLICT DO UPDATE SET value = value + excluded.value;
END;
CREATE TRIGGER tally_changed AFTER UPDATE OF status, verdict, bytes ON tasks BEGIN
    INSERT INTO tallies VALUES
        ('status', old.status, -1), ('status', new.status, 1),
        ('verdict', ifnull(old.verdict, ''), -1), ('verdict', ifnull(new.verdict, ''), 1),
        ('total', 'bytes', new.bytes - old.bytes),
        ('ended', new.status, old.ended IS NULL AND new.ended IS NOT NULL),
        ('total', 'milliseconds',
         iif(old.ended IS NULL AND new.status = 'reported', ifnull(new.ended - new.started, 0) / 1000000, 0))
    ON CONFLICT DO UPDATE SET value = value + excluded.value;
END;
CREATE TRIGGER tally_gone AFTER DELETE ON tasks BEGIN
    INSERT INTO tallies VALUES
        ('status', old.status, -1), ('verdict', ifnull(old.verdict, ''), -1), ('total', 'bytes', -old.bytes)
    ON CONFLICT DO UPDATE SET value = value + excluded.value;
END;

PRAGMA user_version = 1;
