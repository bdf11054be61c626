//! Hints for the mistakes that beginners make with functions, which a call or a unit test has shown.

use regex_lite::Regex;

use crate::calls::CallMistake;
use crate::model::text::{count, loose_name, printable, shorten};
use crate::model::{Hint, LanguageId, SourceFile};
use crate::runner::languages::{JAVA, JAVASCRIPT, PYTHON};
use crate::source::{CodeUsage, Definition, ParsedSource, normalize_code, split_tokens};

/// `own` are the program's definitions. Whatever is quoted comes from those or from the tests, never from a run.
pub fn hint(mistake: &CallMistake, own: &[Definition], wanted: &[String], language: LanguageId) -> Hint {
    let name = mistake.name();
    let print = match language {
        JAVA => "System.out.println",
        JAVASCRIPT => "console.log",
        _ => "print",
    };
    let (id, text) = match mistake {
        CallMistake::Missing(_) => ("function-name", missing(name, own, wanted, language)),
        CallMistake::Arguments(_, given) => ("parameters", parameters(name, *given, own, language)),
        CallMistake::Prints(_) => (
            "print-not-return",
            format!("`{name}` prints its answer, but the tests need it to return the answer. Use `return` in place of `{print}`."),
        ),
        CallMistake::NoReturn(_) => (
            Hint::NO_RETURN,
            format!("`{name}` ended without returning a value. Check that every path through the function ends with `return` and the answer."),
        ),
        CallMistake::DoesNotPrint(_) => {
            ("return-not-print", format!("`{name}` returns its text, but this exercise asks for it to be printed. Use `{print}`."))
        }
        CallMistake::ReturnsText(_) => (
            "returns-text",
            format!("`{name}` returns the right answer, but as text. For example, '6' is text and 6 is a number. Return the value itself."),
        ),
        CallMistake::Asks(_) => (
            "asks-for-input",
            "The function asks for input, but the tests do not type any. The tests pass their values as arguments, so use the function's parameters.".into(),
        ),
    };
    Hint { id: id.into(), text }
}

/// For a C or C++ program that lacks a function which the teacher's `included` code calls.
pub fn missing_at_link_time(
    message: &str,
    files: &[SourceFile],
    included: &[SourceFile],
    language: LanguageId,
) -> Option<Hint> {
    let found = Regex::new(r"undefined reference to .(\w+)(?:\((.*)\))?").ok()?.captures(message)?;
    let name = &found[1];
    let text_of = |file: &SourceFile| normalize_code(&file.source, language) + "\n";
    let is_own = |file: &&SourceFile| included.iter().all(|given| given.file_name != file.file_name);
    let text = String::from_iter(files.iter().filter(is_own).map(text_of));
    let is_called = included.iter().any(|file| split_tokens(&text_of(file)).contains(&name));
    let own = CodeUsage::of(&ParsedSource::new(&text, language)).definitions;
    let mistake = match found.get(2).filter(|_| own.iter().any(|definition| definition.name == name)) {
        Some(types) => CallMistake::Arguments(name.into(), types.as_str().split_terminator(',').count()),
        None => CallMistake::Missing(name.into()),
    };
    (is_called && name != "main").then(|| hint(&mistake, &own, &[], language))
}

fn missing(name: &str, own: &[Definition], wanted: &[String], language: LanguageId) -> String {
    if let Some(same) = own.iter().find(|definition| definition.name == name) {
        let place = match same {
            Definition { is_local: true, .. } => {
                "it is inside another function; check its indentation or its braces"
            }
            Definition { is_a_member: true, .. } if language == JAVA => {
                "it is not in the class that the statement names"
            }
            Definition { is_a_member: true, .. } => {
                "it is in a different class from the one that the statement names"
            }
            _ => "it is not where the statement puts it; check its indentation, and the errors above it",
        };
        return format!("The program has `{name}`, but the tests cannot reach it, because {place}.");
    }
    let likeness = |definition: &&Definition| {
        let [own, wanted] = [definition.name, name].map(loose_name);
        (1000.0 * similar::TextDiff::from_chars(shorten(&own, 100).as_ref(), wanted.as_str()).ratio()) as u32
    };
    let is_spare = |definition: &&Definition| {
        !definition.is_local && definition.name != "main" && wanted.iter().all(|name| name != definition.name)
    };
    let candidates = Vec::from_iter(own.iter().filter(is_spare).take(1000));
    // A student who has got one name right may well have a helper that is meant for nothing else.
    let is_the_only_one = candidates.len() == 1
        && !own.iter().any(|one| !one.is_a_class && wanted.iter().any(|name| name == one.name));
    let nearest = candidates
        .iter()
        .copied()
        .max_by_key(likeness)
        .filter(|nearest| is_the_only_one || likeness(nearest) >= 600);
    match nearest {
        Some(nearest) => format!(
            "The tests need `{name}`, but the program has `{}`. The name must be exactly as in the statement, with the same capital letters.",
            shorten(&printable(nearest.name), 100)
        ),
        None => format!(
            "The tests need `{name}`, which the program does not define. Write it with exactly that name."
        ),
    }
}

fn parameters(name: &str, given: usize, own: &[Definition], language: LanguageId) -> String {
    let is_a_class = own.iter().any(|definition| definition.name == name && definition.is_a_class);
    let is_it = |definition: &&Definition| {
        !definition.is_a_class
            && (definition.name == name
                || (is_a_class && ["__init__", "constructor"].contains(&definition.name)))
    };
    let mut matching = own.iter().filter(is_it);
    let calls = format!("The tests call `{name}` with {}", count(given, "argument"));
    match (matching.next(), matching.next()) {
        (Some(only), None) if only.parameters.len() != given => {
            format!(
                "{calls}, but yours has {}. Use the parameters that the statement lists.",
                count(only.parameters.len(), "parameter")
            )
        }
        (Some(only), None) if only.is_a_member && language == PYTHON => {
            format!("{calls}. A method also needs `self` as its first parameter.")
        }
        _ => format!(
            "{calls}, which yours does not take. Use the parameters that the statement lists, in the same order."
        ),
    }
}
