//! `wasi:cli/run`: the queries as commands, for a host that only runs components.

use core::fmt::Write;

use wasip2::cli::{environment, exit};
use wasip2::clocks::wall_clock;

use super::streams::Stream;
use super::{Component, in_context};
use crate::api::{Context, escaped_for_a_terminal};
use crate::command::{self, Request};
use crate::prelude::*;
use crate::query;

const WRONG_USAGE: u8 = 2;

impl wasip2::exports::cli::run::Guest for Component {
    fn run() -> Result<(), ()> {
        let words = environment::get_arguments();
        let (name, arguments, mask) = match command::parse(words.get(1..).unwrap_or_default()) {
            Ok(Request::Call(name, arguments, mask)) => (name, arguments, mask),
            Ok(Request::Help(text)) => return print(Stream::standard_output(), &text),
            Err(mistake) => {
                print(Stream::standard_error(), &mistake)?;
                exit::exit_with_code(WRONG_USAGE);
                return Err(());
            }
        };
        let context = Context { mask, ..Context::default() };
        match in_context(Some(now()), context, |it| query::call_tool(it, name, &arguments)) {
            Ok(reply) => print(Stream::standard_output(), &(escaped_for_a_terminal(&reply) + "\n")),
            Err(error) => {
                let cause = escaped_for_a_terminal(error.cause());
                print(Stream::standard_error(), &format!("{}: {cause}\n", error.kind()))?;
                Err(())
            }
        }
    }
}

/// The guest's only look at a clock. A command has no caller that could pass the time.
fn now() -> f64 {
    let now = wall_clock::now();
    now.seconds as f64 + f64::from(now.nanoseconds) / 1e9
}

fn print(mut stream: Stream, text: &str) -> Result<(), ()> {
    stream.write_str(text).map_err(drop)
}
