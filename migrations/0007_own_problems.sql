-- A file of a teacher's own problem, kept once however many cases or versions have it.
CREATE TABLE files (
    digest  BLOB    NOT NULL PRIMARY KEY,
    -- A large one takes several commits.
    whole   INTEGER NOT NULL,
    -- When it was last about to be used. One that no run has is removed a day later.
    touched TEXT    NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE file_chunks (
    digest   BLOB    NOT NULL REFERENCES files (digest) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    data     BLOB    NOT NULL,
    PRIMARY KEY (digest, position)
) STRICT;

-- Every file that an upload's package and cases name.
CREATE TABLE run_files (
    run    INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    digest BLOB    NOT NULL REFERENCES files (digest),
    PRIMARY KEY (run, digest)
) STRICT, WITHOUT ROWID;
CREATE INDEX run_files_by_digest ON run_files (digest);

-- The problem of an upload that is, or is to be, a suite of a teacher's own problem.
CREATE TABLE packages (
    run         INTEGER NOT NULL PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    problem     TEXT    NOT NULL,
    -- Of all that `problem add` was given, so that adding the same again runs nothing.
    fingerprint BLOB,
    -- JSON: the statement, and the programs with their files' digests.
    definition  TEXT    NOT NULL,
    -- JSON: the score and time of each example that passed while the problem was being added.
    timings     TEXT    NOT NULL
) STRICT;

CREATE TABLE case_files (
    run        INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    sequence   INTEGER NOT NULL,
    input      BLOB    NOT NULL,
    -- JSON: the digests of the input and the answer, and each program's arguments.
    definition TEXT    NOT NULL,
    PRIMARY KEY (run, sequence)
) STRICT, WITHOUT ROWID;

-- What a checker says for teachers alone.
ALTER TABLE cases ADD COLUMN judge_message TEXT;
