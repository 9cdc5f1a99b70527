//! A handle on queries that run in another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Cancels queries, and shows how far they are. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    bytes_read: AtomicU64,
}

impl Control {
    /// Stops the queries that have this control, now and later, with a `timeout` error.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// How many bytes of logs they have read so far.
    pub fn bytes_read(&self) -> u64 {
        self.0.bytes_read.load(Relaxed)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(super) fn count_read(&self, bytes: usize) {
        self.0.bytes_read.fetch_add(bytes as u64, Relaxed);
    }
}
