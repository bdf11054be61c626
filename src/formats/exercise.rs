//! Runs every reader in this module on made-up files, for the fuzzers.

use std::io::{Cursor, Write};

use super::source::{Item, Source};
use super::tree::{self, Content, Entry};
use super::{class, layout, roster};

fn on_disk(bytes: &[u8]) -> Option<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new().ok()?;
    file.write_all(bytes).ok().map(|()| file)
}

fn entry(name: &str, file: &tempfile::NamedTempFile) -> Entry {
    Entry {
        name: name.into(),
        label: format!("made/{name}"),
        content: Content::File(file.path().into()),
        link_to: None,
    }
}

fn read_tree(entries: Vec<Entry>) {
    if let Ok(layout) = layout::recognise("made", entries.clone(), true) {
        _ = layout.points_in_order();
    }
    for hand_in in class::from_tree("made".into(), "made", entries, true, &[])
        .into_iter()
        .flat_map(|class| class.hand_ins)
    {
        _ = (hand_in.author(), hand_in.read(&["1".into(), "a/2".into()]));
    }
}

/// Gives how many cases, notes and errors a stream of cases yields.
pub fn read_every_way(name: &str, bytes: &[u8]) -> usize {
    let Some(file) = on_disk(bytes) else { return 0 };
    let entry = entry(name, &file);
    match entry.extension().as_str() {
        "zip" => super::archive::unpack(&entry, &mut Default::default(), 1).into_iter().for_each(read_tree),
        "csv" => {
            _ = (super::table_cases::read(&entry), roster::read(&entry));
            read_tree(vec![entry]);
        }
        _ => {
            let source = Source::from_stream("made".into(), Box::new(Cursor::new(bytes.to_vec())), None);
            return source
                .map_or(1, |source| source.items.filter(|item| !matches!(item, Ok(Item::Pause))).count());
        }
    }
    0
}

/// The lines above the first blank one are names, and the rest is what each of those files holds.
pub fn read_names(text: &str) {
    let (names, content) = text.split_once("\n\n").unwrap_or((text, ""));
    if let Some(file) = on_disk(content.as_bytes()) {
        read_tree(tree::tidy(names.lines().take(20).map(|name| entry(name, &file)).collect()));
    }
}
