//! Running tools for a person at a terminal.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use serde::Serialize;

use super::marks::Marks;
use super::output::{self, Stop};
use super::settings::Settings;
use super::show::{Screen, Show};
use crate::api::Arguments;
use crate::roots::{database_around, expand_home, real_path};
use crate::tools::{self, Invocation, Reply, Tool};
use crate::{Result, clients};

pub struct Terminal {
    pub call: Invocation,
    /// It draws on standard error, and only if that is a terminal.
    spinner: ProgressBar,
    pub json: bool,
    marks: Marks,
}

impl Terminal {
    /// Runs a query that may name a log, and prints its reply.
    pub async fn query<Q>(settings: &Settings, mut query: Q) -> Result<(), Stop>
    where
        Q: Arguments + Tool<Reply: Show>,
    {
        Self::new(settings, query.subject())?.run(query).await
    }

    /// If `subject` is a file, it is made absolute and its folder becomes a root.
    pub fn new(settings: &Settings, subject: Option<&mut String>) -> Result<Self> {
        let mut call = Invocation::new(settings.toolbox(subject.and_then(grant))?);
        let spinner = ProgressBar::new_spinner();
        let shown = spinner.clone();
        call.caller.session_id = clients::session_in_environment();
        let folder = std::env::current_dir().ok();
        call.caller.folder = folder.map(|folder| folder.to_string_lossy().into_owned());
        call.progress = Box::new(move |message| {
            if shown.is_finished() {
                shown.reset();
            }
            shown.set_message(message);
            shown.tick();
        });
        Ok(Self { call, spinner, json: settings.json, marks: settings.marks.clone() })
    }

    /// Runs a tool, and prints its reply.
    pub async fn run<T: Tool<Reply: Show>>(&self, tool: T) -> Result<(), Stop> {
        let reply = self.ask(tool).await?;
        if self.json {
            return output::print_json(reply.json());
        }
        output::print(&self.screen(&reply.parse::<T::Reply>()?))
    }

    pub async fn ask<T: Tool>(&self, tool: T) -> Result<Reply> {
        let reply = tools::run(tool, &self.call).await;
        self.end_progress();
        reply
    }

    pub fn end_progress(&self) {
        if !self.spinner.message().is_empty() && !self.spinner.is_finished() {
            self.spinner.finish_and_clear();
        }
    }

    pub fn print(&self, reply: &(impl Show + Serialize)) -> Result<(), Stop> {
        if self.json {
            return output::print_json(Reply::of(reply)?.json());
        }
        output::print(&self.screen(reply))
    }

    pub fn screen(&self, reply: &impl Show) -> String {
        Screen::of(reply, &self.marks)
    }
}

fn grant(subject: &mut String) -> Option<PathBuf> {
    let path = expand_home(Path::new(subject));
    // A bare word is an id, even where a session's folder has that name.
    let looks_like_a_path = subject.contains(std::path::is_separator) || subject.contains(".jsonl");
    if (!looks_like_a_path || clients::is_task_name(subject)) && !path.is_file() {
        return None;
    }
    let path = std::path::absolute(path).ok()?;
    *subject = path.to_string_lossy().into_owned();
    let real = real_path(&path);
    // An `.output` that is no link stands for a log in the roots.
    if clients::is_task_link(&real) {
        return None;
    }
    database_around(&real).or_else(|| clients::folder_to_grant_for(&real)).map(Path::to_owned)
}
