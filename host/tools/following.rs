//! Asking about live sessions again and again, at the pace that a [`Follower`] sets.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::{Invocation, Reply, panicked};
use crate::api::{DEFAULT_LIVE_SECONDS, Query, Seconds};
use crate::live::Follower;
use crate::{Result, Roots};

/// After a longer gap, too much may have changed in folders that nobody was looking at.
const LONGEST_GAP_BETWEEN_WAITS: Duration = Duration::from_secs(5);

/// The follower of the last wait, and when that ended.
#[derive(Default)]
pub struct LastFollower(Mutex<Option<(Instant, Follower)>>);

impl LastFollower {
    fn lock(&self) -> MutexGuard<'_, Option<(Instant, Follower)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, period: Duration) -> Option<Follower> {
        let (ended, follower) = self.lock().take()?;
        let fits = ended.elapsed() < LONGEST_GAP_BETWEEN_WAITS && follower.period() == period;
        if fits { Some(follower) } else { None }
    }
}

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
        let period = duration_of(period);
        let toolbox = call.toolbox.clone();
        let covers_all_roots = places == toolbox.roots;
        // The component loads while the roots are swept.
        toolbox.warm_up();
        let start = move || Follower::start(places, period, toolbox.looks_at_processes);
        let follower = spawn_blocking(start).await.map_err(panicked)?;
        Ok(Self { call, follower: Some(follower), covers_all_roots, work: None })
    }

    /// As [`start`](Self::start), but goes on from a wait that has just ended, if there is one.
    /// Waits that follow each other then cost no more than a single long one.
    pub async fn go_on(call: &'a Invocation, period: Option<Seconds>) -> Result<Self> {
        call.ensure_reads_logs()?;
        let Some(mut follower) = call.toolbox.last_follower.take(duration_of(period)) else {
            return Self::start(call, period).await;
        };
        let catching_up = spawn_blocking(move || {
            follower.look();
            follower
        });
        let follower = Some(catching_up.await.map_err(panicked)?);
        Ok(Self { call, follower, covers_all_roots: true, work: None })
    }

    /// Leaves its follower to the next wait.
    pub fn hand_over(self) {
        *self.call.toolbox.last_follower.lock() = self.follower.map(|it| (Instant::now(), it));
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

fn duration_of(period: Option<Seconds>) -> Duration {
    let seconds = period.map_or(DEFAULT_LIVE_SECONDS, |Seconds(seconds)| seconds.max(0.0));
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
