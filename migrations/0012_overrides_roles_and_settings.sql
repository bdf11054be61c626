-- An override records what it was out of, and which components of the mark it covers (a JSON list of names).
ALTER TABLE rulings ADD COLUMN out_of REAL;
ALTER TABLE rulings ADD COLUMN covers TEXT NOT NULL DEFAULT '[]';

CREATE TEMP TABLE totals AS
SELECT suites.name AS suite, suites.version, suites.created,
       (SELECT iif(max(points IS NULL AND name != 'sample'), 100, round(total(points), 2))
        FROM suite_groups WHERE suite = suites.name AND suite_version = suites.version) AS total
FROM suites;

-- An existing override is taken to be out of its assignment's present total, so that no mark changes.
UPDATE rulings SET
    covers = (SELECT json_group_array(suite) FROM parts WHERE assignment = rulings.assignment),
    out_of = (SELECT round(total(total), 2) FROM parts JOIN totals USING (suite)
              WHERE assignment = rulings.assignment
                AND version = coalesce(suite_version, (SELECT max(version) FROM suites WHERE name = parts.suite)))
WHERE kind = 'set';

-- A score above that total was set on an older version. That is the version on which the assignment had last graded
-- work, or else the newest at the time, which is also what a plain assignment used.
UPDATE rulings SET out_of = max(score, (
    SELECT round(total(total), 2) FROM parts JOIN totals USING (suite)
    WHERE parts.assignment = rulings.assignment AND totals.version = coalesce(
        (SELECT runs.suite_version FROM runs
         WHERE parts.suite_version IS NOT NULL AND runs.assignment = parts.assignment AND runs.suite = parts.suite
           AND runs.created <= rulings.created
         ORDER BY runs.id DESC LIMIT 1),
        (SELECT max(version) FROM suites WHERE name = parts.suite AND suites.created <= rulings.created))))
WHERE kind = 'set' AND score > out_of;

DROP TABLE totals;

-- A student's submissions are ordered by `order_time`, which is their hand-in time unless the clock was set back.
-- A submission that the judge stamped after that takes the time of the latest one before it, and so comes after it.
ALTER TABLE submissions ADD COLUMN order_time TEXT NOT NULL DEFAULT '';
UPDATE submissions SET order_time = handed_in;
UPDATE submissions SET order_time = coalesce((
    SELECT max(earlier.handed_in) FROM submissions AS earlier
    WHERE earlier.student = submissions.student AND earlier.assignment = submissions.assignment
      AND earlier.id < submissions.id AND earlier.time_source = 'arrival' AND earlier.handed_in = earlier.received
      AND earlier.handed_in > (SELECT min(created) FROM runs WHERE submission = submissions.id)), handed_in)
WHERE time_source = 'arrival' AND handed_in = received;
DROP INDEX submissions_by_time;
CREATE INDEX submissions_in_order ON submissions (student, assignment, order_time);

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

-- The end of the extension that Moodle's worksheet shows for this student.
ALTER TABLE members ADD COLUMN extension TEXT;

-- When work that could not be graded was handed in, as in `submissions`, and the hash of each of its files as a
-- JSON list. A teacher who enters some of those files again keeps that time. Older rows have none of these.
ALTER TABLE unreadable ADD COLUMN handed_in TEXT;
ALTER TABLE unreadable ADD COLUMN late INTEGER;
ALTER TABLE unreadable ADD COLUMN time_source TEXT;
ALTER TABLE unreadable ADD COLUMN file_digests TEXT;

-- The bytes of languages.yaml. Only a backup has a row: when a backup is restored, the row becomes the file again.
CREATE TABLE backed_up_language_settings (
    content BLOB NOT NULL
) STRICT;

-- One row, with a random name for this data folder. The sign-in cookie is named after it, because a browser
-- shares its cookies among all the ports of a host.
CREATE TABLE folder (
    id TEXT NOT NULL
) STRICT;
INSERT INTO folder VALUES (lower(hex(randomblob(4))));

-- What students learn of the hidden tests.
ALTER TABLE assignments ADD COLUMN feedback TEXT NOT NULL DEFAULT 'hints' CHECK (feedback IN ('scores', 'hints', 'tests'));

