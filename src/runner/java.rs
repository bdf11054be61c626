//! Finds the names that Java insists on in a source file of any name.

use super::languages::JAVA;
use super::lexer::{self, is_name, is_name_char};

/// The two class names that compiling and running need.
#[derive(Debug, PartialEq, Eq)]
pub struct Names {
    /// The public class, which the file must be named after.
    pub file: String,
    /// The class with `main`, as `java` takes it.
    pub main: Option<String>,
}

/// `usual` is what a file with no public class is named after.
pub fn names(source: &str, usual: &str) -> Names {
    let code = lexer::code(source, JAVA);
    let tokens = lexer::tokens(&code);
    let mut package = String::new();
    let mut public = None;
    let mut mains = Vec::new();
    // For each open brace, the type that it belongs to, if it is a type's.
    let mut open: Vec<Option<&str>> = Vec::new();
    let mut declared = None;
    let mut is_public = false;
    for (at, &token) in tokens.iter().enumerate() {
        let next = |ahead: usize| tokens.get(at + ahead).copied().unwrap_or("");
        match token {
            "package" if open.is_empty() => {
                package =
                    tokens[at + 1..].iter().copied().take_while(|&part| part != ";").chain(["."]).collect();
            }
            "public" if open.is_empty() => is_public = true,
            "class" | "interface" | "enum" | "record"
                if is_name(next(1)) && (at == 0 || tokens[at - 1] != ".") =>
            {
                declared = Some(next(1));
                if open.is_empty() && std::mem::take(&mut is_public) {
                    public.get_or_insert(next(1));
                }
            }
            "void" if (next(1), next(2)) == ("main", "(") && mains.len() < 100 => {
                mains.extend(
                    open.iter().copied().collect::<Option<Vec<_>>>().map(|types| (next(3) == ")", types)),
                );
            }
            "{" => open.push(declared.take()),
            "}" => _ = open.pop(),
            _ => {}
        }
    }
    let file = public.filter(|name| name.len() < 200).unwrap_or(usual);
    let best = mains
        .into_iter()
        .min_by_key(|(no_arguments, types)| (*no_arguments, types.first().copied() != public, types.len()));
    // From Java 25, `main` may stand outside any class.
    let main = best.map(|(_, types)| if types.is_empty() { file.into() } else { package + &types.join("$") });
    Names { file: file.into(), main: main.filter(|main| main.starts_with(is_name_char)) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const MAIN: &str = "public static void main(String[] a) { }";

    #[track_caller]
    fn check(source: &str, file: &str, main: Option<&str>) {
        assert_eq!(
            names(&source.replace("MAIN", MAIN), "Main"),
            Names { file: file.into(), main: main.map(String::from) }
        );
    }

    #[test]
    fn the_main_class_is_found_wherever_it_is() {
        check("public final class Snap { MAIN }", "Snap", Some("Snap"));
        check("package a.b; class Help { } class Go<T> { MAIN }", "Main", Some("a.b.Go"));
        check("public class Out { static class In { MAIN } }", "Out", Some("Out$In"));
        check("class Old { MAIN } public class New { MAIN }", "New", Some("New"));
        check("public class Idle { Object o = Idle.class; }", "Idle", None);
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
            let Names { file, main } = names(&source, "Main");
            prop_assert!(file.chars().all(is_name_char));
            prop_assert!(!main.is_some_and(|main| main.starts_with(['-', '@'])));
        }
    }
}
