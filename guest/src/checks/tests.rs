use super::*;
use crate::api::CheckOutcome::{self, Failed, Passed, Unknown};
use crate::event::CommandEnd;
use crate::prelude::*;

/// Enough lines that a filter has cut some off.
const EARLIER_LINES: usize = 40;

fn outcome(line: &str, has_succeeded: Option<bool>, output: &str) -> CheckOutcome {
    let plan = Plan::of(line, "/app").unwrap_or_else(|| panic!("{line} is no check"));
    let end =
        CommandEnd { has_succeeded, output: output.into(), is_whole: true, lacks_start: false };
    Judge::default().outcome(&plan, &end)
}

fn long(ending: &str) -> String {
    format!("{}{ending}\n", "earlier line\n".repeat(EARLIER_LINES))
}

#[test]
fn every_pattern_compiles() {
    let of_runners = runners::RUNNERS.iter().map(|(_, summary)| *summary);
    for summary in of_runners.chain(summaries::ALL) {
        let passed = summary.passed.iter().map(|(pattern, _)| *pattern);
        for pattern in passed.chain([summary.failed, summary.empty, summaries::BROKEN_OFF]) {
            let matches_nothing = !outcome::compile(pattern).is_match(b"earlier line");
            assert!(matches_nothing || pattern.is_empty(), "{pattern}");
        }
    }
}

#[test]
fn the_usual_runners_are_known_behind_their_launchers() {
    for line in [
        "cargo +nightly test --workspace",
        "RUSTFLAGS=-Dwarnings cargo clippy -p app",
        "cargo fmt --all -- --check",
        "cd api && uv run --extra dev pytest -x",
        "(source .venv/bin/activate && .venv/bin/pytest)",
        "python3.12 -u -m pytest tests",
        "python -m unittest discover",
        "poetry run mypy .",
        "timeout 60 npx --yes tsc@5 --noEmit",
        "npm test",
        "npm --prefix web run test:unit",
        "pnpm --filter app typecheck",
        "yarn workspace app jest",
        "bun run build",
        "node --test",
        "go vet ./...",
        "./gradlew :app:assembleRelease",
        "mvn -q clean install",
        "bundle exec rspec",
        "bin/rails test",
        "dotnet test App.sln",
        "make",
        "make -j 4 -C lib check",
        "just lint",
        "docker compose exec -T app pytest",
        "bash -lc 'cd app && go test ./...'",
        "cat > a.py <<'EOF'\nx = 1\nEOF\npytest",
        "set -euo pipefail\ncargo build | tee log\necho done",
        "cd app || exit 1; pytest",
        "pytest &&\n  echo fine | tail -1",
    ] {
        assert_eq!(outcome(line, Some(true), ""), Passed, "{line}");
    }
}

#[test]
fn a_command_that_only_names_a_runner_is_no_check() {
    for line in [
        "cat pytest.log",
        "grep -r 'cargo test' docs",
        "git commit -m 'make test pass; pytest'",
        "cat > ci.sh <<'EOF'\npytest\nEOF",
        "pip install pytest",
        "uv run --with pytest python app.py",
        "pytest --collect-only -q",
        "cargo test --help",
        "cargo run -- test",
        "ruff format",
        "npm ci",
        "npm run dev",
        "npm run test:watch",
        "yarn add jest",
        "make clean",
        "make -n test",
        "test -f a.py",
        "which pytest",
        "command -v pytest",
        "docker run -d image pytest",
        "python -c 'import pytest'",
    ] {
        assert!(Plan::of(line, "/app").is_none(), "{line}");
    }
}

#[test]
fn a_status_that_is_not_the_checks_own_passes_nothing() {
    for line in [
        "pytest | tail -5",
        "pytest |& tee log",
        "pytest || true",
        "pytest; echo done",
        "pytest\ngit status",
        "pytest &",
        "! pytest",
        "true || pytest",
        "true || (cd app; pytest)",
        "(pytest && ls) | cat",
        "{ pytest; } || true",
        "bash -c 'pytest' | cat",
        "bash -c 'pytest || true'",
        "if pytest; then echo yes; fi",
        "for name in a b; do pytest $name; done",
        "check() { pytest; }",
        "test -d tests || exit 0; pytest",
        "pytest && grep -c x notes.txt",
        "set -e; set +e; pytest; ls",
        "set -e; cd app && pytest; ls",
        "pytest | cat; set -o pipefail",
        "ruff check --exit-zero",
        "make -i test",
        "npm run lint --if-present",
        "python test_parser.py",
        "./run_tests.sh",
    ] {
        assert_eq!(outcome(line, Some(true), ""), Unknown, "{line}");
    }
}

