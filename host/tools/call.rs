//! What a tool has at hand, and how it gets from async code into the sandbox and the store.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{JoinError, spawn_blocking};
use tokio::time::{Instant, interval_at};
use tokio_util::sync::CancellationToken;

use super::{Definition, TOOLS};
use crate::sandbox::timed_out;
use crate::types::Caller;
use crate::{Control, Error, ErrorKind, Logs, Result, Roots, Sandbox, Store};

/// More than there are cores, so that quick polls pass long scans; few enough to bound memory.
const MAX_QUERIES: usize = 8;

/// Further writes wait their turn here, and not at a lock that gives up on them.
const MAX_WRITES: usize = 4;

const PROGRESS_EVERY: Duration = Duration::from_millis(400);

/// The sandbox cannot interrupt a guest that hangs in a system call, as on a dead network drive.
/// So long after its own deadline, the query is left behind.
const GRACE: Duration = Duration::from_secs(2);

/// The store, and how this process may use it.
pub struct Storage {
    pub store: Store,
    /// Who calls, unless a token says otherwise.
    pub user: String,
    pub read_only: bool,
}

/// What all calls share.
pub struct Toolbox {
    pub sandbox: Sandbox,
    pub roots: Roots,
    /// The text of the user's price file.
    pub prices: Option<String>,
    storage: Storage,
    queries: Semaphore,
    writes: Semaphore,
}

impl Toolbox {
    pub fn new(sandbox: Sandbox, roots: Roots, prices: Option<String>, storage: Storage) -> Arc<Self> {
        let (queries, writes) = (Semaphore::new(MAX_QUERIES), Semaphore::new(MAX_WRITES));
        Arc::new(Self { sandbox, roots, prices, storage, queries, writes })
    }

    /// The tools on offer.
    pub fn tools(&self) -> impl Iterator<Item = &'static Definition> {
        let may_write = !self.storage.read_only;
        TOOLS.iter().filter(move |tool| tool.read_only || may_write)
    }

    pub fn tool(&self, name: &str) -> Option<&'static Definition> {
        self.tools().find(|tool| tool.name == name)
    }

    /// The user that `subwatch token add` made this token for. It asks the store each time, so a revoke holds at once.
    pub async fn user_of_token(&self, token: &str) -> Result<Option<String>> {
        let (store, token) = (self.storage.store.clone(), token.to_owned());
        spawn_blocking(move || store.user_of_token(&token)).await.map_err(panicked)?
    }
}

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
        let caller = Caller { tool_use_id: None, session_id: None };
        let (user, cancelled) = (toolbox.storage.user.clone(), CancellationToken::new());
        Self { toolbox, user, reads_logs: true, caller, cancelled, progress: Box::new(drop) }
    }

    /// Runs a query that is about logs.
    pub async fn query<T: Send + 'static>(&self, ask: impl FnOnce(Logs) -> Result<T> + Send + 'static) -> Result<T> {
        if !self.reads_logs {
            return Err(ErrorKind::Forbidden.because(
                "only the owner may read transcripts. Your token reaches your own journal and recorded sessions.",
            ));
        }
        self.report(ask).await
    }

    /// Runs a query on a blocking thread, over the logs that the caller may read, if any. Dropping the future stops it.
    pub async fn report<T: Send + 'static>(&self, ask: impl FnOnce(Logs) -> Result<T> + Send + 'static) -> Result<T> {
        let _turn = self.unless_cancelled(self.toolbox.queries.acquire()).await?;
        let (toolbox, control) = (self.toolbox.clone(), CancelOnDrop(Control::default()));
        let guest_control = control.0.clone();
        let roots = if self.reads_logs { toolbox.roots.clone() } else { Roots::default() };
        let mut running = spawn_blocking(move || ask(toolbox.sandbox.logs(&roots).controlled_by(&guest_control)));
        let (timeout, mut ticks) =
            (self.toolbox.sandbox.timeout(), interval_at(Instant::now() + PROGRESS_EVERY, PROGRESS_EVERY));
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
        self.unless_cancelled(spawn_blocking(move || work(&store, &user))).await?.map_err(panicked)?
    }

    /// As [`read_store`](Self::read_store). A write that has begun ends even if the call is cancelled.
    pub async fn write_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.toolbox.storage.read_only {
            return Err(ErrorKind::Forbidden.because("this would write to the store. Leave out --read-only."));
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

fn panicked(panic: JoinError) -> Error {
    ErrorKind::Internal.because(format!("{panic}. Please report this."))
}

struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
