//! What a tool has at hand, and how it gets from async code into the sandbox and the store.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{Instant, interval_at};
use tokio_util::sync::CancellationToken;

use super::{Toolbox, panicked};
use crate::sandbox::timed_out;
use crate::types::Caller;
use crate::{Control, ErrorKind, Logs, Result, Roots, Store};

const PROGRESS_EVERY: Duration = Duration::from_millis(400);

/// The sandbox cannot interrupt a guest that hangs in a system call, as on a dead network drive.
/// So long after its own deadline, the query is left behind.
const GRACE: Duration = Duration::from_secs(2);

/// One call of a tool.
pub struct Call {
    pub toolbox: Arc<Toolbox>,
    /// Whose journal and recorded sessions the call reaches.
    pub user: String,
    /// False for a user who may see no transcript.
    pub reads_logs: bool,
    /// What is known of the agent that calls.
    pub caller: Caller,
    pub cancelled: CancellationToken,
    /// Takes a few words on how a long call is going.
    pub progress: Box<dyn Fn(String) + Send + Sync>,
}

impl Call {
    pub fn new(toolbox: Arc<Toolbox>) -> Self {
        let (user, cancelled) = (toolbox.storage.user.clone(), CancellationToken::new());
        Self {
            toolbox,
            user,
            reads_logs: true,
            caller: Caller::default(),
            cancelled,
            progress: Box::new(drop),
        }
    }

    /// Runs a query that is about logs.
    pub async fn query<T: Send + 'static>(
        &self,
        ask: impl FnOnce(Logs) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if !self.reads_logs {
            return Err(ErrorKind::Forbidden.because(
                "only the owner may read transcripts. Your token reaches your own journal and recorded sessions.",
            ));
        }
        self.report(ask).await
    }

    /// Runs a query on a blocking thread, over the logs that the caller may read, if any. Dropping the future stops it.
    pub async fn report<T: Send + 'static>(
        &self,
        ask: impl FnOnce(Logs) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _turn = self.unless_cancelled(self.toolbox.queries.acquire()).await?;
        let (toolbox, control) = (self.toolbox.clone(), CancelOnDrop(Control::default()));
        let guest_control = control.0.clone();
        let roots = if self.reads_logs { toolbox.roots.clone() } else { Roots::default() };
        let mut running =
            spawn_blocking(move || ask(toolbox.sandbox.logs(&roots).controlled_by(&guest_control)));
        let (timeout, mut ticks) = (
            self.toolbox.sandbox.timeout(),
            interval_at(Instant::now() + PROGRESS_EVERY, PROGRESS_EVERY),
        );
        // Compiling the component, on a first start, is not the query's time.
        let mut began = Instant::now();
        loop {
            tokio::select! {
                ended = self.unless_cancelled(&mut running) => return ended?.map_err(panicked)?,
                _ = ticks.tick() => {}
            }
            if !self.toolbox.sandbox.is_prepared() {
                began = Instant::now();
                (self.progress)("compiling the log reader, once".into());
            } else if began.elapsed() > timeout.saturating_add(GRACE) {
                return Err(timed_out(timeout));
            } else {
                (self.progress)(format!("read {} MB of logs", control.0.bytes_read() / 1_000_000));
            }
        }
    }

    /// Runs `work` on a blocking thread, with the store and the caller's name.
    pub async fn read_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (store, user) = (self.toolbox.storage.store.clone(), self.user.clone());
        self.unless_cancelled(spawn_blocking(move || work(&store, &user)))
            .await?
            .map_err(panicked)?
    }

    /// As [`read_store`](Self::read_store). A write that has begun ends even if the call is cancelled.
    pub async fn write_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.toolbox.storage.read_only {
            return Err(ErrorKind::Forbidden
                .because("this would write to the store. Leave out --read-only."));
        }
        let _turn = self.unless_cancelled(self.toolbox.writes.acquire()).await?;
        self.read_store(work).await
    }

    pub async fn sleep(&self, duration: Duration) -> Result<()> {
        self.unless_cancelled(tokio::time::sleep(duration)).await
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.cancelled
            .run_until_cancelled(work)
            .await
            .ok_or_else(|| ErrorKind::Timeout.because("the call was cancelled."))
    }
}

struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
