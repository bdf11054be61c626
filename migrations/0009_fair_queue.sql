-- Where a run waits. An earlier line goes first: 0 is for work that is handed in singly, 1 for such work that is slow
-- to compile, and 2 for runs that were queued together.
ALTER TABLE runs ADD COLUMN line INTEGER NOT NULL DEFAULT 0;
DROP INDEX runs_unfinished;
CREATE INDEX runs_unfinished ON runs (line, turn) WHERE state IN ('queued', 'running');

-- The run is complete, and its owner, if it has one, is looking for a counterexample.
ALTER TABLE runs ADD COLUMN is_searching INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX runs_searching ON runs (owner) WHERE is_searching;
