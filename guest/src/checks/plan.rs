//! The checks in a command line, and what the line's exit status and output can show of each.
//!
//! For example, in `cd app && ruff check . && pytest | tail -5` a status of 0 shows that ruff has
//! passed. It is the status of `tail`, so only the last five lines can speak for pytest.

use super::View;
use super::commands::{Command, CommandList, operands};
use super::runners::{Runner, runner_of};
use crate::action::shell::words::Joint;
use crate::key::Key;
use crate::path;
use crate::prelude::*;

/// They prepare a check. If one fails, the check could not be run as it was asked for.
const PREPARING: [&str; 9] = ["", "cd", "pushd", "source", ".", "export", "unset", "set", "nvm"];

/// They print nothing that could be taken for a summary.
const QUIET: &str = "true : echo printf exit sleep pwd ls rm mkdir touch cp mv date popd which";

/// A client may take their status of 1 as an answer, and report a line that ends on one as a
/// success whatever came before.
const ANSWERING: [&str; 7] = ["grep", "egrep", "rg", "diff", "find", "test", "["];

const DEFAULT_LINES_OF_A_FILTER: usize = 10;

pub struct Plan {
    /// There is at least one.
    pub(super) checks: Vec<Check>,
    /// If the line fails, one of its checks has failed or could not start.
    pub(super) fails_only_by_checks: bool,
    /// Another command may print what looks like a runner's output, as `cat old.log` does.
    pub(super) has_other_output: bool,
    /// What the line spells out for `echo`, and no runner has therefore printed.
    pub(super) echoed: Vec<String>,
}

pub(super) struct Check {
    /// The same for runs of one command in one folder, whatever is done with their output.
    pub key: Key,
    pub words: String,
    pub runner: Runner,
    /// If the line succeeds, the check has run and exited with 0.
    pub decides_status: bool,
    pub view: View,
    /// An output with fewer lines than this has passed its filter whole.
    pub whole_below_lines: usize,
}

impl Plan {
    /// `None` if `line`, run in `folder`, has no check.
    pub fn of(line: &str, folder: &str) -> Option<Self> {
        let list = CommandList::of(line);
        let options = ShellOptions::of(&list);
        let mut plan = Self {
            checks: Vec::new(),
            fails_only_by_checks: !list.has_control_flow,
            has_other_output: false,
            echoed: Vec::new(),
        };
        let mut folder = folder.to_owned();
        let mut filters_of_checks = Set::default();
        for (index, command) in list.commands.iter().enumerate() {
            let program = command.program();
            if let Some(mut runner) = runner_of(command) {
                let filters = filters(&list.commands, index);
                let (view, whole_below_lines) = view(&list.commands, index, &filters);
                runner.has_several_runs |= list.has_control_flow;
                let words = command.words.join(" ");
                let decides_status = decides_status(&list, index, options);
                plan.fails_only_by_checks &= decides_status;
                let key = Key::of(&words).and(Key::of(&folder).0);
                plan.checks.push(Check {
                    key,
                    words,
                    runner,
                    decides_status,
                    view,
                    whole_below_lines,
                });
                filters_of_checks.extend(filters);
            } else if matches!(program, "cd" | "pushd") {
                folder =
                    path::resolve(&folder, operands(&command.words[1..]).next().unwrap_or("~"));
            } else if matches!(program, "echo" | "printf") {
                plan.echoed.push(command.words[1..].join(" "));
            } else if !PREPARING.contains(&program) {
                let is_filter = filters_of_checks.contains(&index);
                plan.fails_only_by_checks &= is_filter && matches!(program, "tail" | "tee" | "cat");
                plan.has_other_output |= !is_filter && may_print_summary(command);
            }
        }
        if plan.checks.is_empty() { None } else { Some(plan) }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.checks.iter().map(|check| check.key)
    }

    /// Only its checks, for a line that is too long to be shown.
    pub fn words(&self) -> String {
        self.checks.iter().map(|check| &*check.words).collect::<Vec<_>>().join("; ")
    }
}

/// What `set` has turned on at the start of the line, and nothing turns off.
#[derive(Clone, Copy)]
struct ShellOptions {
    exits_on_error: bool,
    pipes_pass_failure: bool,
}

impl ShellOptions {
    fn of(list: &CommandList) -> Self {
        let is_set = |command: &&Command| command.program() == "set";
        let all_words = list.commands.iter().filter(is_set).flat_map(|command| &command.words);
        let is_undone = all_words.into_iter().any(|word| word.starts_with('+'));
        let start = list.commands.iter().take_while(|it| PREPARING.contains(&it.program()));
        let in_force = start.filter(is_set).filter(|command| !command.is_in_group && !is_undone);
        let words: Vec<&String> = in_force.flat_map(|command| &command.words).collect();
        Self {
            exits_on_error: words.iter().any(|word| word.starts_with("-e") || *word == "errexit"),
            pipes_pass_failure: words.iter().any(|word| *word == "pipefail"),
        }
    }
}

