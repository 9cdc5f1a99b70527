//! The names under which a model may be listed.

use crate::prelude::*;

/// The id itself, then without a variant, a route, a provider, a revision and a date in turn.
pub fn from_specific_to_plain(id: &str) -> Vec<String> {
    let steps: [fn(&str) -> Option<&str>; 6] = [
        |id| Some(id.split_once('[')?.0),
        |id| Some(id.rsplit_once('/')?.1),
        |id| Some(id.split_once("anthropic.").or(id.split_once("openai."))?.1),
        without_revision,
        |id| id.strip_suffix("-latest").or(id.strip_suffix("-default")),
        without_date,
    ];
    // Vertex AI writes `@` before the date.
    let mut names = vec![id.trim().to_ascii_lowercase().replace('@', "-")];
    // Copilot writes Claude's versions with a dot.
    if names[0].contains("claude-") {
        names.push(without_dots_in_numbers(&names[0]));
    }
    for step in steps {
        names.extend(names.last().and_then(|name| step(name)).map(str::to_owned));
    }
    let revised = names.last().and_then(|name| without_revision(name)).map(str::to_owned);
    names.extend(revised);
    names
}

fn without_dots_in_numbers(id: &str) -> String {
    let is_digit = |at: usize| id.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_in_number = |at: usize| is_digit(at.wrapping_sub(1)) && is_digit(at + 1);
    id.char_indices().map(|(at, it)| if it == '.' && is_in_number(at) { '-' } else { it }).collect()
}

/// Without `-v2` or `-v1:0`.
fn without_revision(id: &str) -> Option<&str> {
    id.rsplit_once("-v").filter(|(_, revision)| is_numeric(revision, ":")).map(|(model, _)| model)
}

/// Without `-20250514` or `-2025-05-14`.
fn without_date(id: &str) -> Option<&str> {
    ["-YYYYMMDD", "-YYYY-MM-DD"].into_iter().find_map(|shape| {
        let (model, date) = id.split_at_checked(id.len().checked_sub(shape.len())?)?;
        (date.starts_with("-20")
            && is_numeric(date, "-")
            && date.matches('-').count() == shape.matches('-').count())
        .then_some(model)
    })
}

fn is_numeric(text: &str, separators: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || separators.contains(c))
}

#[cfg(test)]
mod tests {
    use super::from_specific_to_plain;

    #[test]
    fn every_spelling_ends_at_the_plain_name() {
        for (id, plain) in [
            ("claude-opus-4-1-20250805", "claude-opus-4-1"),
            ("claude-opus-4-7[1m]", "claude-opus-4-7"),
            ("us.anthropic.claude-sonnet-4-20250514-v1:0", "claude-sonnet-4"),
            (
                "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1",
                "claude-opus-4-6",
            ),
            ("vertex_ai/claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet"),
            ("openai/GPT-5.4-2026-03-05", "gpt-5.4"),
            ("claude-haiku-4.5", "claude-haiku-4-5"),
            ("gpt-5.4-mini", "gpt-5.4-mini"),
        ] {
            assert_eq!(from_specific_to_plain(id).last().unwrap(), plain);
        }
    }
}
