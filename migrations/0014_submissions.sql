-- The end of the extension that Moodle's worksheet shows for this student.
ALTER TABLE members ADD COLUMN extension TEXT;

-- When work that could not be graded was handed in, as in `submissions`, and the hash of each of its files as a
-- JSON list. A teacher who enters some of those files again keeps that time. Older rows have none of these.
ALTER TABLE unreadable ADD COLUMN handed_in TEXT;
ALTER TABLE unreadable ADD COLUMN late INTEGER;
ALTER TABLE unreadable ADD COLUMN time_source TEXT;
ALTER TABLE unreadable ADD COLUMN file_digests TEXT;
