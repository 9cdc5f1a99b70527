//! `get_cost_estimate`.

use alloc::collections::BTreeMap;

use super::log_costs::LogCosts;
use super::responses::{CountedResponse, UniqueResponses};
use super::tally::{CostBy, CostTally, Sum, rounded};
use super::{Subject, summaries};
use crate::api::{
    CostEstimate, CostReply, CostSplit, MonthCost, ProjectCost, Query, Usage, UtcOffset,
};
use crate::client::LogRef;
use crate::notes::Note;
use crate::path;
use crate::prelude::*;
use crate::query::page::Page;
use crate::query::scan::{self, Part, Scan};
use crate::query::scope::{self, Period, Project, RECORDED_SOURCE, Sources};
use crate::query::{Answer, QueryContext};
use crate::session::{Reader, Session};
use crate::shard::Shard;
use crate::source::Stat;
use crate::time::{self, DAY_MILLIS, Time, span_argument};
use crate::transcript::Detail;
use crate::words::flag;

/// Days since the epoch. Times beyond these are no real ones, and their days would overflow.
const FIRST_DAY: i64 = -1_000_000;
const LAST_DAY: i64 = 10_000_000;

/// Stands for the folder of a recorded session, and for whatever else a log does not give.
const UNKNOWN: &str = "(unknown)";

/// Few responses are encoded in less.
const BYTES_PER_RESPONSE: usize = 28;

impl Answer for CostEstimate {
    fn answer(self, context: &mut QueryContext) -> Result<CostReply> {
        let Some(name) = &self.session_id else { return self.in_one_shard(context) };
        period(&self, context)?;
        let project = Project::of(self.project.as_deref())?;
        let sources = Sources::of(self.client.as_deref())?;
        match Subject::named(context, name, Detail::Activity)? {
            Subject::Transcript(session) => {
                context.recorded.clear();
                let mut responses = UniqueResponses::of_session(&session);
                if project.is_some_and(|it| !it.holds(session.folder.as_deref()))
                    || !sources.hold(session.top().client.map(|client| client.name()))
                {
                    responses = UniqueResponses::default();
                }
                report(context, &self, &responses, Some(&session))
            }
            Subject::Recorded(session) => {
                context.recorded = vec![*session];
                report(context, &self, &UniqueResponses::default(), None)
            }
        }
    }
}

impl Scan for CostEstimate {
    fn read_shard(&self, context: &mut QueryContext, shard: Shard, part: &mut Part) -> Result<()> {
        if self.session_id.is_some() {
            return Err(scan::not_in_shards(Self::NAME));
        }
        // A shard may not be told the time zone, and then a date can begin up to a day too late.
        let slack = if self.since.is_some() { DAY_MILLIS as u64 } else { 0 };
        let since = period(&Self { until: None, ..self.clone() }, context)?.since;
        let since = since.map(|since| since.minus_millis(slack));
        let project = Project::of(self.project.as_deref())?;
        // A wrong name fails before any log is read.
        Sources::of(self.client.as_deref())?;
        let needs_folders = project.is_some() || self.by == Some(CostSplit::Project);
        summaries::read_shard::<LogCosts, _>(context, shard, part, &mut |reader, log, stat| {
            if !may_matter_since(reader, log, stat, since) {
                return None;
            }
            let folder = if needs_folders { scope::folder_of_session(reader, log) } else { None };
            project.is_none_or(|project| project.holds(folder.as_deref())).then_some(folder)
        })
    }

    fn merge(self, context: &mut QueryContext, parts: &[Part]) -> Result<CostReply> {
        let bytes: usize = parts.iter().map(Part::size).sum();
        let sources = Sources::of(self.client.as_deref())?;
        let mut unique = UniqueResponses::with_room_for(bytes / BYTES_PER_RESPONSE);
        for summary in summaries::in_order::<LogCosts, Option<Rc<str>>>(parts)? {
            let (costs, folder) = summary?;
            if !sources.hold(costs.client.as_deref()) {
                continue;
            }
            unique.folders.extend(folder.map(|folder| (costs.session, folder)));
            costs.add_to(&mut unique)?;
        }
        context.reader.note_any_fault();
        unique.lacks_a_log = context.reader.notes.leave_out_work();
        report(context, &self, &unique.with_remainders(), None)
    }
}

