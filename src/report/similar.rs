//! The similar pairs, each with its two programs side by side.

use maud::{Markup, PreEscaped, html};

use super::{RunLink, linked, page, sentence, shown_line, time, wide_table};
use crate::model::text::{count, list, printable};
use crate::model::{ComparedProgram, SimilarPair, Similarity};
use crate::similarity::{Evidence, Findings, MarkedFile, SharedWrongAnswer, Sharing};

const WRONG_ANSWERS_SHOWN: usize = 5;

/// A page stops showing programs once it has this much HTML.
const MOST_PAGE_BYTES: usize = 2 << 20;

/// The same for one program, which is about 800 lines.
const MOST_PROGRAM_BYTES: usize = 100 << 10;

/// A longer line of a program is cut.
const MOST_LINE_BYTES: usize = 400;

pub fn similar_page(about: &str, findings: &Findings) -> String {
    page(&format!("Similar programs: {about}"), similar_section(findings, |_| None))
}

pub fn similar_section(Findings { similarity, evidence }: &Findings, link: RunLink) -> Markup {
    let Similarity { programs, flagged, groups, notes, .. } = similarity;
    let has_parts = programs.iter().any(|program| program.part.is_some());
    let mut sections = Vec::new();
    let mut page_bytes = 0;
    for (shown, number) in evidence.iter().zip(1..) {
        let has_room = page_bytes < MOST_PAGE_BYTES;
        let section = if has_room { side_by_side(similarity, shown, number, link) } else { None };
        page_bytes += section.as_ref().map_or(0, |section| section.0.len());
        sections.push(section);
    }
    let rows = html! { @for ((Evidence { pair, wrong_answers, .. }, section), number) in evidence.iter().zip(&sections).zip(1..) { tr {
        td.text {
            @if section.is_some() { a href={ "#pair-" (number) } { (names(similarity, pair)) } }
            @else { (names(similarity, pair)) }
        }
        @if has_parts { td { (super::optional(similarity.both(pair)[0].part.as_ref())) } }
        td { (percent(pair)) }
        td.text { (remark(similarity, pair)) }
        td { @if !wrong_answers.is_empty() { (wrong_answers.len()) } }
    } } };
    let headings = [
        &["Pair"][..],
        if has_parts { &["Part"] } else { &[] },
        &["Similarity", "Note", "Same wrong answers"],
    ]
    .concat();
    html! { div.similar {
        p.lead {
            (count(programs.len(), "program")) " compared. "
            @match flagged { 0 => "No pair is", 1 => "1 pair is", _ => { (flagged) " pairs are" } } " worth a look."
        }
        p.hint {
            "Programs can be similar for honest reasons, such as a shared lesson or a short problem. Read both, and talk to "
            "both students, before you conclude anything. No mark is changed, and no student sees this."
        }
        @if !notes.is_empty() { details open[notes.len() <= 3] {
            summary { (count(notes.len(), "note")) }
            @for note in notes { p.aside { (printable(&note.text)) } }
        } }
        @if !groups.is_empty() {
            h2 { "Groups of more than two" }
            ul { @for group in groups { li { (printable(&list(similarity.members(group), "and"))) } } }
        }
        @if !evidence.is_empty() {
            h2 { "Flagged pairs, then the most similar" }
            (wide_table(&headings, rows))
            @if similarity.pairs.get(evidence.len()).is_some_and(|next| next.score > 0.0) {
                p.aside { "Only the first " (evidence.len()) " pairs are listed." }
            }
            @if sections.iter().any(Option::is_none) {
                p.aside { "To keep this page small, pairs without a link are not shown side by side." }
            }
        }
        @for section in sections.iter().flatten() { (section) }
    } }
}

fn names(similarity: &Similarity, pair: &SimilarPair) -> String {
    printable(&list(similarity.both(pair), "and")).into()
}

fn percent(pair: &SimilarPair) -> String {
    format!("{:.0}%", (pair.score * 100.0).floor())
}

fn remark(similarity: &Similarity, pair: &SimilarPair) -> Markup {
    html! { @match similarity.remark(pair) {
        "" => {}
        remark if pair.is_flagged => strong { "⚑ " (sentence(remark)) },
        remark => (sentence(remark)),
    } }
}

