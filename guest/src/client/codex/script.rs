//! What the source of a script shows of the tools that it calls.
//!
//! A script is any JavaScript, so this is a guess, and yields to the steps that a rollout records.
//! It finds `tools.NAME(…)` and the literals among the arguments, and follows no variable.

use core::iter::Peekable;
use core::str::Chars;

use serde_json::Value;

use super::tools::{self, INCIDENTAL_TO_COMMANDS};
use crate::action::{Action, CallRole, patch};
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

pub fn action(action: Action, source: &str) -> Action {
    let tokens = tokens(source);
    let mut calls = Vec::new();
    for start in 0..tokens.len() {
        if calls.len() < MAX_CALLS {
            calls.extend(call_at(&tokens[start..]));
        }
    }
    let is_waiting =
        tokens.iter().any(|token| matches!(token, Token::Word(w) if w == "setTimeout"));
    let action = if is_waiting { action.with_role(CallRole::Poll) } else { action };
    Action { identity: identity(&tokens), ..action.scripting(calls) }
}

fn call_at(tokens: &[Token]) -> Option<Action> {
    use Token::{Mark, Text, Word};
    match tokens {
        // A patch is often put in a variable first, so it is taken wherever it stands.
        [Text(text), ..] if text.trim_start().starts_with("*** Begin Patch") => {
            let mut files = patch::files(text, "");
            files.retain(|file| !file.contains("${"));
            Some(Action::of("", Json::default(), &[]).editing(files))
        }
        [Word(object), Mark('.'), Word(tool), Mark('('), rest @ ..]
            if object == "tools" && tool != "apply_patch" =>
        {
            let arguments = literal_arguments(rest).to_string();
            let mut call = tools::action("", tool, Json::parse(arguments.as_bytes()).ok()?);
            if call.summary.is_empty() {
                call.summary = crate::excerpt::head(&**tool, 100);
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
        action(Action::of("exec", Json::default(), &[]), source)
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
