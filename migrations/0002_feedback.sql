ALTER TABLE runs ADD COLUMN hunt INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN hint_id TEXT;
ALTER TABLE runs ADD COLUMN hint_text TEXT;
ALTER TABLE runs ADD COLUMN counterexample_input TEXT;
ALTER TABLE runs ADD COLUMN counterexample_answer TEXT;
ALTER TABLE runs ADD COLUMN counterexample_given TEXT;
ALTER TABLE runs ADD COLUMN counterexample_message TEXT;
