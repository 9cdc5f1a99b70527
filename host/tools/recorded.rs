//! Hands the guest the recorded sessions that a report needs, and keeps a broken store from failing
//! reports on logs.

use super::{Invocation, Reply, wait};
use crate::api::{Context, LogOrId, MetricsReply, Query, RecordedSession, Seconds, SessionMetrics};
use crate::{Error, ErrorKind, Result};

/// Which recorded sessions a report is about, if it names none.
#[derive(Clone, Copy)]
pub enum Selection {
    Newest(usize),
    OfTheLast(Seconds),
    All,
}

pub async fn report<Q: Query>(
    call: &Invocation,
    mut query: Q,
    selection: Selection,
    context: Context,
) -> Result<Reply> {
    match query.subject().cloned() {
        Some(name) => on_one(call, query, &name, context).await,
        None => on_many(call, query, selection, context).await,
    }
}

/// On the session that the query names, or else on the caller's own.
pub async fn on_named_or_own<Q: Query>(call: &Invocation, mut query: Q) -> Result<Reply> {
    match query.subject().cloned() {
        Some(name) => on_one(call, query, &name, call.context()).await,
        None => wait::for_own_session(call, query).await,
    }
}

/// On the logs and the caller's recorded sessions together.
async fn on_many<Q: Query>(
    call: &Invocation,
    query: Q,
    selection: Selection,
    mut context: Context,
) -> Result<Reply> {
    let (seconds, limit) = match selection {
        Selection::Newest(limit) => (f64::INFINITY, limit),
        Selection::OfTheLast(Seconds(seconds)) => (seconds, usize::MAX),
        Selection::All => (f64::INFINITY, usize::MAX),
    };
    match call.read_store(move |store, user| store.summaries(user, seconds, limit)).await {
        Ok(summaries) => context.recorded = summaries,
        Err(error) if leaves_the_logs(call, &error) => {
            context.notes.push(format!("Recorded sessions are left out: {}", error.message()));
        }
        Err(error) => return Err(error),
    }
    call.ask(query, context).await
}

/// On the one session that `name` stands for, recorded or not.
async fn on_one<Q: Query>(
    call: &Invocation,
    mut query: Q,
    name: &str,
    mut context: Context,
) -> Result<Reply> {
    let store_error = match find(call, name).await {
        Ok(Some(session)) => {
            if let Some(subject) = query.subject() {
                subject.clone_from(&session.session_id);
            }
            context.recorded = vec![session];
            return call.ask(query, context).await;
        }
        Ok(None) if !call.reads_logs => {
            return Err(ErrorKind::Forbidden.because(
                "none of your recorded sessions has that id, and only the owner may read \
                 transcripts. Take an id from `get_recent_sessions`.",
            ));
        }
        Ok(None) => None,
        Err(error) if leaves_the_logs(call, &error) => Some(error),
        Err(error) => return Err(error),
    };
    match (call.ask_about_logs(query, context).await, store_error) {
        (Err(error), Some(store_error)) if error.kind() == ErrorKind::NotFound => {
            Err(ErrorKind::Storage.because(format!(
                "no log has that id, and recorded sessions cannot be read: {}",
                store_error.message()
            )))
        }
        (reply, _) => reply,
    }
}

/// Whether the store is broken, and the caller can still be told about the logs.
fn leaves_the_logs(call: &Invocation, error: &Error) -> bool {
    error.kind() == ErrorKind::Storage && call.reads_logs
}

async fn find(call: &Invocation, name: &str) -> Result<Option<RecordedSession>> {
    if name.is_empty() || name.contains(std::path::is_separator) {
        return Ok(None);
    }
    let load = |id: String| call.read_store(move |store, user| store.session(user, &id));
    if let Some(session) = load(name.into()).await? {
        return Ok(Some(session));
    }
    let prefix = name.to_owned();
    let mut ids = call.read_store(move |store, user| store.session_ids(user, &prefix)).await?;
    if !ids.is_empty()
        && let Some(logged) = logged_session(call, name).await?
    {
        // A whole id, of a session or of one of its agents, comes before a prefix.
        if logged == name || !logged.starts_with(name) {
            return Ok(None);
        }
        if !ids.contains(&logged) {
            ids.push(logged);
        }
    }
    match &ids[..] {
        [] => Ok(None),
        [id] => load(id.clone()).await,
        _ => Err(ErrorKind::InvalidArgument.because(format!(
            "{name} is the start of several session ids ({}). Give more of it.",
            ids.join(", ")
        ))),
    }
}

/// The id of the transcript that `name` would find.
async fn logged_session(call: &Invocation, name: &str) -> Result<Option<String>> {
    let query = SessionMetrics { session_id: Some(LogOrId(name.into())), ..Default::default() };
    match call.ask(query, call.context()).await {
        Ok(reply) => Ok(Some(reply.parse::<MetricsReply>()?.session.session_id)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
