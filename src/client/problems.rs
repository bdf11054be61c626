//! Calls to `ProblemService`.

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{Client, LARGEST_PAGE, answer, pages, replies};
use crate::api::v1::add_problem_request::Step;
use crate::api::v1::export_problem_response::Part;
use crate::api::v1::problem_service_client::ProblemServiceClient as Stub;
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::*;
use crate::tasks::blocking;

/// What an export gives.
pub enum Exported {
    File(FilePiece),
    Note(String),
}

impl Client {
    /// `pieces` may block.
    pub async fn add_problem(
        &self,
        options: ProblemOptions,
        pieces: impl Iterator<Item = Result<FilePiece>> + Send + 'static,
    ) -> Result<AddedProblem> {
        let (sender, steps) = mpsc::channel(2);
        let feed = blocking(move |_| {
            let files = pieces.map(|piece| Result::<_>::Ok(Step::File(piece?.to_wire())));
            for step in [Ok(Step::Open(options.to_wire()))]
                .into_iter()
                .chain(files)
                .chain([Ok(Step::Close(v1::CloseProblem {}))])
            {
                // If the judge has stopped listening, it says why.
                if sender.blocking_send(v1::AddProblemRequest { step: Some(step?) }).is_err() {
                    break;
                }
            }
            Ok(())
        });
        let mut stub = Stub::new(self.channel.clone());
        let mut added = std::pin::pin!(answer(stub.add_problem(ReceiverStream::new(steps))));
        tokio::select! {
            biased;
            Err(unreadable) = feed => Err(unreadable),
            added = &mut added => added?.to_model(),
        }
    }

    pub async fn problem(&self, name: &str) -> Result<ProblemSummary> {
        let request = v1::GetProblemRequest { name: name.into() };
        required(
            "problem",
            self.call(request, async |to, request| Stub::new(to).get_problem(request).await).await?.problem,
        )
    }

    pub async fn problems(&self) -> Result<Vec<ProblemSummary>> {
        let fetch = async |page_token| {
            let request = v1::ListProblemsRequest { page_size: LARGEST_PAGE, page_token };
            let page =
                self.call(request, async |to, request| Stub::new(to).list_problems(request).await).await?;
            Ok((page.problems, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn verify_problem(
        &self,
        name: &SuiteName,
    ) -> Result<impl Stream<Item = Result<VerifiedExample>>> {
        let request = v1::VerifyProblemRequest { name: name.to_string() };
        let examples =
            self.call(request, async |to, request| Stub::new(to).verify_problem(request).await).await?;
        Ok(replies(examples).map(|example| example?.to_model()))
    }

    pub async fn export_problem(&self, name: &SuiteName) -> Result<impl Stream<Item = Result<Exported>>> {
        let request = v1::ExportProblemRequest { name: name.to_string() };
        let parts =
            self.call(request, async |to, request| Stub::new(to).export_problem(request).await).await?;
        Ok(replies(parts).map(|reply| match reply?.part {
            Some(Part::File(piece)) => piece.to_model().map(Exported::File),
            Some(Part::Note(note)) => Ok(Exported::Note(note)),
            None => Err(Error::invalid("part", "a message is empty")),
        }))
    }

    pub async fn new_problem(&self) -> Result<Vec<FilePiece>> {
        let files = self
            .call_for_all(v1::NewProblemRequest {}, async |to, request| {
                Stub::new(to).new_problem(request).await
            })
            .await?;
        files.into_iter().map(|reply| required("file", reply.file)).collect()
    }

    pub async fn solve(&self, problem: &str, mut input: Bytes) -> Result<Solved<Vec<u8>>> {
        let mut request = Vec::new();
        while request.is_empty() || !input.is_empty() {
            let data = input.split_to(input.len().min(PIECE_BYTES));
            request.push(v1::SolveInputRequest { problem: problem.into(), data, last: input.is_empty() });
        }
        let pieces = self
            .call_for_all(request, async |to, request| Stub::new(to).solve_input(stream::iter(request)).await)
            .await?;
        Ok(match pieces.iter().find_map(|piece| piece.invalid.clone()) {
            Some(cause) => Solved::Invalid(cause),
            None => Solved::Answer(pieces.iter().map(|piece| &piece.data[..]).collect::<Vec<_>>().concat()),
        })
    }
}
