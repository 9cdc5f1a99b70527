//! A tool's reply, as the JSON that every caller gets.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Result};

pub struct Reply(String);

impl Reply {
    /// The guest's own text, which is passed on as it is.
    pub fn from_guest(json: String) -> Self {
        Self(json)
    }

    pub fn of(record: &impl Serialize) -> Result<Self> {
        serde_json::to_string(record).map(Self).map_err(malformed)
    }

    pub fn json(&self) -> &str {
        &self.0
    }

    pub fn into_json(self) -> String {
        self.0
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.0).map_err(malformed)
    }
}

pub(super) fn malformed(error: serde_json::Error) -> Error {
    ErrorKind::Internal.because(format!(
        "a message to or from the log reader is malformed: {error}. This is a fault of subwatch: \
         report it."
    ))
}
