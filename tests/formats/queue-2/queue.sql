BEGIN TRANSACTION;
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, submitter TEXT NOT NULL, created INTEGER NOT NULL
);
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, webhook TEXT NOT NULL, body TEXT NOT NULL, created INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due INTEGER NOT NULL
);
CREATE TABLE history (task INTEGER NOT NULL, time INTEGER NOT NULL, event TEXT NOT NULL, who TEXT, detail TEXT);
INSERT INTO "history" VALUES(1,1798270946783442784,'submitted','tests','{}');
INSERT INTO "history" VALUES(1,1798270946786584989,'started',NULL,'{}');
INSERT INTO "history" VALUES(1,1798270947997054811,'reported',NULL,'{"verdict":"malicious","score":8}');
INSERT INTO "history" VALUES(2,1798270950103265881,'submitted','tests','{}');
CREATE TABLE hunted (
    hunt INTEGER NOT NULL, task INTEGER NOT NULL, found TEXT NOT NULL, PRIMARY KEY (hunt, task)
) WITHOUT ROWID;
CREATE TABLE hunts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, status TEXT NOT NULL DEFAULT 'pending', request TEXT NOT NULL,
    rules TEXT NOT NULL, progress TEXT NOT NULL, reason TEXT, submitter TEXT NOT NULL, created INTEGER NOT NULL
);
CREATE TABLE inputs (key TEXT PRIMARY KEY, task INTEGER NOT NULL, result TEXT, staged INTEGER NOT NULL DEFAULT 0, folder TEXT);
CREATE TABLE litter (id INTEGER PRIMARY KEY AUTOINCREMENT, sha256 TEXT, task INTEGER);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, token TEXT NOT NULL, ends INTEGER NOT NULL);
CREATE TABLE store (url TEXT NOT NULL);
INSERT INTO "store" VALUES('local files');
CREATE TABLE tallies (kind TEXT NOT NULL, name TEXT NOT NULL, value INTEGER NOT NULL, PRIMARY KEY (kind, name));
INSERT INTO "tallies" VALUES('status','pending',1);
INSERT INTO "tallies" VALUES('verdict','',1);
INSERT INTO "tallies" VALUES('total','bytes',229524);
INSERT INTO "tallies" VALUES('ended','pending',0);
INSERT INTO "tallies" VALUES('total','milliseconds',1210);
INSERT INTO "tallies" VALUES('status','running',0);
INSERT INTO "tallies" VALUES('ended','running',0);
INSERT INTO "tallies" VALUES('verdict','malicious',1);
INSERT INTO "tallies" VALUES('status','reported',1);
INSERT INTO "tallies" VALUES('ended','reported',1);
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
, needs TEXT NOT NULL DEFAULT '[]', worker TEXT, edition TEXT);
INSERT INTO "tasks" VALUES(1,'reported',1,'made.sh','b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07',74,NULL,'simulated','{"env":["SAMPLE_IN_TEST_GUEST=1"]}','[{"role":"sample","name":"made.sh","sha256":"b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07","size":74}]','["kept"]','case-1','tests','08d8081f44c230a1d83852b57f2143d86321c21e3cb6f6e93f98ca872de53ea2',NULL,NULL,1798270946783442784,1798270946786584989,1798270947997054811,1,0,1798271007997054811,NULL,NULL,'malicious',8,'completed','POSIX shell script, ASCII text executable','It matches Kept_Rule.',NULL,'07d76f69b92b64cfd0858a03316d932a62f0bbeb329457f9d8796411b6e9fb3b','[{"rule":"Kept_Rule","title":"Kept_Rule","level":"high"}]',229450,0,'["net:simulated","image:auto"]',NULL,NULL);
INSERT INTO "tasks" VALUES(2,'pending',1,'made.sh','b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07',74,NULL,'air-gapped','{"env":["SAMPLE_IN_TEST_GUEST=1"]}','[{"role":"sample","name":"made.sh","sha256":"b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07","size":74}]','[]',NULL,'tests','68cb764f0987169d9f52ff2f16f4c73cd30a93d762395ba1d22b2127269cdf70',NULL,NULL,1798270950103265881,NULL,NULL,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,74,0,'["net:air-gapped","image:auto"]',NULL,NULL);
CREATE TABLE terms (
    term TEXT NOT NULL, task INTEGER NOT NULL, kind TEXT NOT NULL, reported INTEGER NOT NULL,
    PRIMARY KEY (term, task, kind)
) WITHOUT ROWID;
INSERT INTO "terms" VALUES('07d76f69b92b64cfd0858a03316d932a62f0bbeb329457f9d8796411b6e9fb3b',1,'hash',1);
INSERT INTO "terms" VALUES('0e3294fb2752fbabd908112d882043b48ea781ca',1,'hash',1);
INSERT INTO "terms" VALUES('1a23fe36df4385c07ee6ba2d9409fc0a',1,'hash',1);
INSERT INTO "terms" VALUES('49ae93732fcf8d63fe1cce759664982dbd5b23161f007dba8561862adc96d063',1,'hash',1);
INSERT INTO "terms" VALUES('b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07',1,'hash',0);
INSERT INTO "terms" VALUES('b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07',2,'hash',0);
INSERT INTO "terms" VALUES('case-1',1,'reference',0);
INSERT INTO "terms" VALUES('kept',1,'rule',1);
INSERT INTO "terms" VALUES('kept',1,'tag',0);
INSERT INTO "terms" VALUES('kept_rule',1,'rule',1);
INSERT INTO "terms" VALUES('made',1,'name',0);
INSERT INTO "terms" VALUES('made',2,'name',0);
INSERT INTO "terms" VALUES('made.sh',1,'name',0);
INSERT INTO "terms" VALUES('made.sh',2,'name',0);
INSERT INTO "terms" VALUES('rule',1,'rule',1);
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, name TEXT NOT NULL, read_only INTEGER NOT NULL, created INTEGER NOT NULL,
    revoked INTEGER
);
INSERT INTO "tokens" VALUES('c20973553600200a789bf426072f66ece76706ff612da55ced629e1da48a081b','tests',0,1798270944667628010,NULL);
CREATE TABLE uses (sha256 TEXT NOT NULL, task INTEGER NOT NULL, PRIMARY KEY (sha256, task)) WITHOUT ROWID;
INSERT INTO "uses" VALUES('b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07',1);
INSERT INTO "uses" VALUES('b0c228447d6396f29c07cdef842181ba84a4bd281d8625d8cb3ce87e98927e07',2);
CREATE TABLE webhooks (digest TEXT PRIMARY KEY);
CREATE INDEX tasks_in_line ON tasks (priority DESC, id) WHERE status = 'pending';
CREATE INDEX tasks_by_status ON tasks (status);
CREATE INDEX tasks_by_verdict ON tasks (verdict) WHERE verdict IS NOT NULL;
CREATE INDEX tasks_by_batch ON tasks (batch) WHERE batch IS NOT NULL;
CREATE INDEX tasks_by_age ON tasks (ended) WHERE ended IS NOT NULL AND expired = 0;
CREATE UNIQUE INDEX tasks_by_request ON tasks (request_key, submitter) WHERE request_key IS NOT NULL;
CREATE INDEX history_by_task ON history (task);
CREATE INDEX terms_by_task ON terms (task);
CREATE INDEX uses_by_task ON uses (task);
CREATE INDEX inputs_by_task ON inputs (task);
CREATE INDEX inputs_ended ON inputs (task) WHERE result IS NOT NULL;
CREATE INDEX deliveries_in_line ON deliveries (webhook, due);
CREATE INDEX hunts_by_status ON hunts (status);
CREATE INDEX hunted_by_task ON hunted (task);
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
CREATE TRIGGER tally_new AFTER INSERT ON tasks BEGIN
    INSERT INTO tallies VALUES
        ('status', new.status, 1), ('verdict', ifnull(new.verdict, ''), 1), ('total', 'bytes', new.bytes),
        ('ended', new.status, new.ended IS NOT NULL),
        ('total', 'milliseconds', iif(new.status = 'reported', ifnull(new.ended - new.started, 0) / 1000000, 0))
    ON CONFLICT DO UPDATE SET value = value + excluded.value;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tasks',2);
INSERT INTO "sqlite_sequence" VALUES('deliveries',0);
COMMIT;
PRAGMA user_version = 2;
