//! A live instance remembers what it has read, and must answer as a fresh one would.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use serde_json::json;
use subwatch::types::TailOptions;
use subwatch::{Control, Logs, Roots, Sandbox};

use crate::support::claude::*;
use crate::support::*;

fn some_lines(rng: &mut Rng) -> String {
    let line = |rng: &mut Rng| {
        let (id, word) = (format!("t{}", rng.u8(..40)), format!("word {}", rng.u32(..)));
        match rng.u8(..20) {
            0 => "{\"damaged\n".to_owned(),
            1 => "\r\n".to_owned(),
            2..5 => jsonl(&[result(&id, &word.repeat(rng.usize(..4000)))]),
            5..7 => jsonl(&[failure(&id, "no")]),
            7..12 => jsonl(&[runs(&id, &word)]),
            12..14 => jsonl(&[user(word)]),
            _ => jsonl(&[says(&word)]),
        }
    };
    (0..rng.usize(1..12)).map(|_| line(rng)).collect()
}

/// Appends, cuts, rewrites or replaces. `unwritten` is the rest of a line that is half written.
fn change(path: &Path, rng: &mut Rng, unwritten: &mut Vec<u8>) {
    let mut bytes = fs::read(path).unwrap();
    match rng.u8(..12) {
        0 => bytes.truncate(rng.usize(..=bytes.len())),
        1 => {
            bytes.truncate(rng.usize(..=bytes.len()));
            bytes.extend(some_lines(rng).repeat(3).bytes());
        }
        2 => bytes = some_lines(rng).into(),
        3 if !bytes.is_empty() => {
            let place = rng.usize(..bytes.len());
            bytes[place] = b'\n';
        }
        4 => {
            let other = path.with_extension("new");
            fs::write(&other, [some_lines(rng).into_bytes(), bytes].concat()).unwrap();
            return fs::rename(other, path).unwrap();
        }
        _ => {
            unwritten.extend(some_lines(rng).bytes());
            let held_back = [0, 0, 1, rng.usize(..unwritten.len())][rng.usize(..4)];
            return append(
                path,
                unwritten.drain(..unwritten.len() - held_back).collect::<Vec<u8>>(),
            );
        }
    }
    fs::write(path, bytes).unwrap();
}

#[test]
fn after_any_changes_a_live_instance_answers_as_a_fresh_one() {
    let home = Home::new();
    let roots = Roots::new([&home.path]);
    let (live, start) = (own_sandbox(), SystemTime::now());
    for seed in 0..12 {
        let (mut rng, mut unwritten) = (Rng::with_seed(seed), Vec::new());
        let path = home.write(&format!("live-{seed}.jsonl"), "");
        for step in 0..40 {
            change(&path, &mut rng, &mut unwritten);
            // A copy has a name that no instance has seen.
            let copy = home
                .write(&format!("copy-{seed}-{step}/live-{seed}.jsonl"), fs::read(&path).unwrap());
            let written = start - Duration::from_secs(100 - step);
            [&path, &copy]
                .iter()
                .for_each(|file| fs::File::open(file).unwrap().set_modified(written).unwrap());
            let (count, after_line) = (rng.u32(..20), rng.u64(..4) * rng.u64(..30));
            let options =
                Some(&TailOptions { skip_malformed: Some(rng.u8(..4) > 0), max_chars: None });
            let answers = |sandbox: &Sandbox, path: &Path| {
                let (logs, path) = (|| sandbox.logs(&roots).at(start), path.to_str().unwrap());
                let answers = [
                    format!("{:?}", logs().last_status(path, count, after_line, options)),
                    format!("{:?}", logs().last_tools(path, count, after_line, options)),
                    format!("{:?}", logs().agent_states(Some(path), None)),
                    format!("{:?}", logs().problems(Some(path), None)),
                    format!("{:?}", logs().token_breakdown(path, None)),
                ];
                answers.map(|answer| answer.replace(path, "LOG"))
            };
            assert_eq!(answers(&live, &path), answers(&SANDBOX, &copy), "seed {seed}, step {step}");
            fs::remove_file(copy).unwrap();
        }
    }
}

#[test]
fn polling_with_after_line_yields_every_entry_once() {
    let home = Home::new();
    let mut server = home.server();
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let words: Vec<String> = (0..60).map(|number| format!("entry {number}")).collect();
        let lines: Vec<_> = words
            .iter()
            .flat_map(|word| [user("x".repeat(rng.usize(..9000))), says(word)])
            .collect();
        let (text, path) = (jsonl(&lines), home.in_project(&format!("{seed}.jsonl"), ""));
        let (mut rest, mut seen, mut after_line) = (text.as_bytes(), Vec::new(), json!(0));
        while !rest.is_empty() {
            let line_end = rest.iter().position(|byte| *byte == b'\n').unwrap();
            let piece = [line_end.max(1), rng.usize(1..30_000)][rng.usize(..2)].min(rest.len());
            append(&path, rest.split_off(..piece).unwrap());
            let reply = server.call(
                "get_last_status",
                json!({"path": path, "count": 100, "after_line": after_line}),
            );
            for entry in reply["entries"].as_array().unwrap() {
                seen.push(entry["texts"][0].as_str().unwrap().to_owned());
                after_line = entry["line"].clone();
            }
        }
        assert_eq!(seen, words, "seed {seed}");
    }
}

#[test]
fn asking_again_reads_only_what_is_new() {
    let home = Home::new();
    let lines: Vec<_> = (0..2000).map(|_| says(&"x".repeat(4000))).collect();
    let (path, roots) = (home.session(&lines), Roots::new([&home.path]));
    let queries: [fn(Logs); 4] = [
        |logs| drop(logs.cost_estimate(None, None, None).unwrap()),
        |logs| drop(logs.last_status(SESSION, 1, 0, None).unwrap()),
        |logs| drop(logs.agent_states(Some(SESSION), None).unwrap()),
        |logs| drop(logs.context_timeline(SESSION, None, None).unwrap()),
    ];
    for query in queries {
        let sandbox = own_sandbox();
        let bytes_read = || {
            let control = Control::default();
            query(sandbox.logs(&roots).controlled_by(&control));
            control.bytes_read()
        };
        assert!(bytes_read() > 8_000_000);
        append(&path, jsonl(&[says("more")]));
        assert!(bytes_read() < 400_000);
    }
}

#[test]
fn listing_the_newest_sessions_leaves_the_others_unread() {
    let home = Home::new();
    for number in 0..40 {
        let id = format!("{number:08}-2222-4333-8444-555555555555");
        let lines = [user("x".repeat(500_000)), answers("done")]
            .map(|line| line.with(json!({"sessionId": id})).ago(1000 + number));
        home.in_project(&format!("{id}.jsonl"), jsonl(&lines));
    }
    let control = Control::default();
    let newest = SANDBOX
        .logs(&Roots::new([&home.path]))
        .controlled_by(&control)
        .recent_sessions(None)
        .unwrap()
        .result;
    assert_eq!(
        newest.iter().map(|session| session.session_id[..8].parse().unwrap()).collect::<Vec<u8>>(),
        Vec::from_iter(0..10)
    );
    assert!(control.bytes_read() < 7_000_000, "{}", control.bytes_read());
}
