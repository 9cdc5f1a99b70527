//! Giving each step that a client records to the call that it was part of.

use super::{At, CallRecord, Calls, LastEvent, Thread, result_fingerprint};
use crate::action::{Action, CallRole};
use crate::api::CallStatus;
use crate::event::Step;
use crate::key::Key;
use crate::prelude::*;
use crate::time::Time;

/// How far back the script of a step is looked for.
const RECENT_SCRIPTS: usize = 256;

/// A call that runs a script.
pub(super) struct Script {
    /// An index into the log's calls.
    pub call: usize,
    /// The keys of the commands that its source spells out.
    pub commands: Vec<Key>,
}

impl Calls {
    /// `action` is what the step did, and `index` that of its call.
    pub(super) fn apply_step(
        &mut self,
        at: At,
        step: &Step,
        action: Option<Action>,
        index: usize,
        thread: &Thread,
    ) {
        self.all[index].has_started = true;
        if let Some(job) = &step.job {
            self.jobs.end_by_step(at, job, index, &mut self.all);
        }
        // A server that the agent left running is killed when the client exits. It has not failed.
        if step.was_killed && matches!(thread.activity.last, LastEvent::End(..)) {
            return;
        }
        let mut output = step.output.text();
        if step.status == CallStatus::Ok {
            step.output.tell_images_apart(&mut output);
        }
        // The step of a direct call has all the output, which its polls may have cut in mid-line.
        let is_direct = step.call.is_some_and(|id| self.with_id(id).next().is_some());
        if let Some(job) = step.job.as_ref().filter(|_| is_direct && !output.is_empty()) {
            self.jobs.forget_pieces(job, &mut self.all);
        }
        let call = &mut self.all[index];
        let fingerprint = result_fingerprint::of(&output).and(step.status as u64);
        let findings = call.findings();
        findings.outputs = findings.outputs.wrapping_add(fingerprint.0);
        findings.was_declined |= step.status == CallStatus::Denied;
        findings.last_seen = at.time;
        let is_first_failure = step.status == CallStatus::Error
            && call.note_failure(at, &with_exit_code(step, &output));
        self.text_bytes += size_of_val(call.findings());
        let Some(action) = action else { return };
        // A script may compute what it calls, and then only the step shows that it waits.
        if call.role == CallRole::Work && matches!(action.role, CallRole::Poll | CallRole::Await) {
            call.role = action.role;
        }
        if is_first_failure && !action.summary.is_empty() {
            call.summary = action.summary;
        }
        match (&mut call.expected_changes, step.exit_code) {
            (Some(expected), None) if !action.changes.edited.is_empty() => expected.edited.clear(),
            _ => call.forget_expected_shell_changes(),
        }
        if step.status == CallStatus::Ok {
            let mut changes = action.changes.seen_from(&thread.cwd);
            // A patch that a command applies has a step of its own.
            if step.exit_code.is_some() {
                changes.edited.clear();
            }
            if !changes.edited.is_empty() {
                call.findings().editing_steps.push(at.place);
            }
            self.text_bytes += changes.weight();
            call.findings().changes.add(changes);
        }
    }

    /// From here on, and for the scripts so far, only steps say what a script changed.
    pub(super) fn rely_on_steps(&mut self) {
        if !core::mem::replace(&mut self.relies_on_steps, true) {
            for script in &self.scripts {
                self.all[script.call].expected_changes = None;
            }
        }
    }

    pub(super) fn call_of(&self, step: &Step, action: Option<&Action>) -> Option<usize> {
        if let Some(index) = step.call.and_then(|id| self.with_id(id).next()) {
            return Some(index);
        }
        let job = step.job.as_ref().and_then(|id| self.jobs.index_of(id));
        if let Some(job) = job.map(|index| &self.jobs.all[index]).filter(|job| job.is_running) {
            return Some(job.call);
        }
        // A script that was running when the step began, best one whose source has the command.
        let command = action.map(Action::gist);
        let mut best = None;
        for script in self.scripts.iter().rev().take(RECENT_SCRIPTS) {
            let call = &self.all[script.call];
            let has_command = command.is_some_and(|command| script.commands.contains(&command));
            let fit = (call.polled_job.is_none() && was_running(call, step.began), has_command);
            if fit == (true, true) {
                return Some(script.call);
            }
            if best.is_none_or(|(best_fit, _)| fit > best_fit) {
                best = Some((fit, script.call));
            }
        }
        // A step with no script, such as a command that a person ran, is no call's.
        let is_plausible = |(fit, _): &((bool, bool), usize)| *fit != (false, false);
        best.filter(is_plausible).map(|(_, call)| call)
    }
}

/// Whether the call was running at `time`, or without a time whether it still is.
fn was_running(call: &CallRecord, time: Option<Time>) -> bool {
    let has_not_ended = call.outcome.is_none() || call.runs_on();
    let (Some(time), Some(began), Some(millis)) = (time, call.time, call.millis()) else {
        return has_not_ended && (time.is_none() || call.time <= time);
    };
    began <= time && (has_not_ended || time.millis_since(began) <= millis)
}

fn with_exit_code(step: &Step, output: &str) -> String {
    match step.exit_code {
        Some(code) => format!("Exit code {code}\n{output}"),
        None => output.to_owned(),
    }
}
