//! What a call or a result says of an agent's work. Only a brief and a file's edits ask for these.

use crate::prelude::*;

/// What a result shows of the one shell command behind it.
#[derive(Clone, Default)]
pub struct CommandEnd {
    /// `None` unless it has ended by itself, and its exit status is known.
    pub has_succeeded: Option<bool>,
    pub output: String,
    /// Neither the client nor a script has left any of the output out.
    pub is_whole: bool,
    /// The output was too long to be kept, and only its end is here.
    pub lacks_start: bool,
}

impl CommandEnd {
    /// `None` for the exit code of a command that was ended from outside, as by a time limit.
    pub fn has_succeeded_with(exit_code: i64) -> Option<bool> {
        if matches!(exit_code, 124 | 130 | 137 | 143) { None } else { Some(exit_code == 0) }
    }
}

/// A change of a todo list. `Text` is whole where a client makes it, and an excerpt where it is
/// kept.
pub enum TodoChange<Text = String> {
    Replace(Vec<TodoItem<Text>>),
    Add(TodoItem<Text>),
    Update {
        id: String,
        text: Option<Text>,
        is_done: Option<bool>,
    },
    Remove {
        id: String,
    },
    /// The list was replaced by one that the log does not show.
    Unknown,
}

#[derive(Clone)]
pub struct TodoItem<Text = String> {
    /// Empty in a list that is only ever replaced.
    pub id: String,
    pub text: Text,
    pub is_done: bool,
}

impl TodoItem {
    pub fn new(id: &str, text: &str, status: &str) -> Self {
        Self { id: id.to_owned(), text: text.to_owned(), is_done: status == "completed" }
    }
}

impl TodoChange {
    pub fn map<Kept>(self, keep: impl Fn(&str) -> Kept) -> TodoChange<Kept> {
        let kept =
            |TodoItem { id, text, is_done }: TodoItem| TodoItem { id, text: keep(&text), is_done };
        match self {
            Self::Replace(items) => TodoChange::Replace(items.into_iter().map(kept).collect()),
            Self::Add(item) => TodoChange::Add(kept(item)),
            Self::Update { id, text, is_done } => {
                TodoChange::Update { id, text: text.as_deref().map(&keep), is_done }
            }
            Self::Remove { id } => TodoChange::Remove { id },
            Self::Unknown => TodoChange::Unknown,
        }
    }
}

/// One edit of one file.
pub struct FileEdit {
    /// As the call spells it.
    pub path: String,
    pub change: TextChange,
}

pub enum TextChange {
    /// `old` is empty for text that is new, or that replaces all of a file.
    Replace { old: String, new: String },
    /// Lines that begin with `-`, `+`, a space or `@@`.
    Diff(String),
}

impl FileEdit {
    pub fn replacing(path: &str, old: &str, new: &str) -> Self {
        let change = TextChange::Replace { old: old.to_owned(), new: new.to_owned() };
        Self { path: path.to_owned(), change }
    }
}
