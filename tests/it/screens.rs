//! What each command prints for a person, as snapshots. `UPDATE=1 make test` writes them anew.

use std::fs::{self, File};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::http::client::recording;
use crate::support::claude::*;
use crate::support::*;

/// Shortly after the fixtures' last line.
const FIXTURES_END: &str = "2026-03-02T12:00:00Z";

/// A home with the fixtures as its logs, and their times moved by `shift`.
fn home_with_fixtures(shift: SignedDuration) -> Home {
    let home = Home::new();
    for (from, to) in [
        ("projects", "claude/projects"),
        ("stream-json", "claude/projects/captures"),
        ("codex", "codex/sessions"),
    ] {
        copy_logs(&Path::new(FIXTURES).join(from), &home.path.join(to), shift);
    }
    home
}

/// A capture's lines have no times, so the files get one that no checkout changes.
fn copy_logs(from: &Path, to: &Path, shift: SignedDuration) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap() {
            let name = entry.unwrap().file_name();
            copy_logs(&from.join(&name), &to.join(&name), shift);
        }
        return;
    }
    let shifted = |time: &str| time.parse::<Timestamp>().unwrap() + shift;
    let mut records = Vec::new();
    for line in fs::read_to_string(from).unwrap().lines() {
        let mut record: Value = line.parse().unwrap();
        if let Some(time) = record["timestamp"].as_str() {
            record["timestamp"] = json!(format!("{:.3}", shifted(time)));
        }
        records.push(record);
    }
    fs::write(to, jsonl(&records)).unwrap();
    File::open(to).unwrap().set_modified(shifted(FIXTURES_END).try_into().unwrap()).unwrap();
}

/// Each command with what it prints, as in a terminal.
fn screen(home: &Home, commands: &[&str]) -> String {
    let mut screen = String::new();
    for command in commands {
        let output = home.run(&command.split(' ').collect::<Vec<_>>());
        screen += &format!("$ subwatch {command}\n");
        screen += str::from_utf8(&output.stdout).unwrap();
        screen += str::from_utf8(&output.stderr).unwrap();
        if !output.status.success() {
            screen += &format!("[exit status {}]\n", output.status.code().unwrap());
        }
        screen.push('\n');
    }
    screen
        .replace(home.path.to_str().unwrap(), "~")
        .replace(env!("CARGO_TARGET_TMPDIR"), "~/.cache")
        .replace(concat!("subwatch ", env!("CARGO_PKG_VERSION")), "subwatch VERSION")
}

/// For the commands that print dates.
fn as_written() -> Home {
    home_with_fixtures(SignedDuration::ZERO)
}

/// For the commands that print ages. The half day keeps every age at `10d`.
fn ten_days_old() -> Home {
    let since_the_end = Timestamp::now().duration_since(FIXTURES_END.parse().unwrap());
    let whole_seconds = SignedDuration::from_secs(since_the_end.as_secs());
    home_with_fixtures(whole_seconds - SignedDuration::from_hours(10 * 24 + 12))
}

macro_rules! screens {
    ($($name:ident in $home:ident: $commands:expr;)*) => {$(
        #[test]
        fn $name() {
            let screen = screen(&$home(), &$commands);
            insta::assert_snapshot!(screen);
        }
    )*};
}

screens! {
    agents in ten_days_old: [
        "agents 5d0c0de5",
        "agents 5d0c0de5 --stall-seconds inf",
        "agents 57ea0000",
        "agents 019c0de5",
    ];
    problems in ten_days_old: ["problems 5d0c0de5", "problems 57ea0000"];
    status in as_written: [
        "status a5d0c0de5d0c0de01",
        "status 019c0de5 -n 1 --max-chars 20",
        "status a5d0c0de5d0c0de01 --after-line 11",
    ];
    tools in as_written: ["tools a5d0c0de5d0c0de01 -n 3 --max-chars 120", "tools 019c0de5"];
    line in as_written: ["line a5d0c0de5d0c0de02 7", "line a5d0c0de5d0c0de01 1 --max-chars 20"];
    brief in ten_days_old: ["brief a5d0c0de5d0c0de01", "brief a5d0c0de5d0c0de02", "brief 019c0de5"];
    read in as_written: [
        "read a5d0c0de5d0c0de01 --max-chars 100",
        "read a5d0c0de5d0c0de02 --around 5 -n 3",
        "read 019c0de5 --kinds prompt",
        "read 019c0de5 --from 999",
    ];
    files in as_written: [
        "files 5d0c0de5",
        "files 57ea0000",
        "files 5d0c0de5 --path limiter.py",
        "files 5d0c0de5 --path nothing.py",
    ];
    csv in as_written: [
        "sessions --csv",
        "cost --csv",
        "cost --by project --csv",
        "tokens 019c0de5 --csv",
    ];
    narrowed in as_written: [
        "cost --by month",
        "cost --by project --since 2026-03-02 --until 2026-03-02",
        "sessions --project orchard --query limiting",
        "sessions --until 2026-03-01",
        "sessions --since yesterday",
    ];
    search in as_written: ["search retry-after", "search limit -n 2", "search quince"];
    sessions in as_written: ["sessions", "sessions -n 1"];
    metrics in as_written: ["metrics 5d0c0de5", "metrics 57ea0000"];
    tokens in as_written: ["tokens 5d0c0de5 -n 6", "tokens 57ea0000", "tokens 019c0de5"];
    tool_metrics in as_written: ["tool-metrics", "tool-metrics 57ea0000"];
    trace in as_written: ["trace 5d0c0de5", "trace 5d0c0de5 --status failed"];
    cost in as_written: ["cost", "cost 5d0c0de5", "cost --period-seconds 0"];
    context in as_written: ["context 5d0c0de5", "context 019c0de5 --context-window 20000"];
    doctor_of_a_log in as_written: ["doctor 5d0c0de5", "doctor 57ea0000", "doctor 019c0de5"];
    errors in as_written: [
        "status nobody",
        "status ./missing.jsonl",
        "line 019c0de5 999",
        "search ( --regex",
        "context 5d0c0de5 --phase 9",
    ];
    now in a_busy_morning: [
        "now",
        "now --line",
        "now --project site",
        "now --project site --line",
        "now --project nowhere",
    ];
    wait in a_busy_morning: [
        "wait 00000001",
        "wait 12345678 --stall-seconds inf",
        "wait 00000002 --for 0",
        "wait 00000003",
        "wait 00000004",
        "wait 00000009-2222-4333-8444-555555555555 --for 0",
        "wait 00000001 --for soon",
    ];
    watch_and_hook_misused in empty_home: ["watch", "watch nobody00", "hook --frobnicate"];
    without_logs in empty_home: ["sessions", "agents", "cost", "tool-metrics"];
    without_a_price in unpriced_session: [
        "sessions",
        "metrics 12345678",
        "tokens 12345678",
        "cost",
    ];
}

