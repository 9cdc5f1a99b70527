//! Starting the server.

use super::client::Served;
use crate::support::Home;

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
