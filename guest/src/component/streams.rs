//! Standard output and standard error.

use core::fmt;

use wasip2::cli::{stderr, stdout};
use wasip2::io::streams::OutputStream;

/// A larger write traps.
const MAX_WRITE: usize = 4096;

pub struct Stream(OutputStream);

impl Stream {
    pub fn standard_output() -> Self {
        Self(stdout::get_stdout())
    }

    pub fn standard_error() -> Self {
        Self(stderr::get_stderr())
    }
}

impl fmt::Write for Stream {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for chunk in text.as_bytes().chunks(MAX_WRITE) {
            self.0.blocking_write_and_flush(chunk).map_err(|_| fmt::Error)?;
        }
        Ok(())
    }
}
