//! A problem's statement, which is kept as Markdown, and the files that it links to.

use pulldown_cmark::{Event, Parser, Tag};

use super::from_latex;
use super::pictures::PICTURES;
use super::reader::ProblemReader;
use crate::formats::files::Entry;
use crate::formats::suites::plain::data_file_role;
use crate::model::encoding::{binary_kind, decode};
use crate::model::markdown::{split_title, without_hidden_text};
use crate::model::text::{file_link, some_of};
use crate::model::{ATTACHMENTS, Error, MIB, PackageFile, Result, STATEMENT_BYTES};

/// A page holds a file in memory to send it.
const MOST_FILE_BYTES: usize = 16 * MIB;

/// In the order that they are preferred.
const KINDS: [&str; 5] = ["md", "markdown", "tex", "pdf", "txt"];

/// The statement among some files. Those that `is_second_best` come after all others.
pub fn best<'a>(
    files: impl Iterator<Item = &'a Entry>,
    is_second_best: impl Fn(&Entry) -> bool,
) -> Option<&'a Entry> {
    let with_kind =
        files.filter_map(|file| Some((file, KINDS.iter().position(|kind| *kind == file.extension())?)));
    with_kind.min_by_key(|(file, kind)| (is_second_best(file), *kind)).map(|(file, _)| file)
}

/// Reads the file that is named like a statement, or else the only document, and gives that file's name.
pub fn read_loose(reader: &mut ProblemReader, files: &[Entry]) -> Result<Option<String>> {
    let name_of = |file: &Entry| file.base().split('.').next().unwrap_or("").to_lowercase();
    let is_named_so =
        |file: &Entry| ["statement", "problem", "task", "testo", "english"].contains(&name_of(file).as_str());
    // It would be shown to students, so nothing is taken that may be the answers.
    let is_private = |file: &Entry| {
        ["sol", "editorial", "answer", "note", "tutorial"]
            .iter()
            .any(|word| file.name.to_lowercase().contains(word))
    };
    let is_a_document = |file: &&Entry| {
        KINDS.contains(&file.extension().as_str()) && (file.extension() != "txt" || is_named_so(file))
    };
    let documents: Vec<&Entry> = files.iter().filter(is_a_document).collect();
    let is_alone = documents.len() == 1;
    let candidates =
        documents.into_iter().filter(|file| !is_private(file) && (is_alone || is_named_so(file)));
    let depth = |file: &Entry| file.name.matches('/').count();
    let least_depth = candidates.clone().map(depth).min();
    let Some(file) = best(candidates.clone(), |file| Some(depth(file)) != least_depth) else {
        return Ok(None);
    };
    if !is_named_so(file) {
        reader.note(format!("{} is taken for the statement, which students see", file.name));
    }
    read(
        reader,
        file,
        candidates.into_iter().find(|other| other.stem() == file.stem() && other.extension() == "pdf"),
        &[files, &reader.layout.data_files].concat(),
        &[],
    )?;
    Ok(Some(file.name.clone()))
}

/// Makes `file` the statement. `beside` are the files that it may link to.
pub fn read(
    reader: &mut ProblemReader,
    file: &Entry,
    as_pdf: Option<&Entry>,
    beside: &[Entry],
    constants: &[(String, String)],
) -> Result<()> {
    let folder = file.name.strip_suffix(file.base()).unwrap_or("");
    let mut markdown = match file.extension().as_str() {
        "pdf" => String::new(),
        "tex" => read_latex(reader, file, beside, constants)?,
        _ => read_markdown(reader, file)?,
    };
    if markdown.len() > STATEMENT_BYTES {
        return Err(too_long(file));
    }
    if let Some((title, _)) = split_title(&markdown) {
        reader.package.title = title.into();
    }
    if let Some(pdf) = as_pdf.filter(|pdf| pdf.name.starts_with(folder))
        && !markdown.contains(&file_link(&pdf.name[folder.len()..]))
    {
        let also = if markdown.trim().is_empty() { "" } else { " also" };
        markdown += &format!("\n\nThe statement is{also} in {}.\n", file_link(&pdf.name[folder.len()..]));
    }
    add_linked_files(reader, file, &markdown, beside)?;
    reader.package.statement = markdown.trim().into();
    Ok(())
}