-- A problem's topics and other labels. They belong to the problem's name, and so to all of its versions.
CREATE TABLE problem_tags (
    problem  TEXT    NOT NULL,
    position INTEGER NOT NULL,
    tag      TEXT    NOT NULL,
    PRIMARY KEY (problem, position)
) STRICT, WITHOUT ROWID;

-- What a teacher has typed into the exercise editor and not yet saved. `owner` names their account and browser, `problem`
-- is empty for a new exercise, and `id` tells the drafts of several tabs apart. `files` is a JSON list of the digests of
-- its attached files.
CREATE TABLE exercise_drafts (
    owner   TEXT NOT NULL,
    problem TEXT NOT NULL,
    id      TEXT NOT NULL,
    saved   TEXT NOT NULL,
    content TEXT NOT NULL,
    files   TEXT NOT NULL,
    PRIMARY KEY (owner, problem, id)
) STRICT;

-- Assignments that were set together, for several classes, share a random value here.
ALTER TABLE assignments ADD COLUMN set_together TEXT;

-- Files that a teacher has left out of an import, which later imports leave out too. The digest is of the files and
-- of the id that they came with, so a row names nobody.
CREATE TABLE left_out (
    assignment TEXT NOT NULL REFERENCES assignments (name) ON UPDATE CASCADE ON DELETE CASCADE,
    digest     BLOB NOT NULL,
    PRIMARY KEY (assignment, digest)
) STRICT, WITHOUT ROWID;

-- The source files of a submission that could not be graded, such as one with two programs, for staff to read.
CREATE TABLE unreadable_files (
    unreadable INTEGER NOT NULL REFERENCES unreadable (id) ON DELETE CASCADE,
    file_name  TEXT    NOT NULL,
    source     BLOB    NOT NULL,
    PRIMARY KEY (unreadable, file_name)
) STRICT;

-- A copy of the submission's hand-in time, like `student`, so that the history can be searched by it. The index says
-- which stretches of 2,048 runs have such a time at all. An upload is taken to be handed in when it began.
ALTER TABLE runs ADD COLUMN handed_in TEXT;
-- The submission already had a run.
ALTER TABLE runs ADD COLUMN is_regrade INTEGER NOT NULL DEFAULT FALSE;
-- It must run every test, and reuse no earlier result.
ALTER TABLE runs ADD COLUMN is_forced INTEGER NOT NULL DEFAULT FALSE;

UPDATE runs SET handed_in = (SELECT handed_in FROM submissions WHERE id = runs.submission),
                is_regrade = id > (SELECT min(id) FROM runs AS any WHERE any.submission = runs.submission)
WHERE submission IS NOT NULL;
CREATE INDEX runs_by_hand_in ON runs (id / 2048, coalesce(handed_in, created));

CREATE TRIGGER submission_is_retimed AFTER UPDATE OF handed_in ON submissions
BEGIN
    UPDATE runs SET handed_in = new.handed_in WHERE submission = new.id;
END;

-- What a regrade needs in order to reuse the results of a submission's last grading. `record` is the grader's JSON.
CREATE TABLE reuse_records (
    submission INTEGER PRIMARY KEY REFERENCES submissions (id) ON DELETE CASCADE,
    run        INTEGER NOT NULL,
    record     TEXT    NOT NULL
) STRICT;

-- One row for each write that stored verdicts, in the order of the commits, so that the history can be followed.
-- It names the cases from `first` to `last`, which may be none. Deleting a run leaves its rows, which then say nothing.
CREATE TABLE verdict_log (
    id       INTEGER PRIMARY KEY,
    run      INTEGER NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL,
    ends_run INTEGER NOT NULL
) STRICT;

-- `case_blocks` gains terms for names and answers, which src/store/terms.rs describes. Of the uploads that are already
-- here, it says only that their blocks may hold any name.
INSERT INTO case_blocks
SELECT DISTINCT 'tests:' || suites.run, runs.id, block
FROM runs JOIN suites ON (suites.name, suites.version) = (runs.suite, runs.suite_version)
JOIN case_blocks ON case_blocks.run = runs.id WHERE submission IS NOT NULL;

INSERT INTO case_blocks
SELECT DISTINCT 'names under:', runs.id, block FROM runs JOIN case_blocks ON run = id WHERE submission IS NULL;

INSERT INTO case_blocks
SELECT DISTINCT 'answer:' || replace(substr(answer, 1, 32), char(10), ' '), run, sequence / 256
FROM runs JOIN cases ON run = id WHERE submission IS NULL AND answer IS NOT NULL;