fn empty_home() -> Home {
    Home::new()
}

/// Each age has just become `2m`, and so stays the same for a minute.
fn a_busy_morning() -> Home {
    // The first start may compile, which must not count against that minute.
    let home = Home::new();
    home.printed(&["--version"]);
    let aged = |records: &[Value]| -> Vec<Value> {
        let usage = json!({"input_tokens": 90_000, "output_tokens": 800});
        let priced = |record: Value| match record["type"] == "assistant" {
            true => record.using(usage.clone()),
            false => record,
        };
        records.iter().map(|record| priced(record.clone()).ago(120)).collect()
    };
    let question = [user("상태 보드를 만들어 주세요"), asks("ask", "Which database should I use?")];
    home.other_session(1, "board", &aged(&question));
    let long_title = user("Write the release notes, and check each claim in them against the code");
    home.other_session(2, "site", &aged(&[long_title, runs("build", "make html")]));
    home.other_session(3, "site", &aged(&[user("Explain the cache"), answers("It is an LRU.")]));
    home.other_session(4, "billing", &aged(&[user("Upgrade the ORM"), api_error()]));
    let start = [&[user("Fix the flaky tests")][..], &launches("a1"), &launches("a2")].concat();
    home.session(&aged(&[start, vec![answers("Both are launched.")]].concat()));
    home.subagent("a1", &aged(&[vec![user("job")], fails_again(0..4)].concat()));
    home.subagent("a2", &aged(&[user("job"), runs("lint", "make lint")]));
    home
}

fn unpriced_session() -> Home {
    let home = Home::new();
    let answer = answers("Twelve.").with(json!({"message": {"model": "homemade-7b"}}));
    home.session(&[
        user("Count the pears.").with(json!({"timestamp": "2026-03-02T08:00:00.000Z"})),
        answer.with(json!({"timestamp": "2026-03-02T08:00:03.000Z"})),
    ]);
    home
}

/// The toolchain chooses the order and versions of the imports, and `sandbox` pins their names.
#[test]
fn doctor() {
    let screen = screen(&as_written(), &["doctor"]);
    let lines = screen.split_inclusive('\n');
    let without_imports: String = lines.filter(|line| !line.starts_with("  wasi:")).collect();
    insta::assert_snapshot!(without_imports);
}

#[test]
fn store() {
    let home = Home::new();
    let inspector = rusqlite::Connection::open(home.path.join("metrics.db")).unwrap();
    inspector.execute_batch(include_str!("../../fixtures/store/inspector.sql")).unwrap();
    let mut shown = screen(&home, &["import metrics.db", "import metrics.db", "sessions"]);
    shown += &screen(&home, &["journal list orchard", "token list"]);

    home.printed(&["token", "add", "robin"]);
    let with_the_present_time = screen(
        &home,
        &[
            "journal write orchard Pruned. --subject pears --tag trees",
            "journal write orchard Watered. --subject pears --unless-exists",
            "journal list orchard",
            "token list",
            "token revoke robin",
        ],
    );
    shown += &with_the_present_time.replace(|c: char| c.is_ascii_digit(), "0");
    insta::assert_snapshot!(shown);
}

/// Scripts read these, so they are one bare word.
#[test]
fn record_prints_only_the_id_and_token_add_only_the_token() {
    let home = Home::new();
    let run = File::open(home.write("run.json", recording("Count").to_string())).unwrap();
    let recorded = home.command().arg("record").stdin(run).output().unwrap();
    let sessions: Value = home.printed(&["sessions", "--json"]).parse().unwrap();
    let id = sessions["result"][0]["session_id"].as_str().unwrap();
    assert_eq!(String::from_utf8(recorded.stdout).unwrap(), format!("{id}\n"));
    assert_eq!(home.printed(&["token", "add", "robin"]).split_whitespace().count(), 1);
}
