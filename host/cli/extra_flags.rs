//! The flags that are no arguments of a tool. They are added to the commands that the queries make.

use clap::{Arg, ArgAction, ArgMatches};

pub const FOLLOW: &str = "follow";
pub const LINE: &str = "one_line";
pub const CSV: &str = "csv";

pub fn add(definition: clap::Command) -> clap::Command {
    let flag = Arg::new(FOLLOW).short('f').long(FOLLOW).action(ArgAction::SetTrue);
    let of_tail = flag.clone().help("Keep printing new entries until interrupted");
    let of_tree = flag.help("Keep the tree up to date until interrupted");
    let of_tree = of_tree.conflicts_with_all(["cursor", "wait_seconds"]);
    let of_board = of_tree.clone().help("Keep the board up to date until interrupted");
    let line = Arg::new(LINE).long("line").action(ArgAction::SetTrue);
    let line = line.help("Print one line, for a status bar");
    let line = line.conflicts_with_all(["cursor", "limit", "offset"]);
    let csv = Arg::new(CSV).long(CSV).action(ArgAction::SetTrue).conflicts_with("json");
    let csv = csv.help("Print a table for a spreadsheet, and the notes on standard error");
    definition.mut_subcommands(|command| match command.get_name() {
        "agents" => command.arg(&of_tree),
        "now" => command.args([&of_board, &line]),
        "status" | "tools" => command.arg(&of_tail),
        "sessions" | "cost" | "tokens" => command.arg(&csv),
        _ => command,
    })
}

pub fn is_given(flag: &str, matches: &ArgMatches) -> bool {
    matches.subcommand().is_some_and(|(_, given)| matches!(given.try_get_one(flag), Ok(Some(true))))
}