-- Timed tests and contests. `duration` and `freeze` are in seconds, and `practice` is NULL if the teacher has not chosen.
ALTER TABLE assignments ADD COLUMN duration INTEGER;
ALTER TABLE assignments ADD COLUMN password TEXT;
ALTER TABLE assignments ADD COLUMN any_browser INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE assignments ADD COLUMN open_book INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE assignments ADD COLUMN scoreboard TEXT CHECK (scoreboard IN ('icpc', 'ioi'));
ALTER TABLE assignments ADD COLUMN freeze INTEGER;
ALTER TABLE assignments ADD COLUMN aliases INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE assignments ADD COLUMN practice INTEGER;
ALTER TABLE assignments ADD COLUMN scoreboard_released INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE assignments ADD COLUMN solution_released INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE assignments ADD COLUMN tests_released INTEGER NOT NULL DEFAULT FALSE;
-- The secret from which a scoreboard's aliases are made.
ALTER TABLE assignments ADD COLUMN alias_seed TEXT NOT NULL DEFAULT '';
UPDATE assignments SET alias_seed = hex(randomblob(16));

-- The extra time that a ruling of the kind `time` gives.
ALTER TABLE rulings ADD COLUMN seconds INTEGER;
DROP INDEX extensions_by_assignment;
CREATE INDEX extensions_by_assignment ON rulings (assignment) WHERE kind IN ('extend', 'time');

-- `runs` has a copy, like that of `student`.
ALTER TABLE submissions ADD COLUMN kind TEXT NOT NULL DEFAULT 'regular';
ALTER TABLE runs ADD COLUMN submission_kind TEXT NOT NULL DEFAULT 'regular';

-- The draft is to be submitted when its student's time runs out. Exams that have closed already keep their marks.
ALTER TABLE drafts ADD COLUMN awaits_the_end INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX drafts_awaiting_the_end ON drafts (assignment, student) WHERE awaits_the_end;
UPDATE drafts SET awaits_the_end = TRUE
WHERE assignment IN (SELECT name FROM assignments WHERE exam AND (closes IS NULL OR closes > strftime('%Y-%m-%dT%H:%M:%fZ')));

-- Each change to a student's standing extra time. Older rows stay, because tests that were over keep their times.
CREATE TABLE extra_time (
    id      INTEGER PRIMARY KEY,
    student TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    -- Extra time that a teacher gave holds in that class alone. NULL is for all of the student's assignments.
    roster  INTEGER REFERENCES rosters (id) ON DELETE CASCADE,
    percent INTEGER NOT NULL,
    created TEXT    NOT NULL
) STRICT;
CREATE INDEX extra_time_by_student ON extra_time (student);

-- A student's start of a timed test, and where they may work on it. After two ids are merged, the first start counts.
CREATE TABLE sittings (
    id           INTEGER PRIMARY KEY,
    assignment   TEXT    NOT NULL REFERENCES assignments (name),
    student      TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    started      TEXT    NOT NULL,
    browser      TEXT,
    allows_token INTEGER NOT NULL,
    -- The student finished the test in another class, so this class's opening time does not restart their clock.
    was_finished INTEGER NOT NULL DEFAULT FALSE
) STRICT;
CREATE INDEX sittings_by_student ON sittings (student, assignment);
CREATE INDEX sittings_by_assignment ON sittings (assignment, started);

CREATE TABLE lab_events (
    id         INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL REFERENCES assignments (name),
    student    TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    detail     TEXT NOT NULL,
    created    TEXT NOT NULL
) STRICT;
CREATE INDEX lab_events_by_student ON lab_events (student, assignment, kind);
CREATE INDEX lab_events_by_assignment ON lab_events (assignment);

