-- Times are UTC text such as 2026-03-02T09:15:00.000Z, which sorts in order.
-- docs/schema.md describes the tables.

CREATE TABLE students (
    id   TEXT NOT NULL PRIMARY KEY,
    name TEXT
) STRICT;

CREATE TABLE tokens (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    hash    BLOB    NOT NULL UNIQUE,
    -- NULL for a teacher.
    student TEXT    REFERENCES students (id) ON DELETE CASCADE,
    label   TEXT,
    created TEXT    NOT NULL,
    revoked TEXT
) STRICT;

CREATE TABLE suites (
    name    TEXT    NOT NULL,
    version INTEGER NOT NULL,
    run     INTEGER NOT NULL UNIQUE REFERENCES runs (id),
    created TEXT    NOT NULL,
    -- JSON, as in snapjudge.json: limits, input and output, and bounds.
    settings TEXT   NOT NULL,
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
    name          TEXT    NOT NULL PRIMARY KEY,
    suite         TEXT    NOT NULL,
    -- NULL in a plain assignment, which follows the newest version.
    suite_version INTEGER,
    created       TEXT    NOT NULL,
    opens         TEXT,
    due           TEXT,
    closes        TEXT,
    late_penalty  REAL    NOT NULL DEFAULT 0,
    attempts      INTEGER,
    policy        TEXT    NOT NULL DEFAULT 'best',
    exam          INTEGER NOT NULL DEFAULT FALSE,
    sheets        INTEGER NOT NULL DEFAULT FALSE,
    FOREIGN KEY (suite, suite_version) REFERENCES suites (name, version)
) STRICT;

CREATE TABLE rosters (
    assignment TEXT NOT NULL REFERENCES assignments (name),
    student    TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    name       TEXT,
    PRIMARY KEY (assignment, student)
) STRICT, WITHOUT ROWID;

CREATE TABLE roster_aliases (
    assignment TEXT NOT NULL,
    student    TEXT NOT NULL,
    platform   TEXT NOT NULL,
    alias      TEXT NOT NULL,
    PRIMARY KEY (assignment, student, platform, alias),
    FOREIGN KEY (assignment, student) REFERENCES rosters (assignment, student) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE submissions (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment    TEXT    NOT NULL REFERENCES assignments (name),
    student       TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    received      TEXT    NOT NULL,
    handed_in     TEXT    NOT NULL,
    -- A platform's word on lateness, where it gave no time.
    late          INTEGER,
    -- The version that was current then, whose inputs a sheet answers.
    suite         TEXT    NOT NULL,
    suite_version INTEGER NOT NULL,
    digest        BLOB    NOT NULL,
    -- NULL for an answer sheet.
    file_name     TEXT,
    source        BLOB,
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

CREATE TABLE unreadable (
    assignment TEXT    NOT NULL REFERENCES assignments (name),
    student    TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    cause      TEXT    NOT NULL,
    created    TEXT    NOT NULL,
    -- Other work has been submitted since.
    resolved   INTEGER NOT NULL,
    PRIMARY KEY (assignment, student, cause)
) STRICT;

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
    isolation     TEXT,
    -- It starts with the number of the token that sent it.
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
    cpu_ms         INTEGER,
    memory_kib     INTEGER,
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

CREATE TABLE rulings (
    id         INTEGER PRIMARY KEY,
    assignment TEXT    NOT NULL REFERENCES assignments (name),
    student    TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    kind       TEXT    NOT NULL,
    score      REAL,
    run        INTEGER,
    submission INTEGER REFERENCES submissions (id) ON DELETE CASCADE,
    due        TEXT,
    reason     TEXT    NOT NULL,
    ruled_by   TEXT    NOT NULL,
    created    TEXT    NOT NULL
) STRICT;
CREATE INDEX rulings_by_assignment ON rulings (assignment);

CREATE TABLE publications (
    id            INTEGER PRIMARY KEY,
    assignment    TEXT    NOT NULL REFERENCES assignments (name),
    suite_version INTEGER NOT NULL,
    created       TEXT    NOT NULL
) STRICT;
CREATE INDEX publications_by_assignment ON publications (assignment);

CREATE TABLE published_marks (
    student      TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    publication  INTEGER NOT NULL REFERENCES publications (id),
    status       TEXT    NOT NULL,
    score        REAL,
    max_score    REAL    NOT NULL,
    raw_score    REAL,
    late_seconds INTEGER,
    attempts     INTEGER NOT NULL,
    run          INTEGER,
    note         TEXT,
    PRIMARY KEY (student, publication)
) STRICT, WITHOUT ROWID;

CREATE VIEW assignment_states AS
SELECT assignments.*,
       coalesce(suite_version, (SELECT max(version) FROM suites WHERE suites.name = suite)) AS current_version,
       (SELECT count(*) FROM rosters WHERE assignment = assignments.name) AS rostered,
       (SELECT max(created) FROM publications WHERE assignment = assignments.name) AS published
FROM assignments;

CREATE VIEW history AS
SELECT cases.run, runs.created, runs.student, runs.assignment, runs.suite, runs.suite_version,
       cases.sequence, cases.name, cases.group_name, cases.problem, cases.answer, cases.given,
       cases.verdict, cases.message, cases.cpu_ms, cases.memory_kib
FROM cases JOIN runs ON runs.id = cases.run;
