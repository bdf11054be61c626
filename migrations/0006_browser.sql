-- What a student types to sign in to the web pages. One whose two ids were merged may have two.
CREATE TABLE codes (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    hash    BLOB    NOT NULL UNIQUE,
    student TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    created TEXT    NOT NULL
) STRICT;
CREATE INDEX codes_by_student ON codes (student);

-- One browser that is signed in, with either a code or a token. The hash is of its cookie.
CREATE TABLE sign_ins (
    hash    BLOB    NOT NULL PRIMARY KEY,
    code    INTEGER REFERENCES codes (id) ON DELETE CASCADE,
    token   INTEGER REFERENCES tokens (id) ON DELETE CASCADE,
    created TEXT    NOT NULL,
    expires TEXT    NOT NULL,
    CHECK ((code IS NULL) != (token IS NULL))
) STRICT, WITHOUT ROWID;
CREATE INDEX sign_ins_by_code ON sign_ins (code);
CREATE INDEX sign_ins_by_token ON sign_ins (token);

-- For one student and part, the newest row is the draft. The others are earlier ones that were kept.
CREATE TABLE drafts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    student    TEXT    NOT NULL REFERENCES students (id) ON DELETE CASCADE,
    assignment TEXT    NOT NULL REFERENCES assignments (name),
    suite      TEXT    NOT NULL,
    saved      TEXT    NOT NULL,
    -- The open page that saved it, and how many changes that page had counted.
    editor     TEXT    NOT NULL,
    edits      INTEGER NOT NULL,
    -- Empty until a language is chosen.
    file_name  TEXT    NOT NULL,
    lines      INTEGER NOT NULL,
    source     TEXT    NOT NULL
) STRICT;
CREATE INDEX drafts_by_student ON drafts (student, assignment, suite);
CREATE INDEX drafts_by_assignment ON drafts (assignment);
