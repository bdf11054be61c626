//! Work that runs beside the caller's, and how it is stopped.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::model::{Error, Result};
use crate::problems::Cancel;

/// A value on its way from another task. With its type hidden, what carries it is compiled only once.
pub struct Parcel(Box<dyn Any + Send>);

impl Parcel {
    pub fn new(value: impl Any + Send) -> Self {
        Self(Box::new(value))
    }

    pub fn open<T: 'static>(self) -> Result<T> {
        self.0.downcast().map(|value| *value).map_err(|_| failed("a value came back as another type"))
    }
}

/// The background work of one process, which must all end before its store closes.
#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stopping: CancellationToken,
}

impl Tasks {
    /// `work` is dropped when the process stops.
    pub fn spawn_until_stopped(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.stopping.clone().run_until_cancelled_owned(work.boxed()));
    }

    /// `work` continues even if the returned future is dropped, and [`Self::stop`] waits for it.
    pub fn spawn_to_its_end<T, F>(&self, work: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.spawn_for_a_parcel(work.map_ok(Parcel::new).boxed()).map(|ended| ended?.open())
    }

    fn spawn_for_a_parcel(
        &self,
        work: BoxFuture<'static, Result<Parcel>>,
    ) -> BoxFuture<'static, Result<Parcel>> {
        self.tracker.spawn(work).map(|ended| ended.map_err(failed)?).boxed()
    }

    /// Ends when the process begins to stop.
    pub fn stopped(&self) -> impl Future<Output = ()> + use<> {
        self.stopping.clone().cancelled_owned()
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stopping.run_until_cancelled(work).await.unwrap_or(Err(Error::Stopped))
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!("the judge failed: {cause}"))
}

/// Runs slow work off the async threads. Dropping the future sets the work's `Cancel`.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
) -> Result<T> {
    blocking_for_a_parcel(Box::new(|cancel| work(cancel).map(Parcel::new))).await?.open()
}

type SlowWork = Box<dyn FnOnce(&Cancel) -> Result<Parcel> + Send>;

async fn blocking_for_a_parcel(work: SlowWork) -> Result<Parcel> {
    struct CancelOnDrop(Cancel);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.set();
        }
    }
    let cancel = Cancel::default();
    let _guard = CancelOnDrop(cancel.clone());
    let outcome = tokio::task::spawn_blocking(move || work(&cancel)).await;
    outcome.map_err(failed)?
}

/// Turns a panic in `work` into an error, so that it ends nothing else.
pub async fn contain_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    std::panic::AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        let said =
            panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(failed(said.unwrap_or("it panicked")))
    })
}

/// Locks a mutex even if it is poisoned, because a panic should end only the task that panicked.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
