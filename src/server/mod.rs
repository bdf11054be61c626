//! The gRPC services, whether in a daemon or inside a command's own process.

mod admin;
mod assignments;
mod daemon;
mod gate;
mod grading;
mod history;
mod judging;
mod marks;
mod metrics;
mod paging;
mod suites;

use crate::api::v1::admin_service_server::AdminServiceServer;
use crate::api::v1::assignment_service_server::AssignmentServiceServer;
use crate::api::v1::mark_service_server::MarkServiceServer;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::io::DuplexStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::{Response, Status};

pub use self::daemon::{Daemon, Listening};
use self::gate::{Gate, Pass};
use crate::api::v1::grading_service_server::GradingServiceServer;
use crate::api::v1::history_service_server::HistoryServiceServer;
use crate::api::v1::judge_service_server::JudgeServiceServer;
use crate::api::v1::suite_service_server::SuiteServiceServer;
use crate::data_folder::DataFolder;
use crate::judge::{Judge, Options, Role};
use crate::model::{Error, Limit, Limits, MIB, Result};

/// Room for an answer sheet of a few million words.
const SUBMISSION_BYTES: usize = 32 * MIB;

type Reply<T> = Result<Response<T>, Status>;
type Outgoing<T> = BoxStream<'static, Result<T, Status>>;

/// Implements every service.
#[derive(Clone)]
struct Api(Arc<Judge>);

/// `more` adds to the services.
fn gate(judge: &Arc<Judge>, more: impl Fn(Routes) -> Routes) -> Gate {
    let for_students = routes(judge, judge.limits.get(Limit::SourceBytes) + MIB);
    Gate::new(judge.clone(), more(routes(judge, SUBMISSION_BYTES)), more(for_students))
}

fn routes(judge: &Arc<Judge>, submission_bytes: usize) -> Routes {
    let api = Api(judge.clone());
    Routes::new(JudgeServiceServer::new(api.clone()))
        .add_service(HistoryServiceServer::new(api.clone()))
        .add_service(SuiteServiceServer::new(api.clone()))
        .add_service(AssignmentServiceServer::new(api.clone()))
        .add_service(MarkServiceServer::new(api.clone()))
        .add_service(AdminServiceServer::new(api.clone()))
        .add_service(GradingServiceServer::new(api).max_decoding_message_size(submission_bytes))
}

fn server() -> Server {
    // Pings find a client that has vanished, so that its run does not stay `running`.
    Server::builder().http2_keepalive_interval(Some(Duration::from_secs(30))).max_concurrent_streams(256)
}

/// Waits on a client, but not for ever.
async fn unless_idle<T>(limits: Limits, wait: impl Future<Output = T>) -> Result<T> {
    let patience = Duration::from_secs(limits.get(Limit::IdleSeconds) as u64);
    tokio::time::timeout(patience, wait)
        .await
        .map_err(|_| limits.refusal(Limit::IdleSeconds, "the time for which the stream was idle"))
}

/// The sending end of a streamed reply.
struct Outbox<T>(mpsc::Sender<T>, Limits);

impl<T> Outbox<T> {
    /// Waits until the client has room.
    async fn send(&self, message: T) -> Result<()> {
        unless_idle(self.1, self.0.send(message)).await?.map_err(|_| Error::Stopped)
    }
}

impl Api {
    /// Streams what `produce` sends, and then its error if it fails.
    fn stream<T, F>(&self, produce: impl FnOnce(Arc<Judge>, Outbox<T>) -> F) -> Reply<Outgoing<T>>
    where
        T: Send + 'static,
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (sender, messages) = mpsc::channel(2);
        let task = self.0.tasks.spawn(produce(self.0.clone(), Outbox(sender, self.0.limits)));
        let failure = stream::once(task).filter_map(|ended| async {
            let ended =
                ended.unwrap_or_else(|error| Err(Error::Internal(format!("the judge failed: {error}"))));
            ended.err().map(|error| Err(error.into()))
        });
        Ok(Response::new(ReceiverStream::new(messages).map(Ok).chain(failure).boxed()))
    }
}

/// Does `work` unless the judge stops or the client goes first.
async fn while_wanted<T, M>(
    judge: &Judge,
    outbox: &Outbox<M>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        done = work => done,
        () = judge.stopping.cancelled() => Err(Error::Stopped),
        () = outbox.0.closed() => Err(Error::Stopped),
    }
}

/// The services inside a command's own process, with no open port.
pub struct Embedded(Arc<Judge>);

impl Embedded {
    /// Also gives the client's end of the one connection.
    pub async fn start(folder: DataFolder, options: Options) -> Result<(Self, DuplexStream)> {
        let judge = Judge::start(folder, Role::Embedded, options).await?;
        let (near, far) = tokio::io::duplex(MIB);
        let incoming = stream::iter([std::io::Result::Ok(far)]).chain(stream::pending());
        tokio::spawn(Server::builder().serve_with_incoming(gate(&judge, |routes| routes), incoming));
        Ok((Self(judge), near))
    }

    pub async fn stop(&self) {
        self.0.stop().await;
    }
}
