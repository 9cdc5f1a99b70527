//! Writing to the terminal, and ending the program.

use std::io::{self, Write};
use std::process::ExitCode;

use super::marks::Marks;
use super::show::text::harmless_line;
use crate::api::escaped_for_a_terminal;

/// Why a command ends early.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error(transparent)]
    Error(#[from] crate::Error),
    #[error("internal: {0}")]
    Io(#[from] io::Error),
    /// The command has printed the cause itself.
    #[error("see above")]
    Shown,
}

impl Stop {
    pub fn report(self, marks: &Marks) -> ExitCode {
        match self {
            // `head` has seen enough.
            Self::Io(error) if is_closed_pipe(&error) => return ExitCode::SUCCESS,
            Self::Shown => {}
            stop => {
                _ = writeln!(io::stderr(), "{}", harmless_line(&marks.apply(&stop.to_string())))
            }
        }
        ExitCode::FAILURE
    }
}

fn is_closed_pipe(error: &io::Error) -> bool {
    // Windows has three codes for it, and Rust gives a kind to the other two.
    const PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || (cfg!(windows) && error.raw_os_error() == Some(PIPE_NOT_CONNECTED))
}

/// Styles are dropped unless standard output is a terminal that wants them.
pub fn print(text: &str) -> Result<(), Stop> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}

pub fn print_json(json: &str) -> Result<(), Stop> {
    Ok(writeln!(io::stdout().lock(), "{}", escaped_for_a_terminal(json))?)
}

/// Runs a command that goes on until nobody reads its output.
///
/// Its next line may be hours away, and a pipeline would not end before that one failed.
pub async fn while_read(command: impl Future<Output = Result<(), Stop>>) -> Result<(), Stop> {
    tokio::select! {
        biased;
        outcome = command => outcome,
        Ok(()) = reader_leaves() => Ok(()),
    }
}

/// It fails for what cannot be watched, such as a file.
#[cfg(unix)]
async fn reader_leaves() -> io::Result<()> {
    use std::os::fd::AsFd;
    // Nothing is written through this copy, so it may stay a blocking one.
    let copy = io::stdout().as_fd().try_clone_to_owned()?;
    let out = tokio::net::unix::pipe::Sender::from_owned_fd_unchecked(copy)?;
    while !out.ready(tokio::io::Interest::WRITABLE).await?.is_write_closed() {
        // This forgets that there is room, so that the next turn waits for news.
        _ = out.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
    }
    Ok(())
}

#[cfg(not(unix))]
async fn reader_leaves() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn warn(message: &str) {
    _ = writeln!(io::stderr(), "subwatch: {}", harmless_line(message));
}