-- Questions and announcements. An announcement has no student or question, and may be for a class's roster in place
-- of an assignment.
CREATE TABLE clarifications (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment  TEXT    REFERENCES assignments (name),
    roster      INTEGER REFERENCES rosters (id) ON DELETE CASCADE,
    part        TEXT,
    student     TEXT    REFERENCES students (id) ON DELETE CASCADE,
    question    TEXT,
    answer      TEXT,
    is_public   INTEGER NOT NULL,
    answered_by TEXT,
    created     TEXT    NOT NULL,
    answered    TEXT,
    -- The question is a regrade request, which may be about one criterion.
    is_regrade  INTEGER NOT NULL DEFAULT FALSE,
    criterion   TEXT
) STRICT;
CREATE INDEX clarifications_by_assignment ON clarifications (assignment, is_public, student);
CREATE INDEX clarifications_unanswered ON clarifications (assignment, is_regrade) WHERE answer IS NULL;
CREATE INDEX clarifications_by_roster ON clarifications (roster);
CREATE INDEX clarifications_by_student ON clarifications (student);

-- Late policies. `late_days` is the number of free days that each student of a class has for the term.
ALTER TABLE assignments ADD COLUMN late_penalty_per_day INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE classes ADD COLUMN late_days INTEGER NOT NULL DEFAULT 0;

-- A student's section, as the roster spells it.
ALTER TABLE members ADD COLUMN section TEXT;

-- The criteria of an assignment's rubric.
CREATE TABLE criteria (
    assignment  TEXT    NOT NULL REFERENCES assignments (name),
    position    INTEGER NOT NULL,
    name        TEXT    NOT NULL,
    points      REAL    NOT NULL,
    description TEXT    NOT NULL,
    PRIMARY KEY (assignment, position)
) STRICT, WITHOUT ROWID;

-- Reusable comments. Like scores, they outlast their criterion, so that removing it by mistake loses nothing.
CREATE TABLE rubric_comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL REFERENCES assignments (name),
    criterion  TEXT NOT NULL,
    text       TEXT NOT NULL,
    deduction  REAL NOT NULL
) STRICT;
CREATE INDEX rubric_comments_by_assignment ON rubric_comments (assignment);

-- A log of marking. The score is `start` less the deductions of `comments` (a JSON list of ids), and `work` is a JSON list
-- of the submissions that the marker saw. `reach` is 'student', 'group' or 'member', and decides for whom the row counts.
CREATE TABLE criterion_scores (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL REFERENCES assignments (name),
    student    TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    criterion  TEXT NOT NULL,
    reach      TEXT NOT NULL,
    start      REAL,
    out_of     REAL NOT NULL,
    comments   TEXT NOT NULL,
    remark     TEXT NOT NULL,
    work       TEXT NOT NULL,
    marked_by  TEXT NOT NULL,
    account    INTEGER,
    created    TEXT NOT NULL
) STRICT;
CREATE INDEX criterion_scores_by_student ON criterion_scores (student, assignment);
CREATE INDEX criterion_scores_by_assignment ON criterion_scores (assignment);

-- Groups of students who submit together.
CREATE TABLE teams (
    assignment TEXT NOT NULL REFERENCES assignments (name),
    student    TEXT NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    -- The id of the newest submission when the student last left the roster. Later work of the group is not theirs.
    left_after INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (assignment, student)
) STRICT, WITHOUT ROWID;
CREATE INDEX teams_by_name ON teams (assignment, name);
CREATE INDEX teams_by_student ON teams (student);

-- JSON: the criteria, the group and the late days of a published mark.
ALTER TABLE published_marks ADD COLUMN details TEXT NOT NULL DEFAULT '{}';

-- A member of staff. An account that is removed keeps its row, so that its number is never somebody else's.
CREATE TABLE accounts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT,
    -- In lower case. School sign-in finds the account by it.
    email    TEXT,
    role     TEXT NOT NULL CHECK (role IN ('administrator', 'teacher', 'assistant')),
    -- A JSON list of the sections that they mark as an assistant. It is empty if they mark all.
    sections TEXT NOT NULL DEFAULT '[]',
    created  TEXT NOT NULL,
    removed  TEXT
) STRICT;

CREATE TABLE class_staff (
    account       INTEGER NOT NULL REFERENCES accounts (id),
    class         TEXT    NOT NULL REFERENCES classes (name) ON UPDATE CASCADE ON DELETE CASCADE,
    role          TEXT    NOT NULL CHECK (role IN ('teacher', 'assistant')),
    -- The class's learning platform gave them this role, and so may change it.
    from_platform INTEGER NOT NULL DEFAULT FALSE,
    PRIMARY KEY (account, class)
) STRICT, WITHOUT ROWID;
CREATE INDEX class_staff_by_class ON class_staff (class);

