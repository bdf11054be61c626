//! Parses `languages.yaml`, in which a teacher changes a language's flags or adds a language.

use serde_yaml_ng::{Mapping, Value};

use super::built_in;
use super::language::Language;
use crate::model::LanguageId;
use crate::model::text::{is_unprintable, list, quote};
use crate::sandbox::ToolchainNeeds;

const BUILT_IN_KEYS: &[&str] = &["compile_flags", "run_flags", "extra_memory"];
const ADDED_KEYS: &[&str] =
    &["title", "extensions", "compile", "run", "test", "extra_memory", "out_of_memory", "reads"];
const PLACEHOLDERS: [&str; 4] = ["{source}", "{sources}", "{folder}", "{memory}"];

/// The judge reads these as answers, archives, notebooks or headers.
const OTHER_EXTENSIONS: &str = "txt csv tsv xlsx ans out in json md html pdf zip tar gz tgz ipynb h hpp";

/// This path leads to the program's folder both while it is built and while it runs.
const PROGRAM_FOLDER: &str = "../program";

const MOST_EXTRA_MIB: u64 = 4096;

const MOST_LANGUAGES: usize = 100;

/// The built-in languages with the teacher's changes and additions. An error begins with the file and the line.
pub fn parse(file: &str, text: &str) -> Result<Vec<Language>, String> {
    check_layout(file, text)?;
    let whole = crate::yaml::parse(text).map_err(|error| format!("{file}:{}: {error}", error.line))?;
    let entries = match whole {
        Value::Mapping(entries) => entries,
        Value::Null => Mapping::new(),
        _ => {
            return Err(format!(
                "{file}:1: expected a language's name and a colon, with its settings under it"
            ));
        }
    };
    if entries.len() > MOST_LANGUAGES {
        return Err(format!("{file}:1: it is over the limit of {MOST_LANGUAGES} languages"));
    }
    let mut table = built_in::all();
    for (name, fields) in &entries {
        let name = as_text(name).unwrap_or_default();
        let entry = LanguageEntry { file, text, name: &name, fields };
        match table.iter_mut().find(|language| language.name == name) {
            // Its settings are all commented out.
            Some(_) if fields.is_null() => {}
            Some(language) => entry.change(language)?,
            None => table.push(entry.added(&table)?),
        }
    }
    Ok(table)
}

/// The mistakes for which YAML's own words give no cause, or the wrong line.
fn check_layout(file: &str, text: &str) -> Result<(), String> {
    let mut names = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let rest = line.trim_start_matches(' ');
        // A test program may be indented in any way, behind the spaces of its block.
        if line.len() - rest.len() < 3 && rest.starts_with(char::is_whitespace) && !rest.trim().is_empty() {
            return Err(format!(
                "{file}:{number}: expected plain spaces to indent it, and no tab or other space"
            ));
        }
        if line.contains(":\u{A0}") || line.starts_with("```") {
            let cause = "a no-break space or a ``` was probably copied from a web page; type the line again, or remove it";
            return Err(format!("{file}:{number}: {cause}"));
        }
        let Some((name, _)) = line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)) else {
            continue;
        };
        if names.contains(&name) {
            return Err(format!(
                "{file}:{number}: {} is there twice; put its settings together",
                quote(name)
            ));
        }
        names.push(name);
    }
    Ok(())
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// What the file says of one language.
struct LanguageEntry<'a> {
    file: &'a str,
    /// All of the file, since a parsed value does not know its line.
    text: &'a str,
    name: &'a str,
    fields: &'a Value,
}

