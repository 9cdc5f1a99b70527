//! What a shell command does, as far as its text shows: the files it writes, and whether it waits.

pub mod words;

use self::words::{Joint, Token, Tokens, UNKNOWN};
use super::{Progress, patch};
use crate::path;
use crate::prelude::*;

/// Words that come before the name of the program.
const PREFIXES: [&str; 15] = [
    "sudo", "env", "command", "time", "nohup", "exec", "do", "then", "else", "if", "elif", "while",
    "until", "!", "{",
];

/// Programs whose exit status is an answer.
const PROBES: [&str; 11] =
    ["grep", "egrep", "rg", "diff", "cmp", "test", "[", "[[", "pgrep", "which", "lsof"];

/// With only these, all that a command line prints of any weight is subwatch's.
const SILENT_BESIDE_SUBWATCH: [&str; 8] =
    ["", "subwatch", "cd", "sleep", "echo", "sh", "bash", "zsh"];

/// PowerShell's commands that write text to a file. Their names have no case.
const POWERSHELL_WRITERS: [&str; 2] = ["set-content", "add-content"];

/// These bound the cost of a command that is nothing but `cd`s, brackets or file names.
const MAX_PATH: usize = 4096;
const MAX_NESTING: usize = 32;
const MAX_WRITES: usize = 1000;
const MAX_INNER_SHELLS: u8 = 2;

#[derive(Default)]
pub struct Effects {
    pub writes: Vec<String>,
    /// The files of the patches that it applies with `apply_patch`.
    pub patched: Vec<String>,
    pub progress: Progress,
    pub waits: bool,
    /// Its last program is one whose exit status is an answer.
    pub is_probe: bool,
    pub runs_subwatch: bool,
    /// A pipeline begins with a program that prints something of its own.
    pub runs_others: bool,
}

/// The effects of `command`, run in `folder`. Paths that only the shell could know are left out.
pub fn effects(command: &str, folder: &str) -> Effects {
    run(command, Shell { folder: folder.to_owned(), ..Shell::default() })
}

/// The word as a POSIX shell has to be given it.
pub fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_./=:,@%+".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', "'\\''"))
}

