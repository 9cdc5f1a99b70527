//! `subwatch hook`: telling an agent that it loops, from a client's hook.
//!
//! A client takes a hook's failure for a fault of the agent's call, so this one never fails.

use std::io::{IsTerminal, Read};

use super::output::{self, Stop};
use super::settings::Settings;
use crate::api::{AfterCall, HookReply};
use crate::tools::Invocation;

pub const COMMAND: &str = "hook";

pub async fn run(settings: &Settings) {
    if std::io::stdin().is_terminal() {
        output::warn("a client runs this as its PostToolUse hook, with a payload as input.");
    } else if let Err(stop) = answer(settings).await {
        output::warn(&format!("the hook has no answer. {stop}"));
    }
}

async fn answer(settings: &Settings) -> Result<(), Stop> {
    let mut payload = Vec::new();
    std::io::stdin().read_to_end(&mut payload)?;
    let query = AfterCall { payload: String::from_utf8_lossy(&payload).into_owned() };
    let call = Invocation::new(settings.toolbox(None)?);
    let reply = call.ask_about_logs(query, call.context()).await?;
    if reply.parse::<HookReply>()?.hook_specific_output.is_none() {
        return Ok(());
    }
    output::print_json(reply.json())
}
