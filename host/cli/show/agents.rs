//! `agents`: the tree.

use std::collections::{HashMap, HashSet};

use super::{BAD, BOLD, DIM, Screen, Show, dim, plain, span, state_style, text};
use crate::api::{AgentState, Reason, StatesReply};

/// An agent, with the lines of the tree to its left.
struct TreeRow<'a> {
    agent: &'a AgentState,
    /// What stands before its own first line.
    branch: String,
    /// What stands before every line below it, its subagents' too.
    trunk: String,
}

impl Show for StatesReply {
    fn show(&self, screen: &mut Screen) {
        screen.session(&self.session_id, self.chosen_by);
        screen.gap();
        show_tree(screen, &self.agents);
        if self.agents.is_empty() {
            screen.line([dim("No agent has changed.")]);
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

/// It keeps a stack and does not recurse, since a log decides how deep the tree is.
fn show_tree(screen: &mut Screen, agents: &[AgentState]) {
    let listed_ids: HashSet<&str> = agents.iter().map(|agent| &*agent.agent_id).collect();
    let mut children_by_parent = HashMap::<&str, Vec<&AgentState>>::new();
    let mut stack = Vec::new();
    // Going backwards leaves the first agent on top of the stack, and each last child in front.
    for agent in agents.iter().rev() {
        match agent.parent.as_deref() {
            Some(parent) if listed_ids.contains(parent) => {
                children_by_parent.entry(parent).or_default().push(agent);
            }
            _ => stack.push(TreeRow { agent, branch: String::new(), trunk: String::new() }),
        }
    }
    while let Some(TreeRow { agent, branch, trunk }) = stack.pop() {
        let children = children_by_parent.remove(&*agent.agent_id).unwrap_or_default();
        let line_to_children = if children.is_empty() { "  " } else { "│ " };
        show_agent(screen, agent, &branch, &format!("{trunk}{line_to_children}"));
        for (place, child) in children.into_iter().enumerate() {
            let is_last_child = place == 0;
            stack.push(TreeRow {
                agent: child,
                branch: trunk.clone() + if is_last_child { "└─" } else { "├─" },
                trunk: trunk.clone() + if is_last_child { "  " } else { "│ " },
            });
        }
    }
}

pub(super) fn show_agent(screen: &mut Screen, agent: &AgentState, branch: &str, trunk: &str) {
    let bold_state = state_style(agent.state).bold();
    let mut headline = vec![
        dim(branch),
        span(format!("● {:<8} ", agent.state.name()), bold_state),
        span(&agent.agent_id, BOLD),
    ];
    if let Some(description) = &agent.description {
        headline.push(plain(format!("  {description}")));
    }
    let idle = text::age(agent.idle_seconds);
    let calls = text::counted(agent.calls.into(), "call");
    headline.push(dim(format!("  idle {idle}, {calls}")));
    if agent.errors > 0 {
        headline.push(span(format!(", {} failed", agent.errors), BAD));
    }
    if let Some(percent) = agent.context_pct {
        headline.push(dim(format!(", {percent}% full")));
    }
    if let Some(dollars) = agent.cost {
        headline.push(dim(format!(", {}", text::cost(dollars, agent.lower_bound))));
    }
    screen.line(headline);

    let mut evidence = vec![dim(trunk)];
    // The evidence of some reasons starts with the same word.
    let adds_something =
        |reason: &Reason| !matches!(reason, Reason::Silent | Reason::Error | Reason::Retrying);
    if let Some(reason) = agent.reason.filter(adds_something) {
        let style = if agent.attention == Some(true) { bold_state } else { DIM };
        evidence.push(span(format!("{}: ", reason.name()), style));
    }
    evidence.push(plain(&agent.evidence));
    if let Some(call) = &agent.pending {
        evidence.push(plain(format!(": {}", call.summary)));
    }
    screen.line(evidence);

    if let Some(words) = &agent.last_text {
        screen.line([dim(trunk), dim(format!("“{words}”"))]);
    }
}
