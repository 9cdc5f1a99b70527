//! What the source of a script shows of the tools that it calls.
//!
//! A script is any JavaScript, so this is a guess, and yields to the steps that a rollout records.
//! It finds `tools.NAME(…)` and the literals among the arguments, and follows no variable.

use core::iter::Peekable;
use core::str::Chars;

use serde_json::Value;

use super::tools::{self, INCIDENTAL_TO_COMMANDS};
use crate::action::{Action, CallRole, patch};
use crate::event::{TodoChange, TodoItem};
use crate::excerpt::Quoter;
use crate::json::Json;
use crate::key::Key;
use crate::prelude::*;

/// These bound the cost of a script that is nothing but calls or arguments.
const MAX_CALLS: usize = 200;
const MAX_ARGUMENT_TOKENS: usize = 200;

#[derive(Debug, PartialEq)]
enum Token {
    /// A name or a number.
    Word(String),
    /// A string in any quotes, decoded. A template keeps its `${…}`.
    Text(String),
    Mark(char),
}

pub fn action(action: Action, source: &str, quoter: Quoter) -> Action {
    let tokens = tokens(source);
    let mut calls = Vec::new();
    for start in 0..tokens.len() {
        if calls.len() < MAX_CALLS {
            calls.extend(call_at(&tokens[start..], quoter));
        }
    }
    let is_waiting =
        tokens.iter().any(|token| matches!(token, Token::Word(w) if w == "setTimeout"));
    let action = if is_waiting { action.with_role(CallRole::Poll) } else { action };
    Action { identity: identity(&tokens), ..action.scripting(calls) }
}

/// The strings in its source, decoded.
pub fn strings(source: &str) -> Vec<String> {
    let text = |token| if let Token::Text(text) = token { Some(text) } else { None };
    tokens(source).into_iter().filter_map(text).collect()
}

/// What its last call of `update_plan` makes of the plan.
pub fn last_plan(source: &str) -> Option<TodoChange> {
    use Token::{Mark, Text, Word};
    if !source.contains("update_plan") {
        return None;
    }
    let tokens = tokens(source);
    let is_call = |pair: &[Token]| matches!(pair, [Word(name), Mark('(')] if name == "update_plan");
    let arguments = &tokens[tokens.windows(2).rposition(is_call)?..];
    let is_list = |three: &[Token]| match three {
        [Word(name) | Text(name), Mark(':'), Mark('[')] => name == "plan",
        _ => false,
    };
    let Some(list) = arguments.windows(3).position(is_list) else {
        return Some(TodoChange::Unknown);
    };
    let mut items = Vec::new();
    let mut rest = &arguments[list + 3..];
    while let [Mark('{'), ..] = rest {
        let item = literal_arguments(rest);
        let (Some(step), Some(status)) = (item["step"].as_str(), item["status"].as_str()) else {
            return Some(TodoChange::Unknown);
        };
        items.push(TodoItem::new("", step, status));
        let end = rest.iter().position(|token| *token == Mark('}'))? + 1;
        rest = rest[end..].strip_prefix(&[Mark(',')]).unwrap_or(&rest[end..]);
    }
    // Anything else in or after the list computes a part of it.
    let is_all_spelled_out = matches!(rest, [Mark(']'), Mark(',' | '}'), ..]);
    Some(if is_all_spelled_out { TodoChange::Replace(items) } else { TodoChange::Unknown })
}

fn call_at(tokens: &[Token], quoter: Quoter) -> Option<Action> {
    use Token::{Mark, Text, Word};
    match tokens {
        // A patch is often put in a variable first, so it is taken wherever it stands.
        [Text(text), ..] if text.trim_start().starts_with("*** Begin Patch") => {
            let mut files = patch::files(text, "");
            files.retain(|file| !file.contains("${"));
            Some(Action::blank(quoter).editing(files))
        }
        [Word(object), Mark('.'), Word(tool), Mark('('), rest @ ..]
            if object == "tools" && tool != "apply_patch" =>
        {
            let arguments = literal_arguments(rest).to_string();
            let mut call = tools::action("", tool, Json::parse(arguments.as_bytes()).ok()?, quoter);
            if call.summary.is_empty() {
                call.summary = quoter.head(&**tool, 100);
            }
            Some(call)
        }
        _ => None,
    }
}

