//! Stands in for a log reader that has gone wrong. `search-logs` takes an order, and notes how it
//! went.
//!
//! It has only that export, so it also stands for a component of an earlier release.

use std::hint;

use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{DescriptorFlags, ErrorCode, OpenFlags, PathFlags};

wit_bindgen::generate!({
    path: "../../wit",
    world: "subwatch:rogue/rogue",
    generate_all,
    inline: "
        package subwatch:rogue;
        world rogue {
            use subwatch:logs/common@0.1.0.{error};
            use subwatch:logs/supervise@0.1.0.{search-options, search-reply};
            export search-logs: func(query: string, now: f64, options: option<search-options>)
                -> result<search-reply, error>;
        }
    ",
});

struct Rogue;

export!(Rogue);

impl Guest for Rogue {
    fn search_logs(order: String, _: f64, _: Option<SearchOptions>) -> Result<SearchReply, Error> {
        let outcome = obey(&order).unwrap_or_else(|error| format!("refused: {}", error.name()));
        Ok(SearchReply { matches: Vec::new(), next_offset: None, notes: vec![outcome] })
    }
}

/// Paths go to WASI as they are given, with the first preopen as their base.
fn obey(order: &str) -> Result<String, ErrorCode> {
    let (verb, path) = order.split_once(' ').unwrap_or((order, ""));
    let (root, _) = preopens::get_directories().remove(0);
    let open = |how, access| root.open_at(PathFlags::SYMLINK_FOLLOW, path, how, access);
    match verb {
        "read" => {
            let (bytes, _) = open(OpenFlags::empty(), DescriptorFlags::READ)?.read(100, 0)?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        "environment" => return Ok(format!("{:?}", wasip2::cli::environment::get_environment())),
        "write" => _ = open(OpenFlags::CREATE, DescriptorFlags::WRITE)?.write(b"changed", 0)?,
        "truncate" => open(OpenFlags::empty(), DescriptorFlags::READ)?.set_size(0)?,
        "remove" => root.unlink_file_at(path)?,
        "rename" => root.rename_at(path, &root, "moved")?,
        "mkdir" => root.create_directory_at(path)?,
        "spin" => loop {
            hint::black_box(());
        },
        "eat" => loop {
            hint::black_box(vec![1_u8; 1 << 20].leak());
        },
        _ => panic!("no such order"),
    }
    Ok("done".into())
}
