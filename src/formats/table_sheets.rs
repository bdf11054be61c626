//! Answer sheets in a spreadsheet: one student a row or a column, one answer a row, or one student's.

use std::collections::HashSet;

use super::table::{Row, Table, key, mangled_number};
use super::tree::Entry;
use crate::model::text::{loose_name, quote};
use crate::model::{Error, Result, Sheet};
use crate::problems;

const STUDENT: [&str; 6] = ["student", "studentid", "id", "pupil", "username", "name"];
const CASE: [&str; 5] = ["case", "test", "casename", "testcase", "question"];
const ANSWER: [&str; 3] = ["answer", "given", "output"];

pub struct TableSheet {
    /// `None` if the table names no students.
    pub student: Option<String>,
    pub sheet: Result<Sheet>,
}

pub fn read(file: &Entry, case_names: &[String]) -> Result<Vec<TableSheet>> {
    let spellings =
        case_names.iter().flat_map(|name| [name.as_str(), name.rsplit('/').next().unwrap_or(name)]);
    let known: HashSet<String> = spellings.map(loose_name).collect();
    let is_case = |cell: &str| known.contains(&loose_name(cell.trim()));
    let mut table = Table::load(file, &[&STUDENT[..], &CASE, &ANSWER].concat())?;
    let is_word = |cell: &str| problems::find_word(cell.trim()).is_some();
    let has_words = |row: &Row| row.cells.iter().any(|cell| is_word(cell));
    let first_answers = table.rows.iter().position(has_words);
    let first_answers = first_answers
        .ok_or_else(|| Error::invalid("work", format!("{} has no cell with an answer in it", file.name)))?;
    if table.header.cells.is_empty() {
        // With no known heading, a header is the row above the first answers, if it reaches as far.
        let reaches = |row: &Row| row.cells.iter().skip(1).any(|cell| !cell.trim().is_empty());
        table.header = table.rows.drain(..first_answers).next_back().filter(reaches).unwrap_or_default();
    }
    let width = table.rows.iter().chain([&table.header]).map(|row| row.cells.len()).max().unwrap_or(0);
    let is_remark = |column: usize| {
        ["name", "comment", "note", "total", "score"]
            .iter()
            .any(|word| key(table.header.cell(column)).contains(word))
    };
    // A pupil may be called Rose.
    let holds_answers =
        |column: usize| !is_remark(column) && table.rows.iter().any(|row| is_word(row.cell(column)));
    let label = (0..width)
        .find(|&column| table.rows.iter().any(|row| !row.cell(column).is_empty()))
        .filter(|&column| !holds_answers(column));
    let (student, case, answer) = (table.column(&STUDENT), table.column(&CASE), table.column(&ANSWER));

    let sheet = |pairs: Vec<(&str, &str)>| match pairs.iter().find(|(case, _)| !is_case(case)) {
        None => Ok(Sheet::ByName(
            pairs.iter().map(|(case, given)| (case.to_string(), given.to_string())).collect(),
        )),
        Some((stray, _)) if pairs.iter().any(|(case, _)| is_case(case)) => {
            let cause =
                mangled_number(stray).unwrap_or(format!("the suite has no case named {}", quote(stray)));
            Err(Error::invalid("work", format!("{}: {cause}", file.name)))
        }
        Some(_) => Ok(Sheet::InOrder(pairs.iter().map(|(_, given)| given.to_string()).collect())),
    };
    let named = |student: &str, pairs| TableSheet {
        student: Some(student.into()),
        sheet: mangled_number(student)
            .filter(|_| student.contains('+'))
            .map_or_else(|| sheet(pairs), |cause| Err(Error::invalid("work", cause))),
    };
    let down = |labels: Option<usize>, column: usize| {
        table.rows.iter().map(|row| (row.cell(labels), row.cell(column))).collect::<Vec<_>>()
    };

    let across = table.header.cells.iter().filter(|cell| is_case(cell)).count();
    let cases_run_down = case.is_some()
        || (across == 0 && table.rows.iter().any(|row| is_case(row.cell(label))))
            && student.is_none_or(|column| key(table.header.cell(column)) == "name");
    let answering: Vec<usize> = (0..width).filter(|&column| holds_answers(column)).collect();
    let (Some(&first), Some(&last)) = (answering.first(), answering.last()) else {
        return Err(Error::invalid("work", format!("{} has no column of answers", file.name)));
    };
    let is_headed = |&column: &usize| {
        !table.header.cell(column).is_empty()
            && !is_remark(column)
            && ![student, case, label].contains(&Some(column))
    };
    let sheets = match (student, case, answer) {
        (Some(student), Some(case), Some(answer)) => {
            if let Some(row) = table.rows.iter().find(|row| row.cell(student).is_empty()) {
                return Err(table.fault(row, "the row names no student; fill in every row's"));
            }
            let mut seen = HashSet::new();
            let rows_of = |who| table.rows.iter().filter(move |row| row.cell(student) == who);
            let students = table.rows.iter().map(|row| row.cell(student)).filter(|who| seen.insert(*who));
            students
                .map(|who| named(who, rows_of(who).map(|row| (row.cell(case), row.cell(answer))).collect()))
                .collect()
        }
        (.., Some(answer)) if cases_run_down || student.is_none() => {
            vec![TableSheet { student: None, sheet: sheet(down(case.or(label), answer)) }]
        }
        _ if table.header.cells.is_empty() && answering.len() == 1 && (label.is_none() || cases_run_down) => {
            vec![TableSheet { student: None, sheet: sheet(down(label, first)) }]
        }
        _ if cases_run_down
            || (label.is_none() && student.is_none() && across == 0 && !table.header.cells.is_empty()) =>
        {
            let students = (0..width).filter(|column| {
                holds_answers(*column) || (is_headed(column) && key(table.header.cell(*column)) != "input")
            });
            students.map(|column| named(table.header.cell(column), down(case.or(label), column))).collect()
        }
        _ => {
            let who = student.or(label);
            let is_answer = |&column: &usize| {
                Some(column) != who && (holds_answers(column) || is_case(table.header.cell(column)))
            };
            // In order, a case that nobody answered still has its place.
            let columns: Vec<usize> = match across {
                0 => Some((0..width).filter(is_headed).collect::<Vec<_>>())
                    .filter(|headed| {
                        headed.len() == case_names.len()
                            && answering.iter().all(|column| headed.contains(column))
                    })
                    .unwrap_or_else(|| (first..=last).collect()),
                _ => (0..width).filter(is_answer).collect(),
            };
            let row_sheet = |row| {
                let row: &Row = row;
                let pairs =
                    columns.iter().map(|&column| (table.header.cell(column), row.cell(column))).collect();
                TableSheet {
                    student: who.map(|who| row.cell(who).into()),
                    sheet: named(row.cell(who), pairs).sheet,
                }
            };
            table.rows.iter().map(row_sheet).collect()
        }
    };
    if sheets.len() > 1 && sheets.iter().all(|sheet| sheet.student.as_deref().is_none_or(str::is_empty)) {
        return Err(Error::invalid(
            "work",
            format!("{} does not say whose each set of answers is; add a column named student", file.name),
        ));
    }
    refuse_repeats(sheets, file)
}

fn refuse_repeats(sheets: Vec<TableSheet>, file: &Entry) -> Result<Vec<TableSheet>> {
    let mut unique: Vec<TableSheet> = Vec::new();
    for sheet in sheets {
        match unique.iter_mut().find(|earlier| earlier.student == sheet.student) {
            Some(earlier) => {
                earlier.sheet = Err(Error::invalid(
                    "work",
                    format!("{} has more than one set of answers under this id", file.name),
                ))
            }
            None => unique.push(sheet),
        }
    }
    Ok(unique)
}
