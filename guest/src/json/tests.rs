//! The scalar twin against serde_json. tests/it/scanner.rs holds the SIMD build to the same cases.

#[path = "../../../tests/it/support/json_cases.rs"]
mod json_cases;

use serde_json::Value;

use super::{Fault, Json, Scanner, Writer};

fn rewritten(value: Json) -> Value {
    let mut writer = Writer::new(usize::MAX, usize::MAX);
    writer.value("", value).unwrap();
    writer.out.parse().unwrap()
}

#[test]
fn accepts_and_reads_what_serde_json_does() {
    let (mut scanner, mut accepted) = (Scanner::default(), 0);
    for seed in 0..20_000 {
        let text = json_cases::text(seed);
        let expected = serde_json::from_str::<Value>(&text).ok();
        assert_eq!(
            scanner.scan(text.as_bytes()).ok().map(rewritten),
            expected,
            "with an index: {text}"
        );
        assert_eq!(Json::parse(text.as_bytes()).ok().map(rewritten), expected, "without: {text}");
        for (key, member) in expected.iter().filter_map(Value::as_object).flatten() {
            assert_eq!(
                rewritten(scanner.scan(text.as_bytes()).unwrap().get(key)),
                *member,
                "{key} of {text}"
            );
        }
        accepted += usize::from(expected.is_some());
    }
    assert!((8_000..16_000).contains(&accepted), "{accepted} valid cases leave one side untried");
}

#[test]
fn runs_of_backslashes_at_every_offset() {
    for before in 0..140 {
        for backslashes in 0..70 {
            let text = format!("\"{}{}\"", "x".repeat(before), "\\".repeat(backslashes));
            assert_eq!(Json::parse(text.as_bytes()).is_ok(), backslashes % 2 == 0, "{text}");
        }
    }
}

#[test]
fn a_line_with_more_values_than_the_index_holds() {
    let text = format!(r#"{{"many":[{}[]],"type":"last"}}"#, "[1],".repeat(10_000));
    let mut scanner = Scanner::default();
    let line = scanner.scan(text.as_bytes()).unwrap();
    assert_eq!((line.get("many").items().count(), &*line.get("type").word()), (10_001, "last"));
}

#[test]
fn nesting_stops_after_100() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Json::parse(nested(100).as_bytes()).is_ok());
    assert_eq!(Json::parse(nested(101).as_bytes()).err(), Some(Fault::TooDeep));
}

#[test]
fn broken_characters_cost_one_character_each() {
    let text =
        Json::parse(b"\"a\\ud83d\\ud83d\\ude00\\ude00\xFF\xE2\x82\\n\"").unwrap().text().unwrap();
    assert_eq!(text.decode(), "a\u{FFFD}😀\u{FFFD}\u{FFFD}\u{FFFD}\n");
    assert_eq!((text.char_count(), &*text.start(3)), (7, "a\u{FFFD}😀"));
}

#[test]
fn equal_values_have_equal_fingerprints() {
    let print = |text: &str| Json::parse(text.as_bytes()).unwrap().fingerprint(&["why"]);
    assert_eq!(print(r#"{"a":"é","b":[1,2],"why":1}"#), print(r#"{ "b": [1, 2], "a": "\u00e9" }"#));
    assert_ne!(print(r#"{"a":[1,2]}"#), print(r#"{"a":[2,1]}"#));
    assert_ne!(print(r#"{"a":1,"b":2}"#), print(r#"{"a":2,"b":1}"#));
}