/// Whether the line can succeed only if the command at `index` has run and succeeded.
fn decides_status(list: &CommandList, index: usize, options: ShellOptions) -> bool {
    let (before, from_check) = list.commands.split_at(index);
    let last = &from_check[from_check.len() - 1];
    let may_be_skipped = before.iter().enumerate().any(|(place, command)| {
        let leads_to_check = before[place..].iter().all(|it| it.joint != Joint::Then);
        let is_alternative =
            command.joint == Joint::Or && (leads_to_check || from_check[0].is_in_group);
        let exits_well =
            command.program() == "exit" && command.words.get(1).is_none_or(|it| it == "0");
        is_alternative || exits_well
    });
    if list.has_control_flow || may_be_skipped || ANSWERING.contains(&last.program()) {
        return false;
    }
    // Within `a && b`, a failure of `a` does not end a shell that exits on errors.
    let mut is_in_and_list = before.last().is_some_and(|command| command.joint == Joint::And);
    let mut is_in_own_pipeline = true;
    for (place, command) in from_check.iter().enumerate() {
        match command.joint {
            Joint::Then if place + 1 == from_check.len() => {}
            Joint::Then => {
                return options.exits_on_error && !is_in_and_list && !command.is_in_group;
            }
            Joint::And => {
                is_in_and_list = true;
                is_in_own_pipeline = false;
            }
            Joint::Pipe if options.pipes_pass_failure => {}
            Joint::Pipe if !is_in_own_pipeline && !command.ends_group => {}
            Joint::Pipe | Joint::Or | Joint::Background => return false,
        }
    }
    true
}

/// The places of the commands through which the output of the one at `index` passes: those of its
/// pipeline, of its group's pipeline, and of a pipeline that reads the file which it went to.
fn filters(commands: &[Command], index: usize) -> Vec<usize> {
    let check = &commands[index];
    let mut filters = Vec::new();
    let mut carries_output = true;
    for place in index + 1..commands.len() {
        let earlier = &commands[place - 1];
        let is_fed = carries_output || (check.is_in_group && earlier.ends_group);
        let reads_file = commands[place].words.iter().any(|word| check.redirects.contains(word));
        carries_output = (earlier.joint == Joint::Pipe && is_fed) || reads_file;
        if carries_output {
            filters.push(place);
        }
    }
    filters
}

/// How much of a check's output is seen, and below how many lines that is all of it.
fn view(commands: &[Command], index: usize, filters: &[usize]) -> (View, usize) {
    let check = &commands[index];
    let is_lost = |file: &String| file == "/dev/null" || filters.is_empty();
    let may_be_cut = check.has_time_limit
        || check.redirects.iter().any(is_lost)
        || commands[index..].iter().any(|command| command.joint == Joint::Background);
    let mut view = if may_be_cut { View::Lines } else { View::All };
    let mut whole_below_lines = if may_be_cut { 0 } else { usize::MAX };
    for filter in filters.iter().map(|place| &commands[*place]) {
        let has_flag = |letters: &[char]| {
            let mut flags = filter.words.iter().filter(|word| word.starts_with('-'));
            flags.any(|flag| flag.contains(letters))
        };
        let (seen, lines) = match filter.program() {
            "cat" | "tee" | "rm" if filter.redirects.is_empty() => (View::All, usize::MAX),
            "tail" if !has_flag(&['c', 'f']) => (View::End, line_count(filter)),
            "head" if !has_flag(&['c']) => (View::Lines, line_count(filter)),
            "tail" | "head" => (View::Lines, 0),
            "grep" | "egrep" | "rg" if !has_flag(&['o', 'r']) => (View::Lines, 0),
            _ => (View::None, 0),
        };
        view = view.min(seen);
        whole_below_lines = whole_below_lines.min(lines);
    }
    (view, whole_below_lines)
}

/// The 5 of `tail -5`, `tail -n5` and `tail -n 5`. It is 0 for any other way to count.
fn line_count(filter: &Command) -> usize {
    let number = |word: &str| if word.starts_with('+') { 0 } else { word.parse().unwrap_or(0) };
    match &filter.words[1..] {
        [flag, count, ..] if flag == "-n" => number(count),
        [flag, ..] if flag.starts_with('-') => number(flag.trim_start_matches(['-', 'n'])),
        _ => DEFAULT_LINES_OF_A_FILTER,
    }
}

fn may_print_summary(command: &Command) -> bool {
    let program = command.program();
    let first_operand = operands(&command.words[1..]).next();
    let is_quiet = QUIET.split(' ').any(|quiet| quiet == program)
        || (program == "git" && matches!(first_operand, Some("status" | "add" | "stash")))
        || matches!(first_operand, Some("fmt" | "format" | "install" | "sync" | "ci"))
        || (program == "sed" && command.words.iter().any(|word| word.starts_with("-i")));
    !is_quiet && command.redirects.iter().all(|file| file == "/dev/null")
}
