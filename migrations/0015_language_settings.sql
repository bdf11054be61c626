-- The bytes of languages.yaml. Only a backup has a row: when a backup is restored, the row becomes the file again.
CREATE TABLE backed_up_language_settings (
    content BLOB NOT NULL
) STRICT;
