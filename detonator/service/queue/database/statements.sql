-- The queue's statements, in SQL that both databases take. Each follows its name, and may include another by that
-- name in double braces. The rest are in sqlite.sql and postgres.sql.

-- name: ruling
(SELECT CASE WHEN event = 'overruled' THEN detail END FROM history
 WHERE history.task = tasks.id AND event IN ('overruled', 'restored') ORDER BY history.rowid DESC LIMIT 1)

-- name: task columns
tasks.id, status, name, sha256, size, url, type, net, options AS "options:json", files AS "files:json",
tags AS "tags:json", priority, reference, submitter, parent, batch,
created AS "created:date", started AS "started:date", ended AS "ended:date", attempts, stage, reason,
verdict, score, outcome, summary, tlsh, expired AS "expired:flag", {{ruling}} AS "ruling:json",
CASE WHEN status = 'pending' AND due > {{now}} THEN due END AS "retry_at:date", {{unmet}} AS "unmet:json",
CASE WHEN status = 'pending' THEN (
    SELECT count(*) FROM (
        SELECT 1 FROM tasks AS other INDEXED BY tasks_in_line
        WHERE other.status = 'pending' AND other.priority > tasks.priority
        UNION ALL
        SELECT 1 FROM tasks AS other INDEXED BY tasks_in_line
        WHERE other.status = 'pending' AND other.priority = tasks.priority AND other.id < tasks.id
        LIMIT 100) AS earlier)
END AS ahead

-- name: task
SELECT {{task columns}} FROM tasks WHERE id = ?1;

-- name: task state
SELECT status, attempts, failures, verdict, score, sha256, behaviour, tlsh, rules AS "rules:json", edition,
       needs AS "needs:json", {{ruling}} AS "ruling:json"
FROM tasks WHERE id = ?1;

-- name: history
SELECT time AS "time:date", event, who AS "by", detail AS "detail:json" FROM history WHERE task = ?1 ORDER BY rowid;

-- name: add history
INSERT INTO history (task, time, event, who, detail) VALUES (?1, ?2, ?3, ?4, ?5);

-- name: add task
INSERT INTO tasks (priority, name, sha256, size, url, net, options, files, tags, reference, submitter, request_key,
                   parent, batch, created, bytes, needs)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, nullif(?13, 0), nullif(?14, 0), ?15, ?16, ?17)
RETURNING id;

-- name: store
SELECT url FROM store;

-- name: add store
INSERT INTO store VALUES (?1);

-- name: earlier request
SELECT id, batch, sha256 FROM tasks WHERE request_key = ?1 AND submitter = ?2;

-- name: add use
INSERT INTO uses VALUES (?1, ?2) ON CONFLICT DO NOTHING;

-- name: add terms
INSERT INTO terms SELECT value ->> 1, CAST(?2 AS bigint), value ->> 0, CAST(?3 AS bigint) FROM {{items}} WHERE true
ON CONFLICT DO NOTHING;

-- name: drop terms
DELETE FROM terms WHERE task = ?1 AND reported >= ?2;

-- name: end task
UPDATE tasks SET status = ?2, reason = ?3, ended = ?4, stage = NULL WHERE id = ?1;

-- name: judge task
UPDATE tasks SET verdict = ?2, score = ?3, outcome = ?4, type = ?5, summary = ?6, tlsh = nullif(?7, ''),
                 behaviour = nullif(?8, ''), rules = ?9, bytes = bytes + ?10, edition = coalesce(?11, edition)
WHERE id = ?1;

-- name: set verdict
UPDATE tasks SET verdict = ?2, score = ?3 WHERE id = ?1;

-- Leases

-- name: lapsed
SELECT id FROM tasks WHERE status = 'running' AND due <= ?1 {{unclaimed}};

-- name: held
SELECT id FROM tasks WHERE status = 'running' AND (?1 IS NULL OR worker = ?1) {{unclaimed}};

-- They change no table, and every version works with or without them, so they need no new format.
-- name: index by submitter
CREATE INDEX IF NOT EXISTS tasks_by_submitter ON tasks (status, submitter, priority DESC, id) WHERE status = 'pending';

-- name: index of expired
CREATE INDEX IF NOT EXISTS tasks_expired ON tasks (ended) WHERE expired = 1;

-- It steps from one name to the next, so its time does not follow the number of tasks.
-- name: waiting submitters
WITH RECURSIVE waiting (who) AS (
    SELECT min(submitter) FROM tasks WHERE status = 'pending'
    UNION ALL
    SELECT (SELECT min(submitter) FROM tasks WHERE status = 'pending' AND submitter > who) FROM waiting
    WHERE who IS NOT NULL)
