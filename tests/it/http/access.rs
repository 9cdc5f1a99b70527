//! Who gets in, from where, and to what.

use std::path::Path;

use serde_json::json;

use super::client::{OWNER, Served, recording};
use crate::support::claude::{SESSION, answers, user};
use crate::support::{Home, assert_like, column};

const PRIVATE: [&str; 7] = [
    "/mcp",
    "/api/me",
    "/api/tools",
    "/api/sessions",
    "/api/sessions/x",
    "/api/tools/read_line",
    "/nowhere",
];

#[test]
fn only_the_page_and_the_health_check_need_no_token() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    for path in PRIVATE {
        for method in ["GET", "POST", "OPTIONS"] {
            server.request(method, path).without("Authorization").refused(401, "forbidden");
        }
        for wrong in ["wrong", &OWNER[1..], &format!("{OWNER}x")] {
            server.get(path).token(wrong).refused(401, "forbidden");
        }
    }
    let refusal = server.get(&format!("/api/me?token={OWNER}")).without("Authorization").send();
    assert_eq!(
        (refusal.status, refusal.header("www-authenticate")),
        (401, Some("Bearer realm=\"subwatch\""))
    );
    server
        .get("/api/me")
        .header("Authorization", &format!("Basic {OWNER}"))
        .refused(401, "forbidden");
    assert_eq!(
        server.get("/api/me").header("Authorization", &format!("bearer {OWNER}")).json()["user"],
        "owner"
    );
    assert_eq!(server.get("/healthz").without("Authorization").json(), json!({"status": "ok"}));
}

#[test]
fn every_file_of_the_page_is_in_the_binary_under_a_strict_policy() {
    fn compare(server: &Served, folder: &Path, url: &str) {
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            let url = format!("{url}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                compare(server, &entry.path(), &url);
            } else if url.ends_with(".d.ts") {
                server.get(&url).refused(404, "not-found");
            } else {
                let request = server.get(url.trim_end_matches("index.html"));
                let response = request.without("Authorization").send();
                assert_eq!(response.body, std::fs::read_to_string(entry.path()).unwrap(), "{url}");
                let policy = response.header("content-security-policy").unwrap();
                assert!(policy.starts_with("default-src 'none';"), "{url}: {policy}");
            }
        }
    }
    let home = Home::new();
    let server = Served::start(&home, &[]);
    compare(&server, Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/host/http/page")), "");
    assert_eq!(server.get("/api/sessions").send().header("cache-control"), Some("no-store"));
}

#[test]
fn a_foreign_host_or_origin_is_refused_on_every_route() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let port = server.port;
    for path in PRIVATE.into_iter().chain(["/", "/main.js", "/healthz"]) {
        for host in [
            "other.example",
            "localhost.other.example",
            "other.example@localhost",
            "localhost:x",
            "",
        ] {
            assert!(
                server
                    .get(path)
                    .header("Host", host)
                    .refused(403, "forbidden")
                    .contains("--allow-host")
            );
        }
        server.get(path).without("Host").refused(403, "forbidden");
        for origin in [
            "http://other.example",
            "null",
            "http://127.0.0.1:1",
            &format!("https://127.0.0.1:{port}"),
        ] {
            let request = server.get(path).header("Origin", origin);
            assert!(request.refused(403, "forbidden").contains("--allow-origin"));
            assert_eq!(request.send().header("access-control-allow-origin"), None);
        }
    }
    // The last is how a browser arrives through `ssh -L 9000:…`.
    for host in [&format!("LOCALHOST:{port}"), &format!("[::1]:{port}"), "localhost:9000"] {
        server
            .get("/api/me")
            .header("Host", host)
            .header("Origin", &format!("http://{host}"))
            .json();
    }
}

#[test]
fn flags_admit_more_hosts_and_origins() {
    let home = Home::new();
    let hosts = ["--allow-host", "logs.example", "--allow-host", "one.example:8443"];
    let server = Served::start(
        &home,
        &[&hosts[..], &["--allow-origin", "https://App.example:443/"]].concat(),
    );
    server.get("/api/me").header("Host", "logs.example:81").json();
    server.get("/api/me").header("Host", "one.example:8443").json();
    server.get("/api/me").header("Host", "one.example:8444").refused(403, "forbidden");
    let behind_proxy =
        server.mcp_tool("get_recent_sessions", json!({})).header("Host", "logs.example");
    assert_eq!(behind_proxy.header("Origin", "https://logs.example").send().status, 200);

    let question =
        server.request("OPTIONS", "/mcp").header("Access-Control-Request-Method", "POST");
    let question = question.without("Authorization").header("Origin", "https://app.example");
    let answer = question.send();
    assert_eq!(
        (answer.status, answer.header("access-control-allow-origin")),
        (204, Some("https://app.example"))
    );
    assert!(answer.header("access-control-allow-headers").unwrap().contains("authorization"));
    assert!(answer.header("access-control-allow-methods").unwrap().contains("DELETE"));
    question.header("Origin", "http://app.example").refused(403, "forbidden");
    let no_preflight = server.request("OPTIONS", "/mcp").header("Origin", "https://app.example");
    no_preflight.without("Authorization").refused(401, "forbidden");
    let refusal =
        server.get("/api/me").token("wrong").header("Origin", "https://app.example").send();
    assert_eq!(
        (refusal.status, refusal.header("access-control-allow-origin")),
        (401, Some("https://app.example"))
    );
    assert!(refusal.header("access-control-expose-headers").unwrap().contains("www-authenticate"));
    assert!(refusal.header("vary").unwrap().contains("origin"));
}

