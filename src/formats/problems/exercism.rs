//! Lays an Exercism exercise out as a plain folder. Its tests are public there, so they are visible here.

use regex_lite::Regex;
use serde::Deserialize;

use crate::formats::files::{Content, Entry, exercism_root, tree};
use crate::model::encoding::decode;
use crate::model::paths::{base_of, stem_of};
use crate::model::{Error, Result};
use crate::source::{normalize, split_tokens};

/// The parts of the statement, in order.
const DOCUMENTS: [&str; 3] =
    [".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md"];
/// Exercism skips all but the first test on a student's own machine, and runs them all itself.
const SKIP_MARK: &str = r#"@(?:Disabled|Ignore)\b(?:\("[^"\n]*"\))?"#;

#[derive(Deserialize)]
struct Config {
    files: ConfigFiles,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigFiles {
    /// The stubs that a student fills in.
    solution: Vec<String>,
    #[serde(alias = "exemplar")]
    example: Vec<String>,
}

fn in_memory(like: &Entry, name: String, text: String) -> Entry {
    Entry { name, content: Content::InMemory(text.into()), ..like.clone() }
}

/// Any other folder's entries are given back as they are. `title` is for the statement's heading.
pub fn as_plain_folder(entries: Vec<Entry>, source: &str, title: &str) -> Result<Vec<Entry>> {
    let (config, root) =
        match Vec::from_iter(entries.iter().filter_map(|entry| Some((entry, exercism_root(entry)?))))[..] {
            [] => return Ok(entries),
            [only] => only,
            ref several => {
                let cause = format!(
                    "{source} holds {} Exercism exercises; add each one's folder by itself",
                    several.len()
                );
                return Err(Error::invalid("path", cause));
            }
        };
    let listed =
        serde_json::from_str::<Config>(&decode(&config.bytes()?)).map_err(|error| config.fault(error))?.files;
    let files = tree::inside(&entries, root.trim_end_matches('/'));
    let is_java = listed.solution.iter().any(|name| name.ends_with(".java"));
    if !is_java && !listed.solution.iter().any(|name| name.ends_with(".py")) {
        return Err(config.fault("only Exercism's Python and Java exercises are supported"));
    }
    let is_an_example = |file: &Entry| {
        listed.example.contains(&file.name) || (is_java && file.name.starts_with(".meta/src/reference/java/"))
    };
    let mut programs = String::new();
    for file in files.iter().filter(|file| is_an_example(file) || listed.solution.contains(&file.name)) {
        programs += &decode(&file.bytes()?);
    }
    let used_by_programs = split_tokens(&programs);
    let is_given =
        |file: &Entry| file.name.starts_with("src/main/java/") && !listed.solution.contains(&file.name);

    let mut plain = Vec::new();
    for file in &files {
        let renamed = |name: String| Entry { name, ..file.clone() };
        let own_name = file.name.rsplit_once("/java/").map_or(file.base(), |(_, inner)| inner);
        if listed.solution.contains(&file.name) {
            plain.push(renamed(format!("starter/{own_name}")));
        } else if is_an_example(file) {
            let name = if is_java {
                own_name
            } else {
                listed.solution.first().map_or(own_name, |stub| base_of(stub))
            };
            if !files.iter().any(|other| is_given(other) && other.base() == file.base()) {
                plain.extend(
                    ["solution", "submissions/accepted/example"]
                        .map(|folder| renamed(format!("{folder}/{name}"))),
                );
            }
        } else if is_given(file) {
            plain.push(renamed(format!("include/{own_name}")));
        } else if file.name.starts_with("src/test/java/") {
            let text = normalize(&file.bytes()?);
            let text = Regex::new(SKIP_MARK).map_or(text.clone(), |mark| mark.replace_all(&text, "").into());
            plain.push(in_memory(file, format!("visible/{own_name}"), text));
        } else if !is_java && !file.name.contains('/') {
            let is_shared = file.extension() == "py" && used_by_programs.contains(&stem_of(&file.name));
            plain.push(renamed(format!("{}/{own_name}", if is_shared { "include" } else { "visible" })));
        }
    }

    let mut statement = format!("# {title}\n");
    for file in DOCUMENTS.iter().filter_map(|name| files.iter().find(|file| file.name == *name)) {
        statement += &format!("\n{}\n", one_level_down(&normalize(&file.bytes()?)));
    }
    statement += "\nThis exercise is from [Exercism](https://exercism.org).\n";
    plain.push(in_memory(config, "statement.md".into(), statement));
    Ok(plain)
}

/// Each document has a title of its own. Exercism's boxed notes become ordinary paragraphs.
fn one_level_down(markdown: &str) -> String {
    let mut is_in_code = false;
    let mut lines = Vec::new();
    for line in markdown.lines().filter(|line| !line.starts_with("~~~~") && *line != "# Instructions append")
    {
        is_in_code ^= line.trim_start().starts_with("```");
        lines.push(if !is_in_code && line.starts_with('#') { format!("#{line}") } else { line.into() });
    }
    lines.join("\n")
}
