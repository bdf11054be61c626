//! Builds folders, archives and workbooks for tests. Content that starts with `-> ` is a link.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::harness::Desk;

pub type Files = Vec<(String, Vec<u8>)>;

pub fn files<C: AsRef<[u8]>>(list: &[(&str, C)]) -> Files {
    list.iter().map(|(name, content)| (name.to_string(), content.as_ref().into())).collect()
}

fn link(content: &[u8]) -> Option<&str> {
    std::str::from_utf8(content).ok()?.strip_prefix("-> ")
}

pub fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        match link(content) {
            Some(target) => zip.add_symlink(name, target, SimpleFileOptions::default()).unwrap(),
            None => {
                zip.start_file(name, SimpleFileOptions::default()).unwrap();
                zip.write_all(content).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

pub fn tarred(files: &Files) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(if link(content).is_some() { 0 } else { content.len() as u64 });
        match link(content) {
            Some(target) => {
                header.set_entry_type(tar::EntryType::Symlink);
                tar.append_link(&mut header, name, target).unwrap();
            }
            None => tar.append_data(&mut header, name, &content[..]).unwrap(),
        }
    }
    tar.into_inner().unwrap().finish().unwrap()
}

pub fn lay_out(desk: &Desk, folder: &str, files: &Files) {
    for (name, content) in files {
        let name = format!("{folder}/{name}");
        desk.write(&name, content);
        if let Some(target) = link(content) {
            std::fs::remove_file(desk.path(&name)).unwrap();
            std::os::unix::fs::symlink(target, desk.path(&name)).unwrap();
        }
    }
}

/// `table` has `|` between cells. A number is stored as one, and `@N` is the date N.
pub fn workbook(table: &str) -> Vec<u8> {
    workbook_of(&[("visible", table)])
}

/// Each sheet has its state, such as `hidden`, and its table.
pub fn workbook_of(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |row: usize, (column, text): (usize, &str)| {
        let at = format!("{}{row}", char::from(b'A' + column as u8));
        match (text.parse::<f64>(), text.strip_prefix('@')) {
            (Ok(number), _) => format!(r#"<c r="{at}"><v>{number}</v></c>"#),
            (_, Some(day)) => format!(r#"<c r="{at}" s="1"><v>{day}</v></c>"#),
            _ => format!(r#"<c r="{at}" t="inlineStr"><is><t>{}</t></is></c>"#, text.replace('"', "")),
        }
    };
    let row = |(line, row): (&str, usize)| {
        format!(
            r#"<row r="{row}">{}</row>"#,
            line.split('|').enumerate().map(|one| cell(row, one)).collect::<String>()
        )
    };
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let points_to = |number: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="rId{number}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let mut parts = Vec::new();
    let mut listed = String::new();
    let mut links = String::new();
    for ((state, table), number) in sheets.iter().zip(1..) {
        let rows: String = table.lines().zip(1..).map(row).collect();
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        parts.extend(files(&[(&format!("xl/worksheets/sheet{number}.xml"), sheet)]));
        listed +=
            &format!(r#"<sheet name="S{number}" sheetId="{number}" state="{state}" r:id="rId{number}"/>"#);
        links += &points_to(number, "worksheet", &format!("worksheets/sheet{number}.xml"));
    }
    parts.extend(files(&[
        (
            "_rels/.rels",
            format!("<Relationships>{}</Relationships>", points_to(1, "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into(),
        ),
    ]));
    zipped(&parts)
}

/// A table with `|` between cells, in each way that people save one: by extension.
pub fn saved_every_way(table: &str) -> Vec<(&'static str, Vec<u8>)> {
    let titled = format!("Week 3 of the term\n\n{}\n||\n", table.replacen('\n', "\n\n", 1));
    let with = |text: &str, separator: &str| text.replace('|', separator);
    vec![
        ("csv", with(table, ",").into()),
        ("CSV", format!("\u{FEFF}{}", with(table, ", ").replace(", \"", ",\"").replace('\n', "\r\n")).into()),
        (
            "csv",
            encoding_rs::WINDOWS_1252
                .encode(&format!("sep=;\r{}", with(&titled, ";").replace('\n', "\r")))
                .0
                .into(),
        ),
        ("tsv", format!("\u{FEFF}{}", with(table, "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("xlsx", workbook(&titled)),
    ]
}
