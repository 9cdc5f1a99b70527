//! How each runner says that it passed or failed.
//!
//! The patterns are regular expressions. They see the output without colours and blank lines, with
//! each line trimmed, and `^` and `$` match at each line.

use super::View::{self, All, End, Lines};

pub struct Summary {
    /// Each with how much of the output has to be seen for it to be the whole truth.
    pub passed: &'static [(&'static str, View)],
    pub failed: &'static str,
    /// It found nothing to check, and may still exit with 0.
    pub empty: &'static str,
}

/// For a runner that says nothing which can be relied on. An empty pattern matches nothing.
pub const NONE: Summary = Summary { passed: &[], failed: "", empty: "" };

/// What a task runner adds when its task has failed.
pub const TASK: Summary = Summary {
    failed: concat!(
        r"^g?make(\[\d+\])?: \*\*\* |^npm (ERR!|error) (code|Lifecycle|Missing|Test)|ELIFECYCLE",
        r"|^error Command failed with exit code|^error: ([Rr]ecipe .* failed|script .* exited)",
        r"|^rake aborted!|ERROR +run failed",
    ),
    empty: concat!(
        r"^g?make(\[\d+\])?: ",
        r"(Nothing to be done for .(test|check)|.(test|check)s?. is up to date)",
    ),
    ..NONE
};

/// After any of these a summary does not tell the whole story.
pub const BROKEN_OFF: &str = concat!(
    r"KeyboardInterrupt|Segmentation fault|Fatal Python error|^Killed|^Terminated",
    r"|^running \d+ tests?(\n(test [^r].*|[.i]+( \d+/\d+)?))*\z",
);

/// The kinds that a task or a script may print.
pub const ALL: [&Summary; 28] = [
    &TASK,
    &CARGO_TEST,
    &CARGO_BUILD,
    &NEXTEST,
    &PYTEST,
    &UNITTEST,
    &TOX,
    &RUFF,
    &MYPY,
    &PYRIGHT,
    &JEST,
    &VITEST,
    &MOCHA,
    &PLAYWRIGHT,
    &NODE,
    &BUN,
    &DENO,
    &TSC,
    &ESLINT,
    &BUNDLER,
    &GO_TEST,
    &MAVEN,
    &GRADLE,
    &RSPEC,
    &MINITEST,
    &RUBOCOP,
    &DOTNET_TEST,
    &CTEST,
];

/// It sums up each target, and stops at the first that fails or else says so at its end.
pub const CARGO_TEST: Summary = Summary {
    passed: &[(r"^test result: ok\. [1-9]", End)],
    failed: concat!(
        r"^test result: FAILED|^test .* \.\.\. FAILED$",
        r"|^error(\[E\d+\]|: (could not compile|(doc)?test failed|\d+ targets? failed))",
    ),
    empty: r"^test result: ok\. 0 passed",
};

pub const CARGO_BUILD: Summary = Summary {
    passed: &[(r"^Finished .*target\(s\) in ", Lines)],
    failed: r"^error(\[E\d+\]|: (could not (compile|document)|failed to))",
    ..NONE
};

pub const NEXTEST: Summary = Summary {
    passed: &[(
        r"^Summary \[.*\] \d+ tests? run: [1-9]\d* passed( \(.*\))?(, \d+ skipped)?$",
        Lines,
    )],
    failed: r"^Summary \[.* \d+ (failed|timed out)|^error: (test run failed|could not compile)",
    empty: r"^Summary \[.*\] 0 tests run",
};

pub const PYTEST: Summary = Summary {
    passed: &[(
        concat!(
            r"^=* ?[1-9]\d* passed",
            r"(, \d+ (skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed))*",
            r"( in \d.*| =+)?$",
        ),
        Lines,
    )],
    failed: concat!(
        r"^=* ?(\d+ \w+, )*[1-9]\d* (failed\b|errors? in \d)|^(FAILED|ERROR) \S+\.py",
        r"|^FAIL Required test coverage|^INTERNALERROR|^ImportError while loading conftest",
    ),
    empty: r"^=* ?(no tests ran|\d+ (skipped|deselected|xfailed)\b.*) in \d",
};

