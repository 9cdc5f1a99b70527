//! The tools that use the store: recording a session, and the journal.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Group, Invocation, Reply, Tool};
use crate::store::journal::{Entry, EntryFilter, Journal, ListReply, WriteReply};
use crate::{LoopResult, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordSession {
    /// What the loop was asked.
    pub prompt: String,
    /// As its API names it.
    pub model_id: String,
    /// Its calls, responses and totals.
    pub loop_result: LoopResult,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RecordReply {
    /// The new session's id.
    pub result: String,
}

impl Tool for RecordSession {
    const NAME: &str = "record_session";
    const TITLE: &str = "Record an agent loop's run";
    const GROUP: Group = Group::Store;
    const DESCRIPTION: &str = "Stores one finished run of your own agent loop and returns its \
        session id, for the metrics, cost, trace and timeline tools. Claude Code and Codex \
        sessions need no recording.";
    const READ_ONLY: bool = false;
    type Reply = RecordReply;

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let Self { prompt, model_id, loop_result } = self;
        let id = call.write_store(move |store, user| {
            store.record_session(user, &prompt, &model_id, loop_result)
        });
        Reply::of(&RecordReply { result: id.await? })
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct JournalWrite {
    /// Which journal, such as a project or a customer.
    #[arg(value_name = "ACCOUNT")]
    pub account_id: String,
    /// What was done, in at most 8192 bytes.
    pub body: String,
    /// A stable key for what it was done to, such as task:ENG-123.
    #[arg(short, long)]
    pub subject: Option<String>,
    /// Short labels, such as reminder.
    #[arg(short, long = "tag", alias = "tags", value_name = "TAG", value_delimiter = ',')]
    pub tags: Option<Vec<String>>,
    /// Write only if no entry has this subject.
    #[serde(default)]
    #[arg(long, requires = "subject")]
    pub unless_exists: bool,
}

impl Tool for JournalWrite {
    const NAME: &str = "agent_log_write";
    const TITLE: &str = "Note what was done";
    const GROUP: Group = Group::Store;
    const DESCRIPTION: &str = "Appends to a journal that later sessions read. Call it right after \
        an action that must not be repeated, such as a message sent. To claim a job first, set \
        unless_exists: only one agent gets created: true.";
    const READ_ONLY: bool = false;
    type Reply = WriteReply;

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let Self { account_id: account, body, subject, tags, unless_exists } = self;
        let written = call.write_store(move |store, user| {
            let entry = Entry::new(body, subject, tags.unwrap_or_default());
            store.write_entry(&Journal { user: user.into(), account }, entry, unless_exists)
        });
        Reply::of(&written.await?)
    }
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct JournalList {
    /// Which journal.
    #[arg(value_name = "ACCOUNT")]
    pub account_id: String,
    /// Only this exact subject, such as task:ENG-123.
    #[arg(short, long)]
    pub subject: Option<String>,
    /// Only entries with any of these tags.
    #[arg(short, long = "tag", alias = "tags", value_name = "TAG", value_delimiter = ',')]
    pub tags: Option<Vec<String>>,
    /// Only from this RFC 3339 time on.
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// The most entries to return. Default 50.
    #[arg(short = 'n', long)]
    pub limit: Option<u32>,
    /// The next_cursor of the page before.
    #[arg(long)]
    pub cursor: Option<String>,
}

impl Tool for JournalList {
    const NAME: &str = "agent_log_list";
    const TITLE: &str = "What was already done";
    const GROUP: Group = Group::Store;
    const DESCRIPTION: &str = "What agent_log_write has noted, newest first. Read-only. Call it \
        before acting, with the subject, so as not to repeat what an earlier session did.";
    type Reply = ListReply;

    async fn run(self, call: &Invocation) -> Result<Reply> {
        let Self { account_id: account, subject, tags, since, limit, cursor } = self;
        let query = EntryFilter { subject, tags: tags.unwrap_or_default(), since, limit, cursor };
        let listed = call.read_store(move |store, user| {
            store.list_entries(&Journal { user: user.into(), account }, &query)
        });
        Reply::of(&listed.await?)
    }
}