fn may_matter_since(reader: &mut Reader, log: &LogRef, stat: Stat, since: Option<Time>) -> bool {
    if reader.may_be_written_since(&log.path, stat, since) {
        return true;
    }
    // The remainder of a session that goes on depends on its old subagents too.
    let Some((session, folder)) = &log.session else { return false };
    let file_name = log.named_by.and_then(|client| client.main_log_name(session));
    let Some(main_log) = file_name.map(|name| path::join(folder, &name)) else { return true };
    match reader.files.stat(&main_log) {
        Ok(stat) => reader.may_be_written_since(&main_log, stat, since),
        // It may lie elsewhere.
        Err(_) => true,
    }
}

fn period(query: &CostEstimate, context: &QueryContext) -> Result<Period> {
    let last_millis = span_argument("period_seconds", query.period_seconds)?;
    let period = Period::of(query.since.as_deref(), query.until.as_deref(), context)?;
    Ok(period.within_last(last_millis, context.reader.now()))
}

/// The sums that a reply is made of.
#[derive(Default)]
struct Sums {
    total: Sum,
    by_model: CostBy,
    by_agent: CostBy,
    by_project: CostBy,
    /// By days since the epoch, in local time.
    by_day: BTreeMap<i64, Sum>,
}

impl Sums {
    fn add(&mut self, model: &str, day: i64, sum: Sum) {
        self.total.add(sum);
        self.by_model.add(model, sum);
        self.by_day.entry(day).or_default().add(sum);
    }
}

/// The cost of `responses` and of the recorded sessions; by agent too, if they are one `session`'s.
fn report(
    context: &mut QueryContext,
    query: &CostEstimate,
    responses: &UniqueResponses,
    session: Option<&Session>,
) -> Result<CostReply> {
    let mut tally = CostTally::default();
    let sums = add_up(context, query, responses, session, &mut tally)?;
    let model_row = |(model, sum): (String, Sum)| Usage { model: Some(model), ..sum.row() };
    let by_model: Vec<_> = sums.by_model.costliest_first().into_iter().map(model_row).collect();
    let by_agent = session.and_then(|session| sums.by_agent.agent_rows(session));
    let has_agents = by_agent.is_some();
    let by_agent = by_agent.unwrap_or_default();
    let (mut by_day, mut by_month, mut by_project) = Default::default();
    match query.by {
        None => by_day = day_rows(sums.by_day),
        Some(CostSplit::Month) => by_month = month_rows(sums.by_day),
        Some(CostSplit::Project) => by_project = project_rows(sums.by_project),
    }

    let notes = &mut context.reader.notes;
    let unpriced_models = tally.caveats(notes);
    let page = Page::new(query.offset, query.limit);
    let page = page.shared_by(&[&by_model, &by_day, &by_agent, &by_month, &by_project]);
    let by_model = page.of(by_model, "models", notes);
    let by_day = page.of(by_day, "days", notes);
    let by_agent = page.of(by_agent, "agents", notes);
    let by_month = page.of(by_month, "months", notes);
    let by_project = page.of(by_project, "projects", notes);
    let next_offset = by_model.next_offset.or(by_day.next_offset).or(by_agent.next_offset);
    Ok(CostReply {
        result: rounded(sums.total.dollars),
        lower_bound: flag(sums.total.is_lower_bound),
        next_offset: next_offset.or(by_month.next_offset).or(by_project.next_offset),
        by_model: by_model.rows,
        by_agent: Some(by_agent.rows).filter(|_| has_agents),
        by_day: Some(by_day.rows).filter(|_| query.by.is_none()),
        by_month: Some(by_month.rows).filter(|_| query.by == Some(CostSplit::Month)),
        by_project: Some(by_project.rows).filter(|_| query.by == Some(CostSplit::Project)),
        unpriced_models,
        notes: context.take_notes(),
    })
}

