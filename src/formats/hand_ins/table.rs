//! Answer sheets in a spreadsheet: one student a row or a column, one answer a row, or one student's.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};

use super::case_names::CaseNames;
use crate::formats::files::Entry;
use crate::formats::tables::{Row, Table, key, mangled_id, mangled_number, without_zero_decimals};
use crate::model::text::quote;
use crate::model::{Digest, Digester, Error, Notes, Result, Sheet};
use crate::problems;

const STUDENT: [&str; 6] = ["student", "studentid", "id", "pupil", "username", "name"];
const CASE: [&str; 5] = ["case", "test", "casename", "testcase", "question"];
const ANSWER: [&str; 3] = ["answer", "given", "output"];

/// A column with one of these in its heading holds no answers. It may look as if it did, since `Rose` is both
/// a name and an answer.
const REMARKS: [&str; 5] = ["name", "comment", "note", "total", "score"];

/// One student's part of a table.
pub struct TableSheet {
    /// `None` if the table names no students.
    pub student: Option<String>,
    pub sheet: Result<Sheet>,
    /// A digest of its cells, so it does not depend on the suite that they are read for.
    pub fingerprint: Digest,
}

/// What the table calls each case, with the answer given for it.
type Answers<'a> = Vec<(&'a str, &'a str)>;

pub fn read(file: &Entry, case_names: &CaseNames, notes: &mut Notes) -> Result<Vec<TableSheet>> {
    let refuse = |cause: &str| Error::invalid("work", format!("{} {cause}", file.name));
    let mut table = Table::load(file, &[&STUDENT[..], &CASE, &ANSWER].concat())?;
    // A sum may happen to be a case's number.
    let names_a_case = |cell: &str| case_names.has(cell) && cell.contains(char::is_alphabetic);
    notes.extend(table.drop_totals(|row| row.cells.iter().any(|cell| is_answer(cell) || names_a_case(cell))));
    for cell in table.rows.iter_mut().chain([&mut table.header]).flat_map(|row| &mut row.cells) {
        let whole = without_zero_decimals(cell).len();
        if whole < cell.len() && !case_names.has_loosely(cell) {
            cell.truncate(whole);
        }
    }
    let first_answers = table.rows.iter().position(|row| row.cells.iter().any(|cell| is_answer(cell)));
    let first_answers = first_answers.ok_or_else(|| refuse("has no cell with an answer in it"))?;
    if table.header.cells.is_empty() {
        // With no known heading, a header is the row above the first answers, if it reaches as far.
        let reaches = |row: &Row| row.cells.iter().skip(1).any(|cell| !cell.trim().is_empty());
        table.header = table.rows.drain(..first_answers).next_back().filter(reaches).unwrap_or_default();
    }
    let answer_table = AnswerTable::new(&table, &file.name, case_names);
    if answer_table.answering.is_empty() {
        return Err(refuse("has no column of answers"));
    }
    let sheets = answer_table.sheets()?;
    if sheets.len() > 1 && sheets.iter().all(|sheet| sheet.student.as_deref().is_none_or(str::is_empty)) {
        return Err(refuse("does not say whose each set of answers is; add a column named student"));
    }
    Ok(without_repeats(sheets, refuse("has more than one set of answers under this id")))
}

fn is_answer(cell: &str) -> bool {
    problems::find_word(cell.trim()).is_some()
}

fn is_remark(heading: &str) -> bool {
    let heading = key(heading);
    REMARKS.iter().any(|word| heading.contains(word))
}

/// A table, with what each of its columns seems to hold.
struct AnswerTable<'a> {
    table: &'a Table,
    file_name: &'a str,
    case_names: &'a CaseNames,
    width: usize,
    /// The columns that have these headings.
    student: Option<usize>,
    case: Option<usize>,
    answer: Option<usize>,
    /// The columns with an answer in them, in order.
    answering: Vec<usize>,
    /// The first column that is used, unless that holds answers.
    label: Option<usize>,
    /// Whether some heading is the name of a case.
    cases_run_across: bool,
}

