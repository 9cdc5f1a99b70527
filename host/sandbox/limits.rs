//! What one query may use, and how it is stopped.
//!
//! A guest that has to stop is refused its reads. It then returns by itself, and its instance keeps
//! what it has read. Only one that goes on regardless is trapped.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::Control;
use crate::{Error, ErrorKind, Result};

#[derive(Clone)]
pub struct Limits {
    /// For each instance, in bytes.
    pub memory: usize,
    pub control: Control,
    /// Whether the reply of a guest that was stopped is of use, because it says what it lacks.
    pub takes_partial_reply: bool,
    /// Whether a core is free to read a long file ahead of the guest.
    pub may_read_ahead: bool,
    timeout: Duration,
    began: Instant,
    /// When shards have to stop because another has ended.
    end_of_shards: Arc<OnceLock<Instant>>,
}

impl Limits {
    pub fn starting_now(memory: usize, timeout: Duration, control: Control) -> Self {
        Self {
            memory,
            control,
            takes_partial_reply: false,
            may_read_ahead: true,
            timeout,
            began: Instant::now(),
            end_of_shards: Arc::default(),
        }
    }

    pub fn for_shards(&self, takes_partial_reply: bool) -> Self {
        let end_of_shards = Arc::default();
        Self { takes_partial_reply, may_read_ahead: false, end_of_shards, ..self.clone() }
    }

    /// Gives the other shards so much more time. Only the first call counts.
    pub fn hurry(&self, time_left: Duration) {
        self.end_of_shards.get_or_init(|| Instant::now() + time_left);
    }

    pub fn refuses_reads(&self) -> bool {
        self.ensure_time_is_left().is_err()
            || self.end_of_shards.get().is_some_and(|end| Instant::now() >= *end)
    }

    pub fn ensure_time_is_left(&self) -> Result<()> {
        self.ensure_not_cancelled()?;
        if self.began.elapsed() >= self.timeout { Err(timed_out(self.timeout)) } else { Ok(()) }
    }

    pub fn ensure_not_cancelled(&self) -> Result<()> {
        if self.control.is_cancelled() {
            return Err(ErrorKind::Timeout.because("the query was cancelled."));
        }
        Ok(())
    }
}

pub fn timed_out(timeout: Duration) -> Error {
    let seconds = timeout.as_secs_f64();
    ErrorKind::Timeout.because(format!(
        "the query was stopped after {seconds} s. Narrow it, or start subwatch with a longer \
         --timeout."
    ))
}

/// The bytes that the process may map in all, if `ulimit -v` has set that.
#[cfg(unix)]
pub fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
pub fn address_space() -> Option<u64> {
    None
}

pub fn out_of_memory(cause: &wasmtime::Error) -> Error {
    let advice = match address_space() {
        Some(bytes) => format!("Raise `ulimit -v`, which is {} MiB", bytes >> 20),
        None => "Free some memory".to_owned(),
    };
    ErrorKind::TooLarge.because(format!(
        "the system gives the log reader no more memory ({}). {advice}, or narrow the query.",
        cause.root_cause()
    ))
}
