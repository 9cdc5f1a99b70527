//! When to ask the guest again, for a command that runs all day.
//!
//! It is asked at once when a file or a process changes, a few more times while that settles, and
//! otherwise now and then, since silence alone can change a state. What costs more is done less
//! often, so that an idle follower stays well under a hundredth of a core.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::RecentFiles;
use crate::Roots;
use crate::api::{ProcessState, Sighting};

const LOOK_AT_FILES_EVERY: Duration = Duration::from_millis(200);
const LOOK_AT_PROCESSES_EVERY: Duration = Duration::from_secs(1);

/// Some live evidence counts only once it has held for a second.
const AGAIN_AFTER_CHANGE: [Duration; 3] =
    [Duration::from_millis(400), Duration::from_millis(1300), Duration::from_millis(2500)];

/// While nothing changes, each kind of work is followed by this many times as much rest.
const REST_PER_IDLE_WORK: u32 = 500;
const SHORTEST_IDLE_REST: Duration = Duration::from_secs(1);
const LONGEST_REST_BETWEEN_ASKING: Duration = Duration::from_secs(30);

/// While agents are at work, the rest is shorter, so that an alert still comes within a second.
const REST_PER_BUSY_WORK: u32 = 10;
const LONGEST_BUSY_REST: Duration = Duration::from_millis(600);

pub struct Follower {
    roots: Roots,
    period: Duration,
    looks_at_processes: bool,
    files: RecentFiles,
    sightings: Vec<Sighting>,
    next_sweep: Instant,
    next_look_at_processes: Instant,
    last_change: Instant,
}

impl Follower {
    /// It follows the files that were written within `period`.
    pub fn start(roots: Roots, period: Duration, looks_at_processes: bool) -> Self {
        let began = Instant::now();
        let sightings = if looks_at_processes { super::sightings() } else { Vec::new() };
        let files = RecentFiles::sweep(&roots, period, live_ids(&sightings));
        Self {
            roots,
            period,
            looks_at_processes,
            files,
            sightings,
            next_sweep: Instant::now() + idle_rest(began.elapsed()),
            next_look_at_processes: began + LOOK_AT_PROCESSES_EVERY,
            last_change: began,
        }
    }

    pub fn recent_files(&self) -> &RecentFiles {
        &self.files
    }

    /// Blocks until it is time to ask again, or `should_stop`. The last asking took `work`.
    pub fn wait(&mut self, work: Duration, should_stop: &dyn Fn() -> bool) {
        let began = Instant::now();
        let settling = AGAIN_AFTER_CHANGE.into_iter().map(|delay| self.last_change + delay);
        let at_latest = began + idle_rest(work).min(LONGEST_REST_BETWEEN_ASKING);
        let due = settling.filter(|time| *time > began).fold(at_latest, Instant::min);
        let mut pause = (work * REST_PER_BUSY_WORK).clamp(LOOK_AT_FILES_EVERY, LONGEST_BUSY_REST);
        while !should_stop() {
            std::thread::sleep(pause);
            pause = LOOK_AT_FILES_EVERY;
            if self.look() || Instant::now() >= due {
                return;
            }
        }
    }

    /// Catches up with the files and the processes, and returns whether any has changed.
    pub fn look(&mut self) -> bool {
        // Each of these has to run, so none is skipped when an earlier one finds a change.
        let has_changed = self.files.refresh() | self.look_at_processes() | self.sweep_if_due();
        if has_changed {
            self.last_change = Instant::now();
        }
        has_changed
    }

    pub fn period(&self) -> Duration {
        self.period
    }

    fn look_at_processes(&mut self) -> bool {
        if !self.looks_at_processes || Instant::now() < self.next_look_at_processes {
            return false;
        }
        self.next_look_at_processes = Instant::now() + LOOK_AT_PROCESSES_EVERY;
        let before = std::mem::replace(&mut self.sightings, super::sightings());
        let paths = self.files.paths().files;
        // Its log may be new, in a folder that nothing else has touched lately.
        let is_new_at_work = |sighting: &Sighting| {
            !before.contains(sighting) && !paths.iter().any(|path| path.contains(&sighting.id))
        };
        if self.sightings.iter().any(is_new_at_work) {
            self.next_sweep = self.next_sweep.min(Instant::now() + SHORTEST_IDLE_REST / 2);
        }
        before != self.sightings
    }

    fn sweep_if_due(&mut self) -> bool {
        let began = Instant::now();
        if began < self.next_sweep {
            return false;
        }
        let swept = RecentFiles::sweep(&self.roots, self.period, live_ids(&self.sightings));
        self.next_sweep = Instant::now() + idle_rest(began.elapsed());
        !std::mem::replace(&mut self.files, swept).is_same_as(&self.files)
    }
}

fn idle_rest(work: Duration) -> Duration {
    (work * REST_PER_IDLE_WORK).max(SHORTEST_IDLE_REST)
}

fn live_ids(sightings: &[Sighting]) -> HashSet<String> {
    let alive = sightings.iter().filter(|sighting| sighting.process >= ProcessState::Stopped);
    alive.map(|sighting| sighting.id.clone()).collect()
}
