//! Reads LaTeX a command, an argument or a character at a time.

/// What is left to read.
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(bytes);
        taken
    }

    pub fn skip(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).inspect(|rest| self.0 = rest).is_some()
    }

    pub fn next_char(&mut self) -> &'a str {
        self.take(self.0.chars().next().map_or(0, char::len_utf8))
    }

    /// After its backslash: some letters, or one other character.
    pub fn command(&mut self) -> &'a str {
        match self.0.bytes().take_while(u8::is_ascii_alphabetic).count() {
            0 => self.next_char(),
            letters => self.take(letters),
        }
    }

    /// Up to the `closing` that is not escaped, nor that of an inner `opening`. It is read too.
    pub fn until(&mut self, closing: &str, opening: Option<&str>) -> &'a str {
        let start = self.0;
        let mut depth = 0;
        while !self.0.is_empty() {
            let before = start.len() - self.0.len();
            if self.skip(closing) {
                if depth == 0 {
                    return &start[..before];
                }
                depth -= 1;
            } else if opening.is_some_and(|opening| self.skip(opening)) {
                depth += 1;
            } else if self.next_char() == "\\" {
                self.next_char();
            }
        }
        start
    }

    /// The next in braces, after any options.
    pub fn argument(&mut self) -> &'a str {
        self.skip("*");
        self.0 = self.0.trim_start();
        self.option();
        self.0 = self.0.trim_start();
        if self.skip("{") { self.until("}", Some("{")) } else { self.next_char() }
    }

    pub fn option(&mut self) -> Option<&'a str> {
        self.skip("[").then(|| self.until("]", Some("[")))
    }

    /// The stretches between each `separator` that is outside braces, formulas and environments.
    pub fn split(mut self, separator: &str) -> Vec<&'a str> {
        let mut parts = Vec::new();
        let mut start = self.0;
        while !self.0.is_empty() {
            let before = start.len() - self.0.len();
            if self.skip(separator) {
                parts.push(&start[..before]);
                start = self.0;
            } else if self.skip("\\begin") {
                self.until("\\end", Some("\\begin"));
            } else {
                _ = match self.next_char() {
                    "{" => self.until("}", Some("{")),
                    "$" => self.until("$", None),
                    "\\" => self.next_char(),
                    other => other,
                };
            }
        }
        parts.push(start);
        parts
    }
}
