-- Times are UTC text such as 2026-03-02T09:15:00.000Z, which sorts in order.
-- docs/schema.md describes the tables.

CREATE TABLE students (
    id   TEXT NOT NULL PRIMARY KEY,
    name TEXT
) STRICT;

CREATE TABLE suites (
    name    TEXT    NOT NULL,
    version INTEGER NOT NULL,
    run     INTEGER NOT NULL UNIQUE REFERENCES runs (id),
    created TEXT    NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;

CREATE TABLE suite_groups (
    suite         TEXT    NOT NULL,
    suite_version INTEGER NOT NULL,
    position      INTEGER NOT NULL,
    name          TEXT    NOT NULL,
    cases         INTEGER NOT NULL,
    points        REAL,
    PRIMARY KEY (suite, suite_version, position),
    FOREIGN KEY (suite, suite_version) REFERENCES suites (name, version)
) STRICT, WITHOUT ROWID;

CREATE TABLE assignments (
    name          TEXT NOT NULL PRIMARY KEY,
    suite         TEXT NOT NULL,
    -- NULL in a plain assignment, which follows the newest version.
    suite_version INTEGER,
    created       TEXT NOT NULL,
    FOREIGN KEY (suite, suite_version) REFERENCES suites (name, version)
) STRICT;

CREATE TABLE submissions (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment    TEXT    NOT NULL REFERENCES assignments (name),
    student       TEXT    NOT NULL REFERENCES students (id),
    handed_in     TEXT    NOT NULL,
    -- The version that was current then, whose inputs a sheet answers.
    suite         TEXT    NOT NULL,
    suite_version INTEGER NOT NULL,
    digest        BLOB    NOT NULL,
    FOREIGN KEY (suite, suite_version) REFERENCES suites (name, version)
) STRICT;
CREATE INDEX submissions_by_student ON submissions (student, assignment);
CREATE INDEX submissions_by_assignment ON submissions (assignment);

CREATE TABLE sheet_answers (
    submission INTEGER NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
    sequence   INTEGER NOT NULL,
    given      TEXT    NOT NULL,
    PRIMARY KEY (submission, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    state         TEXT    NOT NULL CHECK (state IN ('queued', 'running', 'complete', 'interrupted')),
    created       TEXT    NOT NULL,
    source        TEXT,
    submission    INTEGER REFERENCES submissions (id) ON DELETE CASCADE,
    -- Copied from the submission, so that each filter of the history has an index in run order.
    student       TEXT    REFERENCES students (id),
    assignment    TEXT    REFERENCES assignments (name),
    suite         TEXT,
    suite_version INTEGER,
    verdict       TEXT,
    cases         INTEGER NOT NULL DEFAULT 0,
    passed        INTEGER NOT NULL DEFAULT 0,
    score         REAL,
    max_score     REAL,
    message       TEXT,
    request_id    TEXT,
    -- The process that is at work on it, and how often it was begun or resumed.
    owner         TEXT,
    attempt       INTEGER NOT NULL DEFAULT 1,
    -- Its round in the queue. A student has one submission a round.
    turn          INTEGER,
    FOREIGN KEY (suite, suite_version) REFERENCES suites (name, version)
) STRICT;
CREATE UNIQUE INDEX runs_by_request ON runs (request_id) WHERE request_id IS NOT NULL;
CREATE INDEX runs_by_submission ON runs (submission) WHERE submission IS NOT NULL;
CREATE INDEX runs_by_student ON runs (student) WHERE student IS NOT NULL;
CREATE INDEX runs_by_assignment ON runs (assignment) WHERE assignment IS NOT NULL;
CREATE INDEX runs_by_suite ON runs (suite) WHERE suite IS NOT NULL;
CREATE INDEX runs_by_verdict ON runs (verdict);
CREATE INDEX runs_by_time ON runs (created);
CREATE INDEX runs_unfinished ON runs (turn) WHERE state IN ('queued', 'running');

CREATE TABLE run_groups (
    run       INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    name      TEXT    NOT NULL,
    verdict   TEXT    NOT NULL,
    cases     INTEGER NOT NULL,
    passed    INTEGER NOT NULL,
    score     REAL,
    max_score REAL,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE cases (
    run            INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    sequence       INTEGER NOT NULL,
    name           TEXT    NOT NULL,
    group_name     TEXT    NOT NULL,
    problem        TEXT,
    answer         TEXT,
    given          TEXT,
    verdict        TEXT    NOT NULL,
    message        TEXT,
    witness_first  INTEGER,
    witness_second INTEGER,
    witness_time   TEXT,
    -- NULL if it is in input_chunks, or in a graded case, which has the input of the suite's case
    -- with the same sequence.
    input          BLOB,
    PRIMARY KEY (run, sequence)
) STRICT, WITHOUT ROWID;

CREATE TABLE input_chunks (
    run      INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    position INTEGER NOT NULL,
    data     BLOB    NOT NULL,
    PRIMARY KEY (run, sequence, position),
    FOREIGN KEY (run, sequence) REFERENCES cases (run, sequence) ON DELETE CASCADE
) STRICT;

-- Says which blocks of 256 cases hold a verdict or a problem. It finds cases nearly as quickly as
-- an index on each would, and costs an upload next to nothing.
CREATE TABLE case_blocks (
    holds TEXT    NOT NULL,
    run   INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    block INTEGER NOT NULL,
    PRIMARY KEY (holds, run, block)
) STRICT, WITHOUT ROWID;
CREATE INDEX case_blocks_by_run ON case_blocks (run);

CREATE VIEW history AS
SELECT cases.run, runs.created, runs.student, runs.assignment, runs.suite, runs.suite_version,
       cases.sequence, cases.name, cases.group_name, cases.problem, cases.answer, cases.given,
       cases.verdict, cases.message
FROM cases JOIN runs ON runs.id = cases.run;