SELECT who AS submitter, (SELECT max(priority) FROM tasks WHERE status = 'pending' AND submitter = who) AS top
FROM waiting WHERE who IS NOT NULL;

-- In milliseconds. A task that has only just started counts for a second, so that two workers choose differently.
-- name: recent use
SELECT submitter, CAST(sum(used) / 1000000 AS bigint) AS used FROM (
    SELECT submitter, ?1 - started + 1000000000 AS used FROM tasks INDEXED BY tasks_by_status WHERE status = 'running'
    UNION ALL
    SELECT * FROM (SELECT submitter, ended - coalesce(started, ended) + 1000000 FROM tasks INDEXED BY tasks_by_age
                   WHERE ended IS NOT NULL AND expired = 0 ORDER BY ended DESC LIMIT 100) AS latest) AS each_use
GROUP BY submitter;

-- name: next in line
SELECT id FROM tasks WHERE status = 'pending' AND submitter = ?3 AND due <= ?1 AND (?2 IS NULL OR {{is offered}})
ORDER BY priority DESC, id LIMIT 1 {{unclaimed}};

-- name: count waiting
SELECT count(*) AS total FROM tasks WHERE status = 'pending' AND submitter = ?1;

-- name: add reusable
INSERT INTO terms VALUES (?1, ?2, 'reuse', 0) ON CONFLICT DO NOTHING;

-- name: reusable
SELECT id, edition FROM {{terms and tasks}}
WHERE term = ?1 AND kind = 'reuse' AND ended >= ?2 AND expired = 0 AND verdict <> 'inconclusive' ORDER BY task DESC LIMIT 1;

-- name: claim
UPDATE tasks SET status = 'running', attempts = attempts + 1, started = ?2, due = ?3, stage = 'starting', reason = NULL,
                 worker = ?4
WHERE id = ?1;

-- name: renew
UPDATE tasks SET due = ?3, stage = coalesce(?4, stage) WHERE id = ?1 AND attempts = ?2 AND status = 'running' RETURNING id;

-- name: add bytes
UPDATE tasks SET bytes = bytes + ?2 WHERE id = ?1;

-- name: set needs
UPDATE tasks SET needs = ?2 WHERE id = ?1;

-- name: put back
UPDATE tasks SET status = 'pending', reason = ?2, failures = failures + ?3, due = ?4, stage = NULL, started = NULL
WHERE id = ?1;

-- Lists: ?1 before, ?2 limit, ?3 offset, ?4 status, ?5 verdict, ?6 batch, ?7 tag, ?8 since, ?9 term, ?10 its kind

-- name: filters
(?4 IS NULL OR status = ?4) AND (?5 IS NULL OR verdict = ?5) AND (?6 = 0 OR batch = ?6)
AND (?7 IS NULL OR EXISTS (SELECT 1 FROM terms AS t WHERE t.term = ?7 AND t.task = tasks.id AND t.kind = 'tag'))
AND coalesce(started, created) >= ?8

-- name: page
id < ?1 AND {{filters}} ORDER BY id DESC LIMIT ?2 OFFSET ?3

-- name: list
SELECT {{task columns}} FROM tasks WHERE {{page}};

-- name: list by status
SELECT {{task columns}} FROM tasks INDEXED BY tasks_by_status WHERE status = ?4 AND {{page}};

-- name: list by verdict
SELECT {{task columns}} FROM tasks INDEXED BY tasks_by_verdict WHERE verdict = ?5 AND {{page}};

-- name: list by batch
SELECT {{task columns}} FROM tasks INDEXED BY tasks_by_batch WHERE batch = ?6 AND {{page}};

-- name: found
task < ?1 AND (kind = ?10 OR ?10 IS NULL AND kind <> 'likeness') AND {{filters}} {{by task}} LIMIT ?2 OFFSET ?3

-- name: list by term
SELECT {{task columns}}, {{kinds}} AS "matched:json" FROM {{terms and tasks}} WHERE term = ?9 AND {{found}};

-- name: list by prefix
SELECT {{task columns}}, {{kinds}} AS "matched:json" FROM {{terms and tasks}}
WHERE term >= ?9 AND term < ?9 || {{last letter}} AND {{found}};

-- name: has term
SELECT 1 AS found FROM terms WHERE term = ?1 AND task = ?2 LIMIT 1;

-- name: count matches
SELECT count(*) AS total FROM terms WHERE term = ?1 AND kind = 'rule';

-- name: count
SELECT count(*) AS total FROM tasks INDEXED BY tasks_by_status WHERE status = ?4 AND {{filters}};

-- name: alike
SELECT id, sha256, tlsh, behaviour FROM {{terms and tasks}}
WHERE term = ?1 AND kind = ?2 ORDER BY task DESC LIMIT ?3;

