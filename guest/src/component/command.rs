//! `wasi:cli/run`: the two tail queries as a command, for a host that only runs components.

use wasip2::cli::{environment, exit, stderr, stdout};
use wasip2::io::streams::OutputStream;

use super::Component;
use crate::json::quoted;
use crate::prelude::*;
use crate::wit::bindings::Guest;
use crate::wit::tail::TailOptions;

const USAGE: &str = "\
usage: subwatch.wasm status|tools LOG [-n COUNT] [--after-line LINE] [--max-chars CHARS] [--skip-malformed]

Prints as JSON what an agent last said (status) or the tools that it last called (tools).
LOG is a path within a preopened folder, or an agent id or session id.
";

const DEFAULT_COUNT: u32 = 5;
const WRONG_USAGE: u8 = 2;

impl wasip2::exports::cli::run::Guest for Component {
    fn run() -> Result<(), ()> {
        let words = environment::get_arguments();
        if words.iter().any(|word| word == "--help" || word == "-h") {
            return print(&stdout::get_stdout(), USAGE);
        }
        match Arguments::parse(words.get(1..).unwrap_or_default()).map(Arguments::reply) {
            Ok(Ok(reply)) => print(&stdout::get_stdout(), &(reply + "\n")),
            Ok(Err(error)) => {
                let (kind, cause) = error.parts();
                print(&stderr::get_stderr(), &format!("{kind}: {cause}\n")).and(Err(()))
            }
            Err(mistake) => {
                print(&stderr::get_stderr(), &format!("{mistake}\n{USAGE}"))?;
                exit::exit_with_code(WRONG_USAGE);
                Err(())
            }
        }
    }
}

struct Arguments {
    wants_tools: bool,
    path: String,
    count: u32,
    after_line: u64,
    options: TailOptions,
}

impl Arguments {
    fn parse(words: &[String]) -> Result<Self, String> {
        let (mut count, mut after_line, mut options) =
            (DEFAULT_COUNT, 0, TailOptions { skip_malformed: None, max_chars: None });
        let (mut words, mut operands) = (words.iter().map(String::as_str), Vec::new());
        while let Some(word) = words.next() {
            let (flag, attached) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
            let wrong = |_| format!("{flag} needs a whole number");
            match flag {
                "-n" | "--count" => count = value().parse().map_err(wrong)?,
                "--after-line" => after_line = value().parse().map_err(wrong)?,
                "--max-chars" => options.max_chars = Some(value().parse().map_err(wrong)?),
                "--skip-malformed" => options.skip_malformed = Some(true),
                "--json" => {}
                _ if flag.starts_with('-') => return Err(format!("unknown option {flag}")),
                _ => operands.push(word),
            }
        }
        let [command @ ("status" | "tools"), path] = operands[..] else {
            return Err("expected status or tools, and one log".into());
        };
        Ok(Self { wants_tools: command == "tools", path: path.into(), count, after_line, options })
    }

    fn reply(self) -> Result<String> {
        let Self { wants_tools, path, count, after_line, options } = self;
        let (entries, last_line, skipped_lines, notes) = if wants_tools {
            let reply = Component::get_last_tools(path, count, after_line, Some(options))?;
            let entries = list(reply.entries, |own| {
                let tools = list(own.tools, |tool| {
                    object([
                        ("name", Some(quoted(&tool.name))),
                        ("input", Some(tool.input.raw_json)),
                    ])
                });
                entry(own.line, own.timestamp, ("tools", Some(tools)), own.truncated)
            });
            (entries, reply.last_line, reply.skipped_lines, reply.notes)
        } else {
            let reply = Component::get_last_status(path, count, after_line, Some(options))?;
            let entries = list(reply.entries, |own| {
                entry(
                    own.line,
                    own.timestamp,
                    ("texts", Some(list(own.texts, |text| quoted(&text)))),
                    own.truncated,
                )
            });
            (entries, reply.last_line, reply.skipped_lines, reply.notes)
        };
        Ok(object([
            ("entries", Some(entries)),
            ("last_line", Some(last_line.to_string())),
            ("skipped_lines", skipped_lines.map(|lines| list(lines, |line| line.to_string()))),
            ("notes", (!notes.is_empty()).then(|| list(notes, |note| quoted(&note)))),
        ]))
    }
}

/// A key, and its value as JSON if it has one.
type Member = (&'static str, Option<String>);

fn entry(line: u64, timestamp: Option<String>, content: Member, truncated: Option<bool>) -> String {
    let (timestamp, truncated) =
        (timestamp.map(|time| quoted(&time)), truncated.map(|flag| flag.to_string()));
    object([
        ("line", Some(line.to_string())),
        ("timestamp", timestamp),
        content,
        ("truncated", truncated),
    ])
}

fn object<const N: usize>(members: [Member; N]) -> String {
    let members: Vec<_> = members
        .into_iter()
        .filter_map(|(key, value)| Some(format!("\"{key}\":{}", value?)))
        .collect();
    format!("{{{}}}", members.join(","))
}

fn list<T>(items: Vec<T>, json: impl Fn(T) -> String) -> String {
    format!("[{}]", items.into_iter().map(json).collect::<Vec<_>>().join(","))
}

fn print(stream: &OutputStream, text: &str) -> Result<(), ()> {
    /// A larger write traps.
    const MAX_WRITE: usize = 4096;
    text.as_bytes()
        .chunks(MAX_WRITE)
        .try_for_each(|chunk| stream.blocking_write_and_flush(chunk).map_err(drop))
}
