//! From a line's exit status and output to `passed`, `failed` or `unknown`.

use regex::bytes::{Regex, RegexBuilder};

use super::View;
use super::plan::{Check, Plan};
use super::summaries::{self, BROKEN_OFF, Summary};
use crate::api::CheckOutcome;
use crate::event::CommandEnd;
use crate::prelude::*;

/// A task may go on after what it ran has summed up, so only a summary this near its end counts.
const LINES_AFTER_A_TASKS_SUMMARY: usize = 5;

/// A client trims the blank lines at the ends of an output, which its filter has counted.
const LINES_TRIMMED: usize = 3;

const ESCAPE: char = '\u{1b}';

/// It keeps the patterns that it has compiled.
#[derive(Default)]
pub struct Judge(Map<&'static str, Regex>);

/// What a line has printed.
struct Output {
    /// Without colours and blank lines, and with each line trimmed.
    text: String,
    line_count: usize,
    is_whole: bool,
    lacks_start: bool,
}

impl Judge {
    pub fn outcome(&mut self, plan: &Plan, end: &CommandEnd) -> CheckOutcome {
        let output = Output::of(plan, end);
        let outcomes: Vec<_> = plan
            .checks
            .iter()
            .map(|it| self.of_check(plan, it, end.has_succeeded, &output))
            .collect();
        let has_failed = end.has_succeeded == Some(false);
        if outcomes.contains(&CheckOutcome::Failed) || (has_failed && plan.fails_only_by_checks) {
            return CheckOutcome::Failed;
        }
        if has_failed || outcomes.contains(&CheckOutcome::Unknown) {
            return CheckOutcome::Unknown;
        }
        CheckOutcome::Passed
    }

    fn of_check(
        &mut self,
        plan: &Plan,
        check: &Check,
        has_succeeded: Option<bool>,
        output: &Output,
    ) -> CheckOutcome {
        let summaries = check.runner.summary.as_slice();
        let summaries = if summaries.is_empty() { &summaries::ALL[..] } else { summaries };
        let exited_well =
            has_succeeded == Some(true) && check.decides_status && check.runner.has_telling_status;
        let last_pass = self.passes(summaries, View::All, output).into_iter().max();
        if let Some(last_failure) = self.last(summaries, |summary| summary.failed, output) {
            // The words may be a file's, or those of a test that was tried again.
            let is_in_doubt = (plan.has_other_output && has_succeeded != Some(false))
                || (exited_well && last_pass > Some(last_failure));
            return if is_in_doubt { CheckOutcome::Unknown } else { CheckOutcome::Failed };
        }
        if exited_well {
            let is_empty = self.last(summaries, |summary| summary.empty, output).is_some();
            let is_vacuous = is_empty && last_pass.is_none();
            return if is_vacuous { CheckOutcome::Unknown } else { CheckOutcome::Passed };
        }
        if self.is_passed_by_summary(plan, check, summaries, output) {
            return CheckOutcome::Passed;
        }
        CheckOutcome::Unknown
    }

    fn is_passed_by_summary(
        &mut self,
        plan: &Plan,
        check: &Check,
        summaries: &[&Summary],
        output: &Output,
    ) -> bool {
        let view = output.view_of(check);
        if plan.has_other_output
            || (check.runner.has_several_runs && view < View::All)
            || !self.ends_of(BROKEN_OFF, output).is_empty()
        {
            return false;
        }
        let passes = self.passes(summaries, view, output);
        let Some(own) = check.runner.summary else {
            let lines_after = |end: &usize| output.text[*end..].matches('\n').count();
            let is_last = plan.checks.last().is_some_and(|last| core::ptr::eq(last, check));
            return is_last
                && view >= View::End
                && passes.iter().any(|end| lines_after(end) <= LINES_AFTER_A_TASKS_SUMMARY);
        };
        // Each run that could have printed such a summary needs one of its own.
        let is_alike =
            |other: &&Check| other.runner.summary.is_none_or(|it| it.passed == own.passed);
        let runs = plan.checks.iter().filter(is_alike).count();
        let sums_up_once = own.passed.iter().all(|(_, needed)| *needed == View::Lines);
        !passes.is_empty() && (runs == 1 || (sums_up_once && passes.len() >= runs))
    }

    /// Where the summaries of success end for which `view` is enough.
    fn passes(&mut self, summaries: &[&Summary], view: View, output: &Output) -> Vec<usize> {
        let patterns = summaries.iter().flat_map(|summary| summary.passed);
        let usable = patterns.filter(|(_, needed)| *needed <= view);
        usable.flat_map(|(pattern, _)| self.ends_of(pattern, output)).collect()
    }

    fn last(
        &mut self,
        summaries: &[&Summary],
        pattern: fn(&Summary) -> &'static str,
        output: &Output,
    ) -> Option<usize> {
        summaries.iter().flat_map(|summary| self.ends_of(pattern(summary), output)).max()
    }

    fn ends_of(&mut self, pattern: &'static str, output: &Output) -> Vec<usize> {
        if pattern.is_empty() || output.text.is_empty() {
            return Vec::new();
        }
        let regex = self.0.entry(pattern).or_insert_with(|| compile(pattern));
        regex.find_iter(output.text.as_bytes()).map(|found| found.end()).collect()
    }
}

pub(super) fn compile(pattern: &str) -> Regex {
    let built = RegexBuilder::new(pattern).unicode(false).multi_line(true).build();
    built.expect("a test compiles every pattern")
}

impl Output {
    fn of(plan: &Plan, end: &CommandEnd) -> Self {
        let plain = without_colours(&end.output);
        let is_echoed = |line: &str| plan.echoed.iter().any(|echoed| echoed.contains(line));
        let lines =
            plain.lines().map(str::trim).filter(|line| !line.is_empty() && !is_echoed(line));
        let text = lines.collect::<Vec<_>>().join("\n");
        Self {
            text,
            line_count: plain.lines().count(),
            is_whole: end.is_whole,
            lacks_start: end.lacks_start,
        }
    }

    fn view_of(&self, check: &Check) -> View {
        if !self.is_whole {
            return check.view.min(View::Lines);
        }
        if self.lacks_start {
            return check.view.min(View::End);
        }
        if self.line_count + LINES_TRIMMED < check.whole_below_lines {
            View::All
        } else {
            check.view
        }
    }
}

/// The text without a terminal's colours, and with a new line where it would write over one.
pub fn without_colours(text: &str) -> String {
    let mut pieces = text.split(ESCAPE);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_sequence =
            piece.strip_prefix('[').and_then(|rest| rest.split_once(char::is_alphabetic));
        plain.push_str(after_sequence.map_or(piece, |(_, rest)| rest));
    }
    plain.replace("\r\n", "\n").replace('\r', "\n")
}
