//! The gRPC services, whether in a daemon or inside a command's own process. They convert and call.

mod admin;
mod assignments;
mod classes;
mod comments;
mod daemon;
mod gate;
mod grading;
mod history;
mod judging;
mod marks;
mod metrics;
mod paging;
mod port;
mod problems;
mod streams;
mod suites;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use tokio::io::DuplexStream;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::{Response, Status};

pub use self::daemon::{Daemon, Listening};
use self::gate::Gate;
use crate::api::LARGE_MESSAGE_BYTES;
use crate::api::v1::admin_service_server::AdminServiceServer;
use crate::api::v1::assignment_service_server::AssignmentServiceServer;
use crate::api::v1::class_service_server::ClassServiceServer;
use crate::api::v1::comment_service_server::CommentServiceServer;
use crate::api::v1::grading_service_server::GradingServiceServer;
use crate::api::v1::history_service_server::HistoryServiceServer;
use crate::api::v1::judge_service_server::JudgeServiceServer;
use crate::api::v1::mark_service_server::MarkServiceServer;
use crate::api::v1::problem_service_server::ProblemServiceServer;
use crate::api::v1::suite_service_server::SuiteServiceServer;
use crate::data_folder::DataFolder;
use crate::model::{Limit, MIB, Result};
use crate::service::{Options, ProcessKind, Service};

type Reply<T> = Result<Response<T>, Status>;

/// What a student may see goes in the same messages as what a teacher may, with the rest left empty.
fn each_into<T>(views: Vec<impl Into<T>>) -> Vec<T> {
    views.into_iter().map(Into::into).collect()
}

/// Implements every gRPC service.
#[derive(Clone)]
struct Api(Arc<Service>);

/// `more` adds to the services.
fn gate(service: &Arc<Service>, more: impl Fn(Routes) -> Routes) -> Gate {
    let for_students = routes(service, service.limits().get(Limit::SourceBytes) + MIB);
    Gate::new(service.clone(), more(routes(service, LARGE_MESSAGE_BYTES)), more(for_students))
}

/// `largest` is for the messages that may hold work or a roster.
fn routes(service: &Arc<Service>, largest: usize) -> Routes {
    let api = Api(service.clone());
    Routes::new(JudgeServiceServer::new(api.clone()))
        .add_service(HistoryServiceServer::new(api.clone()))
        .add_service(SuiteServiceServer::new(api.clone()))
        .add_service(ProblemServiceServer::new(api.clone()))
        .add_service(CommentServiceServer::new(api.clone()))
        .add_service(AdminServiceServer::new(api.clone()))
        .add_service(AssignmentServiceServer::new(api.clone()).max_decoding_message_size(largest))
        .add_service(ClassServiceServer::new(api.clone()).max_decoding_message_size(largest))
        .add_service(MarkServiceServer::new(api.clone()).max_decoding_message_size(largest))
        .add_service(GradingServiceServer::new(api).max_decoding_message_size(largest))
}

fn server() -> Server {
    // Pings find a client that has vanished, so that its run does not stay `running`.
    Server::builder().http2_keepalive_interval(Some(Duration::from_secs(30))).max_concurrent_streams(256)
}

/// The services inside a command's own process, with no open port.
pub struct Embedded(Arc<Service>);

impl Embedded {
    /// Also gives the client's end of the one connection.
    pub async fn start(folder: DataFolder, options: Options) -> Result<(Self, DuplexStream)> {
        let service = Service::start(folder, ProcessKind::Embedded, options).await?;
        let (near, far) = tokio::io::duplex(MIB);
        let incoming = stream::iter([std::io::Result::Ok(far)]).chain(stream::pending());
        tokio::spawn(
            Server::builder().serve_with_incoming(gate(&service, |routes| routes).local(), incoming),
        );
        Ok((Self(service), near))
    }

    pub async fn stop(&self) {
        self.0.stop().await;
    }
}
