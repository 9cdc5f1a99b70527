//! What all calls of one process share.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::following::LastFollower;
use super::{Definition, TOOLS, panicked};
use crate::api::Mask;
use crate::{Result, Roots, Sandbox, Store};

/// More than there are cores, so that quick polls pass long scans; few enough to bound memory.
const MAX_QUERIES: usize = 8;

/// Further writes wait their turn here, and not at a lock that gives up on them.
const MAX_WRITES: usize = 4;

/// The store, and how this process may use it.
pub struct Storage {
    pub store: Store,
    /// Who calls, unless a token says otherwise.
    pub user: String,
    pub read_only: bool,
}

pub struct Toolbox {
    pub sandbox: Sandbox,
    pub roots: Roots,
    /// Whether the clients' processes are looked at, beside their logs.
    pub looks_at_processes: bool,
    /// The text of the user's price file.
    pub prices: Option<String>,
    pub mask: Mask,
    pub storage: Storage,
    pub(super) queries: Semaphore,
    pub(super) writes: Semaphore,
    pub(super) end_of_waits: CancellationToken,
    pub(super) last_follower: LastFollower,
}

impl Toolbox {
    pub fn new(
        sandbox: Sandbox,
        roots: Roots,
        looks_at_processes: bool,
        prices: Option<String>,
        mask: Mask,
        storage: Storage,
    ) -> Arc<Self> {
        let queries = Semaphore::new(MAX_QUERIES);
        let writes = Semaphore::new(MAX_WRITES);
        let end_of_waits = CancellationToken::new();
        Arc::new(Self {
            sandbox,
            roots,
            looks_at_processes,
            prices,
            mask,
            storage,
            queries,
            writes,
            end_of_waits,
            last_follower: LastFollower::default(),
        })
    }

    /// Makes every wait, now and later, answer as if its time were up. Other calls run on.
    pub fn end_waits(&self) {
        self.end_of_waits.cancel();
    }

    /// Loads the component in the background. A client waits only a few seconds for its first
    /// answer, which needs none. If the loading fails, every query says why.
    pub fn warm_up(self: &Arc<Self>) {
        let toolbox = self.clone();
        std::thread::spawn(move || toolbox.sandbox.prepare());
    }

    /// The tools on offer.
    pub fn tools(&self) -> impl Iterator<Item = &'static Definition> {
        let may_write = !self.storage.read_only;
        TOOLS.iter().filter(move |tool| tool.read_only || may_write)
    }

    pub fn tool(&self, name: &str) -> Option<&'static Definition> {
        self.tools().find(|tool| tool.name == name)
    }

    /// The user that `subwatch token add` made this token for. It asks the store each time, so that
    /// a revoke holds at once.
    pub async fn user_of_token(&self, token: &str) -> Result<Option<String>> {
        let store = self.storage.store.clone();
        let token = token.to_owned();
        spawn_blocking(move || store.user_of_token(&token)).await.map_err(panicked)?
    }
}
