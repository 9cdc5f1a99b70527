//! The tool calls in one log, each paired with its result by id, whichever of the two comes first.
//!
//! An id is not always one call. A line may repeat a call that is already known, and a gateway may
//! give every call the same id. So the calls with one id form a chain, newest first.

use super::call_record::{CallRecord, ERROR_CHARS, Outcome};
use super::jobs::Jobs;
use super::steps::Script;
use super::{At, Thread, result_fingerprint};
use crate::action::CallRole;
use crate::api::CallStatus;
use crate::event::{Call, CallResult, Event, Expected, Returned};
use crate::excerpt::Excerpt;
use crate::key::Key;
use crate::prelude::*;

const MAX_NAME_CHARS: usize = 200;

/// Bounds the walk along a chain. No response has more calls than this.
const MAX_PARALLEL_CALLS: usize = 256;

#[derive(Default)]
pub struct Calls {
    pub all: Vec<CallRecord>,
    /// Agent ids by the call that launched them, where a line of its own says so.
    pub launched: Map<Key, String>,
    pub jobs: Jobs,
    pub(super) scripts: Vec<Script>,
    /// The log has a step for all that its scripts do.
    pub(super) relies_on_steps: bool,
    latest_by_id: Map<Key, usize>,
    early_results: Map<Key, Outcome>,
    /// The calls that await approval, by the id of the request.
    open_approvals: Map<Key, usize>,
    tools: Set<Rc<str>>,
    pub(super) text_bytes: usize,
}

impl Calls {
    /// Returns the call that the event begins, ends or is a step of.
    pub(super) fn apply(&mut self, at: At, event: &Event, thread: &mut Thread) -> Option<usize> {
        match event {
            Event::Call(call) => return self.begin(at, call, thread),
            Event::Result(result) => return self.end(at, result, thread),
            Event::Step(step) => {
                let action = at.client.tools().action_of_step(step, at.quoter_of_calls());
                let index = self.call_of(step, action.as_ref())?;
                self.apply_step(at, step, action, index, thread);
                return Some(index);
            }
            Event::CallStarted(id) => {
                let index = self.with_id(*id).next()?;
                self.all[index].has_started = true;
            }
            Event::ApprovalAsked { request, call } => {
                let index = self.with_id(*call).next()?;
                self.all[index].awaits_approval = true;
                self.open_approvals.insert(*request, index);
            }
            Event::ApprovalAnswered { request } => {
                let index = self.open_approvals.remove(request)?;
                self.all[index].awaits_approval = false;
            }
            Event::WorkFailed { call, cause } => {
                let index = self.with_id(*call).next()?;
                self.all[index].note_failure(at, &cause.text());
            }
            Event::RecordsSteps => self.rely_on_steps(),
            Event::Notice(notice) => self.jobs.note_notice(at, notice, &mut self.all),
            Event::Launch { call, agent } => {
                self.launched.entry(*call).or_insert_with(|| agent.start(MAX_NAME_CHARS).into());
            }
            _ => {}
        }
        None
    }

    fn begin(&mut self, at: At, call: &Call, thread: &Thread) -> Option<usize> {
        let id = call.id.unwrap_or(at.record.and(at.part.into()));
        let action = at.client.tools().action(call, at.quoter_of_calls());
        if self.with_id(id).any(|index| self.all[index].is_repeated_by(at, call.response, &action))
        {
            return None;
        }
        let index = self.all.len();
        let earlier = self.latest_by_id.insert(id, index);
        let key = earlier.map_or(id, |earlier| self.all[earlier].key.and(1));
        let has_guessed_changes = action.script_commands.is_some() && self.relies_on_steps;
        let mut expected_changes = None;
        if !action.changes.is_empty() && !has_guessed_changes {
            self.text_bytes += size_of_val(&action.changes) + action.changes.weight();
            expected_changes = Some(action.changes.seen_from(&thread.cwd).into());
        }
        if let Some(commands) = action.script_commands {
            self.text_bytes += size_of::<Script>() + size_of_val(&*commands);
            self.scripts.push(Script { call: index, commands });
        }
        let polled_job = action.job.and_then(|id| self.jobs.index_of(&id));
        let summary = match polled_job {
            Some(job) if action.role != CallRole::Work => {
                self.all[self.jobs.all[job].call].summary.clone()
            }
            _ => action.summary,
        };
        self.text_bytes += summary.len();
        let name = call.name.start(MAX_NAME_CHARS);
        let tool = self.tools.get_or_insert_with(&*name, |name| name.into());
        self.all.push(CallRecord {
            key,
            copy_key: key.and(action.identity.0).and(call.response.unwrap_or_default().0),
            response: call.response,
            earlier_with_id: earlier.map(|earlier| earlier as u32),
            tool: tool.clone(),
            summary,
            identity: action.identity,
            role: action.role,
            is_probe: action.is_probe,
            is_command: action.is_command,
            asks_permission: action.asks_permission,
            has_started: false,
            awaits_approval: false,
            polled_job: polled_job.map(|job| job as u32),
            expected_changes,
            thread: at.thread,
            place: at.place,
            part: at.part,
            time: at.time,
            prompts_before: thread.activity.prompts,
            is_inherited: at.is_inherited,
            outcome: self.early_results.remove(&id),
            findings: None,
        });
        Some(index)
    }

