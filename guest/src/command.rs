//! The command line of `wasmtime run subwatch.wasm`, read into a tool's name and arguments.
//!
//! It has the commands and flags of the `subwatch` binary, from the same table of queries.

use alloc::collections::BTreeMap;

use serde_json::Value;

use crate::api::{ArgumentInfo, ArgumentShape, Mask, QueryInfo, Seconds};
use crate::prelude::*;

/// The flags that are not an argument's name. Each stands for the first argument that fits.
const SHORT_FLAGS: [(&str, &[&str]); 7] = [
    ("-n", &["count", "limit"]),
    ("-e", &["regex"]),
    ("-s", &["case_sensitive"]),
    ("--limit", &["limit", "count"]),
    ("--session", &["session_id"]),
    ("--agent", &["agent_id"]),
    ("--wait", &["wait_seconds"]),
];

/// The component cannot wait, so its help does not offer this.
const ONLY_FOR_HOSTS: &str = "wait_seconds";

#[derive(Debug, PartialEq)]
pub enum Request {
    Help(String),
    /// A tool's name, and its arguments as JSON.
    Call(&'static str, String, Mask),
}

/// `words` come after the program's name. The error says what is wrong, and how it is done.
pub fn parse(words: &[String]) -> Result<Request, String> {
    let is_help = |word: &String| word == "--help" || word == "-h";
    let mut words: Vec<&String> = words.iter().collect();
    let mask = take_mask(&mut words)?;
    // The reply is JSON in any case.
    if words.first().is_some_and(|first| *first == "--json") {
        words.remove(0);
    }
    let Some((command, rest)) = words.split_first() else { return Err(overview()) };
    if is_help(command) {
        return Ok(Request::Help(overview()));
    }
    let Some(query) = QueryInfo::all().find(|query| query.command == *command) else {
        return Err(format!("there is no command {command}\n{}", overview()));
    };
    if rest.iter().take_while(|word| **word != "--").any(|word| is_help(word)) {
        return Ok(Request::Help(usage(query)));
    }
    match arguments(query, rest) {
        Ok(arguments) => Ok(Request::Call(query.name, arguments, mask)),
        Err(mistake) => Err(format!("{mistake}\n{}", usage(query))),
    }
}

/// `--mask` is no argument of a tool, and may stand before the command too.
fn take_mask(words: &mut Vec<&String>) -> Result<Mask, String> {
    let mut flags = words.iter().take_while(|word| **word != "--");
    let Some(place) = flags.position(|word| *word == "--mask" || word.starts_with("--mask="))
    else {
        return Ok(Mask::default());
    };
    let mode = match words.remove(place).split_once('=') {
        Some((_, mode)) => mode,
        None if place < words.len() => words.remove(place),
        None => "",
    };
    mode.parse().map_err(|expected| format!("--mask: {expected}\n"))
}

fn arguments(query: &QueryInfo, words: &[&String]) -> Result<String, String> {
    let mut arguments = BTreeMap::<&str, Value>::new();
    let mut operands = Vec::new();
    let mut words = words.iter().map(|word| word.as_str());
    while let Some(word) = words.next() {
        if word == "--" {
            operands.extend(words.by_ref());
        } else if !word.starts_with('-') {
            operands.push(word);
        } else if word != "--json" {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (word, None),
            };
            let argument = argument_of(query, flag).ok_or(format!("unknown option {flag}"))?;
            let text = match argument.shape {
                ArgumentShape::Switch if attached.is_none() => "",
                ArgumentShape::Switch => return Err(format!("{flag} takes no value")),
                _ => attached.or_else(|| words.next()).ok_or(format!("{flag} needs a value"))?,
            };
            arguments.insert(argument.name, value(flag, argument.shape, text)?);
        }
    }
    if let Some(extra) = operands.get(query.operands.len()) {
        return Err(format!("unexpected operand {extra}"));
    }
    let mut operands = operands.into_iter();
    for argument in query.operands.iter().filter_map(|name| query.argument(name)) {
        let label = argument.name.to_uppercase();
        match operands.next() {
            Some(text) => _ = arguments.insert(argument.name, value(&label, argument.shape, text)?),
            None if argument.is_optional => {}
            None => return Err(format!("{label} is missing")),
        }
    }
    serde_json::to_string(&arguments).map_err(|error| error.to_string())
}

fn argument_of(query: &QueryInfo, flag: &str) -> Option<&'static ArgumentInfo> {
    if let Some((_, names)) = SHORT_FLAGS.iter().find(|(short, _)| *short == flag) {
        return names.iter().find_map(|name| query.argument(name));
    }
    query.argument(&flag.strip_prefix("--")?.replace('-', "_"))
}

fn value(flag: &str, shape: ArgumentShape, text: &str) -> Result<Value, String> {
    match shape {
        ArgumentShape::Switch => Ok(true.into()),
        ArgumentShape::Text | ArgumentShape::LogOrId => Ok(text.into()),
        ArgumentShape::List => Ok(text.split(',').collect()),
        ArgumentShape::WholeNumber => match text.parse::<u64>() {
            Ok(number) => Ok(number.into()),
            Err(_) => Err(format!("{flag} needs a whole number")),
        },
        ArgumentShape::Seconds => match text.parse() {
            Ok(Seconds(seconds)) => Ok(seconds.into()),
            Err(_) => Err(format!("{flag} needs a number of seconds")),
        },
    }
}

fn overview() -> String {
    let mut text = String::from(
        "usage: subwatch.wasm COMMAND [OPERANDS] [OPTIONS]\n\n\
         Prints a reply as JSON. A log is a path within a preopened folder, or an id.\n\
         --mask summaries (the default), all or none says where secrets are masked.\n\n",
    );
    for query in QueryInfo::all() {
        text += &format!("  {:<14}{}\n", query.command, query.about);
    }
    text
}

fn usage(query: &QueryInfo) -> String {
    let mut text = format!("usage: subwatch.wasm {}", query.command);
    for argument in query.operands.iter().filter_map(|name| query.argument(name)) {
        let label = argument.name.to_uppercase();
        text += &if argument.is_optional { format!(" [{label}]") } else { format!(" {label}") };
    }
    text += &format!(" [OPTIONS]\n\n{}.\n\n", query.about);
    for ArgumentInfo { name, shape, .. } in query.arguments {
        if query.operands.contains(name) || *name == ONLY_FOR_HOSTS {
            continue;
        }
        let value = match shape {
            ArgumentShape::Switch => "",
            ArgumentShape::WholeNumber => " NUMBER",
            ArgumentShape::Seconds => " SECONDS",
            ArgumentShape::Text | ArgumentShape::LogOrId => " TEXT",
            ArgumentShape::List => " ONE,ANOTHER",
        };
        text += &format!("  --{}{value}\n", name.replace('_', "-"));
    }
    text
}

#[cfg(test)]
mod tests;
