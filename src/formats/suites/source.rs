//! Turns whatever `upload` is given into a stream of cases.

use std::fs::File;
use std::io::{self, Read};
use std::iter::once;
use std::path::Path;

use super::item::{Item, Items};
use super::json::{self, Sniffed};
use super::{layout, recognise, table};
use crate::formats::files::{Entry, file_error, read_bounded, tree};
use crate::formats::tables::is_table;
use crate::model::text::some_of;
use crate::model::{
    Choices, KeptSetting, Limits, NewCase, NewSuite, Note, Points, Result, Settings, SuitePlan,
};

/// What `upload` was given, opened.
pub struct Source {
    pub label: String,
    /// How many cases there are, if that is known before reading them.
    pub total: Option<usize>,
    /// What the files say that each group but the samples is worth. A fault matters only if they are used.
    pub points: Result<Vec<Points>>,
    pub settings: Settings,
    pub items: Items,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path, limits: Limits) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_stream("standard input".into(), Box::new(io::stdin()), None, limits);
        }
        let label = path.display().to_string();
        let entry = Entry::file(path, limits);
        if tree::is_tree(path) {
            return Self::from_tree(label, tree::read(path, limits)?, !path.is_dir());
        }
        if is_table(&entry)
            && let Some(items) = table::read(&entry)?
        {
            return Ok(Self::new(label, None, items.into_iter().map(Ok)));
        }
        let file = File::open(path).map_err(|error| file_error(path, error))?;
        Self::from_stream(label, Box::new(file), Some(path), limits)
    }

    /// A request to save these cases as a suite, with what the teacher has `given` and what the files state.
    pub fn request(&self, given: SuitePlan, reset: Vec<KeptSetting>) -> Result<NewSuite> {
        let points = match self.points.clone() {
            Err(_) if !given.points.is_empty() => Vec::new(),
            points => points?,
        };
        let in_files = Choices { points, settings: self.settings.clone(), ..Choices::default() };
        Ok(NewSuite { in_files, reset, ..given.into() })
    }

    fn new(
        label: String,
        total: Option<usize>,
        items: impl Iterator<Item = Result<Item>> + Send + 'static,
    ) -> Self {
        Self { label, total, points: Ok(Vec::new()), settings: Settings::default(), items: Box::new(items) }
    }

    fn from_tree(label: String, entries: Vec<Entry>, is_archive: bool) -> Result<Self> {
        let layout = recognise::layout_of(&label, entries, is_archive)?;
        if let ([], [], [first, ..]) = (&layout.cases[..], &layout.lists[..], &layout.code_tests[..]) {
            return Err(first.fault(
                "these tests call a program's functions, so add their folder as a problem of your own",
            ));
        }
        let others: Vec<&String> =
            layout.others.iter().chain(&layout.code_tests).map(|file| &file.name).collect();
        let unanswered: Vec<&String> =
            layout.cases.iter().filter(|case| case.answers.is_empty()).map(|case| &case.name).collect();
        let notes = [
            Some(format!("read as {}", layout.title)),
            (!others.is_empty()).then(|| format!("ignoring {}", some_of(&others))),
            (1..layout.cases.len())
                .contains(&unanswered.len())
                .then(|| format!("there is no expected answer for {}", some_of(&unanswered))),
        ];
        let notes: Vec<Item> = notes
            .into_iter()
            .flatten()
            .map(Note::new)
            .chain(layout.notes.clone())
            .map(|note| Item::Note(note.about(&label)))
            .collect();

        let points = layout.points_in_order();
        let total = layout.lists.is_empty().then_some(layout.cases.len());
        let is_alone = layout.cases.len() + layout.lists.len() == 1;
        let cases = layout.cases.into_iter().map(|files| Item::Case(files.read()));
        let items = notes
            .into_iter()
            .chain(cases)
            .map(Ok)
            .chain(layout.lists.into_iter().flat_map(move |list| read_list(list, is_alone)));
        Ok(Self { points, settings: layout.settings, ..Self::new(label, total, items) })
    }

    pub(in crate::formats) fn from_stream(
        label: String,
        reader: Box<dyn Read + Send>,
        path: Option<&Path>,
        limits: Limits,
    ) -> Result<Self> {
        let failed = |error| file_error(Path::new(&label), error);
        let entry = path.map(|path| Entry::file(path, limits));
        let Sniffed { is_json, reader } = json::sniff(reader).map_err(failed)?;
        let is_list = match &entry {
            Some(entry) => json::is_named_so(entry) || (is_json && entry.extension() != "in"),
            None => is_json,
        };
        if is_list {
            let may_block = !path.is_some_and(Path::is_file);
            return Ok(Self::new(label.clone(), None, json::read(label, reader, may_block, limits)));
        }
        let mut case = NewCase {
            name: entry.as_ref().map_or("stdin", Entry::stem).into(),
            input: read_bounded(reader, limits).map_err(failed)?.into(),
            source: label.clone(),
            ..NewCase::default()
        };
        if let Some(path) = path {
            layout::add_expected(&mut case, &layout::answers_beside(path, limits));
        }
        Ok(Self::new(label, Some(1), once(Ok(Item::Case(case)))))
    }
}

/// Unless it is alone, a list's cases are named as if it were a subfolder.
pub fn read_list(entry: Entry, is_alone: bool) -> Items {
    let open = || -> Result<Items> {
        if is_table(&entry) {
            let not_cases = || entry.fault("expected a column named input, or six columns of numbers");
            return Ok(Box::new(table::read(&entry)?.ok_or_else(not_cases)?.into_iter().map(Ok)));
        }
        let reader = entry.open().map_err(|error| entry.failure(error))?;
        Ok(Box::new(json::read(entry.label.clone(), Box::new(reader), false, entry.limits)))
    };
    let items = open().unwrap_or_else(|error| Box::new(once(Err(error))));
    let mut count = 0;
    Box::new(items.map(move |mut item| {
        if let (Ok(Item::Case(case)), false) = (&mut item, is_alone) {
            count += 1;
            let in_list = if case.name.is_empty() { count.to_string() } else { case.name.clone() };
            case.name = format!("{}/{in_list}", entry.stem());
        }
        item
    }))
}
