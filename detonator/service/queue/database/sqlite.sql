-- SQLite's part of the statements; see statements.sql.

-- name: format
PRAGMA user_version;

-- name: now
(unixepoch() * 1000000000)

-- name: unclaimed
-- name: unmet
NULL

-- name: is offered
NOT EXISTS (SELECT 1 FROM json_each(needs) WHERE value NOT IN (SELECT value FROM json_each(?2)))

-- name: terms and tasks
terms NOT INDEXED CROSS JOIN tasks ON tasks.id = task

-- name: items
json_each(?1)

-- name: kinds
json_group_array(DISTINCT kind)

-- name: by task
GROUP BY task ORDER BY task DESC

-- name: last letter
x'ff'

-- name: start numbers
INSERT INTO sqlite_sequence SELECT ?1, 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = ?1);

-- name: raise numbers
UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1;

-- name: lock
SELECT 1;

-- name: lock shared
SELECT 1;

-- name: lock task
SELECT 1;
