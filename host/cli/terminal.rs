//! Running tools for a person at a terminal.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::output::{self, Stop};
use super::settings::Settings;
use super::show::{Screen, Show};
use crate::Result;
use crate::roots::{expand_home, is_task_output, real_path};
use crate::tools::{Call, Reply, Tool};

pub struct Terminal {
    pub call: Call,
    /// Draws on standard error, and only if that is a terminal.
    spinner: ProgressBar,
    pub json: bool,
}

impl Terminal {
    pub async fn once<T: Tool<Reply: Show>>(settings: &Settings, mut tool: T) -> Result<(), Stop> {
        let terminal = Self::new(settings, tool.subject())?;
        terminal.print(&terminal.ask(tool).await?)
    }

    /// If `subject` is a file, it is made absolute and its folder becomes a root.
    pub fn new(settings: &Settings, subject: Option<&mut String>) -> Result<Self> {
        let mut call = Call::new(settings.toolbox(subject.and_then(grant))?);
        let spinner = ProgressBar::new_spinner();
        let shown = spinner.clone();
        call.caller.session_id = own_session_id();
        call.progress = Box::new(move |message| {
            if shown.is_finished() {
                shown.reset();
            }
            shown.set_message(message);
            shown.tick();
        });
        Ok(Self { call, spinner, json: settings.json })
    }

    pub async fn ask<T: Tool>(&self, tool: T) -> Result<T::Reply> {
        let reply = tool.run(&self.call).await;
        self.end_progress();
        reply
    }

    pub fn end_progress(&self) {
        if !self.spinner.message().is_empty() && !self.spinner.is_finished() {
            self.spinner.finish_and_clear();
        }
    }

    pub fn print(&self, reply: &(impl Show + serde::Serialize)) -> Result<(), Stop> {
        if self.json {
            return output::print_json(&Reply::of(reply)?.text);
        }
        output::print(&Screen::of(reply))
    }
}

/// Set for the commands and servers that Claude Code starts.
pub fn own_session_id() -> Option<String> {
    std::env::var("CLAUDE_CODE_SESSION_ID").ok()
}

fn grant(subject: &mut String) -> Option<PathBuf> {
    let path = expand_home(Path::new(subject));
    // A bare word is an id, even where a session's folder has that name.
    if !subject.contains(std::path::is_separator) && !path.is_file() && !subject.contains(".jsonl")
    {
        return None;
    }
    let path = std::path::absolute(path).ok()?;
    *subject = path.to_string_lossy().into_owned();
    let real = real_path(&path);
    // An `.output` that is no link stands for a log in the roots.
    (!is_task_output(&real)).then(|| real.parent().map(Path::to_owned))?
}
