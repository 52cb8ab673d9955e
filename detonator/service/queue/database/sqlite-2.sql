-- `needs` is a JSON list of what a worker must offer. `edition` names the list of the run's files in a bucket.
ALTER TABLE tasks ADD needs TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD worker TEXT;
ALTER TABLE tasks ADD edition TEXT;
UPDATE tasks SET needs = json_array('net:' || net) WHERE ended IS NULL;

-- The SHA-256 of the watched folder's path, where there may be several.
ALTER TABLE inputs ADD folder TEXT;

-- One row, which says where this queue's files are.
CREATE TABLE store (url TEXT NOT NULL);
INSERT INTO store SELECT 'local files' FROM sqlite_sequence WHERE name = 'tasks';

-- A task that comes from a backup may have ended already.
DROP TRIGGER tally_new;
CREATE TRIGGER tally_new AFTER INSERT ON tasks BEGIN
    INSERT INTO tallies VALUES
        ('status', new.status, 1), ('verdict', ifnull(new.verdict, ''), 1), ('total', 'bytes', new.bytes),
        ('ended', new.status, new.ended IS NOT NULL),
        ('total', 'milliseconds', iif(new.status = 'reported', ifnull(new.ended - new.started, 0) / 1000000, 0))
    ON CONFLICT DO UPDATE SET value = value + excluded.value;
END;

PRAGMA user_version = 2;