pub const UNITTEST: Summary = Summary {
    passed: &[(r"^Ran [1-9]\d* tests? in .*\nOK\b", Lines)],
    failed: r"^FAILED \((failures|errors|unexpected successes)=",
    empty: r"^Ran 0 tests",
};

pub const TOX: Summary = Summary {
    passed: &[(r"^congratulations :\)", Lines)],
    failed: r"^evaluation failed :\(",
    ..NONE
};

pub const RUFF: Summary = Summary {
    passed: &[
        (r"^All checks passed!$|^Found \d+ errors? \(\d+ fixed, 0 remaining\)", Lines),
        (r"^\d+ files? already formatted$", End),
    ],
    failed: concat!(
        r"^Found [1-9]\d* errors?\.$| [1-9]\d* remaining\)",
        r"|would be reformatted|^error\[[a-z-]+\]",
    ),
    empty: r"^warning: No (Python|python) files found",
};

pub const MYPY: Summary = Summary {
    passed: &[(r"^Success: no issues found in [1-9]", Lines)],
    failed: r"^Found [1-9]\d* errors? in \d+ file|^\S+\.pyi?:\d+(:\d+)?: error: ",
    ..NONE
};

pub const PYRIGHT: Summary = Summary {
    passed: &[(r"^0 errors, \d+ warnings?, ", Lines)],
    failed: r"^[1-9]\d* errors?, \d+ warnings?, ",
    ..NONE
};

/// A suite that cannot be loaded fails with no failed test, which only the line before shows.
pub const JEST: Summary = Summary {
    passed: &[
        (
            concat!(
                r"^Test Suites: (\d+ skipped, )?\d+ passed.*\n",
                r"Tests: +(\d+ (skipped|todo), )*\d+ passed",
            ),
            Lines,
        ),
        (r"^Tests: +(\d+ (skipped|todo), )*[1-9]\d* passed", All),
    ],
    failed: r"\b(Test Suites|Tests): +[1-9]\d* failed|^Jest: .* coverage threshold",
    empty: r"^No tests found|^Tests: +(\d+ (skipped|todo), )*\d+ total",
};

pub const VITEST: Summary = Summary {
    passed: &[
        (r"^Test Files +\d+ passed.*\nTests +[1-9]\d* passed", End),
        (r"^Tests +[1-9]\d* passed", All),
    ],
    failed: r"\b(Test Files|Tests) +[1-9]\d* failed|^Errors +\d+ error|^ERROR: Coverage for",
    empty: r"^No test files found|^Tests +(no tests|\d+ skipped \()",
};

pub const MOCHA: Summary = Summary {
    passed: &[(r"^[1-9]\d* passing\b", End)],
    failed: r"^[1-9]\d* failing$",
    empty: r"^0 passing\b",
};

/// It lists what failed before it counts what passed.
pub const PLAYWRIGHT: Summary = Summary {
    passed: &[(r"^[1-9]\d* passed \(", All)],
    failed: r"^[1-9]\d* (failed|interrupted|did not run)$",
    ..NONE
};

pub const NODE: Summary = Summary {
    passed: &[(r"^(#|ℹ) pass [1-9]\d*\n(#|ℹ) fail 0\n(#|ℹ) cancelled 0", Lines)],
    failed: r"^(#|ℹ) (fail|cancelled) [1-9]|^✖ failing tests:",
    empty: r"^(#|ℹ) pass 0$",
};

pub const BUN: Summary = Summary {
    passed: &[(r"^[1-9]\d* pass\n(\d+ (skip|todo|filtered out)\n)*0 fail$", End)],
    failed: r"^[1-9]\d* (fail|errors?)$",
    empty: r"^0 pass$",
};

pub const DENO: Summary = Summary {
    passed: &[(r"^ok \| [1-9]\d* passed", Lines)],
    failed: r"^FAILED \| \d+ passed",
    empty: r"^ok \| 0 passed",
};

