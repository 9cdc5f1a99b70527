//! Asking about live sessions again and again, at the pace that a [`Follower`] sets.

use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::{Invocation, Reply, panicked};
use crate::api::{DEFAULT_LIVE_SECONDS, Query, Seconds};
use crate::live::Follower;
use crate::{Result, Roots};

pub struct Following<'a> {
    call: &'a Invocation,
    /// It is away while it waits, on a thread of its own.
    follower: Option<Follower>,
    covers_all_roots: bool,
    /// How long the last asking took. The first reads the logs whole, and says nothing of the next.
    work: Option<Duration>,
}

impl<'a> Following<'a> {
    /// It follows the sessions that were written within `period`, or the usual one.
    pub async fn start(call: &'a Invocation, period: Option<Seconds>) -> Result<Self> {
        Self::start_within(call.toolbox.roots.clone(), call, period).await
    }

    /// As [`start`](Self::start), looking for changes only in these files and folders.
    pub async fn start_within(
        places: Roots,
        call: &'a Invocation,
        period: Option<Seconds>,
    ) -> Result<Self> {
        call.ensure_reads_logs()?;
        let seconds = period.map_or(DEFAULT_LIVE_SECONDS, |Seconds(seconds)| seconds.max(0.0));
        let period = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let toolbox = call.toolbox.clone();
        let covers_all_roots = places == toolbox.roots;
        // The component loads while the roots are swept.
        toolbox.warm_up();
        let start = move || Follower::start(places, period, toolbox.looks_at_processes);
        let follower = spawn_blocking(start).await.map_err(panicked)?;
        Ok(Self { call, follower: Some(follower), covers_all_roots, work: None })
    }

    pub async fn ask<Q: Query>(&mut self, query: Q) -> Result<Reply> {
        let began = Instant::now();
        let mut context = self.call.context();
        if let Some(follower) = self.follower.as_ref().filter(|_| self.covers_all_roots) {
            context.recent = Some(follower.recent_files().paths());
            context.notes.clone_from(&follower.recent_files().notes);
        }
        let reply = self.call.ask_about_now(query, context).await;
        self.work = Some(if self.work.is_some() { began.elapsed() } else { Duration::ZERO });
        reply
    }

    /// Returns when an answer may have changed, and at `deadline` at the latest.
    pub async fn pause(&mut self, deadline: Option<Instant>) -> Result<()> {
        let Some(mut follower) = self.follower.take() else { return Ok(()) };
        let work = self.work.unwrap_or_default();
        let tokens = [self.call.cancelled.clone(), self.call.toolbox.end_of_waits.clone()];
        let waiting = spawn_blocking(move || {
            let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            follower.wait(work, &|| is_late() || tokens.iter().any(|it| it.is_cancelled()));
            follower
        });
        self.follower = Some(waiting.await.map_err(panicked)?);
        Ok(())
    }
}
