//! Prints what `history` finds, as a table, JSON Lines or CSV.

use super::{Cell, Output, TextTable, json, results};
use crate::formats::history_csv::{self, CsvRow};
use crate::formats::tables::with_mark_if_needed;
use crate::model::{CaseRecord, Count, Run};

/// A run, a case or a count.
pub trait Listed: CsvRow + Sized {
    const PLURAL: &str;

    fn print_json(&self, out: &mut Output);
    fn table(page: &[Self]) -> TextTable;
}

impl Listed for Run {
    const PLURAL: &str = "runs";

    fn print_json(&self, out: &mut Output) {
        out.json_line(&json::run(self));
    }

    fn table(page: &[Self]) -> TextTable {
        results::runs_table(page)
    }
}

impl Listed for CaseRecord {
    const PLURAL: &str = "cases";

    fn print_json(&self, out: &mut Output) {
        out.json_line(&json::record(self));
    }

    fn table(page: &[Self]) -> TextTable {
        results::records_table(page)
    }
}

impl Listed for Count {
    const PLURAL: &str = "results";

    fn print_json(&self, out: &mut Output) {
        out.json_line(&json::count(self));
    }

    fn table(page: &[Self]) -> TextTable {
        let row = |Count { key, total, passed }: &Count| {
            vec![Cell::new(key), Cell::new(total), Cell::new(passed), Cell::new(total - passed)]
        };
        TextTable::new(["KEY", "TOTAL", "PASSED", "NOT PASSED"], page.iter().map(row))
    }
}

/// Output that comes a page at a time.
pub struct HistoryListing<'a> {
    pub out: &'a mut Output,
    is_csv: bool,
    has_begun: bool,
}

impl<'a> HistoryListing<'a> {
    pub fn new(out: &'a mut Output, is_csv: bool) -> Self {
        Self { out, is_csv, has_begun: false }
    }

    /// The first page of CSV has the header, even if it is empty.
    pub fn page<T: Listed>(&mut self, page: &[T]) {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if self.is_csv && is_first {
            self.out
                .file(&with_mark_if_needed([history_csv::header::<T>(), history_csv::rows(page)].concat()));
        } else if self.is_csv {
            self.out.file(&history_csv::rows(page));
        } else if self.out.json {
            page.iter().for_each(|item| item.print_json(self.out));
        } else {
            self.out.table(&T::table(page));
        }
    }

    /// One item of a stream, which needs no heading.
    pub fn line<T: Listed>(&mut self, item: T) {
        if self.is_csv || self.out.json {
            self.page(&[item]);
        } else {
            self.out.table(&T::table(&[item]).without_header());
        }
    }
}