#[test]
fn a_failure_is_the_checks_only_if_nothing_else_can_have_failed() {
    for (line, expected) in [
        ("cd app && tsc", Failed),
        ("set -o pipefail; tsc | tail", Failed),
        ("python test_parser.py", Failed),
        ("tsc && git commit -m x", Unknown),
        ("npm install && tsc", Unknown),
        ("tsc | grep src", Unknown),
    ] {
        assert_eq!(outcome(line, Some(false), ""), expected, "{line}");
    }
    assert_eq!(outcome("pytest && git push", Some(false), "3 passed in 1s\nrejected"), Unknown);
    assert_eq!(outcome("pytest && git push", Some(false), "1 failed, 2 passed in 1s"), Failed);
}

/// Each is a command, how it ends when it passes, and how it ends when it fails.
const ENDINGS: [(&str, &str, &str); 19] = [
    ("pytest", "=== 5 passed, 1 skipped in 0.12s ===", "=== 4 passed, 1 error in 0.12s ==="),
    ("python -m unittest", "Ran 3 tests in 0.1s\n\nOK", "Ran 3 tests in 0.1s\n\nFAILED (errors=1)"),
    ("ruff check", "All checks passed!", "Found 2 errors."),
    ("mypy .", "Success: no issues found in 4 source files", "Found 1 error in 1 file (checked 4)"),
    ("pyright", "0 errors, 2 warnings, 0 informations", "10 errors, 0 warnings, 0 informations"),
    (
        "cargo test",
        "test result: ok. 2 passed; 0 failed\n\nrunning 0 tests\n\n\
         test result: ok. 0 passed; 0 failed",
        "test result: FAILED. 1 passed; 1 failed\n\nrunning 1 test\n\
         test result: ok. 1 passed; 0 failed",
    ),
    (
        "cargo clippy",
        "  Finished `dev` profile target(s) in 1.2s",
        "error: could not compile `app`",
    ),
    (
        "npx jest",
        "Test Suites: 2 passed, 2 total\nTests:       1 skipped, 5 passed, 6 total\nTime: 1 s",
        "Test Suites: 1 failed, 1 passed, 2 total\nTests:       5 passed, 5 total\nTime: 1 s",
    ),
    (
        "npm test",
        " Test Files  1 passed (1)\n      Tests  \u{1b}[32m3 passed\u{1b}[39m (3)\n   Duration  1s",
        " Test Files  1 passed (1)\n      Tests  3 passed (3)\n     Errors  1 error\n",
    ),
    ("mocha", "  3 passing (5ms)", "  3 passing (5ms)\n  1 failing"),
    ("node --test", "ℹ pass 2\nℹ fail 0\nℹ cancelled 0", "# pass 2\n# fail 1\n# cancelled 0"),
    (
        "go test ./...",
        "?   \tapp/cmd\t[no test files]\nok  \tapp/lib\t0.02s",
        "ok  \tapp/lib\t0.02s\nFAIL",
    ),
    ("mvn verify", "[INFO] BUILD SUCCESS\n[INFO] Total time: 2 s", "[ERROR] [Help 1] see the wiki"),
    ("gradle test", "BUILD SUCCESSFUL in 2s", "BUILD FAILED in 2s"),
    (
        "rspec",
        "4 examples, 0 failures",
        "4 examples, 0 failures, 1 error occurred outside of examples",
    ),
    (
        "rake test",
        "4 runs, 9 assertions, 0 failures, 0 errors",
        "4 runs, 9 assertions, 0 failures, 1 errors",
    ),
    (
        "dotnet build",
        "    0 Error(s)\n\nTime Elapsed 00:00:01",
        "    2 Error(s)\n\nTime Elapsed 00:00:01",
    ),
    ("dotnet test", "Test summary: total: 3, failed: 0, succeeded: 3", "Failed!  - Failed:     1"),
    ("make test", "5 passed in 0.1s", "5 passed in 0.1s\nmake: *** [Makefile:3: test] Error 1"),
];

