//! Finds dead code, so that padding cannot hide a copy. A mistake here costs little, since it
//! is made in the same way in two similar programs.

use foldhash::{HashMap, HashMapExt};

use super::tokens::{CodeToken, TokenKind, TokenizedFile};

/// A variable may be read only by other dead code. Each pass finds one more link of such a chain.
const PASSES: usize = 3;

/// In tokens. A longer statement is never treated as only setting a variable.
const LONGEST_SIMPLE_STATEMENT: usize = 60;

/// Whether each token of each file is dead. A statement is dead if it never runs, does nothing, or only sets a
/// variable that nothing reads.
pub fn dead_tokens(files: &[TokenizedFile]) -> Vec<Vec<bool>> {
    let mut dead = Vec::from_iter(files.iter().map(never_run));
    let mut settings = Vec::new();
    for (place, file) in files.iter().enumerate() {
        let mut taken_to = 0;
        for (span, _) in &file.statements {
            // Some grammars have a statement within a statement, which must count only once.
            if span.start >= taken_to
                && let Some(name) = variable_set_by(&file.tokens[span.clone()])
            {
                settings.push((place, span.clone(), name));
                taken_to = span.end;
            }
        }
    }
    for _ in 0..PASSES {
        let mut reads = uses(files, &dead);
        settings.retain(|(place, span, _)| !dead[*place][span.start]);
        for (place, span, name) in &settings {
            let own = files[*place].tokens[span.clone()].iter().filter(|token| token.text == *name).count();
            reads.entry(name).and_modify(|count| *count = count.saturating_sub(own));
        }
        let unread = Vec::from_iter(settings.iter().filter(|(.., name)| reads.get(name) == Some(&0)));
        if unread.is_empty() {
            break;
        }
        unread.into_iter().for_each(|(place, span, _)| dead[*place][span.clone()].fill(true));
    }
    dead
}

/// How often each name appears in the code that is not `dead`.
pub fn uses<'a>(files: &'a [TokenizedFile], dead: &[Vec<bool>]) -> HashMap<&'a str, usize> {
    let mut uses = HashMap::new();
    let tokens = files.iter().zip(dead).flat_map(|(file, dead)| file.tokens.iter().zip(dead));
    for (token, _) in tokens.filter(|(_, is_dead)| !**is_dead) {
        match token.kind {
            TokenKind::Name => *uses.entry(&*token.text).or_default() += 1,
            // A format string can name a variable, as in Rust's "{total}".
            TokenKind::String => {
                let named = token.text.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next());
                named.for_each(|name| *uses.entry(name).or_default() += 1);
            }
            TokenKind::SimpleType | TokenKind::Fixed => {}
        }
    }
    uses
}

fn never_run(file: &TokenizedFile) -> Vec<bool> {
    let mut dead = vec![false; file.tokens.len()];
    // For each block, the token at which the code after its last `return`, `break` or `continue` goes on.
    let mut cut_off: HashMap<usize, usize> = HashMap::new();
    for (span, block) in &file.statements {
        let tokens = &file.tokens[span.clone()];
        let is_cut_off = cut_off.get(block) == Some(&span.start) && !is_a_label(tokens);
        if is_cut_off || is_behind_false(tokens) || does_nothing(tokens) {
            dead[span.clone()].fill(true);
        }
        if is_cut_off || ["return", "break", "continue"].contains(&&*tokens[0].text) {
            cut_off.insert(*block, span.end);
        }
    }
    dead
}

fn is_a_label(statement: &[CodeToken]) -> bool {
    ["case", "default"].contains(&&*statement[0].text)
        || statement.get(1).is_some_and(|token| token.text == ":")
}

/// Such as `if (false) …` or `if 1 > 2: …`, with no `else`.
fn is_behind_false(statement: &[CodeToken]) -> bool {
    let mut words = statement.iter().map(|token| &*token.text).filter(|word| *word != "(");
    let is_never = match words.next() {
        Some("#if") => words.next() == Some("0"),
        Some("if" | "while") => {
            let condition =
                words.by_ref().take(4).take_while(|word| ![")", ":", "{", "then", "do"].contains(word));
            is_false(&Vec::from_iter(condition))
        }
        _ => false,
    };
    is_never && !words.any(|word| ["else", "elif", "elseif", "#else", "#elif"].contains(&word))
}

fn is_false(condition: &[&str]) -> bool {
    let &[first, comparison, second] = condition else {
        return matches!(condition, ["false" | "False" | "0"]);
    };
    let (Ok(first), Ok(second)) = (first.parse::<i64>(), second.parse::<i64>()) else { return false };
    match comparison {
        "<" => first >= second,
        ">" => first <= second,
        "==" | "=" => first != second,
        "!=" => first == second,
        _ => false,
    }
}

/// Such as `assert True`, `(void) 0;`, `x = x` or a docstring.
fn does_nothing(statement: &[CodeToken]) -> bool {
    let is_idle = |token: &CodeToken| match token.kind {
        TokenKind::String | TokenKind::SimpleType => true,
        TokenKind::Fixed => ["assert", "True", "true", "0", "1", "(", ")", ";"].contains(&&*token.text),
        TokenKind::Name => false,
    };
    let words =
        Vec::from_iter(statement.iter().map(|token| &*token.text).filter(|word| *word != ";").take(4));
    statement.iter().all(is_idle)
        || matches!(words[..], [name, "=", same] if name == same)
        || matches!(words[..], [_, "+=" | "-=", "0"])
}

/// The variable that a statement sets, as in `int x = 1;`, `x += y` or `int x;`.
fn variable_set_by<'a>(statement: &'a [CodeToken]) -> Option<&'a str> {
    const SETS: [&str; 9] = ["=", ":=", "+=", "-=", "*=", "/=", "%=", "++", "--"];
    const BEFORE_IT: [&str; 9] = ["let", "var", "const", "$", "*", "[", "]", "boolean", "::"];
    let statement = Some(statement).filter(|tokens| tokens.len() <= LONGEST_SIMPLE_STATEMENT)?;
    let is_its_end =
        |token: &CodeToken| SETS.contains(&&*token.text) || token.text == ";" || token.text == ":";
    let (target, rest) = statement.split_at(statement.iter().position(is_its_end)?);
    let (name, before) = target.split_last()?;
    let is_a_type = |token: &CodeToken| token.kind != TokenKind::Fixed || BEFORE_IT.contains(&&*token.text);
    let is_a_bare_call = before.is_empty() && rest[0].text == ";";
    let sets_another = depth_zero(rest).any(|token| token.text == ",");
    (name.kind == TokenKind::Name && before.iter().all(is_a_type) && !is_a_bare_call && !sets_another)
        .then_some(&name.text)
}

/// The tokens that are outside all brackets.
fn depth_zero<'a, 't>(tokens: &'a [CodeToken<'t>]) -> impl Iterator<Item = &'a CodeToken<'t>> {
    let mut depth = 0;
    tokens.iter().filter(move |token| {
        match &*token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}