/// The script of a command such as `bash -lc 'make test'`, or else the command itself.
pub fn without_shell(command: &str) -> String {
    match &Tokens::new(command).take(4).collect::<Vec<_>>()[..] {
        [Token::Word(shell), Token::Word(flag), Token::Word(script)]
            if shell.ends_with("sh")
                && matches!(&**flag, "-c" | "-lc")
                && !script.contains(UNKNOWN) =>
        {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

fn run(command: &str, mut shell: Shell) -> Effects {
    let mut outer_folders = Vec::new();
    for token in Tokens::new(command).chain([Token::End(Joint::Then)]) {
        match token {
            Token::Word(word) => {
                shell.in_test = (shell.in_test || word == "[[") && word != "]]";
                shell.words.push(word);
            }
            Token::Output(_) if shell.in_test => {}
            Token::Output(target) => shell.redirects.push(target),
            Token::HereDocument => shell.has_here_document = true,
            Token::Open if outer_folders.len() < MAX_NESTING => {
                outer_folders.push(shell.folder.clone());
            }
            Token::Open => {}
            Token::End(Joint::Pipe) => {
                shell.input_is_computed = shell.finish_command() == Output::Computed;
                shell.is_after_pipe = true;
            }
            Token::End(_) => {
                shell.finish_command();
                shell.is_after_pipe = false;
                shell.input_is_computed = false;
            }
            Token::Close => {
                shell.finish_command();
                shell.folder = outer_folders.pop().unwrap_or(shell.folder);
            }
        }
    }
    if let Some(folder) = &shell.patch_folder {
        shell.effects.patched.extend(patch::files(command, folder));
    }
    shell.effects
}

/// Where the text that a command prints comes from.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    /// The agent wrote it out, or it is a file's: `echo`, or `cat` of a here-document.
    Given,
    Computed,
}

#[derive(Default)]
struct Shell {
    folder: String,
    /// The words and redirects of the simple command that is being read.
    words: Vec<String>,
    redirects: Vec<String>,
    /// That command reads from a pipe whose text is [`Output::Computed`].
    input_is_computed: bool,
    is_after_pipe: bool,
    /// Within `[[ … ]]`, where `>` compares.
    in_test: bool,
    has_here_document: bool,
    /// Where `apply_patch` first ran.
    patch_folder: Option<String>,
    /// How many `sh -c` it lies within.
    depth: u8,
    effects: Effects,
}

impl Shell {
    fn finish_command(&mut self) -> Output {
        let all_words = core::mem::take(&mut self.words);
        let words = without_prefixes(&all_words);
        let (program, arguments) = match words.split_first() {
            Some((program, arguments)) => (path::split(program).1, arguments),
            None => ("", &[][..]),
        };
        let output = match program {
            "cat" | "tee" if !self.input_is_computed => Output::Given,
            "echo" | "printf" if !arguments.iter().any(|word| word.contains(UNKNOWN)) => {
                Output::Given
            }
            _ => Output::Computed,
        };
        for file in core::mem::take(&mut self.redirects) {
            self.save(output, &file);
        }
        if !program.is_empty() {
            self.effects.is_probe = PROBES.contains(&program);
        }
        self.effects.runs_subwatch |= program == "subwatch";
        self.effects.runs_others |=
            !self.is_after_pipe && !SILENT_BESIDE_SUBWATCH.contains(&program);
        if core::mem::take(&mut self.has_here_document) && output == Output::Computed {
            self.may_edit();
        }
        match &*program.to_ascii_lowercase() {
            "sleep" | "start-sleep" | "wait" | "subwatch" => self.effects.waits = true,
            "apply_patch" | "applypatch" => {
                self.patch_folder.get_or_insert_with(|| self.folder.clone());
            }
            "sh" | "bash" | "zsh" => self.run_inner_shell(arguments),
            "patch" => self.may_edit(),
            "git" if matches!(arguments, ["apply" | "restore", ..]) => self.may_edit(),
            "perl" if arguments.iter().any(|word| is_perls_in_place_flag(word)) => self.may_edit(),
            writer if POWERSHELL_WRITERS.contains(&writer) => {
                let operands = operands(arguments, &["-Value", "-Encoding"]);
                self.edit_all(operands.get(..1).unwrap_or_default());
            }
            "cd" => self.enter(operands(arguments, &[]).first().unwrap_or(&"~")),
            "tee" => operands(arguments, &[]).iter().for_each(|file| self.save(output, file)),
            "rm" => self.edit_all(&operands(arguments, &[])),
            "touch" | "truncate" => self.edit_all(&operands(arguments, &["-d", "-t", "-r", "-s"])),
            "cp" => self.copy(arguments, false),
            "mv" => self.copy(arguments, true),
            "sed" | "gsed" => self.edit_in_place(arguments),
            _ => {}
        }
        output
    }

    fn run_inner_shell(&mut self, arguments: &[&str]) {
        let [flag, script, ..] = arguments else { return };
        if !flag.starts_with('-') || !flag.ends_with('c') || self.depth >= MAX_INNER_SHELLS {
            return;
        }
        let effects = core::mem::take(&mut self.effects);
        let folder = self.folder.clone();
        self.effects =
            run(script, Self { folder, effects, depth: self.depth + 1, ..Self::default() });
    }

    fn may_edit(&mut self) {
        self.effects.progress = self.effects.progress.max(Progress::IfNew);
    }

    fn enter(&mut self, folder: &str) {
        let is_unknown = folder == "-"
            || folder.contains(UNKNOWN)
            || self.folder.len() + folder.len() > MAX_PATH
            || (self.folder.contains(UNKNOWN) && !folder.starts_with('/'));
        self.folder = if is_unknown { UNKNOWN.into() } else { path::resolve(&self.folder, folder) };
    }

    fn copy(&mut self, arguments: &[&str], removes_sources: bool) {
        let mut sources = operands(arguments, &["-t"]);
        let named_folder = arguments.windows(2).find(|pair| pair[0] == "-t").map(|pair| pair[1]);
        let Some(target) = named_folder.or_else(|| sources.pop()) else { return };
        let is_folder = named_folder.is_some()
            || sources.len() > 1
            || matches!(path::split(target).1, "" | "." | "..");
        for source in sources {
            if is_folder {
                let name = path::split(source.trim_end_matches('/')).1;
                self.edit_all(&[&path::join(target, name)]);
            } else {
                self.edit_all(&[target]);
            }
            if removes_sources {
                self.edit_all(&[source]);
            }
        }
    }

    fn edit_in_place(&mut self, arguments: &[&str]) {
        if !has_sed_flag(arguments, 'i', "--in-place") {
            return;
        }
        let has_script_flag =
            has_sed_flag(arguments, 'e', "--expression") || has_sed_flag(arguments, 'f', "--file");
        let files = operands(arguments, &["-e", "-Ee", "-ne", "-f", "--expression", "--file"]);
        // Without such a flag, the first operand is the script.
        self.edit_all(files.get(usize::from(!has_script_flag)..).unwrap_or_default());
    }

    fn edit_all(&mut self, files: &[&str]) {
        files.iter().for_each(|file| self.save(Output::Given, file));
    }

    fn save(&mut self, output: Output, file: &str) {
        if file.len() > MAX_PATH || self.effects.writes.len() >= MAX_WRITES {
            return;
        }
        let resolved = path::resolve(&self.folder, file);
        if resolved.is_empty() || resolved.starts_with("/dev/") || file.contains("{}") {
            return;
        }
        if output == Output::Given {
            self.effects.progress = Progress::Certain;
        }
        let is_unknown = file.contains(UNKNOWN)
            || (self.folder.contains(UNKNOWN) && !file.starts_with(['/', '~']));
        if !is_unknown && !self.effects.writes.contains(&resolved) {
            self.effects.writes.push(resolved);
        }
    }
}

/// The program and its arguments. `git mv` and `git rm` count as `mv` and `rm`.
fn without_prefixes(words: &[String]) -> Vec<&str> {
    let is_prefix =
        |word: &&str| PREFIXES.contains(word) || word.contains('=') || word.starts_with('-');
    let mut words: Vec<&str> = words.iter().map(String::as_str).skip_while(is_prefix).collect();
    if matches!(words[..], ["git", "mv" | "rm", ..]) && !words.contains(&"--cached") {
        words.remove(0);
    }
    words
}

/// The short form may follow flags that take no value, as in `-Ei`.
fn has_sed_flag(arguments: &[&str], letter: char, long: &str) -> bool {
    arguments.iter().any(|word| match word.strip_prefix('-') {
        Some(_) if word.starts_with(long) => true,
        Some(flags) => flags.trim_start_matches(['E', 'n', 'r', 's', 'z']).starts_with(letter),
        None => false,
    })
}

/// Such as `-pi` and `-0pi.bak`.
fn is_perls_in_place_flag(word: &str) -> bool {
    let Some(flags) = word.strip_prefix('-') else { return false };
    flags.trim_start_matches(['0', '7', 'l', 'n', 'p']).starts_with('i')
}

/// The arguments that are neither flags nor the values of the flags in `with_value`.
fn operands<'a>(arguments: &[&'a str], with_value: &[&str]) -> Vec<&'a str> {
    let mut rest = arguments.iter().copied();
    let mut operands = Vec::new();
    while let Some(word) = rest.next() {
        match word {
            "--" => operands.extend(rest.by_ref()),
            flag if with_value.contains(&flag) => _ = rest.next(),
            flag if flag.starts_with('-') && flag != "-" => {}
            operand => operands.push(operand),
        }
    }
    operands
}

#[cfg(test)]
mod tests;
