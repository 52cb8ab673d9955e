-- PostgreSQL's part of the statements; see statements.sql.

-- name: format
SELECT coalesce(obj_description(to_regclass('tasks'), 'pg_class'), '0')::bigint AS user_version;

-- name: now
(extract(epoch FROM now()) * 1e9)::bigint

-- name: unclaimed
FOR UPDATE SKIP LOCKED

-- name: unmet
CASE WHEN status = 'pending'
    AND NOT EXISTS (SELECT 1 FROM workers WHERE expires > {{now}} AND offers::jsonb @> needs::jsonb) THEN needs END

-- name: is offered
needs::jsonb <@ ?2::jsonb

-- name: terms and tasks
terms JOIN tasks ON tasks.id = task

-- name: items
json_array_elements(?1::json)

-- name: kinds
json_agg(DISTINCT kind)

-- name: by task
GROUP BY tasks.id ORDER BY tasks.id DESC

-- name: last letter
chr(1114111)

-- name: start numbers
SELECT 1;

-- name: raise numbers
SELECT setval(numbers, ?2) FROM CAST(pg_get_serial_sequence(?1, 'id') AS regclass) AS numbers
WHERE ?2 > coalesce(pg_sequence_last_value(numbers), 0);

-- name: key
hashtextextended(current_schema() || ' ' || ?1, 0)

-- name: lock
SELECT pg_advisory_xact_lock({{key}});

-- name: lock shared
SELECT pg_advisory_xact_lock_shared({{key}});

-- name: lock task
SELECT 1 FROM tasks WHERE id = ?1 FOR UPDATE;

-- What only a shared queue needs

-- name: lead
SELECT pg_try_advisory_lock({{key}})::int AS "leads:flag";

-- name: fold tallies
WITH gone AS (DELETE FROM tallies WHERE (SELECT count(*) FROM tallies) > 200 RETURNING *)
INSERT INTO tallies SELECT kind, name, sum(value) FROM gone GROUP BY kind, name;

-- name: enlist
INSERT INTO workers VALUES (?1, ?2, ?3, ?4, {{now}}, {{now}} + ?5) ON CONFLICT (name) DO UPDATE
SET slots = ?2, offers = ?3, version = ?4, seen = excluded.seen, expires = excluded.expires;

-- name: drop workers
DELETE FROM workers WHERE name IN (SELECT name FROM workers WHERE name = ?1 OR expires < ?2 {{unclaimed}});

-- name: workers
SELECT name, slots, (SELECT count(*) FROM tasks WHERE status = 'running' AND worker = workers.name) AS running,
       offers AS "offers:json", version, seen AS "seen:date", (expires > {{now}})::int AS "up:flag"
FROM workers ORDER BY name LIMIT 10000;
