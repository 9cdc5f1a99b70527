//! Which commands are checks. To teach subwatch another runner, add a row.

use super::commands::{Command, operands};
use super::summaries::{self as of, Summary};
use crate::path;
use crate::prelude::*;

/// A program with the operands or flags that make it a check, and how it sums up. The first row
/// that fits decides.
pub(super) const RUNNERS: &[(&str, &Summary)] = &[
    ("cargo test --no-run", &of::CARGO_BUILD),
    ("cargo test", &of::CARGO_TEST),
    ("cargo t", &of::CARGO_TEST),
    ("cargo llvm-cov", &of::CARGO_TEST),
    ("cargo nextest run", &of::NEXTEST),
    ("cargo build", &of::CARGO_BUILD),
    ("cargo check", &of::CARGO_BUILD),
    ("cargo clippy", &of::CARGO_BUILD),
    ("cargo doc", &of::CARGO_BUILD),
    ("cargo fmt --check", &of::NONE),
    ("pytest", &of::PYTEST),
    ("py.test", &of::PYTEST),
    ("unittest", &of::UNITTEST),
    ("python manage.py test", &of::UNITTEST),
    ("tox", &of::TOX),
    ("nox", &of::NONE),
    ("ruff check", &of::RUFF),
    ("ruff format --check", &of::RUFF),
    ("black --check", &of::NONE),
    ("flake8", &of::NONE),
    ("pylint", &of::NONE),
    ("mypy", &of::MYPY),
    ("pyright", &of::PYRIGHT),
    ("basedpyright", &of::PYRIGHT),
    ("ty check", &of::RUFF),
    ("py_compile", &of::NONE),
    ("pre-commit run", &of::NONE),
    ("jest", &of::JEST),
    ("react-scripts test", &of::JEST),
    ("vitest", &of::VITEST),
    ("mocha", &of::MOCHA),
    ("playwright test", &of::PLAYWRIGHT),
    ("cypress run", &of::NONE),
    ("node --test", &of::NODE),
    ("tsx --test", &of::NODE),
    ("node --check", &of::NONE),
    ("bun test", &of::BUN),
    ("deno test", &of::DENO),
    ("deno check", &of::TSC),
    ("deno lint", &of::NONE),
    ("tsc", &of::TSC),
    ("tsgo", &of::TSC),
    ("vue-tsc", &of::TSC),
    ("svelte-check", &of::NONE),
    ("eslint", &of::ESLINT),
    ("next lint", &of::ESLINT),
    ("oxlint", &of::NONE),
    ("biome check", &of::BIOME),
    ("biome lint", &of::BIOME),
    ("biome ci", &of::BIOME),
    ("prettier --check", &of::NONE),
    ("vite build", &of::BUNDLER),
    ("next build", &of::BUNDLER),
    ("webpack", &of::BUNDLER),
    ("go test", &of::GO_TEST),
    ("go build", &of::GO_BUILD),
    ("go vet", &of::GO_BUILD),
    ("golangci-lint run", &of::GO_BUILD),
    ("staticcheck", &of::GO_BUILD),
    ("javac", &of::JAVAC),
    ("rspec", &of::RSPEC),
    ("rails test", &of::MINITEST),
    ("rubocop", &of::RUBOCOP),
    ("dotnet test", &of::DOTNET_TEST),
    ("dotnet build", &of::DOTNET_BUILD),
    ("dotnet format --verify-no-changes", &of::NONE),
    ("ctest", &of::CTEST),
    ("cmake --build", &of::NONE),
    ("phpunit", &of::NONE),
    ("swift test", &of::NONE),
    ("swift build", &of::NONE),
    ("shellcheck", &of::NONE),
];

/// Programs that run the tasks which a project has named. `None` is whatever the task runs.
const TASK_RUNNERS: &[(&str, Option<&Summary>)] = &[
    ("mvn", Some(&of::MAVEN)),
    ("mvnw", Some(&of::MAVEN)),
    ("gradle", Some(&of::GRADLE)),
    ("gradlew", Some(&of::GRADLE)),
    ("make", None),
    ("gmake", None),
    ("just", None),
    ("task", None),
    ("rake", None),
    ("turbo", None),
    ("nx", None),
];

/// They run a project's scripts, and all but the first also its programs.
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

const INTERPRETERS: [&str; 6] = ["python", "node", "ruby", "sh", "bash", "zsh"];

/// The name of a task that is a check has one of the first words, and none of the second.
const CHECK_WORDS: &str = "test tests spec e2e lint clippy vet check checks typecheck types tsc \
    build compile assemble package verify validate coverage ci";
const OTHER_WORDS: &str = "watch dev serve start clean deploy publish release setup seed data db \
    list update generate gen";

/// With one of these a runner only tells of something, or never ends.
const FLAGS_OF_NO_CHECK: &str = "--help -h --version --collect-only --co --list --listTests \
    --list-tests -list --markers --fixtures --dry-run --init --showConfig --print-config --watch";

