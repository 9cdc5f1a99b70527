//! The end of one log, and one line of it.

use alloc::string::String;
use alloc::vec::Vec;

use super::{AnyJson, LogOrId, Notes};
use crate::Excerpt;

const DEFAULT_COUNT: u32 = 5;

fn default_count() -> u32 {
    DEFAULT_COUNT
}

macro_rules! tail_arguments {
    ($name:ident) => {
        arguments! {
            pub struct $name {
                /// A log's path, the tasks/<agent id>.output path that a parent is given, an agent
                /// id or a session id.
                #[arg(value_name = "LOG")]
                pub path: LogOrId,
                /// How many entries.
                #[serde(default = "default_count")]
                #[arg(short = 'n', long, alias = "limit", default_value_t = DEFAULT_COUNT)]
                pub count: u32,
                /// Only lines after this one. Pass the highest line seen to get only what is new.
                #[serde(default)]
                #[arg(long, value_name = "LINE", default_value_t = 0, hide_default_value = true)]
                pub after_line: u64,
                /// Pass over damaged lines instead of failing.
                #[serde(default)]
                #[arg(long)]
                pub skip_malformed: bool,
                /// Cut each string to this many characters.
                #[arg(long, value_name = "CHARS")]
                pub max_chars: Option<u32>,
            }
        }
    };
}

tail_arguments!(LastStatus);
tail_arguments!(LastTools);

arguments! {
    pub struct ReadLine {
        /// A log's path, a tasks/<agent id>.output path, an agent id or a session id.
        #[arg(value_name = "LOG")]
        pub path: LogOrId,
        /// The line's number, from 1.
        pub line: u64,
        /// Only this block of it, from 0.
        #[arg(long)]
        pub part: Option<u32>,
        /// How many characters to pass over.
        #[arg(long, value_name = "CHARS")]
        pub offset: Option<u64>,
        /// How many characters to return. Default 20000.
        #[arg(long, value_name = "CHARS")]
        pub max_chars: Option<u32>,
    }
}

pub type StatusReply = TailReply<StatusEntry>;
pub type ToolsReply = TailReply<ToolsEntry>;

records! {
    pub struct TailReply<Entry> {
        /// Oldest first.
        pub entries: Vec<Entry>,
        /// The file's last complete line.
        pub last_line: u64,
        /// The damaged lines that were passed over.
        pub skipped_lines: Option<Vec<u64>>,
        pub notes: Notes,
    }

    /// An assistant line that holds text.
    pub struct StatusEntry {
        pub line: u64,
        /// As the log wrote it.
        pub timestamp: Option<String>,
        pub texts: Vec<Excerpt>,
        /// Set when a text was cut.
        pub truncated: Option<bool>,
    }

    /// An assistant line that holds tool calls.
    pub struct ToolsEntry {
        pub line: u64,
        /// As the log wrote it.
        pub timestamp: Option<String>,
        pub tools: Vec<ToolCall>,
        /// Set when a string of an input was cut.
        pub truncated: Option<bool>,
    }

    pub struct ToolCall {
        pub name: String,
        pub input: AnyJson,
    }

    pub struct LineReply {
        pub line: u64,
        /// `prompt`, `text`, `thinking`, `tool_call`, `tool_result`, `system` or `other`.
        pub kind: TextKind,
        pub text: Excerpt,
        /// The offset of the rest, when there is more.
        pub next_offset: Option<u64>,
        pub notes: Notes,
    }
}

names! {
    /// Whose words a piece of a log is.
    pub enum TextKind {
        Prompt = "prompt",
        Text = "text",
        Thinking = "thinking",
        ToolCall = "tool_call",
        ToolResult = "tool_result",
        /// The client added it.
        System = "system",
        /// The place where the context window was compacted.
        Compaction = "compaction",
        /// The line holds nothing to read.
        Other = "other",
    }
}