#[test]
fn a_named_user_reaches_their_own_data_until_revoked() {
    let home = Home::new();
    let server = Served::start(&home, &[]);
    let [one, two] =
        ["one", "two"].map(|name| home.printed(&["token", "add", name]).trim().to_owned());
    assert_like(
        &server.get("/api/me").token(&one).json(),
        json!({"user": "one", "reads_logs": false}),
    );

    let id = server.post("/api/sessions", recording("by one")).token(&one).json()["result"].take();
    server
        .mcp_tool("agent_log_write", json!({"account_id": "a", "body": "by one"}))
        .token(&one)
        .send();
    for (token, sessions, entries) in [(&*one, 1, 1), (&two, 0, 0), (OWNER, 1, 0)] {
        assert_eq!(
            column(&server.get("/api/sessions").token(token).json(), "prompt"),
            json!(vec!["by one"; sessions])
        );
        let journal = server.tool("agent_log_list", json!({"account_id": "a"})).token(token).json();
        assert_eq!(column(&journal["entries"], "body"), json!(vec!["by one"; entries]));
    }
    let foreign = server.get(&format!("/api/sessions/{}", id.as_str().unwrap())).token(&two).send();
    assert!(matches!(foreign.status, 403 | 404), "{}", foreign.body);

    home.printed(&["token", "revoke", "one"]);
    server.get("/api/me").token(&one).refused(401, "forbidden");
    server.get("/api/me").token(&two).json();
}

#[test]
fn a_named_user_learns_nothing_of_transcripts() {
    let home = Home::new();
    let path = home.session(&[user("private words"), answers("private words")]);
    let guest = home.printed(&["token", "add", "guest"]).trim().to_owned();
    let server = Served::start(&home, &[]);
    assert!(
        server
            .tool("get_last_status", json!({"path": path, "count": 1}))
            .send()
            .body
            .contains("private words")
    );

    let refusal = |path: &Path| {
        server
            .tool("get_last_status", json!({"path": path, "count": 1}))
            .token(&guest)
            .refused(403, "forbidden")
    };
    assert_eq!(refusal(&path), refusal(&home.path.join("missing.jsonl")));
    for tool in ["get_agent_states", "get_problems", "get_changed_files"] {
        server.tool(tool, json!({})).token(&guest).refused(403, "forbidden");
    }
    let search = server.mcp_tool("search_logs", json!({"query": "private"})).token(&guest).send();
    assert!(search.body.contains("forbidden: "), "{}", search.body);
    for route in ["sessions", "context-timeline"] {
        assert!(matches!(
            server.get(&format!("/api/{route}/{SESSION}")).token(&guest).send().status,
            403 | 404
        ));
    }
    assert_eq!(server.get("/api/sessions").token(&guest).json(), json!([]));
    assert_eq!(server.get("/api/cost").token(&guest).json(), json!({"total_cost": 0}));
}

#[test]
fn only_the_owner_is_told_the_folders_that_are_read() {
    let home = Home::new();
    home.session(&[user("go")]);
    let guest = home.printed(&["token", "add", "guest"]).trim().to_owned();
    let server = Served::start(&home, &[]);
    let roots = server.get("/api/me").json()["roots"].take();
    assert!(roots[0].as_str().unwrap().ends_with("projects"), "{roots}");
    assert_eq!(server.get("/api/me").token(&guest).json().get("roots"), None);
}

#[test]
fn a_named_user_gets_no_live_session() {
    let home = Home::new();
    home.session(&[user("private words")]);
    let guest = home.printed(&["token", "add", "guest"]).trim().to_owned();
    let server = Served::start(&home, &[]);
    let owners = server.tool("get_live_sessions", json!({})).json();
    assert_eq!(column(&owners["sessions"], "title"), json!(["private words"]));

    for arguments in [json!({}), json!({"cursor": owners["cursor"], "wait_seconds": 600})] {
        server.tool("get_live_sessions", arguments.clone()).token(&guest).refused(403, "forbidden");
        let body = server.mcp_tool("get_live_sessions", arguments).token(&guest).send().body;
        assert!(body.contains("forbidden: ") && !body.contains(SESSION), "{body}");
    }
    let waiting = json!({"session_id": SESSION, "until": "done", "wait_seconds": 600});
    server.tool("get_agent_states", waiting).token(&guest).refused(403, "forbidden");
    // What `watch` and `hook` ask of the component is no tool.
    for query in ["get_alerts", "after_call"] {
        server.tool(query, json!({})).token(&guest).refused(404, "not-found");
    }
}

#[test]
fn with_a_broken_store_only_the_owner_gets_in() {
    let home = Home::new();
    home.write(
        "broken.db",
        "This is no database, though it is long enough to have the header of one.",
    );
    let server = Served::start(&home, &["--db", "broken.db"]);
    assert_eq!(server.tool("search_logs", json!({"query": "x"})).json()["matches"], json!([]));
    server.tool("agent_log_list", json!({"account_id": "a"})).refused(503, "storage");
    assert!(!server.get("/api/me").token("wrong").refused(401, "forbidden").contains("broken.db"));
}
