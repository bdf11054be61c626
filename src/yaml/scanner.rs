//! The tokens of a YAML text, one at a time.
//!
//! `serde_yaml_ng` scans a whole document before it checks any limit, and has no streaming interface. This drives the
//! scanner that it is built on, so the two always agree about which brackets are real.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::MaybeUninit;

pub enum YamlToken {
    OpeningBracket,
    ClosingBracket,
    TagDirective,
    Other,
}

/// Gives each token with its line. It ends at the first syntax error, which the real parse then reports.
pub struct YamlScanner<'a> {
    /// It points to itself, so it must not move.
    parser: Box<MaybeUninit<unsafe_libyaml::yaml_parser_t>>,
    text: PhantomData<&'a str>,
}

impl<'a> YamlScanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parser = Box::<unsafe_libyaml::yaml_parser_t>::new_uninit();
        // SAFETY: the first call initialises the parser, and cannot fail because it aborts if memory runs out.
        // The text outlives the parser, which only reads it.
        unsafe {
            _ = unsafe_libyaml::yaml_parser_initialize(parser.as_mut_ptr());
            unsafe_libyaml::yaml_parser_set_encoding(parser.as_mut_ptr(), unsafe_libyaml::YAML_UTF8_ENCODING);
            unsafe_libyaml::yaml_parser_set_input_string(
                parser.as_mut_ptr(),
                text.as_ptr(),
                text.len() as u64,
            );
        }
        Self { parser, text: PhantomData }
    }
}

impl Iterator for YamlScanner<'_> {
    type Item = (YamlToken, usize);

    fn next(&mut self) -> Option<Self::Item> {
        let mut token = MaybeUninit::<unsafe_libyaml::yaml_token_t>::uninit();
        // SAFETY: the parser is initialised. A scan that succeeds fills in the token, which is read and then freed.
        let (kind, line) = unsafe {
            if unsafe_libyaml::yaml_parser_scan(self.parser.as_mut_ptr(), token.as_mut_ptr()).fail {
                return None;
            }
            let token = token.as_mut_ptr();
            let found = ((*token).type_, (*token).start_mark.line);
            unsafe_libyaml::yaml_token_delete(token);
            found
        };
        let kind = match kind {
            unsafe_libyaml::YAML_NO_TOKEN | unsafe_libyaml::YAML_STREAM_END_TOKEN => return None,
            unsafe_libyaml::YAML_FLOW_SEQUENCE_START_TOKEN
            | unsafe_libyaml::YAML_FLOW_MAPPING_START_TOKEN => YamlToken::OpeningBracket,
            unsafe_libyaml::YAML_FLOW_SEQUENCE_END_TOKEN | unsafe_libyaml::YAML_FLOW_MAPPING_END_TOKEN => {
                YamlToken::ClosingBracket
            }
            unsafe_libyaml::YAML_TAG_DIRECTIVE_TOKEN => YamlToken::TagDirective,
            _ => YamlToken::Other,
        };
        Some((kind, line as usize + 1))
    }
}

impl Drop for YamlScanner<'_> {
    fn drop(&mut self) {
        // SAFETY: the parser is initialised, and is not used again.
        unsafe { unsafe_libyaml::yaml_parser_delete(self.parser.as_mut_ptr()) }
    }
}