fn add_up(
    context: &mut QueryContext,
    query: &CostEstimate,
    responses: &UniqueResponses,
    session: Option<&Session>,
    tally: &mut CostTally,
) -> Result<Sums> {
    let period = period(query, context)?;
    let mut prices = context.prices()?;
    let mut sums = Sums { total: tally.begin_since(responses, period.since), ..Sums::default() };
    for CountedResponse { agent, session: key, response } in &responses.all {
        let time = response.time.unwrap_or_default();
        if !period.holds(time) {
            continue;
        }
        let sum = tally.charge(&mut prices, response);
        sums.add(&response.model, local_day(time, &context.utc_offsets), sum);
        if let Some(session) = session {
            sums.by_agent.add(&session.agents[*agent].id, sum);
        }
        if query.by == Some(CostSplit::Project) {
            let of_key = responses.folders.get(key).map(|folder| &**folder);
            let folder = session.and_then(|it| it.folder.as_deref()).or(of_key);
            sums.by_project.add(folder.unwrap_or(UNKNOWN), sum);
        }
    }
    let mut recorded_sessions = 0;
    // A recorded session has no folder, so it is of no project.
    let counts_recorded = query.project.is_none()
        && Sources::of(query.client.as_deref())?.hold(Some(RECORDED_SOURCE));
    for recorded in context.recorded.iter().filter(|_| counts_recorded) {
        let time = Time::from_seconds(recorded.timestamp);
        if period.holds(time) {
            let sum = tally.charge_recorded(&mut prices, recorded);
            sums.add(&recorded.model, local_day(time, &context.utc_offsets), sum);
            sums.by_project.add(UNKNOWN, sum);
            recorded_sessions += 1;
        }
    }
    if recorded_sessions > 0 && query.session_id.is_none() {
        context.note(Note::IncludesRecorded { sessions: recorded_sessions });
    }
    Ok(sums)
}

fn day_rows(by_day: BTreeMap<i64, Sum>) -> Vec<Usage> {
    by_day
        .into_iter()
        .rev()
        .map(|(day, sum)| Usage { day: date_of_day(day), ..sum.row() })
        .collect()
}

fn month_rows(by_day: BTreeMap<i64, Sum>) -> Vec<MonthCost> {
    let mut by_month = BTreeMap::<String, Sum>::new();
    for (day, sum) in by_day {
        let date = date_of_day(day).unwrap_or_default();
        let month = date.rsplit_once('-').map_or(UNKNOWN, |(month, _)| month);
        by_month.entry(month.to_owned()).or_default().add(sum);
    }
    let row = |(month, sum): (String, Sum)| MonthCost {
        month,
        cost: to_a_hundredth_of_a_cent(sum.dollars),
        lower_bound: flag(sum.is_lower_bound),
    };
    by_month.into_iter().rev().map(row).collect()
}

fn project_rows(by_project: CostBy) -> Vec<ProjectCost> {
    let row = |(project, sum): (String, Sum)| ProjectCost {
        project,
        cost: to_a_hundredth_of_a_cent(sum.dollars),
        lower_bound: flag(sum.is_lower_bound),
    };
    by_project.costliest_first().into_iter().map(row).collect()
}

/// Less than that is kept as it is, so that no cost looks like none.
fn to_a_hundredth_of_a_cent(dollars: f64) -> f64 {
    if dollars < 1e-4 { rounded(dollars) } else { (dollars * 1e4 + 0.5) as u64 as f64 / 1e4 }
}

/// Days since the epoch, in local time.
fn local_day(time: Time, offsets: &[UtcOffset]) -> i64 {
    let local = time.0.saturating_add(scope::millis_ahead_of_utc(time, offsets));
    local.div_euclid(DAY_MILLIS).clamp(FIRST_DAY, LAST_DAY)
}

fn date_of_day(day: i64) -> Option<String> {
    time::date(Time(day * DAY_MILLIS))
}