impl<'a> AnswerTable<'a> {
    fn new(table: &'a Table, file_name: &'a str, case_names: &'a CaseNames) -> Self {
        let width = table.rows.iter().chain([&table.header]).map(|row| row.cells.len()).max().unwrap_or(0);
        let any_cell =
            |column: usize, test: fn(&str) -> bool| table.rows.iter().any(|row| test(row.cell(column)));
        let holds_answers =
            |&column: &usize| !is_remark(table.header.cell(column)) && any_cell(column, is_answer);
        let first_used = (0..width).find(|&column| any_cell(column, |cell| !cell.is_empty()));
        Self {
            table,
            file_name,
            case_names,
            width,
            student: table.column(&STUDENT),
            case: table.column(&CASE),
            answer: table.column(&ANSWER),
            answering: (0..width).filter(holds_answers).collect(),
            label: first_used.filter(|column| !holds_answers(column)),
            cases_run_across: table.header.cells.iter().any(|heading| case_names.has_loosely(heading)),
        }
    }

    fn heading(&self, column: usize) -> &'a str {
        self.table.header.cell(column)
    }

    fn holds_answers(&self, column: usize) -> bool {
        self.answering.binary_search(&column).is_ok()
    }

    /// Whether it is headed as a student's or a case's column would be, even if nothing is under that.
    fn may_hold_answers(&self, column: usize) -> bool {
        let has_another_use = [self.student, self.case, self.label].contains(&Some(column));
        !self.heading(column).is_empty() && !is_remark(self.heading(column)) && !has_another_use
    }

    fn cases_run_down(&self) -> bool {
        let labels_are_cases =
            || self.table.rows.iter().any(|row| self.case_names.has_loosely(row.cell(self.label)));
        // `name` may head the cases' names as well as the students'.
        let names_no_students = self.student.is_none_or(|column| key(self.heading(column)) == "name");
        self.case.is_some() || (!self.cases_run_across && names_no_students && labels_are_cases())
    }

    fn sheets(&self) -> Result<Vec<TableSheet>> {
        if let (Some(student), Some(case), Some(answer)) = (self.student, self.case, self.answer) {
            return self.one_answer_a_row(student, case, answer);
        }
        let cases_run_down = self.cases_run_down();
        let has_header = !self.table.header.cells.is_empty();
        let one_students_column = match (self.answer, &self.answering[..]) {
            (Some(answer), _) if cases_run_down || self.student.is_none() => Some(answer),
            (_, &[only]) if !has_header && (cases_run_down || self.label.is_none()) => Some(only),
            _ => None,
        };
        let only_headings_name_anybody =
            has_header && self.label.is_none() && self.student.is_none() && !self.cases_run_across;
        Ok(match one_students_column {
            Some(column) => vec![self.sheet_of(None, self.answers_down(column))],
            None if cases_run_down || only_headings_name_anybody => self.one_student_a_column(),
            None => self.one_student_a_row(),
        })
    }

    fn answers_down(&self, column: usize) -> Answers<'a> {
        self.table.rows.iter().map(|row| (row.cell(self.case.or(self.label)), row.cell(column))).collect()
    }

    fn one_answer_a_row(&self, student: usize, case: usize, answer: usize) -> Result<Vec<TableSheet>> {
        let mut students = Vec::<(&str, Answers)>::new();
        let mut places = HashMap::new();
        for row in &self.table.rows {
            let who = row.cell(student);
            if who.is_empty() {
                return Err(self.table.fault(row, "the row names no student; fill in every row's"));
            }
            let place = *places.entry(who).or_insert(students.len());
            if place == students.len() {
                students.push((who, Vec::new()));
            }
            students[place].1.push((row.cell(case), row.cell(answer)));
        }
        Ok(students.into_iter().map(|(who, answers)| self.sheet_of(Some(who), answers)).collect())
    }

    fn one_student_a_column(&self) -> Vec<TableSheet> {
        let is_a_student = |&column: &usize| {
            self.holds_answers(column)
                || (self.may_hold_answers(column) && key(self.heading(column)) != "input")
        };
        let sheet = |column| self.sheet_of(Some(self.heading(column)), self.answers_down(column));
        (0..self.width).filter(is_a_student).map(sheet).collect()
    }

    fn one_student_a_row(&self) -> Vec<TableSheet> {
        let who = self.student.or(self.label);
        let columns =
            if self.cases_run_across { self.columns_of_named_cases(who) } else { self.columns_in_order() };
        let sheet = |row: &'a Row| {
            let answers = columns.iter().map(|&column| (self.heading(column), row.cell(column))).collect();
            self.sheet_of(who.map(|who| row.cell(who)), answers)
        };
        self.table.rows.iter().map(sheet).collect()
    }

    fn columns_of_named_cases(&self, who: Option<usize>) -> Vec<usize> {
        let is_a_case =
            |&column: &usize| self.holds_answers(column) || self.case_names.has_loosely(self.heading(column));
        (0..self.width).filter(|&column| Some(column) != who).filter(is_a_case).collect()
    }

    /// A case that nobody answered still has its place.
    fn columns_in_order(&self) -> Vec<usize> {
        let headed: Vec<usize> = (0..self.width).filter(|&column| self.may_hold_answers(column)).collect();
        let covers_the_answers = self.answering.iter().all(|&column| self.may_hold_answers(column));
        match (self.answering.first(), self.answering.last()) {
            (Some(&first), Some(&last)) if headed.len() != self.case_names.count() || !covers_the_answers => {
                (first..=last).collect()
            }
            _ => headed,
        }
    }

    fn sheet_of(&self, student: Option<&str>, answers: Answers) -> TableSheet {
        let mut digester = Digester::default();
        answers.iter().for_each(|(case, given)| _ = digester.add(case).add(given));
        let sheet = match student.and_then(mangled_id) {
            Some(cause) => Err(Error::invalid("work", cause)),
            None => self.sheet(answers),
        };
        TableSheet { student: student.map(String::from), sheet, fingerprint: digester.finish() }
    }

    /// By name if the table uses the suite's names, and in order if it uses none of them.
    fn sheet(&self, answers: Answers) -> Result<Sheet> {
        // A student is not told the suite's names, so the judge must match any that their table gives.
        let only_count = |((case, _), number): (&(&str, &str), u64)| {
            case.is_empty() || case.trim_start_matches(|c: char| !c.is_ascii_digit()).parse() == Ok(number)
        };
        let gives_names =
            self.case_names.count() == 0 && self.case.is_some() && !answers.iter().zip(1..).all(only_count);
        let is_a_case = |(case, _): &(&str, &str)| gives_names || self.case_names.has_loosely(case);
        match answers.iter().find(|answer| !is_a_case(answer)) {
            None => {
                Ok(Sheet::ByName(answers.iter().map(|&(case, given)| (case.into(), given.into())).collect()))
            }
            Some((stray, _)) if answers.iter().any(is_a_case) => {
                let cause = mangled_number(stray)
                    .unwrap_or(format!("the problem has no test named {}", quote(stray)));
                Err(Error::invalid("work", format!("{}: {cause}", self.file_name)))
            }
            Some(_) => Ok(Sheet::InOrder(answers.iter().map(|&(_, given)| given.into()).collect())),
        }
    }
}

/// A student who has several sheets gets the `refusal` in place of them all.
fn without_repeats(sheets: Vec<TableSheet>, refusal: Error) -> Vec<TableSheet> {
    let mut unique = Vec::<TableSheet>::new();
    let mut places = HashMap::<_, usize>::new();
    for sheet in sheets {
        match places.entry(sheet.student.clone()) {
            Occupied(earlier) => {
                let first = &mut unique[*earlier.get()];
                first.sheet = Err(refusal.clone());
                first.fingerprint =
                    Digester::default().add(first.fingerprint.0).add(sheet.fingerprint.0).finish();
            }
            Vacant(place) => {
                place.insert(unique.len());
                unique.push(sheet);
            }
        }
    }
    unique
}
