-- The run is one of many that were queued together, and gives way to work that is handed in singly.
ALTER TABLE runs ADD COLUMN is_bulk INTEGER NOT NULL DEFAULT FALSE;
DROP INDEX runs_unfinished;
CREATE INDEX runs_unfinished ON runs (is_bulk, turn) WHERE state IN ('queued', 'running');

-- The run is complete, and its owner, if it has one, is looking for a counterexample.
ALTER TABLE runs ADD COLUMN is_searching INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX runs_searching ON runs (owner) WHERE is_searching;
