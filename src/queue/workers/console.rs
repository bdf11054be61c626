//! The daemon's end of a console that runs on a worker. Messages may be lost or repeated, so inputs and events are numbered.

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::watch;

use crate::grader::{GraderTask, GradingStep, Listener};
use crate::model::ConsoleEvent;
use crate::nats::protocol::{self, TaskId, TypedInput};
use crate::nats::{NatsLink, pieces};

const INPUTS_A_MESSAGE: usize = 200;

/// Input is sent again if the worker has not reported its arrival by then.
const BEFORE_SENDING_AGAIN: Duration = Duration::from_millis(250);

pub struct RemoteConsole {
    task: TaskId,
    link: NatsLink,
    events_heard: AtomicUsize,
    inputs_taken: watch::Sender<usize>,
}

impl RemoteConsole {
    pub fn new(task: TaskId, link: NatsLink) -> Self {
        Self { task, link, events_heard: AtomicUsize::new(0), inputs_taken: watch::Sender::new(0) }
    }

    /// Gives the listener those of the events that it has not heard yet.
    pub fn pass_on(&self, earlier: usize, events: Vec<ConsoleEvent>, listener: Listener<'_>) {
        let heard = self.events_heard.fetch_max(earlier.saturating_add(events.len()), Relaxed);
        for event in events.into_iter().skip(heard.saturating_sub(earlier)) {
            listener(GradingStep::Console(event));
        }
    }

    pub fn note_taken(&self, count: usize) {
        self.inputs_taken.send_modify(|taken| *taken = count.max(*taken));
    }

    /// It does nothing for a task that is not a console.
    pub async fn forward_input(&self, task: &GraderTask) -> Infallible {
        let GraderTask::Console(job) = task else { return std::future::pending().await };
        let mut taken = self.inputs_taken.subscribe();
        loop {
            let earlier = *taken.borrow_and_update();
            let inputs = job.keys.after(earlier, INPUTS_A_MESSAGE).await;
            // Until its program has started, the task may still move to a worker that has none of the input.
            if job.keys.has_started() && self.link.is_up() {
                let body = protocol::encode(&TypedInput { earlier, inputs });
                for (headers, piece) in pieces::split(&body, self.link.message_bytes(), &[]) {
                    let subject = protocol::console_subject(self.task);
                    _ = self.link.client.publish_with_headers(subject, headers, piece).await;
                }
            }
            _ = tokio::time::timeout(BEFORE_SENDING_AGAIN, taken.changed()).await;
        }
    }
}
