-- A program's files other than its entry point, which is in `submissions` or `drafts`.
CREATE TABLE submission_files (
    submission INTEGER NOT NULL REFERENCES submissions (id) ON DELETE CASCADE,
    file_name  TEXT    NOT NULL,
    source     BLOB    NOT NULL,
    PRIMARY KEY (submission, file_name)
) STRICT;

CREATE TABLE draft_files (
    draft     INTEGER NOT NULL REFERENCES drafts (id) ON DELETE CASCADE,
    file_name TEXT    NOT NULL,
    source    BLOB    NOT NULL,
    PRIMARY KEY (draft, file_name)
) STRICT;

-- What a Moodle worksheet says of a student: the group that they hand in with, and when they did.
ALTER TABLE members ADD COLUMN group_name TEXT;
ALTER TABLE members ADD COLUMN handed_in TEXT;