/// The file that `statement` means by `address`.
fn find_linked<'a>(statement: &Entry, address: &str, beside: &'a [Entry]) -> Option<&'a Entry> {
    let folder = statement.name.strip_suffix(statement.base()).unwrap_or("");
    beside.iter().find(|other| other.name.strip_prefix(folder) == Some(address.trim_start_matches("./")))
}

/// Converts a LaTeX statement to Markdown, and takes the problem's title from it.
fn read_latex(
    reader: &mut ProblemReader,
    file: &Entry,
    beside: &[Entry],
    constants: &[(String, String)],
) -> Result<String> {
    let picture = |name: &str| {
        let stem = name.strip_suffix(".pdf").unwrap_or(name);
        let mut choices =
            PICTURES.iter().map(|kind| format!("{stem}.{kind}")).chain([name.into(), format!("{stem}.pdf")]);
        choices.find(|choice| find_linked(file, choice, beside).is_some()).unwrap_or(name.into())
    };
    let converted =
        from_latex::convert(&text_of(file)?, constants, &picture).map_err(|cause| file.fault(cause))?;
    if let Some(title) = converted.title {
        reader.package.title = title;
    }
    if !converted.unknown.is_empty() {
        reader.note(format!("{}: the statement is shown without {}", file.name, some_of(&converted.unknown)));
    }
    Ok(converted.markdown)
}

fn read_markdown(reader: &mut ProblemReader, file: &Entry) -> Result<String> {
    let whole = text_of(file)?.replace("{{nextsample}}", "").replace("{{remainingsamples}}", "");
    let visible = without_hidden_text(&whole);
    if visible != whole {
        reader.note(format!(
            "{}: students do not see its comments or other hidden text; to show such text, put it in backticks",
            file.name
        ));
    }
    Ok(visible)
}

/// Stages the files that the statement links to, and notes each link that leads nowhere.
fn add_linked_files(
    reader: &mut ProblemReader,
    file: &Entry,
    markdown: &str,
    beside: &[Entry],
) -> Result<()> {
    for event in Parser::new(markdown) {
        let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
        let address: &str = &dest_url;
        // A link may name a data file as a program would open it.
        let is_named = |data: &Entry| data_file_role(&data.name) == Some((None, address));
        match find_linked(file, address, beside) {
            Some(linked) => add_file(reader, address.trim_start_matches("./"), linked)?,
            None if address.contains([':', '#', '@']) || reader.layout.data_files.iter().any(is_named) => {}
            None => reader.note(format!("{}: it links to {address}, which is not beside it", file.name)),
        }
    }
    Ok(())
}

/// Lists files for students under the statement.
pub fn attach(reader: &mut ProblemReader, files: &[Entry]) -> Result<()> {
    if !files.is_empty() {
        reader.package.statement += ATTACHMENTS;
    }
    for file in files {
        add_file(reader, &file.name, file)?;
        reader.package.statement += &format!("\n- {}", file_link(&file.name));
    }
    Ok(())
}

fn too_long(file: &Entry) -> Error {
    file.fault(format!(
        "it is over the limit of {} KiB for a statement; keep pictures in files beside it",
        STATEMENT_BYTES >> 10
    ))
}

fn text_of(file: &Entry) -> Result<String> {
    let bytes = file.bytes()?;
    match binary_kind(&bytes) {
        Some(kind) => Err(file.fault(format!("expected text, found {kind}"))),
        None if bytes.len() > 4 * STATEMENT_BYTES => Err(too_long(file)),
        None => Ok(decode(&bytes).replace("\r\n", "\n").replace('\r', "\n")),
    }
}

fn add_file(reader: &mut ProblemReader, name: &str, file: &Entry) -> Result<()> {
    let bytes = file.bytes()?;
    if bytes.len() > MOST_FILE_BYTES {
        reader.note(format!("{} is left out, being over {}MiB", file.name, MOST_FILE_BYTES / MIB));
    } else if reader.package.statement_files.iter().all(|known| known.name != name) {
        let digest = reader.stage_bytes(&bytes)?;
        reader.package.statement_files.push(PackageFile { name: name.into(), digest });
    }
    Ok(())
}
