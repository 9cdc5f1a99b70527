//! What a shell command does, as far as its text shows: which files it writes, and whether it waits.

mod words;

use self::words::{Token, Tokens, UNKNOWN};
use crate::path;
use crate::prelude::*;

/// Words that come before the name of the program.
const PREFIXES: [&str; 15] = [
    "sudo", "env", "command", "time", "nohup", "exec", "do", "then", "else", "if", "elif", "while",
    "until", "!", "{",
];

/// Bounds the cost of a command that is nothing but `cd`s, brackets or file names.
const MAX_PATH: usize = 4096;
const MAX_NESTING: usize = 32;
const MAX_WRITES: usize = 1000;

#[derive(Default)]
pub struct Effects {
    pub writes: Vec<String>,
    pub waits: bool,
}

/// The effects of `command`, run in `folder`. Paths that only the shell could know are left out.
pub fn effects(command: &str, folder: &str) -> Effects {
    let mut shell =
        Shell { folder: folder.to_owned(), in_test: false, effects: Effects::default() };
    let (mut words, mut outer_folders) = (Vec::new(), Vec::new());
    for token in Tokens::new(command).chain([Token::End]) {
        match token {
            Token::Word(word) => {
                shell.in_test = (shell.in_test || word == "[[") && word != "]]";
                words.push(word);
            }
            Token::Output(_) if shell.in_test => {}
            Token::Output(target) => shell.write(&target),
            Token::Open if outer_folders.len() < MAX_NESTING => {
                outer_folders.push(shell.folder.clone())
            }
            Token::Open => {}
            Token::End => shell.run(&core::mem::take(&mut words)),
            Token::Close => {
                shell.run(&core::mem::take(&mut words));
                shell.folder = outer_folders.pop().unwrap_or(shell.folder);
            }
        }
    }
    shell.effects
}

struct Shell {
    folder: String,
    /// Within `[[ … ]]`, where `>` compares.
    in_test: bool,
    effects: Effects,
}

impl Shell {
    fn run(&mut self, words: &[String]) {
        let is_prefix =
            |word: &&str| PREFIXES.contains(word) || word.contains('=') || word.starts_with('-');
        let words: Vec<&str> = words.iter().map(String::as_str).skip_while(is_prefix).collect();
        let words = match words.as_slice() {
            ["git", rest @ ..]
                if matches!(rest, ["mv" | "rm", ..]) && !rest.contains(&"--cached") =>
            {
                rest
            }
            all => all,
        };
        let Some((program, arguments)) = words.split_first() else { return };
        match path::split(program).1 {
            "sleep" | "wait" | "subwatch" => self.effects.waits = true,
            "cd" => self.enter(operands(arguments, &[]).first().unwrap_or(&"~")),
            "tee" | "rm" => self.write_all(&operands(arguments, &[])),
            "touch" | "truncate" => self.write_all(&operands(arguments, &["-d", "-t", "-r", "-s"])),
            "cp" => self.copy(arguments, false),
            "mv" => self.copy(arguments, true),
            "sed" | "gsed" => self.edit_in_place(arguments),
            _ => {}
        }
    }

    fn enter(&mut self, folder: &str) {
        let known = folder != "-"
            && !folder.contains(UNKNOWN)
            && self.folder.len() + folder.len() <= MAX_PATH;
        let base = if self.folder.contains(UNKNOWN) && !folder.starts_with('/') {
            None
        } else {
            Some(&self.folder)
        };
        self.folder = base
            .filter(|_| known)
            .map_or_else(|| UNKNOWN.into(), |base| path::resolve(base, folder));
    }

    fn copy(&mut self, arguments: &[&str], removes_sources: bool) {
        let mut sources = operands(arguments, &["-t"]);
        let named_folder = arguments.windows(2).find(|pair| pair[0] == "-t").map(|pair| pair[1]);
        let Some(target) = named_folder.or_else(|| sources.pop()) else { return };
        let is_folder = named_folder.is_some()
            || sources.len() > 1
            || matches!(path::split(target).1, "" | "." | "..");
        for source in sources {
            let name = path::split(source.trim_end_matches('/')).1;
            self.write(&if is_folder { path::join(target, name) } else { target.to_owned() });
            if removes_sources {
                self.write(source);
            }
        }
    }

