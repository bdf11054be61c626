//! CMS and task-maker tasks.

use super::shared::{fault, numbered, pair_numbered, take};
use crate::formats::files::Entry;
use crate::formats::suites::layout::Layout;
use crate::model::Result;
use crate::model::encoding::decode;
use crate::model::text::{count, quote};

pub fn is_sign(name: &str) -> bool {
    numbered(name, "input/input", ".txt").is_some()
}

pub fn read(mut files: Vec<Entry>) -> Result<Layout> {
    let plan = take(&mut files, "gen/GEN");
    let mut layout = pair_numbered(files, ("input/input", ".txt"), ("output/output", ".txt"));
    let Some(plan) = plan else { return Ok(layout) };
    let mut groups = Vec::new();
    for (line, number) in decode(&plan.bytes()?).replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let (command, comment) = line.split_once('#').unwrap_or((line, ""));
        if let Some(points) = comment.trim().strip_prefix("ST:").filter(|_| command.trim().is_empty()) {
            let points = points.trim().parse().map_err(|_| {
                fault(&plan, format!("line {number}: expected points, found {}", quote(points.trim())))
            })?;
            layout.points.insert((layout.points.len() + 1).to_string(), points);
        } else if !command.trim().is_empty() || comment.trim().starts_with("COPY:") {
            groups.push(layout.points.len().to_string());
        }
    }
    if layout.points.is_empty() {
        return Ok(layout);
    }
    if groups.len() != layout.cases.len() {
        return Err(fault(
            &plan,
            format!("it lists {}, but there are {}", count(groups.len(), "case"), layout.cases.len()),
        ));
    }
    layout.cases.iter_mut().zip(groups).for_each(|(case, group)| case.group = group);
    // Cases above the first subtask earn nothing.
    layout.points.insert("0".into(), 0.0);
    Ok(layout)
}
