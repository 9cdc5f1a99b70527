//! What a tool has at hand, and how it gets from async code into the sandbox and the store.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{Instant, interval_at};
use tokio_util::sync::CancellationToken;

use super::reply::malformed;
use super::{Reply, Toolbox, panicked};
use crate::api::{Caller, Context, Query};
use crate::sandbox::timed_out;
use crate::{Control, ErrorKind, Logs, Result, Roots, Store, live};

const PROGRESS_EVERY: Duration = Duration::from_millis(400);

/// The sandbox cannot interrupt a guest that hangs in a system call, as on a dead network drive.
/// So long after its own deadline, the query is left behind.
const GRACE: Duration = Duration::from_secs(2);

/// One call of a tool.
pub struct Invocation {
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

impl Invocation {
    pub fn new(toolbox: Arc<Toolbox>) -> Self {
        Self {
            user: toolbox.storage.user.clone(),
            toolbox,
            reads_logs: true,
            caller: Caller::default(),
            cancelled: CancellationToken::new(),
            progress: Box::new(drop),
        }
    }

    /// What every query is told.
    pub fn context(&self) -> Context {
        let caller = self.caller.clone();
        let prices = self.toolbox.prices.clone();
        Context { caller, prices, mask: self.toolbox.mask, ..Context::default() }
    }

    /// Asks a query that means nothing without logs, so a caller who may read none is refused.
    pub async fn ask_about_logs<Q: Query>(&self, query: Q, context: Context) -> Result<Reply> {
        self.ensure_reads_logs()?;
        self.ask(query, context).await
    }

    /// As [`ask_about_logs`](Self::ask_about_logs), with what the clients' processes show.
    ///
    /// They are looked at first. The log of one that is then seen to be gone is complete.
    pub async fn ask_about_now<Q: Query>(&self, query: Q, mut context: Context) -> Result<Reply> {
        self.ensure_reads_logs()?;
        if self.toolbox.looks_at_processes {
            let looking = spawn_blocking(live::evidence);
            context.live = self.unless_cancelled(looking).await?.map_err(panicked)?;
        }
        self.ask(query, context).await
    }

    pub fn ensure_reads_logs(&self) -> Result<()> {
        if self.reads_logs {
            return Ok(());
        }
        Err(ErrorKind::Forbidden.because(
            "only the owner may read transcripts. Your token reaches your own journal and recorded \
             sessions.",
        ))
    }

    /// Asks a query, over the logs that the caller may read, if any.
    pub async fn ask<Q: Query>(&self, query: Q, mut context: Context) -> Result<Reply> {
        let json = self.in_sandbox(move |logs, roots| {
            context.notes.extend(roots.notes());
            let arguments = serde_json::to_string(&query).map_err(malformed)?;
            let context = serde_json::to_string(&context).map_err(malformed)?;
            logs.with_context(context).call_tool(Q::NAME, &arguments)
        });
        json.await.map(Reply::from_guest)
    }

    /// Runs `work` on a blocking thread, with the caller's roots. Dropping the future stops it.
    pub async fn in_sandbox<T: Send + 'static>(
        &self,
        work: impl FnOnce(Logs, &Roots) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let _permit = self.unless_cancelled(self.toolbox.queries.acquire()).await?;
        let control = CancelOnDrop(Control::default());
        let mut running = spawn_blocking({
            let toolbox = self.toolbox.clone();
            let control = control.0.clone();
            let roots = if self.reads_logs { toolbox.roots.clone() } else { Roots::default() };
            let span = tracing::Span::current();
            move || {
                span.in_scope(|| work(toolbox.sandbox.logs(&roots).controlled_by(&control), &roots))
            }
        });
        let timeout = self.toolbox.sandbox.timeout();
        let mut ticks = interval_at(Instant::now() + PROGRESS_EVERY, PROGRESS_EVERY);
        let mut began = Instant::now();
        loop {
            tokio::select! {
                ended = self.unless_cancelled(&mut running) => return ended?.map_err(panicked)?,
                _ = ticks.tick() => {}
            }
            if !self.toolbox.sandbox.is_prepared() {
                // Compiling the component, on a first start, is not the query's time.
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
        let store = self.toolbox.storage.store.clone();
        let user = self.user.clone();
        let running = spawn_blocking(move || work(&store, &user));
        self.unless_cancelled(running).await?.map_err(panicked)?
    }

    /// As [`read_store`](Self::read_store). A write that has begun ends even if it is cancelled.
    pub async fn write_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.toolbox.storage.read_only {
            let cause = "this would write to the store. Leave out --read-only.";
            return Err(ErrorKind::Forbidden.because(cause));
        }
        let _permit = self.unless_cancelled(self.toolbox.writes.acquire()).await?;
        self.read_store(work).await
    }

    pub fn may_wait_until(&self, deadline: Instant) -> bool {
        Instant::now() < deadline && !self.toolbox.end_of_waits.is_cancelled()
    }

    /// It returns early once [`Toolbox::end_waits`] was called.
    pub async fn sleep(&self, duration: Duration) -> Result<()> {
        let sleep = self.toolbox.end_of_waits.run_until_cancelled(tokio::time::sleep(duration));
        self.unless_cancelled(sleep).await.map(drop)
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let outcome = self.cancelled.run_until_cancelled(work).await;
        outcome.ok_or_else(|| ErrorKind::Timeout.because("the call was cancelled."))
    }
}

struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
