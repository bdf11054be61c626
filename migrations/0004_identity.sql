-- Work that cannot be done in SQL, or in one transaction. A row is deleted once its work is done.
CREATE TABLE chores (
    name TEXT NOT NULL PRIMARY KEY
) STRICT;
INSERT INTO chores SELECT 'match students' WHERE EXISTS (SELECT 1 FROM students);

-- Requests that a client may send again, each with a number that is needed to give the same answer.
CREATE TABLE requests (
    id   TEXT    NOT NULL PRIMARY KEY,
    made INTEGER NOT NULL
) STRICT;

-- A `folded` id is the same in any letter case and Unicode form.
ALTER TABLE students ADD COLUMN folded TEXT;
CREATE INDEX students_by_folded ON students (folded);
ALTER TABLE roster_aliases ADD COLUMN folded TEXT;
CREATE INDEX roster_aliases_by_folded ON roster_aliases (folded);
CREATE INDEX rosters_by_student ON rosters (student);
CREATE INDEX tokens_by_student ON tokens (student) WHERE student IS NOT NULL;

-- The stamp changes with the roster, so that a copy in memory can be known to be good.
ALTER TABLE assignments ADD COLUMN rostered INTEGER NOT NULL DEFAULT 0;
ALTER TABLE assignments ADD COLUMN roster_stamp INTEGER NOT NULL DEFAULT 0;
UPDATE assignments SET rostered = (SELECT count(*) FROM rosters WHERE assignment = assignments.name), roster_stamp = random();

CREATE TRIGGER student_joins AFTER INSERT ON rosters
BEGIN
    UPDATE assignments SET rostered = rostered + 1, roster_stamp = random() WHERE name = new.assignment;
END;

CREATE TRIGGER student_leaves AFTER DELETE ON rosters
BEGIN
    UPDATE assignments SET rostered = rostered - 1, roster_stamp = random() WHERE name = old.assignment;
END;

DROP VIEW assignment_states;
CREATE VIEW assignment_states AS
SELECT assignments.*,
       coalesce(suite_version, (SELECT max(version) FROM suites WHERE suites.name = suite)) AS current_version,
       (SELECT max(created) FROM publications WHERE assignment = assignments.name) AS published
FROM assignments;

-- Who work said that it was from, and the student that it was taken for.
CREATE TABLE authors (
    id         INTEGER PRIMARY KEY,
    assignment TEXT    NOT NULL REFERENCES assignments (name),
    -- Empty for a file's own name, or a flag.
    platform   TEXT    NOT NULL,
    given_id   TEXT    NOT NULL,
    folded     TEXT    NOT NULL,
    name       TEXT,
    student    TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    -- A roster had that student, so the match holds whatever later rosters leave out.
    matched    INTEGER NOT NULL,
    -- It was made up from the rows of an older format.
    inherited  INTEGER NOT NULL DEFAULT FALSE,
    UNIQUE (assignment, platform, given_id)
) STRICT;
CREATE INDEX authors_by_folded ON authors (folded, assignment);
CREATE INDEX authors_by_student ON authors (student, assignment);

ALTER TABLE submissions ADD COLUMN author INTEGER REFERENCES authors (id) ON DELETE SET NULL;
-- For work from an import: the platform's attachment or attempt, and a hash of the files as they came.
ALTER TABLE submissions ADD COLUMN attachment TEXT;
ALTER TABLE submissions ADD COLUMN fingerprint BLOB;
-- Who gave `handed_in` and `late`: arrival, platform, class or teacher.
ALTER TABLE submissions ADD COLUMN time_source TEXT NOT NULL DEFAULT 'arrival';
UPDATE submissions SET time_source = iif(handed_in != received, 'class', 'platform')
WHERE handed_in != received OR late IS NOT NULL;
CREATE INDEX submissions_by_author ON submissions (author) WHERE author IS NOT NULL;
CREATE INDEX submissions_by_time ON submissions (student, assignment, handed_in);
CREATE INDEX submissions_by_digest ON submissions (digest, assignment, student);
CREATE INDEX submissions_by_fingerprint ON submissions (fingerprint, assignment, student) WHERE fingerprint IS NOT NULL;

-- A hash of what a download said about lateness. One that is here says nothing new.
CREATE TABLE downloads (
    assignment TEXT NOT NULL REFERENCES assignments (name),
    digest     BLOB NOT NULL,
    PRIMARY KEY (assignment, digest)
) STRICT, WITHOUT ROWID;

ALTER TABLE unreadable RENAME TO old_unreadable;
CREATE TABLE unreadable (
    id          INTEGER PRIMARY KEY,
    assignment  TEXT    NOT NULL REFERENCES assignments (name),
    student     TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    author      INTEGER REFERENCES authors (id) ON DELETE SET NULL,
    attachment  TEXT,
    -- Where it is NULL, only the cause tells this work from other such work.
    fingerprint BLOB,
    cause       TEXT    NOT NULL,
    created     TEXT    NOT NULL,
    -- Other work stands in its place.
    resolved    INTEGER NOT NULL
) STRICT;
INSERT INTO unreadable (assignment, student, cause, created, resolved)
SELECT assignment, student, cause, created, resolved FROM old_unreadable ORDER BY created;
DROP TABLE old_unreadable;
CREATE INDEX unreadable_by_student ON unreadable (student, assignment);
CREATE INDEX unreadable_by_assignment ON unreadable (assignment);

-- The reason is for staff, and this is for the student.
ALTER TABLE rulings ADD COLUMN comment TEXT;
CREATE INDEX rulings_by_student ON rulings (student, assignment);
CREATE INDEX rulings_by_submission ON rulings (submission) WHERE submission IS NOT NULL;

-- A student may have two marks in one publication, if two ids later turn out to be theirs.
ALTER TABLE published_marks RENAME TO old_published_marks;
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
    -- JSON: each run that the mark comes from, with its own score, as in [[7, 30.0], [9, 70.0]].
    runs         TEXT    NOT NULL,
    -- For staff, and for the student.
    note         TEXT,
    student_note TEXT,
    comment      TEXT
) STRICT;
INSERT INTO published_marks
SELECT student, publication, status, score, max_score, raw_score, late_seconds, attempts, run,
       coalesce((SELECT json_array(json_array(id, score)) FROM runs WHERE id = run AND score IS NOT NULL), '[]'),
       note,
       iif(instr(note, 'set by a teacher: '), substr(note, 1, instr(note, 'set by a teacher: ') + 15), note),
       NULL
FROM old_published_marks;
DROP TABLE old_published_marks;
CREATE INDEX published_marks_by_student ON published_marks (student, publication);
CREATE INDEX published_marks_by_publication ON published_marks (publication);

-- Of the groups, cases and inputs. It is worked out when the first job needs it.
ALTER TABLE suites ADD COLUMN digest BLOB;
CREATE INDEX suites_by_digest ON suites (digest) WHERE digest IS NOT NULL;

-- How often a grading was begun and not handed back, as when its process died.
ALTER TABLE runs ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_unfinished_by_student ON runs (student, turn) WHERE state IN ('queued', 'running');
