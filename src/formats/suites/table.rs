//! Cases in a spreadsheet: a column of inputs, or a column for each of `snap`'s six numbers.

use super::item::Item;
use crate::formats::files::Entry;
use crate::formats::tables::{self, Row, Table, key, mangled_number};
use crate::model::text::{quote, some_of};
use crate::model::{Error, NewCase, Result};
use crate::problems;

const NAME: [&str; 6] = ["name", "case", "casename", "test", "testname", "id"];
const ANSWER: [&str; 6] = ["answer", "expected", "expectedanswer", "output", "expectedoutput", "winner"];
const GROUP: [&str; 2] = ["group", "subtask"];

/// The headings of `snap`'s numbers, in their order.
const SNAP: [&[&str]; 6] = [
    &["r", "rows", "height"],
    &["c", "columns", "cols", "width"],
    &["roserow", "r1", "rr", "rrose", "roser", "row1"],
    &["rosecolumn", "rosecol", "c1", "rc", "cr", "crose", "rosec", "col1"],
    &["scarletrow", "r2", "sr", "rs", "rscarlet", "scarletr", "row2"],
    &["scarletcolumn", "scarletcol", "c2", "sc", "cs", "cscarlet", "scarletc", "col2"],
];

fn is_number(cell: &str) -> bool {
    cell.trim().trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
}

/// `None` if the table is not a list of cases, and so may be one input.
pub fn read(file: &Entry) -> Result<Option<Vec<Item>>> {
    let headings = [&["input", "problem"], &NAME[..], &ANSWER, &GROUP, &SNAP.concat()].concat();
    let mut table = Table::load(file, &headings)?;
    if table.header.cells.is_empty() && !give_header(&mut table) {
        let cause = format!("{}: expected a column named input, or six columns of numbers", table.label);
        return if tables::is_workbook(file) { Err(Error::invalid("path", cause)) } else { Ok(None) };
    }
    let [name, answer, group, problem] =
        [&NAME[..], &ANSWER, &GROUP, &["problem"]].map(|headings| table.column(headings));
    let rest = || {
        (0..table.header.cells.len())
            .filter(|&column| ![name, answer, group, problem].contains(&Some(column)))
    };
    let mut items = Vec::new();
    let inputs = match (
        table.column(&["input"]),
        SNAP.iter().map(|headings| table.column(headings)).collect::<Option<Vec<_>>>(),
    ) {
        (Some(input), _) => vec![input],
        (None, Some(six)) => six,
        (None, None) => {
            let numeric: Vec<usize> =
                rest().filter(|&column| table.rows.iter().any(|row| is_number(row.cell(column)))).collect();
            if numeric.len() != 6 {
                let cause = format!(
                    "expected a column named input, or six columns of numbers, but found {}",
                    numeric.len()
                );
                return Err(table.fault(&table.header, cause));
            }
            items.push(Item::Note(
                format!("{}: taking the six columns of numbers from left to right", table.label).into(),
            ));
            numeric
        }
    };
    let unused = rest().filter(|column| !inputs.contains(column)).map(|column| table.header.cell(column));
    let unused: Vec<String> = unused.filter(|heading| !key(heading).is_empty()).map(quote).collect();
    if !unused.is_empty() {
        items.push(Item::Note(format!("{}: ignoring the columns {}", table.label, some_of(&unused)).into()));
    }
    // A case may be named so too, but it then has an answer or one whole input.
    let is_a_case = |row: &Row| {
        !row.cell(answer).is_empty() && !is_number(row.cell(answer))
            || (inputs.len() == 1 && row.cell(inputs[0]).contains(char::is_whitespace))
    };
    items.extend(table.drop_totals(is_a_case).into_iter().map(|note| Item::Note(note.into())));
    if table.rows.is_empty() {
        return Err(table.fault(&table.header, "there are no tests under the header"));
    }
    // Among names such as 1.0 and 1.1, the zero means something.
    let is_whole = |column| table.rows.iter().all(|row| !row.whole(column).contains(['.', ',']));
    let whole_columns: Vec<Option<usize>> =
        [name, group].into_iter().filter(|&column| is_whole(column)).collect();
    let name_in = |row: &Row, column| -> String {
        if whole_columns.contains(&column) { row.whole(column) } else { row.cell(column) }.into()
    };
    let case = |row: &Row| {
        let cells: Vec<&str> =
            inputs.iter().map(|&column| row.cells.get(column).map_or("", String::as_str)).collect();
        let slipped = table.is_too_wide(row).then(|| tables::TOO_WIDE.into());
        NewCase {
            name: name_in(row, name),
            group: name_in(row, group),
            problem: row.cell(problem).into(),
            expected: Some(row.cell(answer).into()).filter(|word: &String| !word.is_empty()),
            unreadable: slipped.or_else(|| cells.iter().find_map(|cell| mangled_number(cell.trim()))),
            input: if let [whole] = cells[..] {
                whole.to_owned()
            } else {
                Vec::from_iter(inputs.iter().map(|&column| row.whole(column))).join(" ") + "\n"
            }
            .into(),
            source: table.label.clone(),
            source_line: Some(row.line),
        }
    };
    items.extend(table.rows.iter().map(case).map(Item::Case));
    Ok(Some(items))
}

/// Names the columns of rows that are six numbers each, perhaps with an answer, if they are.
fn give_header(table: &mut Table) -> bool {
    let numbers = |row: &Row| row.cells.iter().filter(|cell| is_number(cell)).count();
    // Only titles are dropped: a row that is nearly a case is kept, to be reported.
    let Some(first) = table.rows.iter().position(|row| numbers(row) > 2 || is_number(row.cell(0))) else {
        return false;
    };
    table.rows.drain(..first);
    let has_answer = table.rows.iter().any(|row| problems::find_word(row.cell(6)).is_some());
    let is_game = numbers(&table.rows[0]) > 2 && table.rows.iter().any(|row| numbers(row) == 6);
    table.header.cells =
        SNAP.iter().map(|headings| headings[0]).chain(["answer"]).map(String::from).collect();
    is_game && (has_answer || table.rows.len() > 1)
}
