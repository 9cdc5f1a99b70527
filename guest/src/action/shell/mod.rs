//! What a shell command does, as far as its text shows: the files it writes, and whether it waits.

mod words;

use self::words::{Token, Tokens, UNKNOWN};
use crate::path;
use crate::prelude::*;

/// Words that come before the name of the program.
const PREFIXES: [&str; 15] = [
    "sudo", "env", "command", "time", "nohup", "exec", "do", "then", "else", "if", "elif", "while",
    "until", "!", "{",
];

/// These bound the cost of a command that is nothing but `cd`s, brackets or file names.
const MAX_PATH: usize = 4096;
const MAX_NESTING: usize = 32;
const MAX_WRITES: usize = 1000;

#[derive(Default)]
pub struct Effects {
    pub writes: Vec<String>,
    /// It changes a file in some other way than by saving a program's output there.
    pub edits: bool,
    pub waits: bool,
}

/// The effects of `command`, run in `folder`. Paths that only the shell could know are left out.
pub fn effects(command: &str, folder: &str) -> Effects {
    let mut shell = Shell { folder: folder.to_owned(), ..Shell::default() };
    let mut outer_folders = Vec::new();
    for token in Tokens::new(command).chain([Token::End]) {
        match token {
            Token::Word(word) => {
                shell.in_test = (shell.in_test || word == "[[") && word != "]]";
                shell.words.push(word);
            }
            Token::Output(_) if shell.in_test => {}
            Token::Output(target) => shell.redirects.push(target),
            Token::Open if outer_folders.len() < MAX_NESTING => {
                outer_folders.push(shell.folder.clone());
            }
            Token::Open => {}
            Token::Pipe => shell.input_is_computed = shell.finish_command() == Output::Computed,
            Token::End => {
                shell.finish_command();
                shell.input_is_computed = false;
            }
            Token::Close => {
                shell.finish_command();
                shell.folder = outer_folders.pop().unwrap_or(shell.folder);
            }
        }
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
    /// Within `[[ … ]]`, where `>` compares.
    in_test: bool,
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
        match program {
            "sleep" | "wait" | "subwatch" => self.effects.waits = true,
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
        self.effects.edits |= output == Output::Given;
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
