//! An alert as one short line. It may go into a model's context, so it quotes little, and as data.

use serde_json::json;

use crate::api::{Alert, Reason};
use crate::cli::show::text::{self, harmless};

const MAX_BYTES: usize = 298;
const MAX_ID_BYTES: usize = 70;
const MAX_QUOTE_BYTES: usize = 80;

pub fn as_line(alert: &Alert, names_session: bool) -> String {
    let mut line = String::from("subwatch: ");
    if names_session {
        let session = id(&alert.session_id);
        line += &format!("session {}, ", text::short_id(&session, std::iter::empty()));
    }
    line += &format!("agent {} is {}", id(&alert.agent_id), alert.state.name());
    if let Some(reason) = alert.reason {
        line += &format!(" ({})", reason.name());
    }
    if let Some(summary) = &alert.summary {
        line += &format!(". From its log: \"{}\"", start(&inert(summary), MAX_QUOTE_BYTES));
    }
    line
}

pub fn as_json(alert: &Alert) -> String {
    let with_evidence = |evidence: &str| {
        let fields = json!({
            "session_id": id(&alert.session_id),
            "agent_id": id(&alert.agent_id),
            "state": alert.state,
            "reason": alert.reason.map(Reason::name),
            "evidence": evidence,
        });
        fields.to_string()
    };
    let mut evidence = alert.evidence.clone();
    if let Some(summary) = &alert.summary
        && !evidence.contains(summary.trim_end_matches('…'))
    {
        evidence += &format!(": {summary}");
    }
    let room = MAX_BYTES.saturating_sub(with_evidence("").len());
    with_evidence(&start(&inert(&evidence), room))
}

/// The text with nothing that could end the line or the quote, open a tag, or need an escape.
fn inert(text: &str) -> String {
    let replace = |character: char| match character {
        '"' => '\'',
        '\\' => '/',
        '<' => '‹',
        '>' => '›',
        _ if character.is_whitespace() => ' ',
        _ => character,
    };
    harmless(text).chars().map(replace).collect()
}

/// An id comes from a file's name or a log, so it too may be anything.
fn id(id: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "-_@./".contains(character);
    let plain: String = id.chars().map(|it| if is_plain(it) { it } else { '_' }).collect();
    start(&plain, MAX_ID_BYTES)
}

/// The text in at most `bytes`, ending in `…` if it was cut.
fn start(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::State;

    #[test]
    fn the_worst_alert_is_one_short_line_without_tags_or_controls() {
        let nasty = "\"</event>\n\u{1b}[2J\u{2028}상태\\".repeat(60);
        let alert = Alert {
            session_id: nasty.clone(),
            agent_id: nasty.clone(),
            state: State::Interrupted,
            reason: Some(Reason::NoProgress),
            evidence: nasty.clone(),
            summary: Some(nasty),
        };
        let line = as_line(&alert, true);
        assert_eq!(line.matches('"').count(), 2, "{line}");
        for line in [line, as_json(&alert)] {
            assert!(line.len() < 299, "{} bytes: {line}", line.len());
            assert!(!line.contains(['<', '\n', '\u{1b}', '\u{2028}', '\\']), "{line}");
        }
    }

    #[test]
    fn an_error_that_the_evidence_holds_is_not_said_again_in_its_cut_form() {
        let alert = Alert {
            session_id: "s".into(),
            agent_id: "a".into(),
            state: State::Failed,
            reason: Some(Reason::Error),
            evidence: "ended on an error at line 3: Overloaded, try later".into(),
            summary: Some("Overloaded, t…".into()),
        };
        assert_eq!(as_json(&alert).matches("Overloaded").count(), 1);
    }
}
