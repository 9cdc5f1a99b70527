//! Work that outlasts its call. What is later learned of a job goes to the call that started it.
//!
//! For example, call 1 returns "running as 7", call 2 polls 7 and call 3 sees it fail.
//! Then call 1 failed, and took until call 3 returned. Calls 2 and 3 went well.

use super::{At, CallRecord, result_fingerprint};
use crate::event::{Job, Notice, Returned, Verdict};
use crate::prelude::*;
use crate::time::Time;

pub struct JobRecord {
    pub job: Job,
    /// An index into the log's calls.
    pub call: usize,
    pub began: Option<Time>,
    pub is_running: bool,
    /// A step has given all of its output, so what polls see of that does not count.
    has_whole_output: bool,
}

#[derive(Default)]
pub struct Jobs {
    pub all: Vec<JobRecord>,
    latest_by_id: Map<String, usize>,
}

impl Jobs {
    pub(super) fn index_of(&self, id: &str) -> Option<usize> {
        self.latest_by_id.get(id).copied()
    }

    /// A result says that `job` goes on. That starts it for `call`, unless it is running already,
    /// or a step has told of its end before the result was written.
    pub(super) fn start(&mut self, at: At, job: Job, call: usize, calls: &mut [CallRecord]) {
        let known = self.index_of(&job.id).map(|index| &self.all[index]);
        if known.is_some_and(|known| known.is_running || known.call == call) {
            return;
        }
        let findings = calls[call].findings();
        findings.running_jobs += 1;
        findings.output_is_unseen |= job.is_in_background;
        self.latest_by_id.insert(job.id.clone(), self.all.len());
        self.all.push(JobRecord {
            job,
            call,
            began: at.time,
            is_running: true,
            has_whole_output: false,
        });
    }

    /// A step of `call` was the end of the job with this id.
    pub(super) fn end_by_step(&mut self, at: At, id: &str, call: usize, calls: &mut [CallRecord]) {
        self.start(at, Job { id: id.into(), is_in_background: false, group: None }, call, calls);
        if let Some(index) = self.index_of(id) {
            self.end(index, calls);
        }
    }

    pub(super) fn forget_pieces(&mut self, id: &str, calls: &mut [CallRecord]) {
        if let Some(index) = self.index_of(id) {
            self.all[index].has_whole_output = true;
            calls[self.all[index].call].findings().outputs = 0;
        }
    }

    pub(super) fn note_poll(
        &mut self,
        at: At,
        index: usize,
        news: Returned,
        calls: &mut [CallRecord],
    ) {
        let JobRecord { call, is_running, has_whole_output, ref job, .. } = self.all[index];
        let owner = &mut calls[call];
        if let Some(text) = &news.failed_command {
            owner.note_failure(at, text);
            owner.forget_expected_shell_changes();
        }
        let findings = owner.findings();
        if !has_whole_output {
            let piece = result_fingerprint::of_piece(&news.text);
            findings.outputs = findings.outputs.wrapping_add(piece);
        }
        if is_running && !job.is_in_background {
            findings.last_seen = at.time;
        }
        if !news.polled_job_runs && news.running.iter().all(|running| running.id != job.id) {
            self.end(index, calls);
        }
        for job in news.running {
            self.start(at, job, call, calls);
        }
    }

    pub(super) fn note_notice(&mut self, at: At, notice: &Notice, calls: &mut [CallRecord]) {
        let Some(index) = self.index_of(&notice.about) else { return };
        if notice.verdict == Verdict::Failed {
            let owner = &mut calls[self.all[index].call];
            owner.note_failure(at, &notice.summary);
            owner.forget_expected_shell_changes();
        }
        self.end(index, calls);
    }

    fn end(&mut self, index: usize, calls: &mut [CallRecord]) {
        let record = &mut self.all[index];
        if core::mem::take(&mut record.is_running) {
            calls[record.call].findings().running_jobs -= 1;
        }
    }

    pub(super) fn weight(&self) -> usize {
        (size_of::<JobRecord>() + 96) * self.all.capacity()
    }
}
