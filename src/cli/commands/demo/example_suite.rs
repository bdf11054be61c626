//! The cases of `examples/suite`, which the demo streams to its daemon as `upload` would.

use anyhow::Result;

use crate::client::{Client, UploadEvent, UploadRequest, case_channel};
use crate::model::{CaseResult, NewCase, Run};

/// The group, name, input and expected answer of each case.
macro_rules! cases {
    ($($group:literal / $name:literal),*) => {
        [$(($group, concat!($group, "/", $name), cases!(@file $group $name "in"), cases!(@file $group $name "ans"))),*]
    };
    (@file $group:literal $name:literal $extension:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/suite/", $group, "/", $name, ".", $extension))
    };
}

const CASES: [(&str, &str, &str, &str); 8] = cases![
    "edge" / "far-corner",
    "edge" / "mid-flight",
    "edge" / "paths-cross",
    "edge" / "whole-range",
    "sample" / "1",
    "sample" / "2",
    "sample" / "3",
    "sample" / "4"
];

/// Gives the verdicts, and the run that holds them in the history.
pub async fn upload(client: &Client) -> Result<(Vec<CaseResult>, Run)> {
    let (mut sender, receiver) = case_channel();
    std::thread::spawn(move || {
        let outcome = CASES.into_iter().try_for_each(|(group, name, input, answer)| {
            sender.send(NewCase {
                name: name.into(),
                group: group.into(),
                input: input.into(),
                expected: Some(answer.into()),
                ..NewCase::default()
            })
        });
        sender.finish(outcome);
    });
    let mut results = Vec::new();
    let collect = |event| {
        if let UploadEvent::Judged(_, cases) = event {
            results.extend(cases);
        }
    };
    let run = client
        .upload(UploadRequest { source: "examples/suite".into(), suite: None }, receiver, collect)
        .await?;
    Ok((results, run))
}
