//! The last run of each of an agent's checks, and what has been changed since.

use crate::action::Progress;
use crate::api::CheckRun;
use crate::checks::{Judge, without_colours};
use crate::excerpt::{self, Excerpt};
use crate::notes::{Note, Notes};
use crate::prelude::*;
use crate::session::{Agent, Session};
use crate::transcript::{CallRecord, Run};

const OUTPUT_LINES: usize = 5;

/// `logs` are the agent's own, oldest first. The newest run comes first.
pub fn of(session: &Session, logs: &[&Agent], notes: &mut Notes) -> Vec<CheckRun> {
    let mut judge = Judge::default();
    let mut later_runs = Vec::<&Run>::new();
    let mut rows = Vec::new();
    let mut edits = 0;
    let mut possible_edits = 0;
    for agent in logs.iter().rev() {
        let mut runs_by_call = Map::<usize, Vec<&Run>>::default();
        for run in &agent.log.check_runs.all {
            runs_by_call.entry(run.call).or_default().push(run);
        }
        for (index, call) in agent.call_indexes.iter().zip(agent.calls()).rev() {
            for run in runs_by_call.remove(index).into_iter().flatten().rev() {
                if later_runs.is_empty() {
                    note_other_edits(session, agent, call, possible_edits, notes);
                }
                if !run.is_replaced_by(later_runs.iter().copied()) {
                    rows.push(CheckRun {
                        command: run.command.clone(),
                        line: call.place.line,
                        outcome: judge.outcome(&run.plan, &run.end),
                        output: last_lines(&run.end.output),
                        edits_since: edits + run.edits_within_call,
                    });
                }
                later_runs.push(run);
            }
            edits += edited_files(call).count() as u32;
            let is_unnamed = edited_files(call).next().is_none();
            possible_edits += u64::from(is_unnamed && call.progress() != Progress::None);
        }
        if agent.log.check_runs.forgotten > 0 {
            notes.add(Note::OldChecksForgotten);
        }
    }
    rows
}

/// Saving a command's output, as in `pytest > log`, is no edit.
pub fn edited_files(call: &CallRecord) -> impl Iterator<Item = &str> {
    let is_edit = call.progress() != Progress::None;
    call.changed_files().filter(move |_| is_edit).map(|(path, _)| path)
}

/// An `edits_since` of 0 must not hide that the files may have changed all the same.
fn note_other_edits(
    session: &Session,
    agent: &Agent,
    newest_check: &CallRecord,
    possible_edits: u64,
    notes: &mut Notes,
) {
    let others = session.launched_agents().filter(|other| other.id != agent.id);
    let later_calls = others.flat_map(Agent::calls).filter(|call| call.time > newest_check.time);
    let edits = later_calls.flat_map(edited_files).count() as u64;
    if edits > 0 {
        notes.add(Note::SubagentsEditedSince { edits });
    }
    if possible_edits > 0 {
        notes.add(Note::MayHaveEditedSince { commands: possible_edits });
    }
}

/// The output was masked when it was kept.
fn last_lines(output: &str) -> Excerpt {
    let plain = without_colours(output);
    // A rule around a summary would take most of the room.
    let lines = plain.lines().map(|line| line.trim().trim_matches(['=', '─', '⎯']).trim());
    let mut last: Vec<&str> =
        lines.rev().filter(|line| !line.is_empty()).take(OUTPUT_LINES).collect();
    last.reverse();
    excerpt::composed(&last.join("\n"))
}
