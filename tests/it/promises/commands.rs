//! The commands, with their operands and flags, from `--help`.

use super::{compare, keep};
use crate::support::Home;

/// The first column of one section of a command's help.
fn section<'a>(help: &'a str, title: &str) -> Vec<&'a str> {
    let after_title = help.lines().skip_while(|line| *line != title).skip(1);
    let lines = after_title.take_while(|line| !line.is_empty());
    // A deeper line goes on with the description above it.
    let entries = lines.filter(|line| !line.starts_with("        "));
    entries.map(|line| line.trim_start().split("  ").next().unwrap()).collect()
}

fn command_facts(home: &Home, words: &[&str], facts: &mut Vec<String>) {
    let help = home.printed(&[words, &["-h"]].concat());
    let command = [&["subwatch"], words].concat().join(" ");
    facts.push([vec![&*command], section(&help, "Arguments:")].concat().join(" "));
    let mut options = section(&help, "Options:");
    // The common options are promised once, on `subwatch` itself.
    if words.is_empty() {
        options.extend(section(&help, "Common options:"));
    }
    for flag in options.into_iter().flat_map(|option| option.split(", ")) {
        if flag != "-h" && flag != "--help" {
            facts.push(format!("{command} {flag}"));
        }
    }
    for inner in section(&help, "Commands:") {
        if inner != "help" {
            command_facts(home, &[words, &[inner]].concat(), facts);
        }
    }
}

#[test]
fn the_commands_keep_their_flags() {
    let mut facts = Vec::new();
    command_facts(&Home::new(), &[], &mut facts);
    keep("commands", facts, keeps);
}

/// A required operand may become optional, and optional operands may follow the promised ones.
fn keeps(fact: &str, promise: &str) -> bool {
    let is_flag = |line: &str| line.contains(" -");
    if is_flag(fact) || is_flag(promise) {
        return fact == promise;
    }
    let mut words = fact.split(' ');
    for promised in promise.split(' ') {
        let made_optional = promised.replace('<', "[").replace('>', "]");
        if !words.next().is_some_and(|word| word == promised || word == made_optional) {
            return false;
        }
    }
    words.all(|added| added.starts_with('['))
}

#[test]
fn an_operand_may_become_optional_or_be_added_as_optional() {
    for (promise, fact) in [
        ("subwatch doctor", "subwatch doctor [LOG]"),
        ("subwatch doctor", "subwatch doctor [LOG]..."),
        ("subwatch line <LOG> <LINE>", "subwatch line <LOG> [LINE]"),
        ("subwatch line <LOG> <LINE>", "subwatch line [LOG] [LINE] [END]"),
    ] {
        assert!(keeps(fact, promise), "{fact} keeps {promise}");
    }
}

#[test]
fn any_other_change_to_a_command_is_a_break() {
    for (promise, fact) in [
        ("subwatch doctor", "subwatch doctor <LOG>"),
        ("subwatch doctor", "subwatch doctor [LOG] <LINE>"),
        ("subwatch cost [SESSION]", "subwatch cost <SESSION>"),
        ("subwatch cost [SESSION]", "subwatch cost"),
        ("subwatch cost [SESSION]", "subwatch cost [DAY] [SESSION]"),
        ("subwatch cost [SESSION]", "subwatch files [SESSION]"),
        ("subwatch line <LOG> <LINE>", "subwatch line <LINE> <LOG>"),
        ("subwatch line <LOG> <LINE>", "subwatch line [LINE] [LOG]"),
        ("subwatch token", "subwatch token list [NAME]"),
        ("subwatch agents --follow", "subwatch agents --follow [SECONDS]"),
        ("subwatch agents --limit <LIMIT>", "subwatch agents --limit [LIMIT]"),
    ] {
        assert_eq!(compare(promise, vec![fact.into()], keeps).broken, [promise], "{fact}");
    }
}

#[test]
fn an_update_keeps_the_old_line_and_promises_the_new_one() {
    let required = "subwatch trace <SESSION>";
    let optional = "subwatch trace [SESSION]";
    let relaxed = compare(required, vec![optional.into()], keeps);
    assert!(relaxed.broken.is_empty());
    assert_eq!(relaxed.new, [optional]);
    assert_eq!(relaxed.updated_file, format!("{required}\n{optional}\n"));

    let later = compare(&relaxed.updated_file, vec![optional.into()], keeps);
    assert!(later.broken.is_empty() && later.new.is_empty());
    assert_eq!(later.updated_file, relaxed.updated_file);
    assert_eq!(compare(&relaxed.updated_file, vec![required.into()], keeps).broken, [optional]);
}
