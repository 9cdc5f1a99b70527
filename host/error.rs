//! The one error type, from the sandbox out to every protocol.

/// A result with subwatch's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer. It prints as the kind, a colon, the cause, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", kind.name())]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is unknown, missing or has a wrong value.
    InvalidArgument,
    /// No such log, line, agent or session.
    NotFound,
    /// The path lies in no root, whether or not it exists.
    OutsideRoots,
    /// The path names a folder, a FIFO, a device or a file that has no lines.
    NotALog,
    /// A line is not JSON.
    MalformedLine,
    /// A line, a request or a reply passes a limit.
    TooLarge,
    /// The query ran out of time, or was cancelled.
    Timeout,
    /// The caller may not do this.
    Forbidden,
    /// The store could not be read or written.
    Storage,
    /// A fault of subwatch or of the system under it.
    Internal,
}

impl ErrorKind {
    /// The kind as replies spell it, such as `not-found`.
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid-argument",
            Self::NotFound => "not-found",
            Self::OutsideRoots => "outside-roots",
            Self::NotALog => "not-a-log",
            Self::MalformedLine => "malformed-line",
            Self::TooLarge => "too-large",
            Self::Timeout => "timeout",
            Self::Forbidden => "forbidden",
            Self::Storage => "storage",
            Self::Internal => "internal",
        }
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}

impl Error {
    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, and what to do about it.
    pub fn message(&self) -> &str {
        &self.message
    }
}
