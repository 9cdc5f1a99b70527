//! Short ways to ask about [`SESSION`], for tests whose point is the log and not the question.

use serde_json::{Value, json};

use super::{AnyLog, ClaudeLog, CodexLog, SESSION, ask, column, columns, files, merge};
use crate::in_memory::InMemory;
use crate::prelude::*;

pub trait Replies {
    fn files(&self) -> InMemory;

    fn session(&self) -> String {
        SESSION.to_owned()
    }

    /// `arguments` may name another session.
    #[track_caller]
    fn reply_with(&self, tool: &str, arguments: Value) -> Value {
        let mut all = json!({"session_id": self.session()});
        merge(&mut all, arguments);
        ask(&self.files(), tool, all)
    }

    #[track_caller]
    fn reply(&self, tool: &str) -> Value {
        self.reply_with(tool, json!({}))
    }

    /// The agent's row among the states.
    #[track_caller]
    fn row_of(&self, agent: &str) -> Value {
        let reply = self.reply("get_agent_states");
        let row = reply["agents"].as_array().unwrap().iter().find(|row| row["agent_id"] == agent);
        row.unwrap_or_else(|| panic!("{agent} is not in {reply}")).clone()
    }

    /// Such as `finished`, `waiting timer` or `failed error attention`.
    #[track_caller]
    fn state_of(&self, agent: &str) -> String {
        let row = self.row_of(agent);
        let attention = row.get("attention").map(|flag| {
            assert_eq!(flag, true, "a flag that is not set is left out");
            "attention"
        });
        let words = [row["state"].as_str(), row["reason"].as_str(), attention];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn state(&self) -> String {
        self.state_of("main")
    }

    #[track_caller]
    fn assert_evidence(&self, agent: &str, words: &str) {
        let evidence = self.row_of(agent)["evidence"].to_string();
        assert!(evidence.contains(words), "{evidence} lacks {words}");
    }

    /// The ids of the agents that are listed, sorted.
    fn agents(&self) -> Value {
        let mut ids = column(&self.reply("get_agent_states")["agents"], "agent_id");
        ids.as_array_mut().unwrap().sort_by_key(Value::to_string);
        ids
    }

    /// The status of each call.
    fn statuses(&self) -> Value {
        column(&self.reply("get_agent_trace")["result"], "status")
    }

    /// The named fields of each failure.
    fn failures(&self, fields: &[&str]) -> Value {
        columns(&self.reply("get_problems")["failures"], fields)
    }

    /// The summary and the count of each loop.
    fn loops(&self) -> Value {
        columns(&self.reply("get_problems")["loops"], &["summary", "count"])
    }

    /// The summary and the seconds of each slow call, and whether it is pending.
    fn slow_calls(&self) -> Value {
        columns(&self.reply("get_problems")["slow"], &["summary", "seconds", "pending"])
    }

    fn changed_files(&self) -> Value {
        column(&self.reply("get_changed_files")["files"], "path")
    }

    /// The agent, the line and the kind of each match of a default search.
    fn matches(&self, query: &str) -> Value {
        let reply = self.reply_with("search_logs", json!({"query": query}));
        columns(&reply["matches"], &["agent_id", "line", "kind"])
    }

    fn dollars(&self) -> f64 {
        self.reply("get_cost_estimate")["result"].as_f64().unwrap()
    }

    /// The input and the output tokens of the session.
    fn tokens(&self) -> Value {
        let metrics = &self.reply("get_session_metrics")["prompt_metrics"];
        json!([metrics["input_tokens"], metrics["output_tokens"]])
    }
}

impl Replies for InMemory {
    fn files(&self) -> InMemory {
        self.clone()
    }
}

impl Replies for ClaudeLog {
    fn files(&self) -> InMemory {
        files(&[self])
    }
}

impl Replies for CodexLog {
    fn files(&self) -> InMemory {
        files(&[self])
    }
}

impl Replies for AnyLog {
    fn files(&self) -> InMemory {
        files(&[self])
    }

    fn session(&self) -> String {
        self.log.path()
    }
}
