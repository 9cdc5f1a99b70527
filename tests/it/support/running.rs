//! A command that goes on, and whose lines a test reads as they come.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use super::server::PATIENCE;
use crate::http::client::eventually;

pub struct Running {
    process: Child,
    lines: Receiver<String>,
    warnings: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let command = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let lines = lines_of(process.stdout.take().unwrap());
        let warnings = lines_of(process.stderr.take().unwrap());
        Self { process, lines, warnings }
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).expect("a line on standard output")
    }

    #[track_caller]
    pub fn warning(&self) -> String {
        self.warnings.recv_timeout(PATIENCE).expect("a line on standard error")
    }

    /// Waits for its end, and gives its exit status with the lines that were not yet read.
    #[track_caller]
    pub fn end(mut self) -> (i32, String) {
        eventually("the command ends", || self.process.try_wait().unwrap().is_some());
        let mut rest = String::new();
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => rest += &format!("{line}\n"),
                Err(RecvTimeoutError::Timeout) => panic!("its output stays open"),
                Err(RecvTimeoutError::Disconnected) => {
                    return (self.process.wait().unwrap().code().unwrap(), rest);
                }
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    let lines = BufReader::new(stream).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    receiver
}
