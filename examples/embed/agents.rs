//! Prints each agent of a session with its state, through the library.
//!
//! `cargo run --release --example agents -- target/subwatch.wasm fixtures 5d0c0de5`

use std::{env, fs};

use serde::Deserialize;
use serde_json::json;
use subwatch::{Roots, Sandbox};

/// Of a reply's fields, name those that you need. A later release may add more.
#[derive(Deserialize)]
struct Reply {
    agents: Vec<Agent>,
}

#[derive(Deserialize)]
struct Agent {
    agent_id: String,
    state: String,
    evidence: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut given = env::args().skip(1);
    let (Some(component), Some(folder)) = (given.next(), given.next()) else {
        return Err("usage: agents COMPONENT FOLDER [SESSION]".into());
    };
    let session = given.next();

    // Keep one sandbox for all queries, since it remembers how far it has read. Without
    // `component` it runs the one that is built into the library.
    let home = env::home_dir().ok_or("there is no home folder")?;
    let sandbox = Sandbox::builder()
        .component(fs::read(component)?)
        .cache_folder(home.join(".cache/subwatch-example"))
        .build();

    let arguments = json!({"session_id": session}).to_string();
    let reply = sandbox.logs(&Roots::new([folder])).call_tool("get_agent_states", &arguments)?;
    for agent in serde_json::from_str::<Reply>(&reply)?.agents {
        println!("{} is {}: {}", agent.agent_id, agent.state, agent.evidence);
    }
    Ok(())
}