impl LanguageEntry<'_> {
    /// The file and line of the key, or else of the language's name.
    fn place(&self, key: &str) -> String {
        let opens = |line: &str, key: &str| {
            line.split_once(':').is_some_and(|(own, _)| own.trim().trim_matches(['"', '\'']) == key)
        };
        let lines = Vec::from_iter(self.text.lines());
        let own = lines.iter().position(|line| opens(line, self.name)).unwrap_or(0);
        let below = lines.iter().skip(own).position(|line| opens(line, key)).unwrap_or(0);
        format!("{}:{}", self.file, own + below + 1)
    }

    fn fault<T>(&self, key: &str, cause: impl std::fmt::Display) -> Result<T, String> {
        Err(format!("{}: {cause}", self.place(key)))
    }

    fn check_keys(&self, known: &[&str], of_what: &str) -> Result<(), String> {
        let Some(fields) = self.fields.as_mapping() else {
            return self.fault(
                self.name,
                format!(
                    "expected settings under {}, each indented, with a space after its colon",
                    quote(self.name)
                ),
            );
        };
        let mut keys = fields.keys().map(|key| as_text(key).unwrap_or_default());
        match keys.find(|key| !known.contains(&key.as_str())) {
            Some(key) => self
                .fault(&key, format!("{of_what}, so expected {}, found {}", list(known, "or"), quote(&key))),
            None => Ok(()),
        }
    }

    fn text(&self, key: &str) -> Result<Option<String>, String> {
        match self.fields.get(key).map(as_text) {
            Some(None) if self.fields[key].is_null() => self.fault(key, format!("{key} is empty")),
            Some(None) => self.fault(key, format!("expected text after {key}; put it in quotes")),
            Some(Some(text)) if text.trim().is_empty() => self.fault(key, format!("{key} is empty")),
            found => Ok(found.flatten()),
        }
    }

    fn required(&self, key: &str, meaning: &str) -> Result<String, String> {
        self.text(key)?
            .map_or_else(|| self.fault(self.name, format!("{} needs `{key}`: {meaning}", self.name)), Ok)
    }

    /// From a list, or from a line of words.
    fn words(&self, key: &str) -> Result<Vec<String>, String> {
        match self.fields.get(key).and_then(Value::as_sequence) {
            Some(items) => match items.iter().map(as_text).collect() {
                Some(words) => Ok(words),
                None => self.fault(key, format!("expected a list of words after {key}")),
            },
            None => Ok(self.text(key)?.unwrap_or_default().split_whitespace().map(String::from).collect()),
        }
    }

    /// The words of a command, or of flags.
    fn command(&self, key: &str) -> Result<Vec<String>, String> {
        let words = self.words(key)?;
        for word in &words {
            let is_for_a_shell = word.starts_with(['<', '>', '|', '&']) || word.ends_with(';');
            if is_for_a_shell || word.contains(['"', '\'', ' ']) || word.contains(is_unprintable) {
                let cause = "a command is split at its spaces and run with no shell";
                return self.fault(key, format!("{cause}, so it cannot have {}", quote(word)));
            }
            if PLACEHOLDERS.iter().fold(word.clone(), |rest, known| rest.replace(known, "")).contains('{') {
                return self
                    .fault(key, format!("expected {}, found {}", list(PLACEHOLDERS, "or"), quote(word)));
            }
        }
        Ok(words.iter().map(|word| word.replace("{folder}", PROGRAM_FOLDER)).collect())
    }

    fn extra_memory(&self) -> Result<Option<u64>, String> {
        let Some(text) = self.text("extra_memory")? else { return Ok(None) };
        match text.parse().ok().filter(|mib| *mib <= MOST_EXTRA_MIB) {
            Some(mib) => Ok(Some(mib)),
            None => self.fault(
                "extra_memory",
                format!("expected a number of MiB from 0 to {MOST_EXTRA_MIB}, found {}", quote(&text)),
            ),
        }
    }

    fn change(&self, language: &mut Language) -> Result<(), String> {
        self.check_keys(BUILT_IN_KEYS, &format!("{} is built in", self.name))?;
        let flags = |key: &str, command: &str, other_key: &str| match self.command(key)? {
            flags if flags.is_empty() || command.contains(&key.replace('_', "-")) => Ok(flags.join(" ")),
            _ => self.fault(key, format!("{} takes no {key}, only {other_key}", self.name)),
        };
        language.compile_flags = flags("compile_flags", &language.compile[0], "run_flags")?;
        language.run_flags = flags("run_flags", &language.run, "compile_flags")?;
        if !language.compile_flags.is_empty() {
            language.standard = None;
        }
        language.extra_memory_mib = self.extra_memory()?.unwrap_or(language.extra_memory_mib);
        language.set_at = Some(self.place(self.name));
        Ok(())
    }

    fn added(&self, known: &[Language]) -> Result<Language, String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        let is_meant = |other: &&Language| {
            [&other.name, &other.title]
                .into_iter()
                .chain(&other.extensions)
                .any(|word| word.eq_ignore_ascii_case(self.name))
        };
        if let Some(other) = known.iter().find(is_meant) {
            return self.fault(self.name, format!("the name of {} here is {}", other.title, other.name));
        }
        if self.name.is_empty() || !self.name.chars().all(is_plain) {
            return self
                .fault(self.name, format!("expected a name in lower case, found {}", quote(self.name)));
        }
        self.check_keys(ADDED_KEYS, &format!("{} is not built in", self.name))?;
        let title = self.text("title")?.unwrap_or(self.name.into());
        if title.contains(is_unprintable) {
            return self.fault("title", "expected a title on one line");
        }
        let reads = self.words("reads")?;
        if let Some(path) = reads.iter().find(|path| !path.starts_with('/')) {
            return self.fault("reads", format!("expected a whole path, from /, found {}", quote(path)));
        }
        let mut language = Language {
            extensions: self.extensions(known)?,
            reads,
            needs: ToolchainNeeds::ALL,
            gives_the_cause_first: true,
            looks_beside_itself: &["./"],
            extra_memory_mib: self.extra_memory()?.unwrap_or(0),
            out_of_memory: Vec::from_iter(self.text("out_of_memory")?),
            set_at: Some(self.place(self.name)),
            ..Language::new(LanguageId::Added(known.len()), self.name, &title)
        };
        self.add_commands(&mut language)?;
        // Without it, a toolchain that does not work would give every student a zero.
        language.probe = self.required("test", "a program that prints ok")?;
        Ok(language)
    }

    fn extensions(&self, known: &[Language]) -> Result<Vec<String>, String> {
        const KEY: &str = "extensions";
        let bare = |word: &String| word.trim_matches(['.', ',']).to_ascii_lowercase();
        let extensions = Vec::from_iter(self.words(KEY)?.iter().map(bare));
        for extension in &extensions {
            let owner = known.iter().find(|other| other.extensions.contains(extension));
            if let Some(owner) = owner {
                return self.fault(KEY, format!(".{extension} is an extension of {} already", owner.title));
            }
            let is_plain = !extension.is_empty() && extension.chars().all(|c| c.is_ascii_alphanumeric());
            if !is_plain || OTHER_EXTENSIONS.split(' ').any(|other| other == extension) {
                return self.fault(KEY, format!("{} cannot be a language's extension", quote(extension)));
            }
        }
        match extensions.is_empty() {
            true => self.fault(KEY, format!("{} needs `{KEY}`: the endings of its file names", self.name)),
            false => Ok(extensions),
        }
    }

    /// The program that begins each command is looked for on the path, unless it is one that has been built.
    fn add_commands(&self, language: &mut Language) -> Result<(), String> {
        let mut compile = self.command("compile")?;
        let mut run = self.command("run")?;
        if run.is_empty() {
            return self.fault("run", format!("{} needs `run`: the command that runs a program", self.name));
        }
        for word in &mut run {
            if word == "{sources}" {
                return self.fault("run", "a program is run by its entry point, so expected {source}");
            }
            let beside_the_source = word.strip_prefix("./").or((*word == "{source}").then_some(word));
            if let Some(name) = beside_the_source {
                *word = format!("{PROGRAM_FOLDER}/{name}");
            }
        }
        let mut tools: Vec<String> = Vec::new();
        let firsts = [compile.first_mut(), run.first_mut()].into_iter().flatten();
        for first in firsts.filter(|first| !first.starts_with(PROGRAM_FOLDER)) {
            if !tools.contains(first) {
                tools.push(first.clone());
            }
            *first = if tools[0] == *first { "{tool}" } else { "{runtime}" }.into();
        }
        if tools.is_empty() {
            return self.fault("run", "expected an interpreter first, since there is no `compile`");
        }
        language.tools = tools[..1].to_vec();
        language.runtime = tools.get(1).cloned();
        language.compile = vec![compile.join(" ")];
        language.run = run.join(" ");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PERL: &str = "perl:\n  extensions: .pl\n  run: perl {source}\n  test: print 'ok'\n";

    #[test]
    fn each_mistake_is_given_with_its_line() {
        for (text, expected) in [
            ("cpp:\n  compile_flags: [-O1\n", "f:3: did not find expected ',' or ']'"),
            (
                "# mine\ncpp:\n\n  flags: -O1\n",
                "f:4: cpp is built in, so expected compile_flags, run_flags or",
            ),
            (
                "c:\n  compile_flags: -O1\npython:\n  compile_flags: -O\n",
                "f:4: python takes no compile_flags",
            ),
            ("c:\n  extra_memory: 1\ncpp:\n  extra_memory: lots\n", "f:4: expected a number of MiB"),
            ("\nC++:\n  compile_flags: -O1\n", "f:2: the name of C++ here is cpp"),
            ("cpp: -O1\n", "f:1: expected settings under \"cpp\""),
            ("c:\n\tcompile_flags: -O1\n", "f:2: expected plain spaces"),
            ("c:\n# none\ngo:\nc:\n", "f:4: \"c\" is there twice"),
            ("```yaml\nc:\n```\n", "f:1: a no-break space or a ```"),
            ("c:\n  compile_flags:\u{A0}-O1\n", "f:2: a no-break space"),
            ("c:\n  compile_flags:\n", "f:2: compile_flags is empty"),
            ("-O1\n", "f:1: expected a language's name"),
            (&PERL.replace(".pl", "[pl, py]"), "f:2: .py is an extension of Python 3 already"),
            (&PERL.replace(".pl", "txt"), "f:2: \"txt\" cannot be a language's extension"),
            (&PERL.replace("{source}", "{file}"), "f:3: expected {source}, {sources}, {folder} or {memory}"),
            (&PERL.replace("{source}", "{source} > out"), "f:3: a command is split at its spaces"),
            (&PERL.replace("perl {source}", "./a.out"), "f:3: expected an interpreter first"),
            (&PERL.replace("  test", "  # test"), "f:1: perl needs `test`"),
            (&format!("{PERL}  reads: share\n"), "f:5: expected a whole path"),
        ] {
            let said = parse("f", text).err().unwrap_or_default();
            assert!(said.starts_with(expected), "{text}: {said}");
        }
    }

    #[test]
    fn the_programs_that_begin_the_commands_are_the_toolchain() {
        let commands = |lines: &str| {
            let added = parse("f", &PERL.replace("run: perl {source}", lines)).unwrap().pop().unwrap();
            format!("{:?} {:?}: {}; {}", added.tools, added.runtime, added.compile[0], added.run)
        };
        assert_eq!(commands("run: a {source}"), r#"["a"] None: ; {tool} ../program/{source}"#);
        assert_eq!(
            commands("compile: a {source}\n  run: ./b"),
            r#"["a"] None: {tool} {source}; ../program/b"#
        );
        assert_eq!(
            commands("compile: a\n  run: b {folder}/c"),
            r#"["a"] Some("b"): {tool}; {runtime} ../program/c"#
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn any_text_gives_a_table_or_a_line(text in "(cpp|x|run|test|extensions|: |\n|  |[-\\[\\]{}é#'1]){0,20}") {
            if let Err(said) = parse("f", &text) {
                prop_assert!(said.split(':').nth(1).unwrap().parse::<usize>().unwrap() >= 1);
            }
        }
    }
}
