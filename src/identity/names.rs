//! How ids and names are compared.

use std::collections::HashSet;

use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

/// A form of the text that is the same in any letter case, and however Unicode writes its letters.
pub fn fold(text: &str) -> String {
    let normal: String = text.trim().nfkc().collect();
    UniCase::unicode(normal).to_folded_case().nfkc().collect()
}

/// Folds a name, and writes its Latin letters as somebody with a plain English keyboard would type them.
pub fn without_accents(text: &str) -> String {
    let plain_letter = |letter| match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        other => other,
    };
    let is_an_accent = |letter: &char| ('\u{300}'..='\u{36F}').contains(letter);
    fold(text).nfd().filter(|letter| !is_an_accent(letter)).map(plain_letter).nfc().collect()
}

/// What somebody has typed to find a student. Letter case, accents, punctuation and the order of words do not matter.
pub struct NameSearch(Vec<String>);

impl NameSearch {
    pub fn new(typed: &str) -> Self {
        let words = typed.split(|c: char| c.is_whitespace() || c == ',').map(searchable);
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        Self(if words.is_empty() { vec![fold(typed)] } else { words })
    }

    pub fn finds(&self, id: &str, name: Option<&str>) -> bool {
        let texts = [searchable(id), searchable(name.unwrap_or("")), fold(id)];
        self.0.iter().all(|word| texts.iter().any(|text| text.contains(word)))
    }
}

fn searchable(text: &str) -> String {
    without_accents(text).chars().filter(|c| c.is_alphanumeric() || *c == ' ').collect()
}

/// Numeric ids need more care, because a platform and a school may give the same number to different people.
pub fn is_number(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit())
}

/// A name's letters in both orders, since `Given Family`, `Family, Given` and Canvas's `familygiven` are one name.
pub fn name_keys(name: &str) -> Vec<String> {
    let name = fold(name);
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let turned = name.split_once(',').or_else(|| name.rsplit_once(' '));
    let mut keys = vec![letters(&name)];
    keys.extend(turned.map(|(first, last)| letters(last) + &letters(first)));
    keys.retain(|key| !key.is_empty());
    keys.dedup();
    keys
}

/// A group's name, without the marks that Moodle drops or changes in a file's name.
pub fn group_key(name: &str) -> String {
    fold(name).chars().filter(|c| c.is_alphanumeric() || ".-+#".contains(*c)).collect()
}

pub fn same_name(a: &str, b: &str) -> bool {
    let keys = name_keys(b);
    name_keys(a).iter().any(|key| keys.contains(key))
}

/// Whether both names are known, and show that one id stands for two people.
pub fn names_differ(a: Option<&str>, b: Option<&str>) -> bool {
    let Some((a, b)) = a.zip(b) else { return false };
    // Canvas drops accented letters from the names in its downloads, and people drop the accents.
    let without_accented_letters = |name: &str| name.nfc().filter(char::is_ascii).collect::<String>();
    let in_ascii = |name: &str| name.nfd().filter(char::is_ascii).collect::<String>();
    let is_same = same_name(a, b)
        || same_name(&without_accented_letters(a), &without_accented_letters(b))
        || same_name(&in_ascii(a), &in_ascii(b));
    !is_same && !only_adds_words(a, b) && !only_adds_words(b, a)
}

/// Whether `long` is `short` with more words, such as a middle name. `short` must have at least two words.
fn only_adds_words(short: &str, long: &str) -> bool {
    let words = |name: &str| -> HashSet<String> {
        fold(name)
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect()
    };
    let short = words(short);
    short.len() > 1 && short.is_subset(&words(long))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_and_the_way_that_an_accent_is_stored_do_not_matter() {
        assert_eq!(fold("E\u{301}LE\u{300}VE-Straße"), fold("élève-STRASSE"));
        assert_eq!(fold("Ｓ１０１"), "s101");
        assert!(same_name("E\u{301}le\u{300}ve One", "oneélève") && same_name("One, Élève", "élève_one"));
    }

    #[test]
    fn a_search_ignores_case_accents_punctuation_and_order() {
        let finds = |typed| NameSearch::new(typed).finds("s101", Some("Élève O'García-Løw"));
        for typed in ["garcia", "GARCÍA", "ogarcia", "garcia, eleve", "low", "S10", "eleve s101", ""] {
            assert!(finds(typed), "{typed}");
        }
        for typed in ["garcia two", "s102", "?"] {
            assert!(!finds(typed), "{typed}");
        }
    }

    #[test]
    fn names_differ_only_if_they_cannot_be_one_persons() {
        for (other, differ) in [
            ("onelve", false),
            ("Eleve One", false),
            ("Élève Middle One", false),
            ("Élève Two", true),
            ("Élève", true),
        ] {
            assert_eq!(names_differ(Some("Élève One"), Some(other)), differ, "{other}");
        }
        assert!(names_differ(Some("生徒一"), Some("生徒二")));
    }
}
