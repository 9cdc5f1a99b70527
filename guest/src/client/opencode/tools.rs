//! OpenCode's tools, under the names of both versions.

use super::parts;
use crate::api::CallStatus;
use crate::client::usual_tools::{Command, Kind, Printed, UsualTools};
use crate::event::{CallResult, Launched};

pub static TOOLS: UsualTools = UsualTools {
    kinds: &[
        (Kind::Shell, "bash shell"),
        (Kind::Edit, "write edit"),
        (Kind::Patch, "apply_patch patch"),
        (Kind::Launch, "task subagent"),
        (Kind::Question, "question"),
        (Kind::PlanApproval, "plan_exit"),
        (Kind::Todo, "todowrite"),
        (Kind::Script, "execute"),
    ],
    printed,
    launched,
    marks_of_a_cut: &["...output truncated...", "full output saved to"],
};

fn printed<'t>(result: &CallResult, output: &'t str) -> Printed<'t> {
    Printed { output, command: Command::with_code(parts::metadata_in(result.details).get("exit")) }
}

fn launched(result: &CallResult, _: &str) -> Launched {
    let [status, in_background] = parts::metadata_in(result.details).pick(["status", "background"]);
    // A launch that failed keeps the status `running`.
    let may_be_running = result.status == CallStatus::Ok
        && (status.is_spelled("running") || in_background.is_true());
    let agent = parts::subagent_in(result.details).string();
    Launched { agent, may_be_running, ..Launched::default() }
}
