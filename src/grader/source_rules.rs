//! Checks a program's source against what its problem forbids and requires.

use crate::calls::TestCall;
use crate::model::text::printable;
use crate::model::{Hint, LanguageId, SourceFile, SourceRules};
use crate::runner::CompileError;
use crate::runner::languages::PYTHON;
use crate::source::{CodeUsage, ParsedSource, normalize_code, split_tokens};

/// Blanks the lines with which a student checks a Python module: its top-level assertions, and what it runs only as a script.
pub fn drop_own_checks(file: &mut SourceFile) {
    let mut text = normalize_code(&file.source, PYTHON);
    for statement in TestCall::parse(&text).into_iter().flat_map(|whole| whole.statements) {
        let source = statement.source;
        let words = split_tokens(source.lines().next().unwrap_or(""));
        let is_guarded = matches!(words[..], ["if", "__name__", "=", "=", ..] | ["if", "__name__", "==", ..])
            && !source.contains("\nel");
        if is_guarded || words.first() == Some(&"assert") {
            text = text.replacen(&format!("\n{source}"), &"\n".repeat(source.lines().count()), 1);
        }
    }
    file.source = text.into();
}

/// The message has a compiler's form, so that an editor can mark its line. This parses every file.
pub fn first_broken_rule(
    rules: &SourceRules,
    files: &[SourceFile],
    language: LanguageId,
) -> Option<CompileError> {
    if rules.is_empty() {
        return None;
    }
    let texts = Vec::from_iter(files.iter().map(|file| normalize_code(&file.source, language)));
    let usages = Vec::from_iter(texts.iter().map(|text| CodeUsage::of(&ParsedSource::new(text, language))));
    let own = Vec::from_iter(usages.iter().flat_map(|usage| &usage.definitions));
    let broken = |id: &str, message: String, text: String| {
        Some(CompileError { hint: Some(Hint { id: id.into(), text }), ..CompileError::new(message) })
    };
    for name in &rules.forbid {
        for (file, usage) in files.iter().zip(&usages) {
            let line = match name.as_str() {
                SourceRules::LOOP => usage.first_loop(),
                SourceRules::RECURSION => usage.first_recursion(false),
                _ => usage.first_use(name, &own),
            };
            let Some(line) = line else { continue };
            let what = SourceRules::in_words(name);
            let file = printable(&file.file_name);
            return broken(
                "forbidden",
                format!("{file}:{line}: error: this exercise does not allow {what}"),
                format!(
                    "In {file}, line {line}, the program uses {what}, which this exercise does not allow. The program scores 0 until you write that part in another way."
                ),
            );
        }
    }
    let is_used = |name: &&String| {
        usages.iter().any(|usage| match name.as_str() {
            SourceRules::LOOP => usage.first_loop().is_some(),
            SourceRules::RECURSION => usage.first_recursion(true).is_some(),
            _ => usage.mentions(name),
        })
    };
    let name = rules.require.iter().find(|name| !is_used(name))?;
    let what = SourceRules::in_words(name);
    let meaning =
        if name == SourceRules::RECURSION { ", which means a function that calls itself" } else { "" };
    broken(
        "required",
        format!("error: this exercise requires {what}, which the program does not use"),
        format!(
            "This exercise requires {what}{meaning}. The program scores 0 until it meets this requirement."
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runner::languages::{C, CPP, JAVA, JAVASCRIPT, RUST};

    fn message(rules: SourceRules, language: LanguageId, text: &str) -> Option<String> {
        let file = SourceFile { file_name: "f".into(), source: text.to_owned().into() };
        first_broken_rule(&rules, &[file], language).map(|error| error.message)
    }

    #[test]
    fn a_forbidden_name_is_found_on_its_line_unless_it_is_the_programs_own() {
        for (language, name, text, line) in [
            (PYTHON, "sorted", "# sorted(x)\nprint('sorted(x)')", None),
            (PYTHON, "sorted", "x = 1\ns = sorted", Some(2)),
            (PYTHON, "sorted", "print(f'{sorted(x)}')", Some(1)),
            (PYTHON, "sorted", "getattr(__builtins__, 'sorted')", Some(1)),
            (
                PYTHON,
                "max",
                "def f(xs, max=0):\n    for x in xs:\n        if x > max: max = x\n    return max",
                None,
            ),
            (PYTHON, "max", "max = 0\nmax = max(xs)", Some(2)),
            (PYTHON, "max", "def max(xs): return xs[0]\nprint(max([1]))", None),
            (PYTHON, "max", "class A:\n    def max(self):\n        return max(self.items)", Some(3)),
            (PYTHON, "sort", "def sort(xs):\n    xs.sort()", Some(2)),
            (
                PYTHON,
                "sort",
                "class A:\n    def sort(self): pass\n    def go(self): self.sort()\nA().sort()",
                None,
            ),
            (PYTHON, "math", "\nfrom math import sqrt", Some(2)),
            (PYTHON, "math.sqrt", "import math as m\nm.sqrt(2)", Some(2)),
            (PYTHON, "math.sqrt", "import math\nmath.floor(2)", None),
            (PYTHON, "while", "for x in y: pass\nwhile x: pass", Some(2)),
            (PYTHON, "loop", "\nprint([x for x in y])", Some(2)),
            (PYTHON, "recursion", "class A:\n    def append(self, x): self.items.append(x)", None),
            (JAVA, "sort", "class A { static void sort(int[] a) {\njava.util.Arrays.sort(a); } }", Some(2)),
            (
                JAVA,
                "sort",
                "class A { static void sort(int[] a) { } void go() { sort(null); A.sort(null); } }",
                None,
            ),
            (JAVA, "Math.max", "class A { int max; int f() { return Integer.max(1, max); } }", None),
            (
                JAVA,
                "ArrayList",
                "class A {\njava.util.List<Integer> a = new java.util.ArrayList<>(); }",
                Some(2),
            ),
            (
                JAVA,
                "recursion",
                "class A { int f(int a) { return f(a, 1); } int f(int a, int b) { return a; } }",
                None,
            ),
            (JAVASCRIPT, "reverse", "const reverse = (s) =>\n[...s].reverse();", Some(2)),
            (JAVASCRIPT, "fs", "const files = require('fs');", Some(1)),
            (C, "strlen", "int strlen(char *s) { return 0; } int main() { return strlen(\"\"); }", None),
            (C, "strlen", "int strlen(char *s);\nint main() { return strlen(\"\"); }", Some(2)),
            (C, "string.h", "#include <string.h>", Some(1)),
            (CPP, "std::sort", "using namespace std;\nint main() { sort(a, b); }", Some(2)),
            (RUST, "loop", "fn main() {\nloop {} }", Some(2)),
        ] {
            let found =
                message(SourceRules { forbid: vec![name.into()], require: Vec::new() }, language, text);
            assert_eq!(
                found.map(|message| message.split(':').nth(1).unwrap().parse().unwrap()),
                line,
                "{name} in {text}"
            );
        }
    }

    #[test]
    fn what_is_required_must_be_in_the_code() {
        for (language, name, text, is_there) in [
            (PYTHON, "loop", "# for x in y\nprint('while')", false),
            (PYTHON, "recursion", "def f(n): return g(n)\ndef g(n): return n\nf(1)", false),
            (
                PYTHON,
                "recursion",
                "def even(n): return n == 0 or odd(n - 1)\ndef odd(n): return n and even(n - 1)",
                true,
            ),
            (PYTHON, "recursion", "class T:\n    def size(self): return 1 + self.left.size()", true),
            (PYTHON, "recursion", "class T(B):\n    def __init__(self): super().__init__()", false),
            (PYTHON, "zip", "print(list(zip(a, b)))", true),
            (PYTHON, "zip", "print('zip')", false),
            (JAVASCRIPT, "recursion", "const f = (n) => n && f(n - 1);", true),
            (JAVA, "loop", "class A { void f(int[] a) { for (int x : a) { } } }", true),
            (C, "recursion", "int f(int n) { return n ? f(n - 1) : 0; }", true),
            (C, "recursion", "int f(int n) { return n; } int main() { return f(1); }", false),
        ] {
            let found =
                message(SourceRules { forbid: Vec::new(), require: vec![name.into()] }, language, text);
            assert_eq!(found.is_none(), is_there, "{name} in {text}");
        }
    }
}
