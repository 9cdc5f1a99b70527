//! `sessions`, `metrics`, `tokens`, `tool-metrics`, `trace` and `cost`.

use serde_json::Value;

use super::text::{self, UNKNOWN, cost, count, duration, tokens};
use super::{ACCENT, BOLD, Screen, Show, Table, dim, optional, plain, span, status_style};
use crate::api::{
    CostReply, MetricsReply, SessionsReply, SideRequest, TokensReply, ToolMetricsReply, TraceReply,
    Usage,
};

impl Show for SessionsReply {
    fn show(&self, screen: &mut Screen) {
        let rows = self.result.iter().map(|session| {
            let all_ids = self.result.iter().map(|other| &*other.session_id);
            let id = text::short_id(&session.session_id, all_ids);
            let project = match &session.cwd {
                Some(folder) => folder.rsplit(['/', '\\']).next().unwrap_or(folder),
                None => &session.source,
            };
            [
                span(id, ACCENT),
                dim(text::minute(session.timestamp)),
                plain(text::fit(project, screen.width.min(120) / 6)),
                dim(text::fit(&session.model, 26)),
                plain(tokens(session.total_tokens, session.lower_bound)),
                plain(cost(session.estimated_cost, session.lower_bound)),
                plain(session.title.as_ref().unwrap_or(&session.prompt)),
            ]
        });
        let titles =
            ["session", "last active", "project", "model", ">tokens", ">cost", "title or prompt"];
        screen.table(
            Table::new(titles, rows).doing_without(&["model", "tokens", "last active"]),
            "No sessions. `subwatch doctor` shows where subwatch looks.",
        );
        screen.notes(&self.notes, self.next_offset);
    }
}

impl Show for MetricsReply {
    fn show(&self, screen: &mut Screen) {
        let Self { session, prompt_metrics: metrics, .. } = self;
        screen.session(&session.session_id, self.chosen_by);
        screen.line([dim(&metrics.prompt)]);
        screen.gap();
        let kinds = [
            (metrics.input_tokens, "input"),
            (metrics.output_tokens, "output"),
            (metrics.cache_read_input_tokens, "cache read"),
            (metrics.cache_write_input_tokens, "cache write"),
        ];
        let kinds = kinds.map(|(tokens, kind)| format!("{} {kind}", count(tokens))).join(", ");
        let total = match metrics.total_tokens {
            0 => tokens(0, metrics.lower_bound),
            total => format!("{} ({kinds})", count(total)),
        };
        for (name, value) in [
            ("cost", cost(metrics.estimated_cost, metrics.lower_bound)),
            ("tokens", total),
            ("tool calls", count(metrics.tool_call_count)),
            ("duration", time_taken(metrics.latency_ms)),
            ("last active", text::minute(session.timestamp)),
            ("model", session.model.clone()),
            ("folder", session.cwd.clone().unwrap_or_default()),
        ] {
            if !value.is_empty() {
                screen.line([dim(format!("{name:<13}")), plain(value)]);
            }
        }
        usage_table(screen, "agent", self.by_agent.as_deref().unwrap_or_default());
        screen.notes(&self.notes, self.next_offset);
    }
}

impl Show for TokensReply {
    fn show(&self, screen: &mut Screen) {
        screen.chosen_session(self.session_id.as_deref(), self.chosen_by);
        let rows = self.result.iter().map(|turn| {
            [
                dim(turn.turn_n),
                optional(turn.agent_id.as_ref()),
                optional(turn.line),
                plain(count(turn.input_tokens)),
                plain(count(turn.output_tokens)),
                plain(count(turn.cache_read_input_tokens)),
                plain(count(turn.cache_write_input_tokens)),
                plain(time_taken(turn.latency_ms)),
                plain(turn.estimated_cost.map_or(UNKNOWN.into(), |it| cost(it, turn.lower_bound))),
                dim(turn.kind.map_or("", SideRequest::name)),
            ]
        });
        let titles = [
            ">turn",
            "agent",
            ">line",
            ">input",
            ">output",
            ">cache read",
            ">cache write",
            ">took",
            ">cost",
            "",
        ];
        let table = Table::new(titles, rows).doing_without(&["took", "line", "turn"]);
        screen.table(table, "No responses.");
        screen.notes(&self.notes, self.next_offset);
    }
}

