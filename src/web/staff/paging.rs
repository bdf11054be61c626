//! Splits a long list into pages.

use maud::{Markup, html};

use super::links::Address;

/// How many students a page lists.
pub const STUDENTS_A_PAGE: usize = 300;

/// One page of a long list.
pub struct Paging {
    /// From 1.
    number: usize,
    size: usize,
    total: usize,
}

impl Paging {
    pub fn new(asked: &str, size: usize, total: usize) -> Self {
        Self { number: asked.parse().unwrap_or(1).clamp(1, total.div_ceil(size).max(1)), size, total }
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        (self.number - 1) * self.size..self.total.min(self.number * self.size)
    }

    pub fn links(&self, list: &Address) -> Markup {
        let shown = self.range();
        let page = |number: usize| list.clone().with("page", number);
        html! { @if self.total > self.size { p.actions {
            span { (shown.start + 1) " to " (shown.end) " of " (self.total) }
            @if self.number > 1 { a.button href=(page(self.number - 1)) { "Previous page" } }
            @if shown.end < self.total { a.button href=(page(self.number + 1)) { "Next page" } }
        } } }
    }
}