-- Batches

-- name: add batch
INSERT INTO batches (name, submitter, created) VALUES (?1, ?2, ?3) RETURNING id;

-- name: batches
SELECT id, name, submitter, created AS "created:date",
       (SELECT count(*) FROM tasks WHERE batch = batches.id) AS total,
       (SELECT count(ended) FROM tasks WHERE batch = batches.id) AS ended
FROM batches WHERE id < ?1 ORDER BY id DESC LIMIT ?2;

-- name: drop empty batch
DELETE FROM batches WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM tasks WHERE batch = ?1);

-- Deleting and retention

-- name: litter sample
INSERT INTO litter (sha256) VALUES (?1);

-- name: litter samples
INSERT INTO litter (sha256) SELECT sha256 FROM uses WHERE task = ?1;

-- name: litter folder
INSERT INTO litter (task) VALUES (?1);

-- name: drop uses
DELETE FROM uses WHERE task = ?1;

-- name: drop history
DELETE FROM history WHERE task = ?1;

-- name: drop hunted
DELETE FROM hunted WHERE task = ?1;

-- name: drop task
DELETE FROM tasks WHERE id = ?1 RETURNING batch;

-- name: oldest kept
SELECT id FROM tasks INDEXED BY tasks_by_age
WHERE ended IS NOT NULL AND expired = 0
  AND ended < CASE WHEN (SELECT coalesce(sum(value), 0) FROM tallies WHERE kind = 'total' AND name = 'bytes') > ?2
                   THEN 9000000000000000000 ELSE ?1 END
  AND NOT EXISTS (SELECT 1 FROM inputs WHERE task = tasks.id)
ORDER BY ended LIMIT 1 {{unclaimed}};

-- name: expire
UPDATE tasks SET expired = 1, bytes = 0 WHERE id = ?1;

-- name: oldest expired
SELECT id FROM tasks WHERE expired = 1 AND ended < ?1 ORDER BY ended LIMIT 1;

-- Applied hunts say where each rule came from, so as many are kept as are listed.
-- name: oldest hunt
SELECT id FROM hunts WHERE created < ?1 AND status NOT IN ('pending', 'running')
  AND id NOT IN (SELECT id FROM hunts WHERE request LIKE '%"apply":true%' ORDER BY id DESC LIMIT ?2)
ORDER BY id LIMIT 1;

-- name: drop matches
DELETE FROM hunted WHERE hunt = ?1;

-- name: drop hunt
DELETE FROM hunts WHERE id = ?1;

-- With no token at all, the next start would make a first one.
-- name: drop old tokens
DELETE FROM tokens WHERE revoked < ?1 AND created < (SELECT max(created) FROM tokens);

-- name: needs of the waiting
SELECT needs AS "needs:json", count(*) AS total FROM (
    SELECT needs FROM tasks INDEXED BY tasks_by_status WHERE status = 'running'
    UNION ALL
    SELECT * FROM (SELECT needs FROM tasks INDEXED BY tasks_in_line WHERE status = 'pending' LIMIT 20000) AS some_waiting) AS active
GROUP BY needs ORDER BY total DESC LIMIT 100;

-- name: litter
SELECT id, sha256, task FROM litter ORDER BY id LIMIT 100;

-- name: keeps files
SELECT 1 AS kept FROM tasks WHERE id = ?1 AND expired = 0;

-- name: is used
SELECT 1 AS used FROM uses WHERE sha256 = ?1 LIMIT 1;

-- name: drop litter
DELETE FROM litter WHERE id = ?1;

-- name: tallies
SELECT kind, name, CAST(sum(value) AS bigint) AS value FROM tallies WHERE name <> '' GROUP BY kind, name
UNION ALL SELECT 'total', 'deliveries', count(*) FROM deliveries JOIN webhooks ON digest = webhook
UNION ALL SELECT 'total', 'oldest_pending',
                 (SELECT created FROM tasks INDEXED BY tasks_by_status WHERE status = 'pending' ORDER BY id LIMIT 1);

-- The watched folder

-- name: add input
INSERT INTO inputs (key, task, folder) VALUES (?1, ?2, ?3);

-- name: input
SELECT task FROM inputs WHERE key = ?1;

-- name: end input
UPDATE inputs SET result = ?2 WHERE task = ?1;

-- name: ended inputs
SELECT key, result AS "result:json", staged AS "staged:flag" FROM inputs INDEXED BY inputs_ended
WHERE result IS NOT NULL AND task > ?1 AND coalesce(folder = ?2, TRUE) ORDER BY task LIMIT 100;

-- name: stage input
UPDATE inputs SET staged = 1 WHERE key = ?1;

-- name: drop input
DELETE FROM inputs WHERE key = ?1;

