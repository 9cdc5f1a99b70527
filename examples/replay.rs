//! Copies a folder of logs with their times moved up to the present, so that `make demo` has a
//! session in mid-flight.

use std::error::Error;
use std::fs;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

/// Ten seconds after the last line in `fixtures/projects`.
const PRESENT: &str = "2026-03-02T09:01:59Z";
const KEY: &str = r#""timestamp":""#;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, from, to] = &std::env::args().collect::<Vec<_>>()[..] else {
        Err("usage: replay FROM TO")?
    };
    copy(from.as_ref(), to.as_ref(), Timestamp::now().duration_since(PRESENT.parse()?))
}

fn copy(from: &Path, to: &Path, shift: SignedDuration) -> Result<(), Box<dyn Error>> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name), shift)?;
        }
        return Ok(());
    }
    let text = fs::read_to_string(from)?;
    let mut pieces = text.split(KEY);
    let mut shifted = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (time, rest) = piece.split_once('"').ok_or("a timestamp has no end")?;
        shifted += &format!("{KEY}{:.3}\"{rest}", time.parse::<Timestamp>()? + shift);
    }
    Ok(fs::write(to, shifted)?)
}