    fn edit_in_place(&mut self, arguments: &[&str]) {
        let flags_hold = |letter, long| {
            let short = |word: &str| {
                word.strip_prefix('-').is_some_and(|flags| {
                    flags.trim_start_matches(['E', 'n', 'r', 's', 'z']).starts_with(letter)
                })
            };
            arguments.iter().any(|word| word.starts_with(long) || short(word))
        };
        if flags_hold('i', "--in-place") {
            let has_script_flag = flags_hold('e', "--expression") || flags_hold('f', "--file");
            let files = operands(arguments, &["-e", "-Ee", "-ne", "-f", "--expression", "--file"]);
            self.write_all(files.get(usize::from(!has_script_flag)..).unwrap_or_default());
        }
    }

    fn write_all(&mut self, files: &[&str]) {
        files.iter().for_each(|file| self.write(file));
    }

    fn write(&mut self, file: &str) {
        if file.len() > MAX_PATH || self.effects.writes.len() >= MAX_WRITES {
            return;
        }
        let resolved = path::resolve(&self.folder, file);
        let is_unknown = file.contains(UNKNOWN)
            || (self.folder.contains(UNKNOWN) && !file.starts_with(['/', '~']));
        let is_file =
            !resolved.is_empty() && !resolved.starts_with("/dev/") && !file.contains("{}");
        if !is_unknown && is_file && !self.effects.writes.contains(&resolved) {
            self.effects.writes.push(resolved);
        }
    }
}

/// The arguments that are neither flags nor the values of the flags in `with_value`.
fn operands<'a>(arguments: &[&'a str], with_value: &[&str]) -> Vec<&'a str> {
    let (mut rest, mut operands) = (arguments.iter().copied(), Vec::new());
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
mod tests {
    use super::*;

    #[test]
    fn what_commands_write() {
        for (command, expected) in [
            ("echo hi > a.txt; echo more >>'b c.txt'", "/app/a.txt /app/b c.txt"),
            ("make 2>&1 >/dev/null 2>err.log &> all.log >&2", "/app/err.log /app/all.log"),
            ("echo 'a > b' \"c > d\" e\\>f # > g", ""),
            ("sed -i 's/a/b/' x.yml y.yml && sed -n 1p z", "/app/x.yml /app/y.yml"),
            ("sed -i '' -e 's/a/b/' x; sed -Ei.bak s/a/b/ y", "/app/x /app/y"),
            ("ls | sudo tee -a /etc/hosts", "/etc/hosts"),
            ("cp a b; cp c d lib/; mv old new", "/app/b /app/lib/c /app/lib/d /app/new /app/old"),
            (
                "rm -rf -- build -x; git rm gone; git rm --cached kept",
                "/app/build /app/-x /app/gone",
            ),
            ("cd sub && touch a; (cd /tmp; rm b); rm ../c", "/app/sub/a /tmp/b /app/c"),
            ("cd $DIR && rm a /b; rm \"$FILE\"", "/b"),
            ("cat > out <<'EOF'\nrm inner > no\nEOF\nrm after", "/app/out /app/after"),
            ("git commit -m \"$(cat <<'EOF'\n1) a -> b, \"c > d\"\nEOF\n)\"", ""),
            ("[[ $a > b && c > d ]] && (( n > 3 )) && diff <(ls) x < in", ""),
            ("python -c 'print(1 > 0)'; find . -exec rm {} \\;", ""),
        ] {
            assert_eq!(effects(command, "/app").writes.join(" "), expected, "{command}");
        }
    }

    #[test]
    fn what_commands_wait() {
        assert!(effects("sleep 5 && curl -s localhost", "").waits);
        assert!(effects("until test -f done; do sleep 1; done", "").waits);
        assert!(!effects("grep sleep notes.txt", "").waits);
    }
}
