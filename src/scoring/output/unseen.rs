//! Names a character that makes two words differ, though they look alike or nearly so.

/// A clause for the end of a message. It is empty if the first difference is plain to see.
pub fn unseen_difference(expected: &str, found: &str) -> String {
    let same = expected.chars().zip(found.chars()).take_while(|(one, other)| one == other).count();
    let [right, given] = [expected, found].map(|word| word.chars().nth(same));
    // Two letters of one script can be told apart.
    if right.map(name) == given.map(name) {
        return String::new();
    }
    let named = |whose: &str, character: Option<char>| {
        let character = character?;
        Some(format!("; the {whose} has {} (U+{:04X}) there", name(character)?, u32::from(character)))
    };
    named("output", given).or_else(|| named("answer", right)).unwrap_or_default()
}

fn name(character: char) -> Option<&'static str> {
    Some(match character {
        '\0' => "a zero byte",
        '\u{1B}' => "an escape code",
        '\u{A0}' | '\u{202F}' => "a no-break space",
        '\u{AD}' => "a soft hyphen",
        '\u{D7}' => "a multiplication sign",
        '\u{B5}' => "a micro sign",
        '\u{BA}' => "an ordinal sign",
        '\u{300}'..='\u{36F}' => "a separate accent",
        '\u{370}'..='\u{3FF}' => "a Greek letter",
        '\u{400}'..='\u{52F}' => "a Cyrillic letter",
        '\u{200B}' => "a zero-width space",
        '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' => {
            "an invisible character"
        }
        '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}' => "an invisible character",
        '\u{2010}'..='\u{2015}' => "a typographic dash",
        '\u{2212}' => "a typographic minus sign",
        '\u{2018}'..='\u{201F}' | '\u{2BC}' => "a curly quote",
        '\u{2026}' => "three dots as one character",
        '\u{FB00}'..='\u{FB06}' => "two letters as one character",
        '\u{FF01}'..='\u{FF5E}' => "a full-width character",
        '\u{FFFD}' => "a byte that is not UTF-8",
        _ if character.is_control() => "a control character",
        _ if character.is_whitespace() => "an unusual kind of space",
        _ => return None,
    })
}