-- Once a class has had a course on a platform, or a teacher who is no administrator, its roster is believed only about
-- that class.
ALTER TABLE classes ADD COLUMN is_delegated INTEGER NOT NULL DEFAULT FALSE;

-- Each token of staff becomes an account with the same number. One with no classes was a teacher's, who could do everything.
INSERT INTO accounts (id, name, role, created, removed)
SELECT id, label, iif(EXISTS (SELECT 1 FROM token_classes WHERE token = tokens.id), 'assistant', 'administrator'), created, revoked
FROM tokens WHERE student IS NULL;
INSERT INTO class_staff (account, class, role) SELECT token, class, 'assistant' FROM token_classes;
DROP TABLE token_classes;
ALTER TABLE comments RENAME COLUMN token TO account;

-- A token with neither a student nor an account gives no rights.
ALTER TABLE tokens ADD COLUMN account INTEGER REFERENCES accounts (id);
UPDATE tokens SET account = id WHERE student IS NULL;
CREATE INDEX tokens_by_account ON tokens (account) WHERE account IS NOT NULL;

-- A student's token or code that a teacher issued opens only that teacher's classes, and the class that a code was
-- printed for. `issued_by` is NULL if an administrator issued it, and then it opens all that is the student's.
ALTER TABLE tokens ADD COLUMN issued_by INTEGER REFERENCES accounts (id);
ALTER TABLE codes ADD COLUMN issued_by INTEGER REFERENCES accounts (id);
ALTER TABLE codes ADD COLUMN class TEXT REFERENCES classes (name) ON UPDATE CASCADE ON DELETE SET NULL;

-- Who made an upload.
ALTER TABLE runs ADD COLUMN account INTEGER;
CREATE INDEX runs_by_account ON runs (account) WHERE account IS NOT NULL;

-- Who may do what with a problem, besides administrators. A row with no account is for every teacher.
CREATE TABLE problem_access (
    problem TEXT NOT NULL,
    account INTEGER REFERENCES accounts (id),
    level   TEXT NOT NULL CHECK (level IN ('use', 'edit', 'own'))
) STRICT;
CREATE UNIQUE INDEX problem_access_by_problem ON problem_access (problem, coalesce(account, 0));

-- A learning platform that an administrator has registered for LTI 1.3. One that is waiting to register itself has only
-- its name, its addresses and the hash of its invitation.
CREATE TABLE platforms (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL UNIQUE,
    -- JSON: the origins at which the platform is reached, and its issuer, client id, deployments and endpoints.
    addresses    TEXT NOT NULL,
    registration TEXT,
    invitation   BLOB,
    invited      TEXT,
    created      TEXT NOT NULL
) STRICT;

-- The server's private RSA key for LTI, as PKCS #1. It is made when it is first needed.
CREATE TABLE tool_key (
    id  INTEGER PRIMARY KEY CHECK (id = 1),
    der BLOB NOT NULL
) STRICT;

-- A platform's course, and the class that it is connected to.
CREATE TABLE courses (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    platform    INTEGER NOT NULL REFERENCES platforms (id) ON DELETE CASCADE,
    deployment  TEXT    NOT NULL,
    context     TEXT    NOT NULL,
    class       TEXT    NOT NULL UNIQUE REFERENCES classes (name) ON UPDATE CASCADE ON DELETE CASCADE,
    title       TEXT    NOT NULL,
    members_url TEXT,
    synced      TEXT,
    UNIQUE (platform, deployment, context)
) STRICT;

-- An activity in a course, the assignment that it opens, and its column in the platform's gradebook.
CREATE TABLE activities (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    course        INTEGER NOT NULL REFERENCES courses (id) ON DELETE CASCADE,
    resource_link TEXT    NOT NULL,
    -- What Deep Linking stored in the activity. It changes if the teacher chooses again.
    chosen        TEXT    NOT NULL,
    assignment    TEXT    NOT NULL REFERENCES assignments (name) ON UPDATE CASCADE ON DELETE CASCADE,
    line_item     TEXT,
    is_disconnected INTEGER NOT NULL DEFAULT FALSE,
    UNIQUE (course, resource_link)
) STRICT;
CREATE INDEX activities_by_assignment ON activities (assignment);

