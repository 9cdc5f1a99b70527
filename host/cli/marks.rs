//! The names that a message marks with backticks, as the reader would type them.
//!
//! `` `after_line=7` `` becomes `--after-line 7`, and a tool's name becomes its command. Nothing
//! else in a message is ever changed.

use std::collections::HashMap;

use clap::ArgMatches;

use crate::api::QueryInfo;

/// The flag or the operand for each argument of the command that is running.
#[derive(Clone, Default)]
pub struct Marks(HashMap<String, String>);

impl Marks {
    pub fn of(mut command: &clap::Command, mut matches: &ArgMatches) -> Self {
        while let Some((name, inner_matches)) = matches.subcommand()
            && let Some(inner) = command.find_subcommand(name)
        {
            command = inner;
            matches = inner_matches;
        }
        let mut spellings = HashMap::new();
        for argument in command.get_arguments().filter(|argument| !argument.is_global_set()) {
            let name = argument.get_id().to_string();
            let spelling = match (argument.get_long(), argument.get_value_names()) {
                (Some(flag), _) => format!("--{flag}"),
                (None, Some([operand, ..])) => operand.to_string(),
                (None, _) => name.to_uppercase(),
            };
            spellings.insert(name, spelling);
        }
        Self(spellings)
    }

    pub fn apply(&self, message: &str) -> String {
        let mut shown = String::new();
        let mut rest = message;
        while let Some((before, after_mark)) = rest.split_once('`') {
            shown.push_str(before);
            if let Some((marked, after)) = after_mark.split_once('`')
                && let Some(spelling) = self.spelling(marked)
            {
                shown.push_str(&spelling);
                rest = after;
            } else {
                shown.push('`');
                rest = after_mark;
            }
        }
        shown + rest
    }

    fn spelling(&self, marked: &str) -> Option<String> {
        if let Some(query) = QueryInfo::named(marked) {
            return Some(format!("`subwatch {}`", query.command));
        }
        match marked.split_once('=') {
            None => self.0.get(marked).cloned(),
            Some((switch, "true")) => self.0.get(switch).cloned(),
            Some((name, value)) => Some(format!("{} {value}", self.0.get(name)?)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_marked_names_change() {
        let mut definition = crate::cli::definition();
        let matches = definition.try_get_matches_from_mut(["subwatch", "status", "a"]).unwrap();
        let marks = Marks::of(&definition, &matches);
        for (message, shown) in [
            ("`after_line=7` or `skip_malformed=true`", "--after-line 7 or --skip-malformed"),
            ("`path` is ./max_chars.jsonl", "LOG is ./max_chars.jsonl"),
            ("a`b.jsonl: set `max_chars`", "a`b.jsonl: set --max-chars"),
            ("see `get_recent_sessions`", "see `subwatch sessions`"),
            ("`make test` and `stall_seconds`", "`make test` and `stall_seconds`"),
        ] {
            assert_eq!(marks.apply(message), shown);
        }
    }
}