    /// The latest call with this id.
    pub fn find(&self, id: Key) -> Option<&CallRecord> {
        Some(&self.all[self.with_id(id).next()?])
    }

    /// The call whose job `poll` looks at, or else `poll` itself.
    pub fn origin_of<'a>(&'a self, poll: &'a CallRecord) -> &'a CallRecord {
        poll.polled_job.map_or(poll, |job| &self.all[self.jobs.all[job as usize].call])
    }

    /// As [`origin_of`](Self::origin_of), by indexes.
    pub(super) fn origin_index(&self, poll: usize) -> usize {
        self.all[poll].polled_job.map_or(poll, |job| self.jobs.all[job as usize].call)
    }

    /// The indexes of the latest calls with this id, newest first.
    pub(super) fn with_id(&self, id: Key) -> impl Iterator<Item = usize> {
        let earlier = |index: &usize| self.all[*index].earlier_with_id.map(|index| index as usize);
        let latest = self.latest_by_id.get(&id).copied();
        core::iter::successors(latest, earlier).take(MAX_PARALLEL_CALLS)
    }

    fn end(&mut self, at: At, result: &CallResult, thread: &mut Thread) -> Option<usize> {
        let id = result.call?;
        let text = result.body.text();
        let Some(latest) = self.with_id(id).next() else {
            let outcome = self
                .outcome(at, &mut at.client.tools().returned(result, &text, Expected::Anything));
            self.early_results.insert(id, outcome);
            return None;
        };
        // Parallel calls that share an id are answered in their order.
        let is_awaited = |index: &usize| {
            let call = &self.all[*index];
            call.outcome.is_none() && call.response == self.all[latest].response
        };
        let index = self.with_id(id).take_while(is_awaited).last()?;
        let polled_job = self.all[index].polled_job;
        let expected = match self.all[index].role {
            CallRole::Launch(_) => Expected::Launch,
            _ if polled_job.is_some() => Expected::NewsOfJob,
            _ => Expected::Ordinary,
        };
        let mut returned = at.client.tools().returned(result, &text, expected);
        self.all[index].outcome = Some(self.outcome(at, &mut returned));
        if returned.wakes_at.is_some() {
            thread.activity.wakes_at = returned.wakes_at;
        }
        match polled_job {
            Some(job) if returned.status == CallStatus::Ok => {
                self.jobs.note_poll(at, job as usize, returned, &mut self.all);
            }
            _ => self.note_own_work(at, index, returned),
        }
        Some(index)
    }

    fn outcome(&mut self, at: At, returned: &mut Returned) -> Outcome {
        let mut outcome = Outcome {
            status: returned.status,
            line: at.place.line,
            part: at.part,
            time: at.time,
            fingerprint: Key::default(),
            error: Excerpt::default(),
            launched: returned.launched.take().map(Box::new),
        };
        if !at.keeps_words {
            return outcome;
        }
        outcome.fingerprint = result_fingerprint::of(&returned.text);
        if returned.status == CallStatus::Error {
            outcome.error = at.quoter.ends(&returned.text, ERROR_CHARS);
            self.text_bytes += outcome.error.len();
        }
        outcome
    }

    fn note_own_work(&mut self, at: At, index: usize, returned: Returned) {
        let call = &mut self.all[index];
        // What a script prints may be any text, and its steps are what has happened.
        let has_steps = self.relies_on_steps && call.has_started;
        if let Some(text) = returned.failed_command.as_ref().filter(|_| !has_steps) {
            call.note_failure(at, text);
            call.forget_expected_shell_changes();
        }
        // The rest of its output will come in pieces, which are cut elsewhere on each run.
        if let Some(outcome) = call.outcome.as_mut().filter(|_| !returned.running.is_empty()) {
            outcome.fingerprint = Key::default();
            let outputs = &mut call.findings().outputs;
            *outputs = outputs.wrapping_add(result_fingerprint::of_piece(&returned.text));
        }
        for job in returned.running {
            self.jobs.start(at, job, index, &mut self.all);
        }
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<CallRecord>() * self.all.capacity()
            + 17 * self.latest_by_id.capacity()
            + 128 * self.early_results.len()
            + self.jobs.weight()
            + self.text_bytes
    }
}