fn side_by_side(similarity: &Similarity, shown: &Evidence, number: usize, link: RunLink) -> Option<Markup> {
    let Evidence { pair, files, wrong_answers } = shown;
    let files = files.as_ref()?;
    let both = similarity.both(pair);
    Some(html! { section.pair #{ "pair-" (number) } {
        h2 { (names(similarity, pair)) ": " (percent(pair)) " similar" }
        p { (remark(similarity, pair)) " " (who_was_first(both)) }
        @if !wrong_answers.is_empty() { (same_mistakes(wrong_answers)) }
        p { mark.rare { "Shared, and rare in this class" } " · " mark.common { "shared, but common" } ". Names and layout may differ." }
        div.both { @for (program, files) in both.iter().zip(files) { div {
            h3 {
                (printable(&program.to_string()))
                @if let Some(run) = program.run { " " span.aside { (linked(link(run), &format!("run {run}"))) } }
            }
            (listings(files))
        } } }
    } })
}

fn who_was_first([first, second]: [&ComparedProgram; 2]) -> Markup {
    html! { @match first.handed_in.zip(second.handed_in) {
        Some((one, other)) if one != other => {
            @let (earlier, later) = if one < other { (first, second) } else { (second, first) };
            (printable(&earlier.to_string())) " submitted this first, on " (time(one.min(other))) "; "
            (printable(&later.to_string())) " on " (time(one.max(other))) "."
        }
        Some(_) => "Both have the same submission time, so who was first is not known.",
        None => "Who submitted first is not known.",
    } }
}

fn same_mistakes(wrong_answers: &[SharedWrongAnswer]) -> Markup {
    let rows = html! { @for SharedWrongAnswer { case, given, answer } in wrong_answers.iter().take(WRONG_ANSWERS_SHOWN) {
        tr { @for text in [case, given, answer] { td.text { (printable(text)) } } }
    } };
    html! {
        p { "Both programs give the same wrong answer on " (count(wrong_answers.len(), "test")) ". A common mistake could also explain this." }
        (wide_table(&["Test", "Both gave", "The answer"], rows))
    }
}

/// As much of a program as [`MOST_PROGRAM_BYTES`] allows.
fn listings(files: &[MarkedFile]) -> Markup {
    let mut shown = String::new();
    for file in files {
        if files.len() > 1 {
            shown += &html! { p.aside { (printable(&file.name)) } }.0;
        }
        let mut lines = marked_lines(file).into_iter().zip(1..);
        let mut listing = String::new();
        while shown.len() + listing.len() < MOST_PROGRAM_BYTES
            && let Some((line, number)) = lines.next()
        {
            listing += &html! { span data-number=(number) { (marked_line(&line)) } "\n" }.0;
        }
        shown += &html! { pre.source { (PreEscaped(listing)) } }.0;
        if shown.len() >= MOST_PROGRAM_BYTES {
            shown += &html! { p.aside { "This program is too long to show any more of it here." } }.0;
            break;
        }
    }
    PreEscaped(shown)
}

fn marked_lines(file: &MarkedFile) -> Vec<Vec<(&str, Sharing)>> {
    let mut lines: Vec<Vec<(&str, Sharing)>> = vec![Vec::new()];
    for (bytes, sharing) in &file.stretches {
        for (piece, place) in file.text.get(bytes.clone()).unwrap_or_default().split('\n').zip(0..) {
            lines.extend((place > 0).then(Vec::new));
            let Some(line) = lines.last_mut() else { continue };
            // A mark on the indent would only be noise.
            let indent = if line.is_empty() { piece.len() - piece.trim_start().len() } else { 0 };
            line.extend(
                [(&piece[..indent], Sharing::None), (&piece[indent..], *sharing)]
                    .into_iter()
                    .filter(|(text, _)| !text.is_empty()),
            );
        }
    }
    lines.pop_if(|line| line.is_empty());
    lines
}

fn marked_line(line: &[(&str, Sharing)]) -> Markup {
    let mut pieces = Vec::new();
    let mut room = MOST_LINE_BYTES;
    for &(text, sharing) in line {
        let kept = &text[..text.floor_char_boundary(room)];
        pieces.push((kept, sharing));
        room -= kept.len();
        if kept.len() < text.len() {
            pieces.push(("…", Sharing::None));
            break;
        }
    }
    html! { @for (text, sharing) in pieces { @match sharing {
        Sharing::None => (shown_line(text)),
        Sharing::Common => mark.common { (shown_line(text)) },
        Sharing::Rare => mark.rare { (shown_line(text)) },
    } } }
}
