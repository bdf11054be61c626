-- `assignments` is made anew below, so for a moment the rows that name one have none.
PRAGMA defer_foreign_keys = ON;
DROP VIEW assignment_states;
DROP TRIGGER student_joins;
DROP TRIGGER student_leaves;
CREATE TABLE old_assignments AS SELECT rowid AS id, * FROM assignments;
ALTER TABLE rosters RENAME TO old_rosters;

-- A list of students: a class's, which all its assignments share, or one assignment's own.
CREATE TABLE rosters (
    id    INTEGER PRIMARY KEY,
    size  INTEGER NOT NULL DEFAULT 0,
    -- It changes with the list, so that a copy in memory can be known to be good.
    stamp INTEGER NOT NULL DEFAULT (random())
) STRICT;

CREATE TABLE members (
    roster  INTEGER NOT NULL REFERENCES rosters (id) ON DELETE CASCADE,
    student TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    name    TEXT,
    PRIMARY KEY (roster, student)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_student ON members (student);

CREATE TABLE aliases (
    roster   INTEGER NOT NULL,
    student  TEXT    NOT NULL,
    platform TEXT    NOT NULL,
    alias    TEXT    NOT NULL,
    folded   TEXT,
    PRIMARY KEY (roster, student, platform, alias),
    FOREIGN KEY (roster, student) REFERENCES members (roster, student) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_folded ON aliases (folded);

INSERT INTO rosters (id, size) SELECT id, rostered FROM old_assignments WHERE rostered > 0;
INSERT INTO members
SELECT id, student, old_rosters.name FROM old_rosters JOIN old_assignments ON old_assignments.name = assignment;
INSERT INTO aliases
SELECT id, student, platform, alias, folded FROM roster_aliases JOIN old_assignments ON name = assignment;
DROP TABLE roster_aliases;
DROP TABLE old_rosters;

CREATE TRIGGER student_joins AFTER INSERT ON members
BEGIN
    UPDATE rosters SET size = size + 1, stamp = random() WHERE id = new.roster;
END;

CREATE TRIGGER student_leaves AFTER DELETE ON members
BEGIN
    UPDATE rosters SET size = size - 1, stamp = random() WHERE id = old.roster;
END;

CREATE TRIGGER student_is_renamed AFTER UPDATE ON members
BEGIN
    UPDATE rosters SET stamp = random() WHERE id = new.roster;
END;

CREATE TABLE classes (
    name     TEXT    NOT NULL PRIMARY KEY,
    roster   INTEGER NOT NULL UNIQUE REFERENCES rosters (id),
    created  TEXT    NOT NULL,
    archived TEXT
) STRICT;

DROP TABLE assignments;
CREATE TABLE assignments (
    name         TEXT    NOT NULL PRIMARY KEY,
    -- Its class's, its own, or NULL if anybody may be graded.
    roster       INTEGER REFERENCES rosters (id),
    created      TEXT    NOT NULL,
    opens        TEXT,
    due          TEXT,
    closes       TEXT,
    late_penalty REAL    NOT NULL DEFAULT 0,
    attempts     INTEGER,
    policy       TEXT    NOT NULL DEFAULT 'best',
    exam         INTEGER NOT NULL DEFAULT FALSE,
    sheets       INTEGER NOT NULL DEFAULT FALSE,
    -- NULL stands for 1.
    weight       REAL
) STRICT;
CREATE INDEX assignments_by_roster ON assignments (roster);
INSERT INTO assignments
SELECT name, iif(rostered > 0, id, NULL), created, opens, due, closes, late_penalty, attempts, policy, exam, sheets, NULL
FROM old_assignments;

-- The `suite` of a submission or a run says which part it is for.
CREATE TABLE parts (
    assignment    TEXT    NOT NULL REFERENCES assignments (name),
    suite         TEXT    NOT NULL,
    -- NULL in a plain assignment, which follows the newest version.
    suite_version INTEGER,
    position      INTEGER NOT NULL,
    PRIMARY KEY (assignment, suite),
    FOREIGN KEY (suite, suite_version) REFERENCES suites (name, version)
) STRICT, WITHOUT ROWID;
INSERT INTO parts SELECT name, suite, suite_version, 0 FROM old_assignments;
DROP TABLE old_assignments;

-- NULL for work that fits no part.
ALTER TABLE unreadable ADD COLUMN part TEXT;
UPDATE unreadable SET part = (SELECT suite FROM parts WHERE parts.assignment = unreadable.assignment);

-- A student changed class, so their work for `assignment` goes to `moved_to`.
CREATE TABLE moved_work (
    assignment TEXT NOT NULL REFERENCES assignments (name),
    student    TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    moved_to   TEXT NOT NULL REFERENCES assignments (name),
    PRIMARY KEY (assignment, student)
) STRICT, WITHOUT ROWID;
CREATE INDEX moved_work_by_student ON moved_work (student);

-- How many attempts a ruling adds or takes back, in one part or, with NULL, in each.
ALTER TABLE rulings ADD COLUMN attempts INTEGER;
ALTER TABLE rulings ADD COLUMN part TEXT;
-- That of the token that made it.
ALTER TABLE rulings ADD COLUMN label TEXT;
-- When it came here with a student who changed class.
ALTER TABLE rulings ADD COLUMN moved TEXT;
CREATE INDEX extensions_by_assignment ON rulings (assignment) WHERE kind = 'extend';

-- A mark names its assignment itself, since it goes with a student who changes class.
ALTER TABLE published_marks RENAME TO old_published_marks;
CREATE TABLE published_marks (
    student       TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    assignment    TEXT    NOT NULL REFERENCES assignments (name),
    -- A student may have two marks from one publication, if two ids later turn out to be theirs.
    publication   INTEGER NOT NULL,
    created       TEXT    NOT NULL,
    withdrawn     TEXT,
    -- Of the first part.
    suite_version INTEGER NOT NULL,
    status        TEXT    NOT NULL,
    score         REAL,
    max_score     REAL    NOT NULL,
    raw_score     REAL,
    late_seconds  INTEGER,
    attempts      INTEGER NOT NULL,
    run           INTEGER,
    -- JSON: each run that the mark comes from, with its own score, as in [[7, 30.0], [9, 70.0]].
    runs          TEXT    NOT NULL,
    -- JSON: what each part gave, if there are several.
    parts         TEXT    NOT NULL,
    -- For staff, and for the student.
    note          TEXT,
    student_note  TEXT,
    comment       TEXT
) STRICT;
INSERT INTO published_marks
SELECT student, assignment, publication, created, NULL, suite_version, status, score, max_score, raw_score,
       late_seconds, attempts, run, runs, '[]', note, student_note, comment
FROM old_published_marks JOIN publications ON id = publication;
DROP TABLE old_published_marks;
CREATE INDEX published_marks_by_student ON published_marks (student, assignment);
CREATE INDEX published_marks_by_assignment ON published_marks (assignment);
ALTER TABLE publications DROP COLUMN suite_version;
ALTER TABLE publications ADD COLUMN withdrawn TEXT;

-- A token with rows here is an assistant's. Without them it would be a teacher's, so they go only with the token.
CREATE TABLE token_classes (
    token INTEGER NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    class TEXT    NOT NULL REFERENCES classes (name),
    PRIMARY KEY (token, class)
) STRICT, WITHOUT ROWID;

CREATE TABLE comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    -- It shows on every run of its submission, so a regrade does not lose it.
    submission INTEGER NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
    run        INTEGER NOT NULL,
    file       TEXT,
    line       INTEGER,
    text       TEXT    NOT NULL,
    written_by TEXT    NOT NULL,
    -- The token that wrote it, and that token's label.
    token      INTEGER,
    label      TEXT,
    created    TEXT    NOT NULL
) STRICT;
CREATE INDEX comments_by_submission ON comments (submission);

-- When each student's recent tries began, for the limit on their rate. No program or input is kept.
CREATE TABLE tries (
    student TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    created TEXT NOT NULL
) STRICT;
