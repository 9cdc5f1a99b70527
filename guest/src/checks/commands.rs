//! A command line as a list of simple commands, each with what joins it to the next.

use crate::action::shell::words::{Joint, Token, Tokens};
use crate::path;
use crate::prelude::*;

/// These bound the cost of a line that is nothing but commands or shells within shells.
const MAX_COMMANDS: usize = 200;
const MAX_INNER_SHELLS: u8 = 2;

/// Words after which a command may run not at all, many times, or with its status turned round.
const CONTROL_WORDS: [&str; 11] =
    ["if", "then", "elif", "else", "while", "until", "do", "for", "case", "function", "!"];

/// What runs another program and passes its exit status on, each with the number of its own
/// operands.
const LAUNCHERS: [(&str, usize); 35] = [
    ("sudo", 0),
    ("env", 0),
    ("time", 0),
    ("nice", 0),
    ("exec", 0),
    ("nohup", 0),
    ("timeout", 1),
    ("gtimeout", 1),
    ("xvfb-run", 0),
    ("cross-env", 0),
    ("npx", 0),
    ("bunx", 0),
    ("npm exec", 0),
    ("pnpm exec", 0),
    ("pnpm dlx", 0),
    ("yarn exec", 0),
    ("yarn dlx", 0),
    ("uvx", 0),
    ("uv run", 0),
    ("uv tool run", 0),
    ("poetry run", 0),
    ("pipenv run", 0),
    ("pipx run", 0),
    ("pdm run", 0),
    ("hatch run", 0),
    ("pixi run", 0),
    ("conda run", 0),
    ("coverage run", 0),
    ("bundle exec", 0),
    ("mise exec", 0),
    ("rustup run", 1),
    ("docker exec", 1),
    ("docker run", 1),
    ("docker compose exec", 1),
    ("docker compose run", 1),
];

/// The flags of launchers and runners whose value is a word of its own.
const FLAGS_WITH_VALUE: &str = "--with --extra --group --python --project --directory --package \
    --from --env-file --prefix --filter --workspace --cwd --dir --name --env --volume --workdir \
    --user --network --manifest-path -C -F -e -f -n -p -u -v -w";

pub struct Command {
    /// The program, without its folder and its launchers, and then its arguments.
    pub words: Vec<String>,
    /// The files that its output goes to.
    pub redirects: Vec<String>,
    /// A launcher ends it after a time, with no word of that in its output.
    pub has_time_limit: bool,
    /// It lies within brackets, or a shell of its own.
    pub is_in_group: bool,
    /// It is the last of such a group, so what follows applies to the whole group.
    pub ends_group: bool,
    pub joint: Joint,
}

#[derive(Default)]
pub struct CommandList {
    pub commands: Vec<Command>,
    /// The order of the commands does not show which of them ran, or how often.
    pub has_control_flow: bool,
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }
}

impl CommandList {
    pub fn of(line: &str) -> Self {
        let mut list = Self::default();
        list.read(line, 0);
        list
    }

    fn read(&mut self, line: &str, shells: u8) {
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        let mut depth = usize::from(shells);
        for token in Tokens::new(line).chain([Token::End(Joint::Then)]) {
            match token {
                Token::Word(word) if words.is_empty() && word == "{" => depth += 1,
                Token::Word(word) if !words.is_empty() || word != "}" => words.push(word),
                Token::Open => {
                    // Words before a bracket define a function, which may never be called.
                    self.has_control_flow |= !words.is_empty();
                    depth += 1;
                }
                Token::Word(_) | Token::Close => {
                    self.add(&mut words, &mut redirects, depth, shells);
                    self.end_group();
                    depth = depth.saturating_sub(1);
                }
                Token::Output(file) => redirects.push(file),
                Token::HereDocument => {}
                Token::End(joint) => {
                    self.add(&mut words, &mut redirects, depth, shells);
                    // A new line after `&&` or `|` changes nothing.
                    if let Some(last) = self.commands.last_mut().filter(|_| joint != Joint::Then) {
                        last.joint = joint;
                    }
                }
            }
        }
    }

