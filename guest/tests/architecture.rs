//! What a client is stays in its folder under `client/`: the layers above it name none.

use std::fs;
use std::path::{Path, PathBuf};

const NEUTRAL_FOLDERS: [&str; 5] = ["log", "query", "session", "state", "transcript"];

/// Clients, their makers and their words for their own files, in lower case. The name of each
/// folder under `client/` counts too.
const CLIENT_WORDS: [&str; 11] = [
    "anthropic",
    "claude",
    "codex",
    "copilot",
    "gemini",
    "openai",
    "opencode",
    "qwen",
    "rollout",
    "sidechain",
    "stream json",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The files and folders in a folder, but for those of tests.
fn entries_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_stem().is_some_and(|stem| stem != "tests")).collect()
}

fn sources_under(folder: &Path) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    for path in entries_in(folder) {
        if path.is_dir() {
            sources.extend(sources_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push(path);
        }
    }
    sources
}

fn client_words() -> Vec<String> {
    let mut words = CLIENT_WORDS.map(String::from).to_vec();
    for path in entries_in(&source_folder().join("client")) {
        if path.is_dir() {
            words.push(path.file_name().unwrap().to_string_lossy().replace('_', " "));
        }
    }
    words
}

/// A line's words in lower case, with a space around each: `isCodex_log` gives ` is codex log `.
fn spaced_words(line: &str) -> String {
    let mut spaced = String::from(" ");
    let mut previous = ' ';
    for character in line.chars() {
        if previous.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphabetic() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    spaced + " "
}

/// The numbers of the lines that name a client, in code, strings or comments.
fn lines_that_name_a_client(source: &str, words: &[String]) -> Vec<usize> {
    let names_a_client = |line: &str| {
        let spaced = spaced_words(line);
        let lower_case = line.to_lowercase();
        // A short name also lies within common words, so it counts only as a whole word.
        let is_within = |word: &String| word.len() > 4 && lower_case.contains(word);
        words.iter().any(|word| is_within(word) || spaced.contains(&format!(" {word} ")))
    };
    let numbered = (1..).zip(source.lines());
    numbered.filter(|(_, line)| names_a_client(line)).map(|(number, _)| number).collect()
}

#[test]
fn the_neutral_layers_name_no_client() {
    let words = client_words();
    let mut places = Vec::new();
    for folder in NEUTRAL_FOLDERS {
        let sources = sources_under(&source_folder().join(folder));
        assert!(!sources.is_empty(), "{folder}/ has no source to check");
        for path in sources {
            let lines = lines_that_name_a_client(&fs::read_to_string(&path).unwrap(), &words);
            places.extend(lines.iter().map(|line| format!("{}:{line}", path.display())));
        }
    }
    assert!(places.is_empty(), "move what these know into client/:\n{}", places.join("\n"));
}

#[test]
fn the_check_finds_a_client_in_code_strings_and_comments() {
    let sample = [
        "use crate::client::codex::Codex;",
        "// Claude Code writes this line twice.",
        "const MAX_ROLLOUTS: usize = 9;",
        "let is_capture = client.name() == \"stream-json\";",
        "struct OpenAiUsage;",
        "fn is_pi_log() {}",
        "// The api reads a stream of lines, and copies the client's cursor.",
    ];
    let mut words = client_words();
    words.push("pi".into());
    assert_eq!(lines_that_name_a_client(&sample.join("\n"), &words), [1, 2, 3, 4, 5, 6]);
}