/// Without the package, `npx tsc` fetches another one of that name, which checks nothing.
pub const TSC: Summary = Summary {
    failed: r"\berror TS\d+|^Found [1-9]\d* errors? in ",
    empty: "This is not the tsc command you are looking for",
    ..NONE
};

pub const ESLINT: Summary = Summary {
    passed: &[("^✔ No ESLint warnings or errors", Lines)],
    failed: r"^✖ \d+ problems? \([1-9]|^ESLint found too many warnings",
    ..NONE
};

pub const BIOME: Summary = Summary { failed: r"^Found [1-9]\d* errors?\.$", ..NONE };

pub const BUNDLER: Summary = Summary {
    passed: &[(r"^✓ built in \d|^webpack .*compiled successfully", End)],
    failed: concat!(
        r"^error during build|^Failed to compile",
        r"|^> Build error occurred|compiled with \d+ error",
    ),
    ..NONE
};

/// It sums up each package, and ends on `FAIL` if any has failed.
pub const GO_TEST: Summary = Summary {
    passed: &[(r"^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage:.*)?$", End)],
    failed: r"^--- FAIL: |^FAIL(\s+\S+\s+([\d.]+s|\[\w+ failed\]))?$",
    empty: r"\[no test(s to run| files)\]",
};

pub const GO_BUILD: Summary = Summary { failed: r"^(vet: )?\S+\.go:\d+:\d+: ", ..NONE };

pub const JAVAC: Summary = Summary { failed: r"^[1-9]\d* errors?$|\.java:\d+: error: ", ..NONE };

pub const MAVEN: Summary = Summary {
    passed: &[(r"^(\[INFO\] )?BUILD SUCCESS$", Lines)],
    failed: r"BUILD FAILURE$|^\[ERROR\] (Failed to execute goal|Tests run: |\[Help 1\])",
    ..NONE
};

pub const GRADLE: Summary = Summary {
    passed: &[(r"^BUILD SUCCESSFUL\b", Lines)],
    failed: r"^BUILD FAILED\b|^\d+ tests? completed, \d+ failed",
    ..NONE
};

pub const RSPEC: Summary = Summary {
    passed: &[(r"^[1-9]\d* examples?, 0 failures(, \d+ pending)?$", Lines)],
    failed: r"^\d+ examples?, [1-9]\d* failures?|occurred outside of examples$|^rspec \./\S+ # ",
    empty: r"^0 examples, 0 failures",
};

pub const MINITEST: Summary = Summary {
    passed: &[(r"^[1-9]\d* (runs|tests), \d+ assertions, 0 failures, 0 errors", Lines)],
    failed: r"^\d+ (runs|tests), \d+ assertions, ([1-9]\d* failures|0 failures, [1-9])",
    empty: r"^0 (runs|tests), 0 assertions",
};

pub const RUBOCOP: Summary = Summary {
    passed: &[(r"^[1-9]\d* files? inspected, no offenses detected", Lines)],
    failed: r"inspected, \d+ offenses? detected(, \d+ offenses? auto-?correctable)?$",
    empty: r"^0 files inspected",
};

/// Its older form sums up each project, and says nothing of the others at its end.
pub const DOTNET_TEST: Summary = Summary {
    passed: &[
        (r"^Passed! +- Failed: +0, Passed: +[1-9]", All),
        (r"^Test summary: total: \d+, failed: 0, succeeded: [1-9]", End),
    ],
    failed: concat!(
        r"^Failed! +- |^Test summary:.* failed: [1-9]",
        r"|: error [A-Z]+\d+: |^Build (FAILED|failed)",
    ),
    empty: r"^No test (is available|matches)",
};

pub const DOTNET_BUILD: Summary = Summary {
    passed: &[(r"^Build succeeded\b|^0 Error\(s\)$", Lines)],
    failed: r": error [A-Z]+\d+: |^Build (FAILED|failed)|^[1-9]\d* Error\(s\)$",
    ..NONE
};

pub const CTEST: Summary = Summary {
    passed: &[(r"^100% tests passed, 0 tests failed out of [1-9]", Lines)],
    failed: r"tests passed, [1-9]\d* tests failed|^The following tests FAILED",
    empty: "^No tests were found",
};
