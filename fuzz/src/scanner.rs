//! The scanner accepts, rejects and decodes as serde_json does, but where it differs on purpose.

#![no_main]

use serde_json::Value;
use subwatch_guest::json::{Fault, Json, Scanner, Writer};

fn rewritten(value: Json) -> String {
    let mut writer = Writer::new(usize::MAX, usize::MAX);
    writer.value("", value).expect("there is no limit");
    writer.out
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let own = Scanner::default().scan(bytes).map(rewritten);
    assert_eq!(own, Json::parse(bytes).map(rewritten), "the index changes nothing");
    // serde_json keeps this key for its own use.
    if own == Err(Fault::TooDeep)
        || own.as_ref().is_ok_and(|text| text.contains("$serde_json::private"))
    {
        return;
    }
    // Invalid UTF-8 and lone surrogates both read as U+FFFD here, and are errors there.
    let text = String::from_utf8_lossy(bytes);
    match (own, serde_json::from_str::<Value>(&text)) {
        (Ok(own), Ok(theirs)) => {
            assert_eq!(own.parse::<Value>().expect("the writer writes JSON"), theirs)
        }
        (Ok(own), Err(_)) => {
            assert!(
                own.contains('\u{FFFD}') && text.to_ascii_lowercase().contains("\\ud"),
                "only a surrogate excuses this"
            );
            serde_json::from_str::<serde::de::IgnoredAny>(&text)
                .expect("skipping, serde_json does not mind surrogates");
        }
        (Err(_), theirs) => assert!(theirs.is_err()),
    }
});
