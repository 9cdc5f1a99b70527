//! What a tool has at hand, and how it gets from async code into the sandbox.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, interval_at};
use tokio_util::sync::CancellationToken;

use super::{Definition, TOOLS};
use crate::sandbox::timed_out;
use crate::types::Caller;
use crate::{Control, ErrorKind, Logs, Result, Roots, Sandbox};

/// More than there are cores, so that quick polls pass long scans; few enough to bound memory.
const MAX_QUERIES: usize = 8;

const PROGRESS_EVERY: Duration = Duration::from_millis(400);

/// The sandbox cannot interrupt a guest that hangs in a system call, as on a dead network drive.
/// So long after its own deadline, the query is left behind.
const GRACE: Duration = Duration::from_secs(2);

/// What all calls share.
pub struct Toolbox {
    pub sandbox: Sandbox,
    pub roots: Roots,
    /// The text of the user's price file.
    pub prices: Option<String>,
    queries: Semaphore,
}

impl Toolbox {
    pub fn new(sandbox: Sandbox, roots: Roots, prices: Option<String>) -> Arc<Self> {
        Arc::new(Self { sandbox, roots, prices, queries: Semaphore::new(MAX_QUERIES) })
    }

    /// The tools on offer.
    pub fn tools(&self) -> impl Iterator<Item = &'static Definition> {
        TOOLS.iter()
    }

    pub fn tool(&self, name: &str) -> Option<&'static Definition> {
        self.tools().find(|tool| tool.name == name)
    }
}

/// One call of a tool.
pub struct Call {
    pub toolbox: Arc<Toolbox>,
    /// What is known of the agent that calls.
    pub caller: Caller,
    pub cancelled: CancellationToken,
    /// Takes a few words on how a long call is going.
    pub progress: Box<dyn Fn(String) + Send + Sync>,
}

impl Call {
    pub fn new(toolbox: Arc<Toolbox>) -> Self {
        let caller = Caller { tool_use_id: None, session_id: None };
        Self { toolbox, caller, cancelled: CancellationToken::new(), progress: Box::new(drop) }
    }

    /// Runs a query on a blocking thread. Dropping the future stops it.
    pub async fn query<T: Send + 'static>(&self, ask: impl FnOnce(Logs) -> Result<T> + Send + 'static) -> Result<T> {
        let _turn = self.unless_cancelled(self.toolbox.queries.acquire()).await?;
        let (toolbox, control) = (self.toolbox.clone(), CancelOnDrop(Control::default()));
        let guest_control = control.0.clone();
        let mut running = tokio::task::spawn_blocking(move || {
            ask(toolbox.sandbox.logs(&toolbox.roots).controlled_by(&guest_control))
        });
        let (timeout, mut ticks) =
            (self.toolbox.sandbox.timeout(), interval_at(Instant::now() + PROGRESS_EVERY, PROGRESS_EVERY));
        // Compiling the component, on a first start, is not the query's time.
        let mut began = Instant::now();
        loop {
            tokio::select! {
                ended = self.unless_cancelled(&mut running) => {
                    return ended?.map_err(|panic| ErrorKind::Internal.because(format!("{panic}. Please report this.")))?;
                }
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
