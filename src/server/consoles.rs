//! `GradingService.RunConsole`.

use tonic::Request;

use super::gate::from_caller;
use super::streams::{Outbox, Outgoing, next_message};
use super::{Api, Reply};
use crate::api::transport::Incoming;
use crate::api::v1::run_console_request::Step;
use crate::api::v1::run_console_response::Event;
use crate::api::{FromWire, ToWire, v1};
use crate::model::{ConsoleInput, Error, Result};
use crate::service::{Caller, Console, ConsoleUpdate};

/// The program stops when the call ends, however that happens.
struct StopOnDrop(Console);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

fn out_of_order() -> Error {
    Error::invalid("step", "expected `open`, and then only lines")
}

impl Api {
    pub(super) async fn run_console(
        &self,
        request: Request<Incoming<v1::RunConsoleRequest>>,
    ) -> Reply<Outgoing<v1::RunConsoleResponse>> {
        let (caller, mut inbound) = from_caller(request)?;
        self.stream(|outbox| async move {
            let first =
                next_message(&mut inbound, outbox.limits, || "the program is too large".into()).await?;
            let Some(Step::Open(open)) = first.and_then(|message| message.step) else {
                return Err(out_of_order());
            };
            let console = StopOnDrop(match &caller {
                Caller::Student(student) => student.open_console(open.to_model()?).await?,
                staff => staff.clone().staff()?.open_console(open.to_model()?).await?,
            });
            tokio::select! {
                ended = send_events(&console.0, &outbox) => ended,
                Err(error) = take_lines(&console.0, inbound) => Err(error),
            }
        })
    }
}

async fn take_lines(console: &Console, mut inbound: Incoming<v1::RunConsoleRequest>) -> Result<()> {
    let mut typed = 0;
    let unreadable = |status: tonic::Status| {
        Error::invalid("line", format!("a line could not be read: {}", status.message()))
    };
    while let Some(message) = inbound.message().await.map_err(unreadable)? {
        let Some(Step::Line(line)) = message.step else { return Err(out_of_order()) };
        console.type_in(typed, vec![ConsoleInput::Line(line)])?;
        typed += 1;
    }
    console.type_in(typed, vec![ConsoleInput::EndOfInput])
}

async fn send_events(console: &Console, outbox: &Outbox<v1::RunConsoleResponse>) -> Result<()> {
    let mut seen_before = 0;
    loop {
        let ConsoleUpdate { events, seen, ending } = console.read(seen_before).await;
        seen_before = seen;
        for event in events {
            outbox.send(event.to_wire()).await?;
        }
        if let Some(ending) = ending {
            return outbox
                .send(v1::RunConsoleResponse { event: Some(Event::Ending(ending?.to_wire())) })
                .await;
        }
    }
}
