//! How one log is read.

use alloc::string::String;
use alloc::vec::Vec;

use super::{LogOrId, Notes};

arguments! {
    pub struct ExamineLog {
        /// A log's path, an agent id or a session id.
        pub path: LogOrId,
    }
}

records! {
    pub struct LogReport {
        pub path: String,
        /// Left out while the log has no record.
        pub client: Option<String>,
        pub session_id: String,
        pub lines: u64,
        /// The most common first.
        pub record_types: Vec<RecordTypeCount>,
        /// The log's own agent and those below it.
        pub agents: Vec<LinkedAgent>,
        pub notes: Notes,
    }

    pub struct RecordTypeCount {
        pub name: String,
        pub lines: u64,
        /// False for a type that subwatch has not met, and so passes over.
        pub known: bool,
    }

    pub struct LinkedAgent {
        pub agent_id: String,
        pub parent: Option<String>,
        /// Left out for the session's own agent.
        pub linked_by: Option<LinkRule>,
        /// Left out for a subagent that was launched and has no log yet.
        pub path: Option<String>,
    }
}

names! {
    /// What ties a subagent to its parent.
    pub enum LinkRule {
        /// The file beside its log names the call that launched it, or its parent.
        Sidecar = "sidecar",
        /// Its own lines name that call, or its parent.
        OwnLines = "own_lines",
        /// The parent's log gives its id with the call.
        LaunchResult = "launch_result",
        /// A call has the same prompt or description. This is a guess.
        Wording = "wording",
        /// It is a helper of the client, which no call launches.
        Helper = "helper",
        /// Nothing but the place of its log, so it goes under `main`.
        Place = "place",
    }
}
