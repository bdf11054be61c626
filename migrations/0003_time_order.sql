-- Ids and times rise together, unless a clock was set back or a time was edited. With those few runs
-- flagged, a span of time becomes a span of ids at the cost of an index seek.
ALTER TABLE runs ADD COLUMN out_of_order INTEGER NOT NULL DEFAULT FALSE;

UPDATE runs SET out_of_order = TRUE WHERE id IN (
    SELECT id FROM (SELECT id, created < max(created) OVER (ORDER BY id) AS is_behind FROM runs) WHERE is_behind
);

DROP INDEX runs_by_time;
CREATE INDEX runs_by_time ON runs (out_of_order, created);

CREATE TRIGGER run_is_behind AFTER INSERT ON runs
WHEN EXISTS (SELECT 1 FROM runs WHERE out_of_order = FALSE AND created > new.created)
BEGIN
    UPDATE runs SET out_of_order = TRUE WHERE id = new.id;
END;

CREATE TRIGGER run_is_redated AFTER UPDATE OF created ON runs
BEGIN
    UPDATE runs SET out_of_order = TRUE WHERE id = new.id;
END;
