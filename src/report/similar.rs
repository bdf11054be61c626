//! The pairs that are alike, each with its two programs side by side.

use maud::{Markup, html};

use super::{page, sentence, shown_line, time, wide_table};
use crate::model::text::{count, list, printable};
use crate::model::{AlikePair, ComparedProgram, RunId, Similarity};
use crate::similarity::{Evidence, Findings, MarkedFile, SharedWrongAnswer, Sharing};

const WRONG_ANSWERS_SHOWN: usize = 5;

/// Of each file. A page holds many.
const MOST_LINES: usize = 1500;

/// Gives the address of a run, where there is one.
type Link = fn(RunId) -> Option<String>;

pub fn similar_page(about: &str, findings: &Findings) -> String {
    page(&format!("Programs that are alike: {about}"), similar_section(findings, |_| None))
}

pub fn similar_section(Findings { similarity, evidence }: &Findings, link: Link) -> Markup {
    let Similarity { programs, flagged, groups, notes, .. } = similarity;
    let has_parts = programs.iter().any(|program| program.part.is_some());
    let rows = html! { @for (Evidence { pair, wrong_answers, .. }, number) in evidence.iter().zip(1..) { tr {
        td.text { a href={ "#pair-" (number) } { (names(similarity, pair)) } }
        @if has_parts { td { (super::optional(similarity.both(pair)[0].part.as_ref())) } }
        td { (percent(pair)) }
        td.text { (remark(similarity, pair)) }
        td { @if !wrong_answers.is_empty() { (wrong_answers.len()) } }
    } } };
    let headings =
        [&["Pair"][..], if has_parts { &["Part"] } else { &[] }, &["Alike", "Note", "Same wrong answers"]]
            .concat();
    html! { div.similar {
        p.lead {
            (count(programs.len(), "program")) " compared. "
            @match flagged { 0 => "No pair is", 1 => "1 pair is", _ => { (flagged) " pairs are" } } " worth a look."
        }
        p.hint {
            "Programs can be alike for honest reasons, such as a shared lesson or a short task. Read both, and talk to "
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
            h2 { "The pairs that are most alike" }
            (wide_table(&headings, rows))
            @if similarity.pairs.get(evidence.len()).is_some_and(|next| next.score > 0.0) {
                p.aside { "Those are the first " (evidence.len()) ". " code { "snapjudge similar" } " lists more." }
            }
        }
        @for (shown, number) in evidence.iter().zip(1..) { (side_by_side(similarity, shown, number, link)) }
    } }
}

fn names(similarity: &Similarity, pair: &AlikePair) -> String {
    printable(&list(similarity.both(pair), "and")).into()
}

fn percent(pair: &AlikePair) -> String {
    format!("{:.0}%", (pair.score * 100.0).floor())
}

fn remark(similarity: &Similarity, pair: &AlikePair) -> Markup {
    html! { @match similarity.remark(pair) {
        "" => {}
        remark if pair.is_flagged => strong { "⚑ " (sentence(remark)) },
        remark => (sentence(remark)),
    } }
}

fn side_by_side(similarity: &Similarity, shown: &Evidence, number: usize, link: Link) -> Markup {
    let Evidence { pair, files, wrong_answers } = shown;
    let both = similarity.both(pair);
    html! { section.pair #{ "pair-" (number) } {
        h2 { (names(similarity, pair)) ": " (percent(pair)) " alike" }
        p { (remark(similarity, pair)) " " (who_was_first(both)) }
        @if !wrong_answers.is_empty() { (same_mistakes(wrong_answers)) }
        p { mark.rare { "Shared, and rare in this class" } " · " mark.common { "shared, but common" } ". Names and layout may differ." }
        div.both { @for (program, files) in both.iter().zip(files) { div {
            h3 {
                (printable(&program.to_string()))
                @if let Some(run) = program.run { " " span.aside { @match link(run) {
                    Some(address) => a href=(address) { "run " (run) },
                    None => { "run " (run) }
                } } }
            }
            @for file in files {
                @if files.len() > 1 { p.aside { (printable(&file.name)) } }
                (listing(file))
            }
        } } }
    } }
}

fn who_was_first([first, second]: [&ComparedProgram; 2]) -> Markup {
    html! { @match first.handed_in.zip(second.handed_in) {
        Some((one, other)) if one != other => {
            @let (earlier, later) = if one < other { (first, second) } else { (second, first) };
            (printable(&earlier.to_string())) " handed this in first, on " (time(one.min(other))) "; "
            (printable(&later.to_string())) " on " (time(one.max(other))) "."
        }
        Some(_) => "They reached the judge together, so who was first is not known.",
        None => "Who handed in first is not known.",
    } }
}

fn same_mistakes(wrong_answers: &[SharedWrongAnswer]) -> Markup {
    let rows = html! { @for SharedWrongAnswer { case, given, answer } in wrong_answers.iter().take(WRONG_ANSWERS_SHOWN) {
        tr { @for text in [case, given, answer] { td.text { (printable(text)) } } }
    } };
    html! {
        p { "They give the same wrong answer on " (count(wrong_answers.len(), "case")) ". A common mistake would do that too." }
        (wide_table(&["Case", "Both gave", "The answer"], rows))
    }
}

fn listing(file: &MarkedFile) -> Markup {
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
    html! {
        pre.source { @for (line, number) in lines.iter().take(MOST_LINES).zip(1..) {
            span data-number=(number) { @for (text, sharing) in line { @match sharing {
                Sharing::None => (shown_line(text)),
                Sharing::Common => mark.common { (shown_line(text)) },
                Sharing::Rare => mark.rare { (shown_line(text)) },
            } } } "\n"
        } }
        @if lines.len() > MOST_LINES { p.aside { "That is the first " (MOST_LINES) " of its " (lines.len()) " lines." } }
    }
}
