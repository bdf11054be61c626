-- The names of the languages that new programs may be in, as a JSON array. An empty one allows any.
ALTER TABLE assignments ADD COLUMN languages TEXT NOT NULL DEFAULT '[]';
