//! How an output is compared with the answer, as a teacher chooses it and as a test's flags record it.

use std::fmt;

use strum::{Display, EnumIter, EnumString, IntoEnumIterator};

use super::text::quote;
use super::{Error, Package, Result};

/// The flags of our own, which a test may have beside those of Kattis's default validator.
pub mod check_flags {
    /// Words must be on the lines that the answer has them on, as in CMS and DMOJ.
    pub const LINE_SENSITIVE: &str = "line_sensitive";
    /// All spacing counts, except at the end of a line and of the output.
    pub const LINE_BY_LINE: &str = "line_by_line";
    pub const CONTAINS: &str = "contains";
    /// Unlike Kattis's tolerances, it reaches numbers inside words, and keeps whole numbers apart.
    pub const NUMBER_TOLERANCE: &str = "number_tolerance";
    /// Texts are compared in Unicode's composed form, and letter case is that of any script.
    pub const UNICODE: &str = "unicode";
}

use self::check_flags::{CONTAINS, LINE_BY_LINE, NUMBER_TOLERANCE, UNICODE};

const CASE_SENSITIVE: &str = "case_sensitive";

/// What must be the same in an output and its answer, apart from their words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum OutputLayout {
    Lines,
    Tokens,
    Exact,
    Contains,
}

impl OutputLayout {
    fn flag(self) -> Option<&'static str> {
        match self {
            Self::Lines => Some(LINE_BY_LINE),
            Self::Tokens => None,
            Self::Exact => Some("space_change_sensitive"),
            Self::Contains => Some(CONTAINS),
        }
    }
}

/// A way of checking, such as `lines,caseless`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckMode {
    pub layout: OutputLayout,
    pub is_caseless: bool,
    pub tolerance: Option<f64>,
}

impl From<OutputLayout> for CheckMode {
    fn from(layout: OutputLayout) -> Self {
        Self { layout, is_caseless: false, tolerance: None }
    }
}

impl CheckMode {
    pub fn parse(text: &str) -> Result<Self> {
        let mut mode = Self::from(OutputLayout::Tokens);
        let mut layout = None;
        for word in text.to_lowercase().split(',').map(str::trim) {
            let tolerance = word.strip_prefix("float:").and_then(|number| number.trim().parse().ok());
            match (word.parse::<OutputLayout>(), tolerance) {
                (Ok(named), _) => {
                    if let Some(other) = layout.replace(named).filter(|other| *other != named) {
                        return Err(Error::invalid(
                            "check",
                            format!("choose either {other} or {named}, not both"),
                        ));
                    }
                }
                (_, Some(tolerance)) if (0.0..f64::INFINITY).contains(&tolerance) => {
                    mode.tolerance = Some(tolerance)
                }
                _ if word == "caseless" => mode.is_caseless = true,
                _ => {
                    let cause = format!(
                        "expected lines, tokens, exact or contains, perhaps with caseless and float:TOLERANCE, \
                         such as lines,float:0.01; found {}",
                        quote(word)
                    );
                    return Err(Error::invalid("check", cause));
                }
            }
        }
        Ok(Self { layout: layout.unwrap_or(mode.layout), ..mode })
    }

    /// The mode that is nearest to these flags, if they ask for nothing that a mode cannot.
    pub fn from_flags(flags: &[String]) -> Option<Self> {
        let mut mode = Self { is_caseless: true, ..Self::from(OutputLayout::Tokens) };
        let is_ours = flags.iter().any(|flag| flag == UNICODE);
        let mut flags = flags.iter().map(String::as_str);
        while let Some(flag) = flags.next() {
            match flag {
                CASE_SENSITIVE => mode.is_caseless = false,
                NUMBER_TOLERANCE | "float_tolerance" => mode.tolerance = Some(flags.next()?.parse().ok()?),
                UNICODE => {}
                _ => mode.layout = OutputLayout::iter().find(|layout| layout.flag() == Some(flag))?,
            }
        }
        // A package's own combination of Kattis's flags goes by those flags.
        let refinements = [mode.is_caseless, mode.tolerance.is_some(), mode.layout != OutputLayout::Tokens];
        (is_ours || refinements.into_iter().filter(|is_there| *is_there).count() <= 1).then_some(mode)
    }

    /// How a problem's outputs are checked: its checker's name, a mode, or else the `flags` of its cases.
    pub fn describe(package: &Package, flags: &[String]) -> String {
        match &package.checker {
            Some(checker) => checker.tool.name.clone(),
            None => Self::from_flags(flags).map_or_else(|| flags.join(" "), |mode| mode.to_string()),
        }
    }

    pub fn flags(self) -> Vec<String> {
        let named = [(!self.is_caseless).then_some(CASE_SENSITIVE), self.layout.flag(), Some(UNICODE)];
        let tolerance = self.tolerance.map(|tolerance| [NUMBER_TOLERANCE.into(), tolerance.to_string()]);
        named.into_iter().flatten().map(String::from).chain(tolerance.into_iter().flatten()).collect()
    }
}

/// `tokens` is left out where another word implies it.
impl fmt::Display for CheckMode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut words = Vec::from_iter(self.is_caseless.then(|| "caseless".to_owned()));
        words.extend(self.tolerance.map(|tolerance| format!("float:{tolerance}")));
        if words.is_empty() || self.layout != OutputLayout::Tokens {
            words.insert(0, self.layout.to_string());
        }
        f.write_str(&words.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mode_survives_being_written_and_being_stored() {
        for (typed, written) in [
            ("lines", "lines"),
            ("Float:0.01, LINES", "lines,float:0.01"),
            ("caseless", "caseless"),
            ("tokens,float:1e-3,caseless", "caseless,float:0.001"),
            ("contains,caseless", "contains,caseless"),
            ("exact", "exact"),
        ] {
            let mode = CheckMode::parse(typed).unwrap();
            assert_eq!(mode.to_string(), written);
            assert_eq!(CheckMode::parse(written).unwrap(), mode);
            assert_eq!(CheckMode::from_flags(&mode.flags()), Some(mode));
        }
    }

    #[test]
    fn a_mistake_in_a_mode_is_named() {
        for (typed, said) in
            [("lines,exact", "either lines or exact"), ("lines,float:-1", "\"float:-1\""), ("", "found \"\"")]
        {
            let error = CheckMode::parse(typed).unwrap_err().to_string();
            assert!(error.contains(said), "{error}");
        }
    }
}