-- Who a provider's or a platform's user is here: a member of staff, or a student of one class.
CREATE TABLE identities (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer            TEXT    NOT NULL,
    subject           TEXT    NOT NULL,
    platform          INTEGER REFERENCES platforms (id) ON DELETE CASCADE,
    account           INTEGER REFERENCES accounts (id),
    student           TEXT REFERENCES students (id) ON DELETE CASCADE,
    class             TEXT REFERENCES classes (name) ON UPDATE CASCADE ON DELETE CASCADE,
    -- The verified address that they had when they were matched.
    address           TEXT,
    -- No teacher could have arranged the match, so it holds in all of the student's classes.
    opens_every_class INTEGER NOT NULL DEFAULT FALSE,
    created           TEXT    NOT NULL,
    CHECK ((account IS NULL) = (student IS NOT NULL))
) STRICT;
CREATE INDEX identities_by_subject ON identities (subject, issuer);
CREATE INDEX identities_by_student ON identities (student) WHERE student IS NOT NULL;
CREATE INDEX identities_by_class ON identities (class) WHERE class IS NOT NULL;

-- With this code, anybody who has signed in through the school's provider may join the class.
ALTER TABLE classes ADD COLUMN join_code TEXT;

-- A browser may now be signed in with an identity too.
CREATE TABLE new_sign_ins (
    hash     BLOB NOT NULL PRIMARY KEY,
    code     INTEGER REFERENCES codes (id) ON DELETE CASCADE,
    token    INTEGER REFERENCES tokens (id) ON DELETE CASCADE,
    identity INTEGER REFERENCES identities (id) ON DELETE CASCADE,
    created  TEXT NOT NULL,
    expires  TEXT NOT NULL,
    CHECK ((code IS NOT NULL) + (token IS NOT NULL) + (identity IS NOT NULL) = 1)
) STRICT, WITHOUT ROWID;
INSERT INTO new_sign_ins SELECT hash, code, token, NULL, created, expires FROM sign_ins;
DROP TABLE sign_ins;
ALTER TABLE new_sign_ins RENAME TO sign_ins;
CREATE INDEX sign_ins_by_code ON sign_ins (code);
CREATE INDEX sign_ins_by_token ON sign_ins (token);
CREATE INDEX sign_ins_by_identity ON sign_ins (identity);

-- One row for each student in each of a platform's columns. A row holds no mark to send: it says that the platform may
-- be out of date, and the sender reads the mark that the student may see at that moment.
CREATE TABLE mark_outbox (
    activity INTEGER NOT NULL REFERENCES activities (id) ON DELETE CASCADE,
    student  TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    -- It rises with each change, so that a change during a request is not taken as delivered.
    revision INTEGER NOT NULL DEFAULT 1,
    -- When to try next. It is empty for at once, and NULL while the platform is up to date.
    due      TEXT DEFAULT '',
    tries    INTEGER NOT NULL DEFAULT 0,
    -- Why it has not arrived.
    trouble  TEXT,
    -- The timestamp of the last request, which is stored before that is sent.
    stamped  TEXT,
    -- JSON: what the platform is known to have. It is NULL from the start of a request until the platform accepts it.
    accepted TEXT,
    PRIMARY KEY (activity, student)
) STRICT, WITHOUT ROWID;
CREATE INDEX mark_outbox_by_due ON mark_outbox (due) WHERE due IS NOT NULL;
CREATE INDEX mark_outbox_by_student ON mark_outbox (student);

-- Triggers fill the outbox, so that every way of publishing, withdrawing or moving a mark does so in the same commit.
CREATE TRIGGER mark_is_published AFTER INSERT ON published_marks BEGIN
    INSERT INTO mark_outbox (activity, student)
    SELECT id, new.student FROM activities WHERE assignment = new.assignment AND line_item IS NOT NULL
    ON CONFLICT DO UPDATE SET revision = revision + 1, due = '', tries = 0, trouble = NULL;
END;
CREATE TRIGGER published_mark_changes AFTER UPDATE ON published_marks BEGIN
    INSERT INTO mark_outbox (activity, student)
    SELECT id, new.student FROM activities WHERE assignment = new.assignment AND line_item IS NOT NULL
    UNION SELECT id, old.student FROM activities WHERE assignment = old.assignment AND line_item IS NOT NULL
    ON CONFLICT DO UPDATE SET revision = revision + 1, due = '', tries = 0, trouble = NULL;
END;