impl Show for ToolMetricsReply {
    fn show(&self, screen: &mut Screen) {
        let rows = self.result.iter().map(|row| {
            [
                plain(&row.tool_name),
                span(&row.status, status_style(&row.status)),
                plain(count(row.calls)),
                optional(row.total_latency_ms.map(duration)),
                optional(row.max_latency_ms.map(duration)),
            ]
        });
        screen.table(
            Table::new(["tool", "status", ">calls", ">in all", ">longest"], rows),
            "No tool calls.",
        );
        screen.notes(&self.notes, self.next_offset);
    }
}

impl Show for TraceReply {
    fn show(&self, screen: &mut Screen) {
        screen.chosen_session(self.session_id.as_deref(), self.chosen_by);
        let rows = self.result.iter().map(|step| {
            [
                optional(step.agent_id.as_ref()),
                optional(step.line),
                span(&step.status, status_style(&step.status)),
                optional(step.latency_ms.map(duration)),
                span(&step.tool, BOLD),
                plain(arguments(step.args.0.get())),
            ]
        });
        screen.table(
            Table::new(["agent", ">line", "status", ">took", "tool", "arguments"], rows)
                .doing_without(&["took"]),
            "No such calls.",
        );
        screen.notes(&self.notes, self.next_offset);
    }
}

impl Show for CostReply {
    fn show(&self, screen: &mut Screen) {
        let total = cost(self.result, self.lower_bound);
        if total == UNKNOWN {
            screen.line([span("The cost is unknown.", BOLD)]);
        } else {
            screen.line([span(total, BOLD), dim(" at list prices")]);
        }
        usage_table(screen, "model", &self.by_model);
        usage_table(screen, "agent", self.by_agent.as_deref().unwrap_or_default());
        usage_table(screen, "day", self.by_day.as_deref().unwrap_or_default());
        if let Some(months) = self.by_month.as_ref().filter(|rows| !rows.is_empty()) {
            let rows =
                months.iter().map(|it| [plain(&it.month), plain(cost(it.cost, it.lower_bound))]);
            screen.gap();
            screen.table(Table::new(["month", ">cost"], rows), "");
        }
        if let Some(projects) = self.by_project.as_ref().filter(|rows| !rows.is_empty()) {
            let rows = projects
                .iter()
                .map(|it| [plain(cost(it.cost, it.lower_bound)), plain(&it.project)]);
            screen.gap();
            screen.table(Table::new([">cost", "project"], rows).ending_on_paths(), "");
        }
        screen.notes(&self.notes, self.next_offset);
    }
}

fn usage_table(screen: &mut Screen, title: &'static str, rows: &[Usage]) {
    if rows.is_empty() {
        return;
    }
    let rows = rows.iter().map(|row| {
        let name = row.agent_id.as_ref().or(row.model.as_ref()).or(row.day.as_ref());
        [
            optional(name),
            plain(cost(row.estimated_cost, row.lower_bound)),
            plain(count(row.input_tokens)),
            plain(count(row.output_tokens)),
            plain(count(row.cache_read_input_tokens)),
            plain(count(row.cache_write_input_tokens)),
            dim(row.description.as_deref().unwrap_or_default()),
        ]
    });
    screen.gap();
    screen.table(
        Table::new([title, ">cost", ">input", ">output", ">cache read", ">cache write", ""], rows)
            .doing_without(&["cache write", "cache read"]),
        "",
    );
}

/// The first value as it is, since it tends to be the command or the path; the others by name.
fn arguments(json: &str) -> String {
    let Ok(Value::Object(arguments)) = serde_json::from_str(json) else { return json.to_owned() };
    let mut words = Vec::new();
    for (name, value) in arguments {
        match value {
            Value::String(text) if words.is_empty() => words.push(text),
            _ => words.push(format!("{name}={value}")),
        }
    }
    words.join("  ")
}

/// A log that has no times gives 0.
fn time_taken(millis: f64) -> String {
    if millis > 0.0 { duration(millis) } else { UNKNOWN.into() }
}
