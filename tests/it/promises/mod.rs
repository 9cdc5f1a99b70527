//! What programs may rely on, one fact a line, in `tests/promises/`. A line that no longer holds is
//! a break.
//!
//! `UPDATE=1 make test` adds the lines of what is new, and never removes one.

mod commands;
mod routes;
#[path = "../../promises/rust_api.rs"]
mod rust_api;
mod tools;
mod wit;

use std::collections::BTreeSet;
use std::fs;

/// Whether a fact of today, the first argument, keeps a promise, the second.
type Keeps = fn(&str, &str) -> bool;

struct Comparison {
    /// The promises that no fact keeps.
    broken: Vec<String>,
    /// The facts that are not promised yet.
    new: Vec<String>,
    /// Every old line and every new one, sorted.
    updated_file: String,
}

fn compare(file: &str, facts: Vec<String>, keeps: Keeps) -> Comparison {
    let promised: BTreeSet<String> = file.lines().map(str::to_owned).collect();
    let facts = BTreeSet::from_iter(facts);
    let is_broken = |promise: &&String| !facts.iter().any(|fact| keeps(fact, promise));
    Comparison {
        broken: promised.iter().filter(is_broken).cloned().collect(),
        new: facts.difference(&promised).cloned().collect(),
        updated_file: promised.union(&facts).map(|line| format!("{line}\n")).collect(),
    }
}

fn keep(name: &str, facts: Vec<String>, keeps: Keeps) {
    let path = format!("{}/tests/promises/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let Comparison { broken, new, updated_file } =
        compare(&fs::read_to_string(&path).unwrap(), facts, keeps);
    assert!(broken.is_empty(), "these promises are broken: {broken:#?}\nNow there is: {new:#?}");
    if std::env::var_os("UPDATE").is_some() {
        fs::write(path, updated_file).unwrap();
    } else {
        assert!(new.is_empty(), "to promise these, run UPDATE=1 make test: {new:#?}");
    }
}
