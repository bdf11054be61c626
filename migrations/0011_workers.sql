-- The name of the worker that graded a run. NULL if that was done on the judge's own machine.
ALTER TABLE runs ADD COLUMN worker TEXT;
