//! What a client's calls do, and what their results mean.

use crate::action::Action;
use crate::event::{
    Body, Call, CallResult, CommandEnd, Expected, FileEdit, Returned, Step, TodoChange,
};
use crate::excerpt::Quoter;
use crate::prelude::*;

/// The tools of one client, which its log and its captured output most often share.
pub trait Tools {
    fn action(&self, call: &Call, quoter: Quoter) -> Action;

    /// What a step did, if it ran a command or edited files.
    fn action_of_step(&self, _step: &Step, _quoter: Quoter) -> Option<Action> {
        None
    }

    /// Reads a result closely. `text` is that of its body.
    fn returned<'t>(&self, result: &CallResult, text: &'t str, expected: Expected) -> Returned<'t>;

    /// What a result shows of the shell command that its call ran, or looked at.
    fn command_end(&self, result: &CallResult) -> CommandEnd;

    /// The same for a step.
    fn end_of_step(&self, _step: &Step) -> CommandEnd {
        CommandEnd::default()
    }

    /// What a call does to the agent's todo list, if it succeeds.
    fn todo_in_call(&self, call: &Call) -> Option<TodoChange>;

    /// The same where only the result of `tool` tells.
    fn todo_in_result(&self, _tool: &str, _result: &Body) -> Option<TodoChange> {
        None
    }

    /// The text that a call which edits files takes out and puts in.
    fn edits(&self, call: &Call) -> Vec<FileEdit>;

    /// The same for a step.
    fn edits_of_step(&self, _step: &Step) -> Vec<FileEdit> {
        Vec::new()
    }

    /// What the commands behind a result printed, as a hook is told it.
    fn outputs(&self, _result: &CallResult, text: &str) -> Vec<String> {
        vec![text.to_owned()]
    }
}