/// The members of the object that `tokens` start with, as far as their values are literals.
fn literal_arguments(tokens: &[Token]) -> Value {
    use Token::{Mark, Text, Word};
    let mut arguments = serde_json::Map::new();
    let mut depth = 0;
    for start in 0..tokens.len().min(MAX_ARGUMENT_TOKENS) {
        match &tokens[start..] {
            [Mark('{' | '[' | '('), ..] => depth += 1,
            [Mark('}' | ']' | ')'), ..] if depth <= 1 => break,
            [Mark('}' | ']' | ')'), ..] => depth -= 1,
            [Word(name) | Text(name), Mark(':'), value, Mark(',' | '}'), ..] if depth == 1 => {
                let value = match value {
                    Text(text) => Value::from(text.as_str()),
                    Word(word) => word.parse::<u64>().map_or(Value::Null, Value::from),
                    Mark(_) => Value::Null,
                };
                arguments.insert(name.clone(), value);
            }
            _ => {}
        }
    }
    arguments.into()
}

/// The same for sources that differ only in spacing, comments, quotes and incidental arguments.
fn identity(mut tokens: &[Token]) -> Key {
    use Token::{Mark, Text, Word};
    let mut key = Key::default();
    loop {
        tokens = match tokens {
            [] => return key,
            [Word(name) | Text(name), Mark(':'), _, rest @ ..]
                if INCIDENTAL_TO_COMMANDS.contains(&name.as_str()) =>
            {
                rest
            }
            [Word(text) | Text(text), rest @ ..] => {
                key = key.and(Key::of(text).0);
                rest
            }
            [Mark(',' | ';'), rest @ ..] => rest,
            [Mark(mark), rest @ ..] => {
                key = key.and(u64::from(*mark));
                rest
            }
        }
    }
}

fn tokens(source: &str) -> Vec<Token> {
    let is_in_word = |character: &char| character.is_alphanumeric() || "_$".contains(*character);
    let mut rest = source.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(first) = rest.next() {
        match first {
            '"' | '\'' | '`' => tokens.push(Token::Text(string(first, &mut rest))),
            '/' if rest.next_if_eq(&'/').is_some() => {
                while rest.next().is_some_and(|c| c != '\n') {}
            }
            _ if is_in_word(&first) => {
                let mut word = String::from(first);
                word.extend(core::iter::from_fn(|| rest.next_if(is_in_word)));
                tokens.push(Token::Word(word));
            }
            _ if first.is_whitespace() => {}
            _ => tokens.push(Token::Mark(first)),
        }
    }
    tokens
}

/// Reads up to the closing `quote`. Only a template spans lines, so a stray quote costs one line.
fn string(quote: char, rest: &mut Peekable<Chars>) -> String {
    let mut text = String::new();
    while let Some(character) = rest.next() {
        match character {
            '\\' => text.extend(escaped(rest)),
            '\n' if quote != '`' => break,
            _ if character == quote => break,
            _ => text.push(character),
        }
    }
    text
}

fn escaped(rest: &mut Peekable<Chars>) -> Option<char> {
    match rest.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'u' => {
            let digits: String = rest.by_ref().take(4).collect();
            char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
        }
        '\n' => None,
        other => Some(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Action {
        action(Action::blank(Quoter::Masking), source, Quoter::Masking)
    }

    #[test]
    fn commands_and_patches_are_found_in_any_quotes() {
        let script = read(
            r#"// tools.exec_command({cmd: "touch commented"})
            const patch = `*** Begin Patch
*** Add File: one.txt
*** Add File: ${computed}.txt
*** End Patch`;
            await tools.apply_patch(patch);
            await tools.apply_patch("*** Begin Patch\n*** Delete File: caf\u00e9.txt\n");
            await tools.exec_command({workdir: "/app", cmd: 'echo \'a\' > three.txt'});
            await tools.exec_command({"cmd": `touch four.txt ${name}`});"#,
        );
        assert_eq!(script.changes.edited, ["one.txt", "café.txt"]);
        assert_eq!(script.changes.written_by_shell, ["/app/three.txt", "four.txt"]);
    }

    #[test]
    fn a_script_that_polls_is_a_poll() {
        let polls_a_command = read("text(await tools.write_stdin({session_id: 7, chars: ''}))");
        assert_eq!(polls_a_command.role, CallRole::Poll);
        assert_eq!(polls_a_command.job.as_deref(), Some("process 7"));
        assert_eq!(read("await tools.mcp__subwatch__get_problems({})").role, CallRole::Poll);
        assert_eq!(read("await tools.mcp__shop__get_problems({})").role, CallRole::Work);
    }

    #[test]
    fn only_incidental_arguments_do_not_count() {
        let of = |arguments| read(&format!("await tools.exec_command({{{arguments}}})")).identity;
        assert_eq!(of("cmd: 'make'"), of(r#""cmd":"make", yield_time_ms: 500"#));
        assert_ne!(of("cmd: 'make'"), of("cmd: 'make', workdir: 'lib'"));
    }
}
