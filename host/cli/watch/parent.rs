//! The client that started this process, and the session that it is in now.

use crate::api::{ProcessState, Sighting};
use crate::{ErrorKind, Result, clients, live};

pub struct Parent {
    /// The client's process, or else the one that started this one.
    pid: Option<u32>,
    session: Option<String>,
}

impl Parent {
    pub fn find() -> Result<Self> {
        let ancestors = live::ancestors();
        let sightings = live::sightings();
        // A sandbox may hide the process that the variable names.
        let by_variable = clients::pid_in_environment().filter(|pid| live::is_alive(*pid));
        // The nearest one counts, since a client that another has started inherits the variable.
        let is_client = |pid: &u32| {
            by_variable == Some(*pid) || sightings.iter().any(|sighting| is_of(sighting, *pid))
        };
        let client = ancestors.iter().copied().find(is_client).or(by_variable);
        if client.is_none() && clients::session_in_environment().is_none() {
            let cause = "no agent's client started this command. Name a SESSION, or pass --all.";
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        Ok(Self { pid: client.or(ancestors.first().copied()), session: None })
    }

    pub fn has_ended(&self) -> bool {
        self.pid.is_some_and(|pid| !live::is_alive(pid))
    }

    /// Its session, if that is not the one it had when last asked.
    ///
    /// The environment goes out of date when a person clears the session, and a process record does
    /// not. A process that holds several threads does not say which one is asking.
    pub fn new_session(&mut self) -> Option<String> {
        let mut sightings = live::sightings();
        sightings.retain(|sighting| self.pid.is_some_and(|pid| is_of(sighting, pid)));
        let session = match &sightings[..] {
            [only] => only.id.clone(),
            _ if self.session.is_some() => return None,
            _ => clients::session_in_environment()?,
        };
        Some(session.clone()).filter(|_| self.session.replace(session.clone()) != Some(session))
    }
}

fn is_of(sighting: &Sighting, pid: u32) -> bool {
    sighting.pid == Some(pid) && sighting.process != ProcessState::Gone
}
