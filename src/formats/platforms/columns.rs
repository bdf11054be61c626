//! The columns of a platform's gradebook that a teacher can choose to put marks in.

use crate::formats::gradebooks::export::GradebookTemplate;

pub struct MarkColumn {
    /// The whole heading, which tells it from any other column with the same title.
    pub heading: String,
    pub title: String,
    /// Its title is the name of the assignment whose marks are being exported.
    pub is_suggested: bool,
}

/// `title_in` gives the title in the heading of a column of marks, and `None` for any other heading.
pub(super) fn mark_columns_of(
    export: &GradebookTemplate,
    assignment: &str,
    title_in: impl Fn(&str) -> Option<&str>,
) -> Vec<MarkColumn> {
    let header = &export.table.header;
    let suggested = export.column_titled(assignment, &title_in).ok().flatten();
    let column = |place| {
        let heading = header.cell(place);
        Some(MarkColumn {
            heading: heading.into(),
            title: title_in(heading)?.into(),
            is_suggested: suggested == Some(place),
        })
    };
    (0..header.cells.len()).filter_map(column).collect()
}
