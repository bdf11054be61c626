use proptest::prelude::*;

use super::language_ids::{ALL, C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use super::parser::parse;
use super::{Highlight, Outline, ParsedSource, highlight, normalize_spaces};
use crate::model::LanguageId;

fn outline(text: &str, language: LanguageId) -> Outline {
    Outline::of(&ParsedSource::new(text, language))
}

fn sorted(names: &std::collections::HashSet<String>) -> String {
    Vec::from_iter(std::collections::BTreeSet::from_iter(names.iter().map(String::as_str))).join(" ")
}

#[test]
fn each_language_has_its_own_comments_and_literals() {
    for (language, text, expected) in [
        (C, "#define A \"//\" // it's\nchar b = '\"'; /* c */", "#define A \"\"  \nchar b = \"\";  "),
        (CPP, "int a = 1'000; // c\nauto d = R\"x(\")x\";", "int a = 1'000;  \nauto d = \"\";"),
        (PYTHON, "a // b # 'c\nf('''d\n'e''', f'{g}\\'')", "a // b  \nf(\"\", \"\")"),
        (JAVA, "a(\"\"\"\n\"b\"\n\"\"\", '}');", "a(\"\", \"\");"),
        (RUST, "f::<'a>('x', r#\"\"\\\"#, \"\n\"); /// b\n", "f::<'a>(\"\", \"\", \"\");  \n"),
        (JAVASCRIPT, "a(`\n\\``, /'/, 'b') // c", "a(\"\", \"\", \"\")  "),
        (CSHARP, "a(@\"\\\", '\"', $\"{b}\"); /* b */", "a(\"\", \"\", \"\");  "),
        (PASCAL, "begin a('\\', 'b''c') { d } (* e *) end.", "begin a(\"\", \"\")     end."),
        (PHP, "<?php a('\nb', \"$c\"); # c", "<?php a(\"\", \"\");  "),
        (GO, "var b = a(`\\`, '`')\n", "var b = a(\"\", \"\")\n"),
        (LanguageId::Added(11), "a('b') // c", "a('b') // c"),
    ] {
        assert_eq!(ParsedSource::new(text, language).code(), expected);
    }
}

#[test]
fn invisible_characters_are_replaced_only_in_code() {
    for (language, text, expected) in [
        (
            PYTHON,
            "if\u{A0}1:\n\u{A0}\u{A0}a\u{200B}('\u{A0}', \"\u{200B}\")",
            "if 1:\n  a('\u{A0}', \"\u{200B}\")",
        ),
        (JAVA, "char\u{A0}a = '\u{200B}';\u{200B}", "char a = '\u{200B}';"),
        (
            C,
            "#define\u{A0}A \"\u{A0}\"\nf() { rep(i, n) puts(\"\u{A0}\"); }",
            "#define A \"\u{A0}\"\nf() { rep(i, n) puts(\"\u{A0}\"); }",
        ),
        (LanguageId::Added(11), "a\u{A0}b", "a\u{A0}b"),
    ] {
        assert_eq!(normalize_spaces(text, language), expected);
    }
}

#[test]
fn c_symbols_are_those_that_the_linker_sees() {
    let text = "extern int a; int b = 1, *c[2]; static int d; int (*e)(int); int *f(int); static void g() { int h; }\n\
                namespace n { Grid::~Grid() { } int &Grid::at(int) { } } struct S { int i() { } int j; };\n\
                #if 0\nint k;\n#else\nint l;\n#endif\n";
    let found = outline(text, CPP);
    assert_eq!(sorted(&found.defines), "Grid::Grid Grid::at b c e l");
    assert_eq!(sorted(&found.private), "d g");
    assert_eq!(sorted(&found.declares), "a f");
}

#[test]
fn macros_and_old_styles_do_not_hide_main() {
    for text in [
        "#include <stdio.h>\nmain() { }",
        "main(argc) { }",
        "main(argc, argv)\nint argc;\nchar **argv;\n{ }",
        "#define int long long\nsigned main() { rep(i, n) { } FAST_IO }",
        "DECLARE(x) int main(void) BEGIN return 0; END",
        "#if 0\nit's\n#endif\nint main() { }",
    ] {
        assert!(outline(text, C).is_entry_point && outline(text, CPP).is_entry_point, "{text}");
    }
    for text in [
        "int main(); void f() { main(); }",
        "struct A { int main() { } };",
        "#define START \\\n int main() {\n",
        "void f() { rep(i, n) puts(\"int main() {\"); } // int main() {",
    ] {
        assert!(!outline(text, CPP).is_entry_point, "{text}");
    }
}

#[test]
fn python_2_has_its_imports_and_entry_point() {
    let found = outline(
        "import rule\ntry:\n  print `rule.f(raw_input())`, 0777L\nexcept A, e:\n  exec 'x'\n",
        PYTHON,
    );
    assert!(found.is_entry_point);
    assert_eq!(found.python_imports[0].path, "rule");
}

#[test]
fn keywords_come_from_the_grammar() {
    for (language, text, expected) in [
        (C, "#include <a.h>\nint f(void) { return g; }", "include int void return"),
        (PYTHON, "def f(): return None if match else print(1)", "def return None if else"),
        (PASCAL, "BEGIN if a then b end.", "BEGIN if then end"),
    ] {
        let keywords = highlight(text, language).into_iter().filter(|(kind, _)| *kind == Highlight::Keyword);
        assert_eq!(Vec::from_iter(keywords.map(|(_, bytes)| &text[bytes])).join(" "), expected);
    }
}

#[test]
fn a_deep_tree_needs_no_deep_stack() {
    const DEPTH: usize = 5000;
    let read_all = || {
        let nested = format!("f(1{});", "+1".repeat(DEPTH));
        for language in ALL {
            let opening = if language == PHP { "<?php " } else { "" };
            assert!(outline(&format!("{opening}{nested}"), language).calls.contains("f"));
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(read_all).unwrap().join().unwrap();
}

#[test]
fn a_file_that_is_too_costly_to_parse_is_read_from_its_tokens() {
    let text = format!(
        "/* public class A */ public class B {{ void main(String[] a) {{ }} }}\n{}",
        "/* ".repeat(3000)
    );
    assert!(parse(&text, JAVA).is_none());
    let names = super::java::class_names(&ParsedSource::new(&text, JAVA), "Main");
    assert_eq!(names.file, "B");
    assert_eq!(names.main.as_deref(), Some("B"));
}

#[test]
fn parsing_stops_before_the_stack_is_deep() {
    let nested = |depth: usize| format!("int a = {}1{};", "(".repeat(depth), ")".repeat(depth));
    assert!(parse(&nested(800), JAVA).is_some());
    assert!(parse(&nested(1200), JAVA).is_none());
    assert!(parse(&"a<".repeat(2000), JAVA).is_none());
    assert!(parse(&"int a = (1);\n".repeat(2000), JAVA).is_some());
}

#[test]
fn hundreds_of_nested_python_blocks_do_not_abort_the_process() {
    let blocks: String = (0..520).map(|depth| format!("{}if 1:\n", " ".repeat(depth))).collect();
    let text = format!("import rule\n{blocks}{}print('a')\n", " ".repeat(520));
    assert_eq!(outline(&text, PYTHON).python_imports[0].path, "rule");
}

#[test]
fn a_python_file_has_a_limited_number_of_imports() {
    let text = format!("from a import b{}\n", ", b".repeat(12_000));
    assert_eq!(outline(&text, PYTHON).python_imports.len(), 10_000);
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn any_text_can_be_read_in_any_language(
        text in "(#include |import |class |main|<\\?php |[rRb1é\u{A0}\u{200B}`@{}#/*'\"\\\\\n()<:; ]){0,30}"
    ) {
        for language in ALL {
            outline(&normalize_spaces(&text, language), language);
            let joined: String = highlight(&text, language).into_iter().map(|(_, bytes)| &text[bytes]).collect();
            prop_assert_eq!(&joined, &text);
        }
    }
}
