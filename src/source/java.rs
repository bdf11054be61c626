//! Finds the package and class names that Java insists on, in a source file of any name.

use super::parsed::ParsedSource;
use super::tokens::is_word;
use super::types::DeclaredTypes;

/// A longer name may not fit the file system.
const MAX_FILE_NAME_BYTES: usize = 200;

/// The two class names that compiling and running need.
#[derive(Debug, PartialEq, Eq)]
pub struct ClassNames {
    /// The public class, which the file must be named after.
    pub file: String,
    /// The class with `main`, as the `java` command takes it.
    pub main: Option<String>,
}

/// A file with no public class is named `default`.
pub fn class_names(parsed: &ParsedSource, default: &str) -> ClassNames {
    let DeclaredTypes { types, main_methods } = DeclaredTypes::of(parsed);
    let public =
        types.iter().find(|declared| declared.is_public && !declared.is_nested).map(|public| public.name);
    let file = public.filter(|name| name.len() < MAX_FILE_NAME_BYTES).unwrap_or(default);
    let best = main_methods
        .into_iter()
        .min_by_key(|main| (!main.has_parameters, main.types.first().copied() != public, main.types.len()));
    let main = best.map(|main| match package(parsed) {
        // From Java 25, `main` may stand outside any class.
        _ if main.types.is_empty() => file.into(),
        package if package.is_empty() => main.types.join("$"),
        package => format!("{package}.{}", main.types.join("$")),
    });
    ClassNames { file: file.into(), main: main.filter(|main| is_word(main)) }
}

/// The file's package, such as `a.b`. It is empty for the default package.
pub fn package(parsed: &ParsedSource) -> String {
    let tokens = parsed.tokens.all();
    let Some(keyword) = tokens.iter().position(|token| *token == "package") else { return String::new() };
    let mut names = Vec::new();
    for pair in tokens[keyword + 1..].chunks(2).take_while(|pair| is_word(pair[0])) {
        names.push(pair[0]);
        if pair.get(1) != Some(&".") {
            break;
        }
    }
    names.join(".")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::language_ids::JAVA;
    use crate::source::tokens::is_word_char;

    const MAIN: &str = "public static void main(String[] a) { }";

    fn names(source: &str, default: &str) -> ClassNames {
        class_names(&ParsedSource::new(source, JAVA), default)
    }

    /// Also checks that a syntax error elsewhere in the file changes nothing.
    #[track_caller]
    fn check(source: &str, file: &str, main: Option<&str>) {
        let source = source.replace("MAIN", MAIN);
        let expected = ClassNames { file: file.into(), main: main.map(String::from) };
        assert_eq!(names(&source, "Main"), expected);
        assert_eq!(names(&format!("{source} ) ?"), "Main"), expected);
    }

    #[test]
    fn the_main_class_is_found_wherever_it_is() {
        check("public final class Snap { MAIN }", "Snap", Some("Snap"));
        check("package a.b; class Help { } class Go<T> { MAIN }", "Main", Some("a.b.Go"));
        check("public class Out { static class In { MAIN } }", "Out", Some("Out$In"));
        check("class Old { MAIN } public class New { MAIN }", "New", Some("New"));
        check("public class Idle { Object o = Idle.class; }", "Idle", None);
        check("class A { Object o = new Object() { MAIN }; } class B { MAIN }", "Main", Some("B"));
        check("class A { void main() { } } class B { MAIN }", "Main", Some("B"));
        check("void main() { }", "Main", Some("Main"));
    }

    #[test]
    fn comments_and_literals_mislead_nothing() {
        check(
            "// public class A {\n/* MAIN */ class B { char c = '}'; String s = \"\\\"}\"; MAIN }",
            "Main",
            Some("B"),
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn names_are_never_paths_or_options(source in "(public |class |package |void main\\(|[-a/.;{}\"'\\\\é* ]){0,30}") {
            let ClassNames { file, main } = names(&source, "Main");
            prop_assert!(file.chars().all(is_word_char));
            prop_assert!(!main.is_some_and(|main| main.starts_with(['-', '@'])));
        }
    }
}
