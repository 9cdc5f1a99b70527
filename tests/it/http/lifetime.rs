//! Starting and stopping.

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
fn each_start_makes_a_new_token_and_prints_its_link() {
    let home = Home::new();
    let start = || {
        Served::of(
            home.command().arg("serve").env("MCP_SERVER_PORT", "0").env("MCP_AUTH_TOKEN", ""),
        )
    };
    let first = start();
    let second = start();
    let token = first.banner.rsplit(' ').next().unwrap();
    assert!(
        token.len() >= 32
            && first.banner.contains(&format!("http://127.0.0.1:{}/#token={token}", first.port))
    );
    first.get("/api/me").token(token).json();
    first.get("/api/me").token("").refused(401, "forbidden");
    second.get("/api/me").token(token).refused(401, "forbidden");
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

#[test]
fn what_cannot_start_says_why() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    for (flags, status, advice) in [
        (["--port", &server.port.to_string()], 1, "Choose another --port"),
        (["--bind", "127.0.0.1:80"], 2, "the port goes in --port"),
        (["--allow-origin", "*"], 2, "such as https://app.example"),
        (["--allow-host", "https://logs.example"], 2, "such as logs.example:8443"),
    ] {
        let output = home.run(&[&["serve"], &flags[..]].concat());
        assert_eq!(output.status.code(), Some(status), "{flags:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(advice), "{flags:?}");
    }
}
