//! Recovers what a student typed into a platform's text box, which the platform saves as HTML.

use html5gum::{DefaultEmitter, Token, Tokenizer};

use crate::formats::files::Entry;
use crate::formats::hand_ins::reading::read_text;

/// What Canvas and Moodle name the text that a student has typed in.
const TEXT_BOXES: [&str; 2] = ["text.html", "onlinetext.html"];

/// What a student typed, if the file is a platform's text box.
pub fn text_box(file: &Entry) -> Option<String> {
    if !TEXT_BOXES.contains(&file.base()) {
        return None;
    }
    let html = read_text(file).ok()?;
    let mut text = String::new();
    let mut is_hidden = false;
    let mut in_pre = false;
    // Where tags end the lines, the line ends of the HTML itself do not show.
    let has_own_lines = ["<br", "<p", "<li"].iter().any(|tag| html.contains(tag));
    let mut after_break = false;
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    for token in Tokenizer::new_with_emitter(html.as_str(), emitter).flatten() {
        let (name, opens) = match &token {
            Token::StartTag(tag) => (String::from_utf8_lossy(&tag.name), true),
            Token::EndTag(tag) => (String::from_utf8_lossy(&tag.name), false),
            Token::String(words) if !is_hidden => {
                let words = String::from_utf8_lossy(words);
                match in_pre || !has_own_lines {
                    true => text += &words,
                    false if words.trim_ascii().is_empty() && words.contains('\n') && !after_break => {}
                    false => text += &words.replace(['\r', '\n'], ""),
                }
                continue;
            }
            _ => continue,
        };
        after_break = name == "br";
        match &*name {
            // Canvas puts the assignment's name and the student's in a heading.
            "title" | "style" | "script" | "h1" => is_hidden = opens,
            "br" => text.push('\n'),
            "p" | "div" | "pre" | "li" | "tr" | "h2" | "h3" | "h4" => {
                in_pre = if name == "pre" { opens } else { in_pre };
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
                text += &" ".repeat(indentation(&token));
            }
            _ => {}
        }
    }
    Some(text.replace('\u{A0}', " ").trim().to_owned() + "\n")
}

/// An editor's indent button moves a paragraph by 30 or 40 pixels, so every ten pixels count as one space.
fn indentation(token: &Token) -> usize {
    let Token::StartTag(tag) = token else { return 0 };
    let style =
        tag.attributes.get(&b"style"[..]).map(|style| String::from_utf8_lossy(style)).unwrap_or_default();
    let pixels =
        style.split_once("-left:").and_then(|(_, rest)| rest.split_once("px")?.0.trim().parse::<u8>().ok());
    usize::from(pixels.unwrap_or(0)) / 10
}
