//! Hands the guest the recorded sessions that a report needs, and keeps a broken store from failing other reports.

use super::Call;
use crate::types::{CostReply, InspectOptions, RecordedSession, SessionsReply, ToolMetricsReply};
use crate::{ErrorKind, Logs, Result};

/// A reply about many sessions.
pub trait Overview: Send + 'static {
    fn notes(&mut self) -> &mut Vec<String>;
}

impl Overview for SessionsReply {
    fn notes(&mut self) -> &mut Vec<String> {
        &mut self.notes
    }
}

impl Overview for ToolMetricsReply {
    fn notes(&mut self) -> &mut Vec<String> {
        &mut self.notes
    }
}

impl Overview for CostReply {
    fn notes(&mut self) -> &mut Vec<String> {
        &mut self.notes
    }
}

/// Which recorded sessions an overview is about.
#[derive(Clone, Copy)]
pub enum Scope {
    Newest(usize),
    /// Those of the last so many seconds, or all.
    Period(Option<f64>),
}

/// Reports on the logs and the caller's recorded sessions together.
pub async fn overview<T: Overview>(
    call: &Call,
    scope: Scope,
    options: InspectOptions,
    ask: impl FnOnce(Logs, Option<&InspectOptions>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let summaries = call.read_store(move |store, user| match scope {
        Scope::Newest(limit) => store.summaries(user, f64::INFINITY, limit),
        Scope::Period(seconds) => {
            store.summaries(user, seconds.unwrap_or(f64::INFINITY), usize::MAX)
        }
    });
    let (recorded, note) = match summaries.await {
        Ok(summaries) => (Some(summaries), None),
        Err(error) if error.kind() == ErrorKind::Storage && call.reads_logs => {
            (None, Some(format!("Recorded sessions are left out: {}", error.message())))
        }
        Err(error) => return Err(error),
    };
    let mut reply =
        call.report(move |logs| ask(logs, Some(&InspectOptions { recorded, ..options }))).await?;
    reply.notes().extend(note);
    Ok(reply)
}

/// Reports on the one session that `name` stands for, recorded or not.
pub async fn one<T: Send + 'static>(
    call: &Call,
    name: String,
    options: InspectOptions,
    ask: impl FnOnce(Logs, &str, Option<&InspectOptions>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let unreadable = match find(call, &name).await {
        Ok(Some(session)) => {
            let id = session.session_id.clone();
            let options = InspectOptions { recorded: Some(vec![session]), ..options };
            return call.report(move |logs| ask(logs, &id, Some(&options))).await;
        }
        Ok(None) if !call.reads_logs => {
            return Err(ErrorKind::Forbidden.because(
                "none of your recorded sessions has that id, and only the owner may read transcripts. List the recent sessions.",
            ));
        }
        Ok(None) => None,
        Err(error) if error.kind() == ErrorKind::Storage && call.reads_logs => Some(error),
        Err(error) => return Err(error),
    };
    match (call.query(move |logs| ask(logs, &name, Some(&options))).await, unreadable) {
        (Err(error), Some(unreadable)) if error.kind() == ErrorKind::NotFound => {
            Err(ErrorKind::Storage.because(format!(
                "no log has that id, and recorded sessions cannot be read: {}",
                unreadable.message()
            )))
        }
        (reply, _) => reply,
    }
}

/// As [`one`] if a session is named, else as [`overview`] of the last `period_seconds` or of all time.
pub async fn one_or_all<T: Overview>(
    call: &Call,
    name: Option<String>,
    period_seconds: Option<f64>,
    options: InspectOptions,
    ask: impl FnOnce(Logs, Option<&str>, Option<&InspectOptions>) -> Result<T> + Send + 'static,
) -> Result<T> {
    match name {
        Some(name) => {
            one(call, name, options, |logs, id, options| ask(logs, Some(id), options)).await
        }
        None => {
            overview(call, Scope::Period(period_seconds), options, |logs, options| {
                ask(logs, None, options)
            })
            .await
        }
    }
}

async fn find(call: &Call, name: &str) -> Result<Option<RecordedSession>> {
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
        ids.extend((!ids.contains(&logged)).then_some(logged));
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
async fn logged_session(call: &Call, name: &str) -> Result<Option<String>> {
    let name = name.to_owned();
    match call.report(move |logs| logs.session_metrics(&name, None)).await {
        Ok(metrics) => Ok(Some(metrics.session.session_id)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
