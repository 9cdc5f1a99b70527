//! pi's tools and their results.

use crate::api::CallStatus;
use crate::client::usual_tools::{Command, Kind, Printed, UsualTools};
use crate::event::{CallResult, Launched};

pub static TOOLS: UsualTools = UsualTools {
    kinds: &[(Kind::Shell, "bash"), (Kind::PowerShell, "powershell"), (Kind::Edit, "write edit")],
    printed,
    launched: |_, _| Launched::default(),
    marks_of_a_cut: &["[Showing l"],
};

fn printed<'t>(result: &CallResult, text: &'t str) -> Printed<'t> {
    let is_of_shell = matches!(&*result.details.get("toolName").word(), "bash" | "powershell");
    let exit = text.rsplit_once("Command exited with code ");
    match (result.status, exit.map(|(output, code)| (output.trim_end(), code.parse()))) {
        (CallStatus::Ok, _) if is_of_shell => Printed { output: text, command: Command::Exited(0) },
        (CallStatus::Error, Some((output, Ok(code)))) => {
            Printed { output, command: Command::Exited(code) }
        }
        _ => Printed { output: text, command: Command::Unknown },
    }
}
