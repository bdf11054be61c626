//! One console: what has been typed, what has happened, and how it ended.
//!
//! Inputs and events are both numbered, so a page that has lost its connection can repeat a request without
//! typing a line twice or missing any output.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{Duration, Instant};

use crate::grader::ConsoleKeys;
use crate::model::text::in_minutes_or_seconds;
use crate::model::{
    ConsoleEnding, ConsoleEvent, ConsoleInput, Error, LONGEST_CONSOLE, Limit, Limits, Result, random_hex,
};

/// What each typed line counts as beyond its text, since even an empty line takes memory.
const LINE_OVERHEAD_BYTES: usize = 16;

/// A handle on one console. Its clones share that console.
#[derive(Clone)]
pub struct Console(Arc<SharedConsole>);

struct SharedConsole {
    id: String,
    limits: Limits,
    keys: ConsoleKeys,
    log: watch::Sender<ConsoleLog>,
}

struct ConsoleLog {
    /// The events that the reader has not yet confirmed, and the number of the first of them.
    events: VecDeque<ConsoleEvent>,
    first: usize,
    /// How many events the reader has been given. A later one may still grow.
    given: usize,
    ending: Option<Result<ConsoleEnding>>,
    typed_bytes: usize,
    last_active: Instant,
    /// Its place among the open consoles, until it ends.
    place: Option<OwnedSemaphorePermit>,
}

/// What has happened in a console since the reader last asked.
pub struct ConsoleUpdate {
    pub events: Vec<ConsoleEvent>,
    /// How many events there have been in all, which the next read must give.
    pub seen: usize,
    /// Present once no more events will follow.
    pub ending: Option<Result<ConsoleEnding>>,
}

impl Console {
    pub(super) fn new(limits: Limits, place: OwnedSemaphorePermit) -> Result<Self> {
        let log = ConsoleLog {
            events: VecDeque::new(),
            first: 0,
            given: 0,
            ending: None,
            typed_bytes: 0,
            last_active: Instant::now(),
            place: Some(place),
        };
        let log = watch::Sender::new(log);
        Ok(Self(Arc::new(SharedConsole { id: random_hex(16)?, limits, keys: ConsoleKeys::default(), log })))
    }

    pub fn id(&self) -> &str {
        &self.0.id
    }

    pub(super) fn keys(&self) -> &ConsoleKeys {
        &self.0.keys
    }

    /// Types `inputs`, which follow so many `earlier` ones. Any that have been typed already are passed over.
    pub fn type_in(&self, earlier: usize, inputs: Vec<ConsoleInput>) -> Result<()> {
        let mut typed = Ok(());
        self.0.log.send_if_modified(|log| {
            typed = self.add_inputs(log, earlier, inputs);
            false
        });
        typed
    }

    fn add_inputs(&self, log: &mut ConsoleLog, earlier: usize, inputs: Vec<ConsoleInput>) -> Result<()> {
        let lost = || Error::invalid("line", "an earlier line has not arrived");
        let known = self.0.keys.count().checked_sub(earlier).ok_or_else(lost)?;
        let mut bytes = log.typed_bytes;
        for input in inputs.iter().skip(known) {
            bytes += LINE_OVERHEAD_BYTES;
            if let ConsoleInput::Line(line) = input {
                bytes += line.len();
            }
        }
        self.0.limits.check(Limit::ConsoleBytes, bytes, "the amount that has been typed")?;
        log.typed_bytes = bytes;
        log.last_active = Instant::now();
        self.0.keys.add(earlier, inputs);
        Ok(())
    }

    /// Waits until there are more events than the reader has `seen`, or the console has ended.
    pub async fn read(&self, seen: usize) -> ConsoleUpdate {
        let has_news = |log: &ConsoleLog| log.first + log.events.len() > seen || log.ending.is_some();
        _ = self.0.log.subscribe().wait_for(has_news).await;
        let mut update = ConsoleUpdate { events: Vec::new(), seen, ending: None };
        self.0.log.send_if_modified(|log| {
            let confirmed = seen.saturating_sub(log.first).min(log.events.len());
            log.events.drain(..confirmed);
            log.first += confirmed;
            log.given = log.first + log.events.len();
            update = ConsoleUpdate {
                events: log.events.clone().into(),
                seen: log.given,
                ending: log.ending.clone(),
            };
            false
        });
        update
    }

    pub fn stop(&self) {
        self.end(Ok(ConsoleEnding::stopped("you stopped the program")));
    }

    /// Only the first ending counts. It frees the console's place, unless the caller keeps that for another.
    pub(super) fn end(&self, ending: Result<ConsoleEnding>) -> Option<OwnedSemaphorePermit> {
        let mut place = None;
        self.0.log.send_modify(|log| {
            log.ending.get_or_insert(ending);
            place = log.place.take();
        });
        place
    }

    pub(super) fn add_event(&self, event: ConsoleEvent) {
        self.0.log.send_modify(|log| {
            if log.ending.is_some() {
                return;
            }
            log.last_active = Instant::now();
            let last_may_grow = log.first + log.events.len() > log.given;
            match (log.events.back_mut(), event) {
                (Some(ConsoleEvent::Output(last)), ConsoleEvent::Output(more))
                | (Some(ConsoleEvent::Errors(last)), ConsoleEvent::Errors(more))
                    if last_may_grow =>
                {
                    *last += &more
                }
                (_, event) => log.events.push_back(event),
            }
        });
    }

    /// Ends when the console has been stopped, or has gone over a limit on time.
    pub(super) async fn until_it_must_stop(&self) -> ConsoleEnding {
        let idle_time = Duration::from_secs(self.0.limits.get(Limit::ConsoleIdleSeconds) as u64);
        let last_moment = Instant::now() + LONGEST_CONSOLE;
        let mut log = self.0.log.subscribe();
        loop {
            let idle_at = log.borrow().last_active + idle_time;
            if Instant::now() >= last_moment {
                return ConsoleEnding::stopped(format!(
                    "a program may run for at most {}",
                    in_minutes_or_seconds(LONGEST_CONSOLE)
                ));
            }
            if Instant::now() >= idle_at {
                return ConsoleEnding::stopped(format!(
                    "the program was stopped, because nothing was typed or printed for {}",
                    in_minutes_or_seconds(idle_time)
                ));
            }
            let has_ended = log.wait_for(|log| log.ending.is_some());
            if tokio::time::timeout_at(idle_at.min(last_moment), has_ended).await.is_ok() {
                return ConsoleEnding::default();
            }
        }
    }
}
