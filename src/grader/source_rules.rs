//! Holds a program's source against what its problem forbids and requires.

use crate::model::text::printable;
use crate::model::{Hint, LanguageId, SourceFile, SourceRules};
use crate::runner::CompileError;
use crate::source::{CodeUsage, ParsedSource, normalize_code};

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
                    "In {file}, line {line}, the program uses {what}, which this exercise does not allow. It scores 0 until you do that part another way."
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
        format!("This exercise requires {what}{meaning}. The program scores 0 until it uses that."),
    )
}
