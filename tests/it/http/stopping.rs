//! Stopping the server with a signal.

use std::io::read_to_string;
use std::process::Command;

use super::client::{OWNER, Response, Served, endless_wait};
use crate::support::Home;

/// What the server wrote after its banner, once it has ended well.
fn stop(server: &mut Served, signal: &str) -> String {
    assert!(
        Command::new("kill")
            .args([signal, &server.process.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert!(server.process.wait().unwrap().success());
    let out = server.process.stdout.take().unwrap();
    let errors = server.process.stderr.take().unwrap();
    read_to_string(out).unwrap() + &read_to_string(errors).unwrap()
}

#[test]
fn a_given_token_is_never_printed() {
    let home = Home::new();
    let mut server = Served::start(&home, &[]);
    server.get("/api/sessions").json();
    server.get("/api/sessions").token("wrong").refused(401, "forbidden");
    assert!(!server.banner.contains(OWNER));
    assert_eq!(stop(&mut server, "-INT"), "");
}

#[test]
fn a_wait_is_answered_when_the_server_stops() {
    let home = Home::new();
    let wait = endless_wait(&home);
    let mut server = Served::start(&home, &["--max-calls", "1"]);
    let _idle = server.connect();
    let waiting = server.occupy(&server.tool("get_agent_states", wait));
    stop(&mut server, "-TERM");
    let response = Response::read(waiting);
    assert!(response.status == 503 && response.body.contains("shutting down"), "{}", response.body);
}
