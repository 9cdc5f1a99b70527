//! The agents that need attention now. `subwatch watch` tells of each once.

use super::live_sessions;
use crate::api::{Alert, Alerts, AlertsReply, DEFAULT_LIVE_SECONDS, LogOrId};
use crate::prelude::*;
use crate::query::supervise::states::clock;
use crate::query::{Answer, QueryContext};
use crate::session::session_named;
use crate::state::{self, Judged};
use crate::transcript::Detail;

impl Answer for Alerts {
    fn answer(self, context: &mut QueryContext) -> Result<AlertsReply> {
        let clock = clock(context, self.stall_seconds)?;
        let sessions = match &self.session_id {
            Some(LogOrId(name)) => {
                let session = session_named(&mut context.reader, name, Detail::Activity)?;
                vec![session]
            }
            None => {
                live_sessions(context, clock.now.minus_millis(DEFAULT_LIVE_SECONDS as u64 * 1000))
            }
        };
        let mut alerts = Vec::new();
        for session in &sessions {
            let mut agents = state::judge(session, &context.live, clock);
            agents.retain(Judged::needs_attention);
            alerts.extend(agents.iter().map(|agent| Alert {
                session_id: session.id.clone(),
                agent_id: agent.id().to_owned(),
                state: agent.rule.state(),
                reason: agent.rule.reason(),
                evidence: agent.evidence(),
                summary: agent.summary(),
            }));
        }
        Ok(AlertsReply { alerts, notes: context.take_notes() })
    }
}
