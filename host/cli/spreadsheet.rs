//! `--csv`: replies as tables whose cells a spreadsheet never takes as formulas.

use jiff::Timestamp;

use super::output::{self, Stop};
use super::settings::Settings;
use super::show::text::harmless;
use super::terminal::Terminal;
use crate::api::{Arguments, CostReply, Notes, SessionsReply, SideRequest, TokensReply, Usage};
use crate::tools::Tool;

pub struct Sheet<'a> {
    /// With spaces between them.
    titles: String,
    rows: Vec<Vec<String>>,
    notes: &'a Notes,
}

pub trait AsSheet {
    fn sheet(&self) -> Sheet<'_>;
}

/// The notes go to standard error, so that the output is only the table.
pub async fn print<Q>(settings: &Settings, mut query: Q) -> Result<(), Stop>
where
    Q: Arguments + Tool<Reply: AsSheet>,
{
    let reply: Q::Reply = Terminal::new(settings, query.subject())?.ask(query).await?.parse()?;
    let Sheet { titles, rows, notes } = reply.sheet();
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(titles.split(' ')).map_err(std::io::Error::from)?;
    for row in rows {
        writer.write_record(row.iter().map(|cell| inert(cell))).map_err(std::io::Error::from)?;
    }
    let table = writer.into_inner().map_err(|error| error.into_error())?;
    notes.iter().for_each(|note| output::warn(&settings.marks.apply(note)));
    output::print(&String::from_utf8_lossy(&table))
}

/// A spreadsheet that parts cells at `;` or a tab would begin a new one there, whatever the quotes.
fn inert(cell: &str) -> String {
    let mut text = String::new();
    for piece in harmless(cell).replace(['\n', '\t'], " ").split_inclusive(';') {
        let start = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            text.push('\'');
        }
        text.push_str(piece);
    }
    text
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A cost of which nothing is known is an empty cell, and not a 0.
fn cost_and_bound(dollars: f64, lower_bound: Option<bool>) -> [String; 2] {
    let is_unknown = dollars == 0.0 && lower_bound == Some(true);
    [if is_unknown { String::new() } else { dollars.to_string() }, optional(lower_bound)]
}

impl AsSheet for SessionsReply {
    fn sheet(&self) -> Sheet<'_> {
        let rows = self.result.iter().map(|session| {
            let [cost, lower_bound] = cost_and_bound(session.estimated_cost, session.lower_bound);
            vec![
                session.session_id.clone(),
                optional(Timestamp::from_second(session.timestamp as i64).ok()),
                session.source.clone(),
                optional(session.cwd.as_ref()),
                session.model.clone(),
                session.total_tokens.to_string(),
                cost,
                lower_bound,
                optional(session.title.as_ref()),
                session.prompt.to_string(),
            ]
        });
        let titles =
            "session_id last_active source cwd model total_tokens cost lower_bound title prompt";
        Sheet { titles: titles.into(), rows: rows.collect(), notes: &self.notes }
    }
}

const TOKEN_TITLES: &str =
    "input_tokens output_tokens cache_read_input_tokens cache_write_input_tokens";

impl AsSheet for TokensReply {
    fn sheet(&self) -> Sheet<'_> {
        let rows = self.result.iter().map(|turn| {
            vec![
                turn.turn_n.to_string(),
                optional(turn.agent_id.as_ref()),
                optional(turn.line),
                optional(turn.model.as_ref()),
                optional(turn.kind.map(SideRequest::name)),
                turn.input_tokens.to_string(),
                turn.output_tokens.to_string(),
                turn.cache_read_input_tokens.to_string(),
                turn.cache_write_input_tokens.to_string(),
                optional(Some(turn.latency_ms).filter(|millis| *millis > 0.0)),
                optional(turn.estimated_cost),
                optional(turn.lower_bound),
            ]
        });
        let titles =
            format!("turn agent_id line model kind {TOKEN_TITLES} latency_ms cost lower_bound");
        Sheet { titles, rows: rows.collect(), notes: &self.notes }
    }
}

/// It has one split, so that a column adds up to the total.
impl AsSheet for CostReply {
    fn sheet(&self) -> Sheet<'_> {
        let row = |name: &str, cost, lower_bound| {
            [name.to_owned()].into_iter().chain(cost_and_bound(cost, lower_bound)).collect()
        };
        let day_row = |day: &Usage| {
            let tokens = [
                day.input_tokens,
                day.output_tokens,
                day.cache_read_input_tokens,
                day.cache_write_input_tokens,
            ];
            let start: Vec<String> =
                row(&optional(day.day.as_ref()), day.estimated_cost, day.lower_bound);
            [start, tokens.map(|count| count.to_string()).into()].concat()
        };
        let (titles, rows) = if let Some(projects) = &self.by_project {
            let rows = projects.iter().map(|it| row(&it.project, it.cost, it.lower_bound));
            ("project cost lower_bound".into(), rows.collect())
        } else if let Some(months) = &self.by_month {
            let rows = months.iter().map(|it| row(&it.month, it.cost, it.lower_bound));
            ("month cost lower_bound".into(), rows.collect())
        } else {
            let rows = self.by_day.iter().flatten().map(day_row);
            (format!("day cost lower_bound {TOKEN_TITLES}"), rows.collect())
        };
        Sheet { titles, rows, notes: &self.notes }
    }
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn no_part_of_a_cell_begins_as_a_formula_does() {
        for (cell, written) in [
            ("=1+1", "'=1+1"),
            (" \t@SUM(A1)", "'  @SUM(A1)"),
            ("- a list\n- of things", "'- a list - of things"),
            ("fine;=1+1", "fine;'=1+1"),
            ("a = b\u{1b}[2J", "a = b␛[2J"),
        ] {
            assert_eq!(inert(cell), written);
        }
    }
}
