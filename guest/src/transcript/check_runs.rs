//! The runs of checks in one log. They are judged only when a brief asks.
//!
//! A run begins with its call. What it printed and how it ended may come in the call's result, in
//! polls, in a notice, or in a step, which says most and so has the last word.

use super::{At, Calls};
use crate::action::ShellCommand;
use crate::api::CallStatus;
use crate::checks::Plan;
use crate::event::{CommandEnd, Event, Step, Verdict};
use crate::excerpt::Excerpt;
use crate::path;
use crate::prelude::*;

const COMMAND_CHARS: usize = 160;

/// Runners sum up at their end, so no more of an output is kept.
const OUTPUT_CHARS: usize = 8000;

/// Past this many different runs, the oldest are only counted.
const MAX_RUNS: usize = 300;

#[derive(Default)]
pub struct CheckRuns {
    /// Oldest first, without those that a later run has made stale.
    pub all: Vec<Run>,
    pub forgotten: u64,
}

pub struct Run {
    /// An index into the log's calls.
    pub call: usize,
    pub command: Excerpt,
    pub plan: Plan,
    /// Its output is masked.
    pub end: CommandEnd,
    /// The edits that later steps of the same call have made.
    pub edits_within_call: u32,
    source: Source,
    has_ended: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Call,
    /// The only call in a script's source.
    Script,
    /// One of several there, so nothing that the script prints is known to be its own.
    PartOfScript,
    Step,
}

impl Run {
    /// Whether each of its checks was run again by one of `later`.
    pub fn is_replaced_by<'a>(&self, later: impl Iterator<Item = &'a Run> + Clone) -> bool {
        self.plan.keys().all(|key| later.clone().any(|run| run.plan.keys().any(|it| it == key)))
    }

    fn new(at: At, call: usize, command: &ShellCommand, cwd: &str, source: Source) -> Option<Self> {
        let plan = Plan::of(&command.line, &path::resolve(cwd, &command.folder))?;
        let mut shown = at.quoter.one_line(&*command.line, COMMAND_CHARS);
        if shown.ends_with('…') {
            shown = at.quoter.ends(&plan.words(), COMMAND_CHARS);
        }
        let end = CommandEnd { is_whole: true, ..CommandEnd::default() };
        Some(Self {
            call,
            command: shown,
            plan,
            end,
            edits_within_call: 0,
            source,
            has_ended: false,
        })
    }

    fn add(&mut self, at: At, news: CommandEnd) {
        let kept = at.quoter.end(&format!("{}{}", self.end.output, news.output), OUTPUT_CHARS);
        self.end.output = kept.content.to_string();
        self.end.is_whole &= news.is_whole;
        self.end.lacks_start |= kept.is_cut;
        self.end.has_succeeded = news.has_succeeded.or(self.end.has_succeeded);
    }
}

impl CheckRuns {
    /// `call` is the call that the event belongs to, and `cwd` the folder of its agent.
    pub(super) fn apply(
        &mut self,
        at: At,
        event: &Event,
        call: Option<usize>,
        calls: &Calls,
        cwd: &str,
    ) {
        match (event, call) {
            (Event::Call(made), Some(call)) => {
                let action = at.client.tools().action(made, at.quoter);
                let source = match &action.script_commands {
                    None => Source::Call,
                    Some(all) if all.len() == 1 => Source::Script,
                    Some(_) => Source::PartOfScript,
                };
                for command in &action.commands {
                    self.push(Run::new(at, call, command, cwd, source));
                }
            }
            (Event::Result(result), Some(call)) => {
                let origin = calls.origin_index(call);
                // It was refused, or never started.
                if origin == call && !matches!(result.status, CallStatus::Ok | CallStatus::Error) {
                    return self.all.retain(|run| run.call != call || run.has_ended);
                }
                let is_told = |run: &&mut Run| run.source != Source::PartOfScript;
                if let Some(run) = self.open_runs(origin).find(is_told) {
                    run.add(at, at.client.tools().command_end(result));
                }
                self.close_if_over(origin, calls);
            }
            (Event::Step(step), Some(call)) => self.apply_step(at, step, call, calls, cwd),
            (Event::Notice(notice), _) => {
                let Some(job) = calls.jobs.index_of(&notice.about) else { return };
                let call = calls.jobs.all[job].call;
                for run in self.all.iter_mut().filter(|run| run.call == call) {
                    run.end.has_succeeded = match notice.verdict {
                        Verdict::Completed => Some(true),
                        Verdict::Failed => Some(false),
                        _ => run.end.has_succeeded,
                    };
                    // The agent need not have looked at all that it printed.
                    run.end.is_whole &= run.has_ended;
                }
                self.close_if_over(call, calls);
            }
            _ => {}
        }
    }

    fn apply_step(&mut self, at: At, step: &Step, call: usize, calls: &Calls, cwd: &str) {
        let Some(action) = at.client.tools().action_of_step(step, at.quoter) else {
            if let Some(run) = self.open_runs(call).find(|run| run.source == Source::Call) {
                run.end = CommandEnd { is_whole: true, ..CommandEnd::default() };
                run.add(at, at.client.tools().end_of_step(step));
                run.has_ended = true;
            }
            return;
        };
        if step.status == CallStatus::Ok {
            for run in self.all.iter_mut().filter(|run| run.call == call && run.has_ended) {
                run.edits_within_call += action.changes.edited.len() as u32;
            }
        }
        let Some(command) = action.commands.first() else { return };
        let Some(mut run) = Run::new(at, call, command, cwd, Source::Step) else { return };
        let is_its_guess = |it: &Run| it.call == call && it.plan.words() == run.plan.words();
        self.all.retain(|it| it.source == Source::Step || !is_its_guess(it));
        if step.status != CallStatus::Denied {
            run.add(at, at.client.tools().end_of_step(step));
            run.has_ended = true;
            self.push(Some(run));
            self.forget_replaced(calls);
        }
    }

    fn open_runs(&mut self, call: usize) -> impl Iterator<Item = &mut Run> {
        self.all.iter_mut().filter(move |run| run.call == call && !run.has_ended)
    }

    fn close_if_over(&mut self, call: usize, calls: &Calls) {
        if calls.all[call].has_running_job() || self.open_runs(call).next().is_none() {
            return;
        }
        // Where every command has a step, one that has none was not run.
        let is_unconfirmed =
            |run: &Run| matches!(run.source, Source::Script | Source::PartOfScript);
        if calls.relies_on_steps {
            self.all.retain(|run| {
                run.call != call || !is_unconfirmed(run) || run.end.has_succeeded.is_some()
            });
        }
        self.open_runs(call).for_each(|run| run.has_ended = true);
        self.forget_replaced(calls);
    }

    fn push(&mut self, run: Option<Run>) {
        self.all.extend(run);
        if self.all.len() > MAX_RUNS {
            self.all.remove(0);
            self.forgotten += 1;
        }
    }

    /// Only the last run to have ended can have made any other stale.
    fn forget_replaced(&mut self, calls: &Calls) {
        let Some(last) = self.all.iter().rposition(|run| run.has_ended) else { return };
        let thread = calls.all[self.all[last].call].thread;
        let mut later = self.all.split_off(last);
        self.all.retain(|run| {
            calls.all[run.call].thread != thread || !run.is_replaced_by(later[..1].iter())
        });
        self.all.append(&mut later);
    }

    pub(super) fn weight(&self) -> usize {
        self.all.iter().map(|run| 4 * COMMAND_CHARS + run.end.output.len()).sum()
    }
}
