//! `agents`: the tree.

use std::collections::{HashMap, HashSet};

use super::{BAD, BOLD, Screen, Show, dim, plain, span, state_style, text};
use crate::api::{AgentState, StatesReply};

impl Show for StatesReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        screen.gap();
        let listed: HashSet<&str> = self.agents.iter().map(|agent| &*agent.agent_id).collect();
        let mut children = HashMap::<Option<&str>, Vec<&AgentState>>::new();
        for agent in &self.agents {
            children
                .entry(agent.parent.as_deref().filter(|parent| listed.contains(parent)))
                .or_default()
                .push(agent);
        }
        // Each with what leads to its own line, and what leads to the lines under it.
        let tops = children.remove(&None).unwrap_or_default().into_iter().rev();
        let mut pending: Vec<_> = tops.map(|agent| (agent, String::new(), String::new())).collect();
        while let Some((agent, branch, trunk)) = pending.pop() {
            let own = children.remove(&Some(&agent.agent_id)).unwrap_or_default();
            show_agent(
                screen,
                agent,
                &branch,
                &format!("{trunk}{}", if own.is_empty() { "  " } else { "│ " }),
            );
            pending.extend(own.into_iter().rev().enumerate().map(|(from_last, child)| {
                let (twig, stem) =
                    if from_last == 0 { ("└─", "  ") } else { ("├─", "│ ") };
                (child, format!("{trunk}{twig}"), format!("{trunk}{stem}"))
            }));
        }
        if self.agents.is_empty() {
            screen.line([dim("No agent has changed.")]);
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

fn show_agent(screen: &mut Screen, agent: &AgentState, branch: &str, trunk: &str) {
    let style = state_style(agent.state);
    let errors =
        if agent.errors > 0 { format!(", {} failed", agent.errors) } else { String::new() };
    screen.line([
        dim(branch),
        span(format!("● {:<8} ", agent.state.name()), style.bold()),
        span(&agent.agent_id, BOLD),
        plain(
            agent
                .description
                .as_ref()
                .map_or(String::new(), |description| format!("  {description}")),
        ),
        dim(format!(
            "  idle {}, {}",
            text::age(agent.idle_seconds),
            text::counted(agent.calls.into(), "call")
        )),
        span(errors, BAD),
    ]);
    let pending =
        agent.pending.as_ref().map_or(String::new(), |call| format!(": {}", call.summary));
    let reason = agent.reason.map_or(String::new(), |reason| format!("{}: ", reason.name()));
    let reason = if agent.attention.is_some() { span(reason, style.bold()) } else { dim(reason) };
    screen.line([dim(trunk), reason, plain(&agent.evidence), plain(pending)]);
    if let Some(words) = &agent.last_text {
        screen.line([dim(trunk), dim(format!("“{words}”"))]);
    }
}
