//! The SIMD build of the scanner against serde_json, in the real component.

use serde_json::Value;
use subwatch::Roots;
use subwatch::types::TailOptions;

use crate::support::{Home, SANDBOX, json_cases};

const CHUNK: usize = 64 << 10;

fn call_with(input: &str) -> String {
    let call = format!(r#"{{"type":"tool_use","name":"T","input":{input}}}"#);
    format!(r#"{{"message":{{"content":[{call}]}},"type":"assistant"}}"#)
}

/// Holds the lines that the component skips, and the inputs that it returns, against serde_json.
fn assert_read_as_serde_json_does(lines: &[String]) {
    let home = Home::new();
    let path = home.write("a.jsonl", lines.join("\n") + "\n");
    let options = Some(&TailOptions { skip_malformed: Some(true), max_chars: None });
    let reply = SANDBOX
        .logs(&Roots::new([&home.path]))
        .last_tools(path.to_str().unwrap(), 100_000, 0, options)
        .unwrap();
    let (mut skipped, mut inputs) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(lines) {
        match serde_json::from_str::<Value>(line) {
            Err(_) => skipped.push(number),
            Ok(line) => inputs.extend(
                line["message"]["content"][0].get("input").map(|input| (number, input.clone())),
            ),
        }
    }
    assert!(!skipped.is_empty() && !inputs.is_empty(), "the cases cover both sides");
    assert_eq!(reply.skipped_lines.unwrap(), skipped);
    let read: Vec<(u64, Value)> = reply
        .entries
        .iter()
        .map(|entry| (entry.line, entry.tools[0].input.raw_json.parse().unwrap()))
        .collect();
    assert_eq!(read, inputs);
}

#[test]
fn accepts_and_reads_what_serde_json_does() {
    assert_read_as_serde_json_does(
        &(0..10_000).map(|seed| call_with(&json_cases::text(seed))).collect::<Vec<_>>(),
    );
}

#[test]
fn a_chunk_may_end_at_any_byte_of_a_line() {
    let mut lines = Vec::new();
    let mut written = 0;
    for input in [r#"["é😀\\\"\u20ac\ud83d\ude00",-1.5e+3,true]"#, r#""\\\u12""#] {
        let line = call_with(input);
        for in_first_chunk in 0..=line.len() + 1 {
            let filler = 2 * CHUNK - (written + in_first_chunk) % CHUNK;
            lines.extend([format!("\"{}\"", "x".repeat(filler - 3)), line.clone()]);
            written += filler + line.len() + 1;
        }
    }
    assert_read_as_serde_json_does(&lines);
}
