//! Prints each agent of a session with its state, through the library.
//!
//! `cargo run --release --example agents -- fixtures 5d0c0de5`

use subwatch::types::StatesOptions;
use subwatch::{Roots, Sandbox};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let (folder, session) =
        (arguments.next().ok_or("usage: agents FOLDER [SESSION]")?, arguments.next());

    // Keep one sandbox for all queries: it compiles the component once, and remembers how far it
    // has read.
    let sandbox = Sandbox::builder().build();
    let options = StatesOptions { stall_seconds: Some(300.0), ..Default::default() };
    let reply =
        sandbox.logs(&Roots::new([folder])).agent_states(session.as_deref(), Some(&options))?;
    for agent in reply.agents {
        println!("{} is {}: {}", agent.agent_id, agent.state, agent.evidence);
    }
    Ok(())
}