#[test]
fn behind_a_pipe_the_runners_own_summary_decides() {
    for (command, passing, failing) in ENDINGS {
        let line = format!("{command} 2>&1 | tail -20");
        assert_eq!(outcome(&line, Some(true), &long(passing)), Passed, "{line}");
        assert_eq!(outcome(&line, Some(true), &long(failing)), Failed, "{line}");
        assert_eq!(outcome(&line, Some(true), &long("")), Unknown, "{line}");
        assert_ne!(outcome(command, Some(true), &long(failing)), Passed, "{command}");
    }
}

#[test]
fn a_summary_counts_only_if_enough_of_the_output_is_seen() {
    let cargo = "test result: ok. 2 passed; 0 failed";
    let pytest = "5 passed in 0.1s";
    for (line, output, expected) in [
        ("cargo test | head -30", long(cargo), Unknown),
        ("cargo test | head -30", cargo.into(), Passed),
        ("cargo test | grep 'test result'", cargo.into(), Unknown),
        ("cargo test 2>/dev/null | tail", cargo.into(), Unknown),
        ("timeout 9 cargo test | tail", cargo.into(), Unknown),
        ("cargo test | tail", format!("{cargo}\nrunning 2 tests\ntest a ... ok"), Unknown),
        ("cargo test > log 2>&1; tail log", long(cargo), Passed),
        ("cargo test -p a | tail; cargo test -p b | tail", format!("{cargo}\n{cargo}"), Unknown),
        ("dotnet test | tail", long("Passed!  - Failed:     0, Passed:     3"), Unknown),
        ("npx jest | tail -4", long("Tests:       5 passed, 5 total"), Unknown),
        ("npm test --workspaces | tail", long("3 passing"), Unknown),
        ("make check | tail -20", format!("{pytest}\n{}", "more\n".repeat(9)), Unknown),
        ("pytest | grep passed", pytest.into(), Passed),
        ("pytest | grep -o '[0-9]* passed'", "5 passed".into(), Unknown),
        ("pytest | sed 's/.*, //'", pytest.into(), Unknown),
        ("pytest | tail", format!("!!! KeyboardInterrupt !!!\n{pytest}"), Unknown),
        ("pytest a | tail -1; pytest b | tail -1", pytest.into(), Unknown),
        ("pytest a | tail -1; pytest b | tail -1", format!("{pytest}\n{pytest}"), Passed),
        ("pytest > new.log; cat old.log", pytest.into(), Unknown),
        ("pytest > /dev/null; echo '5 passed in 0.1s'", pytest.into(), Unknown),
        ("ruff check; pytest | tail", pytest.into(), Unknown),
        ("ruff check && pytest | tail", pytest.into(), Passed),
    ] {
        assert_eq!(outcome(line, Some(true), &output), expected, "{line}");
    }
}

#[test]
fn a_run_of_no_tests_passes_nothing() {
    for (line, output) in [
        ("cargo test misspelled", "test result: ok. 0 passed; 0 failed; 7 filtered out"),
        ("go test -run Nothing ./...", "ok  \tapp\t0.01s [no tests to run]"),
        ("python -m unittest", "Ran 0 tests in 0.000s\n\nOK"),
        ("pytest", "=== 3 skipped in 0.01s ==="),
        ("npm test", "No tests found, exiting with code 0"),
        ("make test", "make: Nothing to be done for 'test'."),
    ] {
        assert_eq!(outcome(line, Some(true), output), Unknown, "{line}");
    }
}

#[test]
fn runs_are_the_same_by_their_words_and_their_folder() {
    let key = |line, folder| Plan::of(line, folder).unwrap().keys().next();
    assert_eq!(key("cd web && npx jest 2>&1 | tail", "/app"), key("jest", "/app/web"));
    assert_ne!(key("jest", "/app"), key("jest", "/app/web"));
    assert_ne!(key("jest a", "/app"), key("jest", "/app"));
}
