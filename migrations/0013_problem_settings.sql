-- JSON: which settings the teacher gave and which the files stated, so that the next version can keep them.
-- Where it is NULL, they are inferred from the version itself.
ALTER TABLE suites ADD COLUMN provenance TEXT;

-- How many of the version's last cases were added by audits.
ALTER TABLE suites ADD COLUMN added_tests INTEGER NOT NULL DEFAULT 0;

UPDATE suites
SET added_tests = (
    SELECT count(*) FROM cases
    WHERE cases.run = suites.run AND (cases.name GLOB 'audit-[0-9]*' OR cases.name GLOB '*/audit-[0-9]*')
)
WHERE run IN (SELECT id FROM runs WHERE source = 'audit --fix');