-- Webhooks

-- name: drop webhooks
DELETE FROM webhooks;

-- name: add webhook
INSERT INTO webhooks VALUES (?1) ON CONFLICT DO NOTHING;

-- name: drop stale deliveries
DELETE FROM deliveries WHERE created < ?1 AND webhook NOT IN (SELECT digest FROM webhooks);

-- name: add deliveries
INSERT INTO deliveries (webhook, body, created, due) SELECT digest, ?1, ?2, ?2 FROM webhooks;

-- name: next delivery
SELECT id, body, created, attempts FROM deliveries WHERE webhook = ?1 AND due <= ?2 ORDER BY due LIMIT 1;

-- name: put off delivery
UPDATE deliveries SET attempts = attempts + 1, due = ?2 WHERE id = ?1;

-- name: drop delivery
DELETE FROM deliveries WHERE id = ?1;

-- Tokens

-- name: tokens
SELECT name, read_only AS "read_only:flag", created AS "created:date", revoked AS "revoked:date"
FROM tokens ORDER BY created;

-- name: add token
INSERT INTO tokens SELECT ?1, ?2, ?3, ?4, NULL
WHERE NOT EXISTS (SELECT 1 FROM tokens WHERE name = ?2 AND revoked IS NULL) RETURNING name;

-- name: revoke token
UPDATE tokens SET revoked = ?2 WHERE name = ?1 AND revoked IS NULL RETURNING name;

-- name: token
SELECT name, read_only AS "read_only:flag" FROM tokens WHERE digest = ?1 AND revoked IS NULL;

-- name: session
SELECT name, read_only AS "read_only:flag" FROM sessions JOIN tokens ON tokens.digest = token
WHERE sessions.digest = ?1 AND ends > ?2 AND revoked IS NULL;

-- A person's session has {name, read_only, role} where another has its token's digest.
-- name: person
SELECT token AS "person:json" FROM sessions WHERE digest = ?1 AND ends > ?2 AND token LIKE '{%';

-- name: add session
INSERT INTO sessions VALUES (?1, ?2, ?3);

-- name: drop sessions
DELETE FROM sessions WHERE digest = ?1 OR ends <= ?2;

-- Hunts

-- name: add hunt
INSERT INTO hunts (request, rules, progress, submitter, created, status) VALUES (?1, ?2, ?3, ?4, ?5, ?6) RETURNING id;

-- name: hunt columns
id, status, reason, submitter, created AS "created:date", request AS "request:json", progress AS "progress:json"

-- name: hunts
SELECT {{hunt columns}} FROM hunts WHERE id < ?1 ORDER BY id DESC LIMIT ?2;

-- name: applied hunts
SELECT {{hunt columns}} FROM hunts WHERE request LIKE '%"apply":true%' ORDER BY id DESC LIMIT ?1;

-- name: hunt rules
SELECT request AS "request:json", rules AS "rules:json" FROM hunts WHERE id = ?1;

-- name: next hunt
SELECT {{hunt columns}}, rules AS "rules:json" FROM hunts WHERE status IN ('pending', 'running') ORDER BY id LIMIT 1;

-- name: advance hunt
UPDATE hunts SET status = ?2, progress = coalesce(?3, progress), reason = ?4
WHERE id = ?1 AND status IN ('pending', 'running') RETURNING id;

-- name: record hunt
UPDATE hunts SET progress = ?2 WHERE id = ?1;

-- name: add hunted
INSERT INTO hunted SELECT ?1, id, ?3 FROM tasks WHERE id = ?2
ON CONFLICT (hunt, task) DO UPDATE SET found = excluded.found;

-- name: hunted
SELECT found AS "found:json" FROM hunted WHERE hunt = ?1 AND task < ?2 ORDER BY task DESC LIMIT ?3;

-- Copying to another queue. ?1 is a task, or the last number of the page before.

-- name: task numbers
SELECT id, created FROM tasks WHERE id > ?1 ORDER BY id LIMIT 500;

-- name: whole tasks
SELECT * FROM tasks WHERE id = ?1;

-- name: whole history
SELECT task, time, event, who, detail FROM history WHERE task = ?1 ORDER BY rowid;

-- name: whole terms
SELECT * FROM terms WHERE task = ?1;

-- name: whole uses
SELECT * FROM uses WHERE task = ?1;

-- name: whole hunted
SELECT * FROM hunted WHERE task = ?1;

-- name: whole inputs
SELECT * FROM inputs;

-- name: whole batches
SELECT * FROM batches;

-- name: whole hunts
SELECT * FROM hunts;

-- name: whole tokens
SELECT * FROM tokens;

-- name: whole deliveries
SELECT webhook, body, created, attempts, due FROM deliveries ORDER BY id;