    fn add(&mut self, words: &mut Vec<String>, files: &mut Vec<String>, depth: usize, shells: u8) {
        let all_words = core::mem::take(words);
        let keywords = all_words.iter().take_while(|word| CONTROL_WORDS.contains(&word.as_str()));
        let after_keywords = &all_words[keywords.count()..];
        self.has_control_flow |= after_keywords.len() < all_words.len();
        self.has_control_flow |= self.commands.len() >= MAX_COMMANDS;
        let launched = without_launchers(after_keywords);
        let launchers = &after_keywords[..after_keywords.len() - launched.len()];
        let first = self.commands.len();
        match launched {
            _ if first >= MAX_COMMANDS => {}
            // A container that is left running says nothing by its status.
            _ if launchers.iter().any(|word| word == "-d" || word == "--detach") => {}
            [shell, flag, script, ..] if runs_script(shell, flag) && shells < MAX_INNER_SHELLS => {
                self.read(script, shells + 1);
                self.end_group();
            }
            [] if all_words.is_empty() => {}
            _ => self.commands.push(Command {
                words: with_plain_program(launched),
                redirects: Vec::new(),
                has_time_limit: false,
                is_in_group: depth > 0,
                ends_group: false,
                joint: Joint::Then,
            }),
        }
        // A redirect with no command of its own is that of the group before it.
        let first = if all_words.is_empty() { 0 } else { first };
        for command in &mut self.commands[first..] {
            command.redirects.extend(files.iter().take(2).cloned());
            command.has_time_limit |= launchers.iter().any(|word| word.ends_with("timeout"));
        }
        files.clear();
    }

    fn end_group(&mut self) {
        if let Some(last) = self.commands.last_mut() {
            last.ends_group = true;
        }
    }
}

/// The words that are neither flags, nor their values, nor the settings of variables.
pub fn operands(words: &[String]) -> impl Iterator<Item = &str> {
    let mut rest = words;
    core::iter::from_fn(move || {
        let (operand, after) = from_first_operand(rest).split_first()?;
        rest = after;
        Some(operand.as_str())
    })
}

fn from_first_operand(mut words: &[String]) -> &[String] {
    while let [word, rest @ ..] = words {
        words = match rest {
            [_, after @ ..] if FLAGS_WITH_VALUE.split(' ').any(|flag| flag == word) => after,
            _ if word.starts_with(['-', '+']) || word.contains('=') => rest,
            _ => break,
        };
    }
    words
}

fn without_launchers(words: &[String]) -> &[String] {
    let mut words = from_first_operand(words);
    loop {
        if let Some(module) = python_module(words) {
            words = module;
        }
        let Some((launcher, operands)) = LAUNCHERS.iter().find(|it| starts_with(words, it.0))
        else {
            return words;
        };
        words = from_first_operand(&words[launcher.split(' ').count()..]);
        for _ in 0..*operands {
            words = from_first_operand(words.get(1..).unwrap_or_default());
        }
    }
}

/// The words from `pytest` on in `python -u -m pytest -x`.
fn python_module(words: &[String]) -> Option<&[String]> {
    let (_, arguments) = words.split_first().filter(|_| starts_with(words, "python"))?;
    let flag = arguments.iter().position(|word| word == "-m" || !word.starts_with('-'))?;
    if arguments[flag] == "-m" { Some(&arguments[flag + 1..]) } else { None }
}

fn starts_with(words: &[String], start: &str) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let mut words = [plain_name(program)].into_iter().chain(arguments.iter().map(String::as_str));
    start.split(' ').all(|wanted| words.next() == Some(wanted))
}

fn runs_script(program: &str, flag: &str) -> bool {
    ["sh", "bash", "zsh"].contains(&plain_name(program))
        && flag.starts_with('-')
        && flag.ends_with('c')
}

fn with_plain_program(words: &[String]) -> Vec<String> {
    let mut words = words.to_vec();
    if let Some(program) = words.first_mut() {
        *program = plain_name(program).to_owned();
    }
    words
}

/// `pytest` for `.venv/bin/pytest`, `tsc` for `tsc@5` and `python` for `python3.12.exe`.
fn plain_name(program: &str) -> &str {
    let name = path::split(program).1;
    let name = name.split('@').next().unwrap_or(name);
    let endings = [".exe", ".cmd", ".bat"];
    let name = endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    match name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.') {
        "python" | "py" => "python",
        _ => name,
    }
}