/// With one of these a runner exits with 0 whatever it finds.
const FLAGS_THAT_HIDE_FAILURE: [&str; 6] = [
    "--exit-zero",
    "--ignore-errors",
    "--if-present",
    "--fail-never",
    "-Dmaven.test.failure.ignore",
    "-DtestFailureIgnore",
];

/// With one of these a task runs in several packages, and the last to print need not be the worst.
const FLAGS_OF_SEVERAL_RUNS: [&str; 5] = ["--workspaces", "-ws", "--recursive", "-r", "foreach"];

#[derive(Clone, Copy)]
pub struct Runner {
    /// `None` where it runs something else, whose summary may be of any kind.
    pub summary: Option<&'static Summary>,
    /// An exit status of 0 shows that it passed. That of a project's own script does not: one that
    /// only defines tests, or only prints what it finds, exits with 0 too.
    pub has_telling_status: bool,
    pub has_several_runs: bool,
}

/// `None` for a command that is no check.
pub fn runner_of(command: &Command) -> Option<Runner> {
    let (program, arguments) = command.words.split_first()?;
    let has = |flag: &str| arguments.iter().any(|word| word == flag);
    let is_make = program.ends_with("make");
    if FLAGS_OF_NO_CHECK.split(' ').any(has) || (is_make && has("-n")) {
        return None;
    }
    let starts_a_word = |flag: &&str| arguments.iter().any(|word| word.starts_with(flag));
    let hides_failure = FLAGS_THAT_HIDE_FAILURE.iter().any(starts_a_word) || (is_make && has("-i"));
    let runner = |summary| Runner {
        summary,
        has_telling_status: !hides_failure,
        has_several_runs: summary.is_none() && FLAGS_OF_SEVERAL_RUNS.into_iter().any(has),
    };
    if let Some(summary) = summary_of(program, arguments) {
        return Some(runner(Some(summary)));
    }
    if let Some((_, summary)) = TASK_RUNNERS.iter().find(|(name, _)| name == program) {
        let mut tasks = operands(arguments).filter(|task| task.parse::<u32>().is_err()).peekable();
        let builds_all = is_make && tasks.peek().is_none_or(|task| *task == "all");
        let is_check = |task| is_check_task(task) || (summary.is_some() && task == "install");
        return if builds_all || tasks.any(is_check) { Some(runner(*summary)) } else { None };
    }
    if PACKAGE_MANAGERS.contains(&program.as_str()) {
        return of_package_manager(program, arguments).map(runner);
    }
    let is_interpreter = INTERPRETERS.contains(&program.as_str());
    let script = if is_interpreter { operands(arguments).next()? } else { program };
    if !is_test_script(script) || has("-c") {
        return None;
    }
    Some(Runner { has_telling_status: false, ..runner(None) })
}

fn summary_of(program: &str, arguments: &[String]) -> Option<&'static Summary> {
    let fits = |row: &str| {
        let mut wanted = row.split(' ');
        let mut operands = operands(arguments);
        wanted.next() == Some(program)
            && wanted.all(|word| match word.starts_with('-') {
                true => arguments.iter().any(|argument| argument == word),
                false => operands.next() == Some(word),
            })
    };
    RUNNERS.iter().find(|(row, _)| fits(row)).map(|(_, summary)| *summary)
}

fn of_package_manager(manager: &str, arguments: &[String]) -> Option<Option<&'static Summary>> {
    let mut operands = operands(arguments);
    let mut name = operands.next()?;
    if name == "workspace" {
        name = operands.nth(1)?;
    }
    if matches!(name, "run" | "run-script" | "exec" | "turbo") {
        name = operands.find(|name| *name != "run")?;
    } else if manager == "npm" {
        return if matches!(name, "test" | "t") { Some(None) } else { None };
    }
    let after_name = arguments.iter().position(|word| word == name)? + 1;
    match summary_of(name, &arguments[after_name..]) {
        Some(summary) if manager != "npm" => Some(Some(summary)),
        Some(_) => Some(None),
        None if is_check_task(name) => Some(None),
        None => None,
    }
}

fn is_check_task(name: &str) -> bool {
    let words = words_of(name);
    let has_any = |list: &str| list.split(' ').any(|wanted| words.iter().any(|it| it == wanted));
    // Gradle's `assembleRelease` builds, whereas npm's `release:build` may publish.
    let task = name.rsplit(':').next().unwrap_or(name);
    let is_variant = words_of(task).len() > 1 && task.chars().all(char::is_alphanumeric);
    has_any(CHECK_WORDS) && (is_variant || !has_any(OTHER_WORDS))
}

/// Such as `run_tests.sh` and `test_parser.py`. A bare `test` is the shell's own.
fn is_test_script(script: &str) -> bool {
    let Some((stem, ending)) = path::split(script).1.rsplit_once('.') else { return false };
    ["sh", "py", "js", "mjs", "rb"].contains(&ending)
        && words_of(stem).iter().any(|word| word == "test" || word == "tests")
        && is_check_task(stem)
}

/// The words of `test:unit` or `compileJava`, in small letters.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
