//! Who sees what, tokens, and `--read-only`.

use serde_json::{Value, json};

use super::site::{Site, bodies, recent, record, run, write};
use crate::support::{assert_like, column};

on_each_backend!(
    a_journal_is_its_callers_alone,
    only_the_owner_sees_anothers_sessions,
    tokens_are_added_listed_and_revoked,
    a_token_signs_its_user_in_until_it_is_revoked,
    read_only_takes_the_writing_away,
);

fn a_journal_is_its_callers_alone(site: &Site) {
    let mut owner = site.server();
    let mut guest = site.server_with(&["--user", "guest"]);
    for (server, body) in [(&mut owner, "the owner's"), (&mut guest, "the guest's")] {
        let claim = json!({"body": body, "subject": "job", "tags": ["t"], "unless_exists": true});
        assert_eq!(write(server, claim)["created"], true);
    }
    for filter in [json!({}), json!({"subject": "job"}), json!({"tags": ["t"]})] {
        assert_eq!(bodies(&mut owner, filter.clone()), ["the owner's"]);
        assert_eq!(bodies(&mut guest, filter), ["the guest's"]);
    }
}

fn only_the_owner_sees_anothers_sessions(site: &Site) {
    let mut owner = site.server();
    let mut guest = site.server_with(&["--user", "guest"]);
    let owners = record(&mut owner, run("the owner's"));
    let guests = record(&mut guest, run("the guest's"));
    assert_eq!(recent(&mut owner, "session_id"), json!([guests, owners]));
    assert_eq!(recent(&mut guest, "session_id"), json!([guests]));
    assert_like(&guest.call("get_cost_estimate", json!({}))["result"], json!(0.0155));
    for length in [8, 36] {
        guest.refuses("not-found", "get_agent_trace", json!({"session_id": owners[..length]}));
        for server in [&mut owner, &mut guest] {
            let metrics =
                server.call("get_session_metrics", json!({"session_id": guests[..length]}));
            assert_eq!(metrics["prompt_metrics"]["prompt"], "the guest's");
        }
    }
}

fn tokens_are_added_listed_and_revoked(site: &Site) {
    let names = || {
        column(
            &site.printed(&["token", "list", "--json"]).parse::<Value>().unwrap()["users"],
            "name",
        )
    };
    let tokens = ["ci", "bot"].map(|name| site.printed(&["token", "add", name]));
    assert!(tokens[0] != tokens[1] && tokens[0].len() > 64 && tokens[0].lines().count() == 1);
    assert_eq!(names(), json!(["bot", "ci"]));
    site.fails(&["token", "add", "ci"], "invalid-argument", "token revoke ci");
    site.fails(&["token", "add", "owner"], "invalid-argument", "MCP_AUTH_TOKEN");
    site.fails(&["token", "add", ""], "invalid-argument", "name");
    site.printed(&["token", "revoke", "ci"]);
    assert_eq!(names(), json!(["bot"]));
    site.fails(&["token", "revoke", "ci"], "not-found", "token list");
    assert_ne!(site.printed(&["token", "add", "ci"]), tokens[0]);
}

fn a_token_signs_its_user_in_until_it_is_revoked(site: &Site) {
    let served = site.served();
    let token = site.printed(&["token", "add", "ci"]);
    let id = record(&mut site.server(), run("the owner's"));
    let token = token.trim_end();
    served.post("/api/sessions", run("over HTTP")).token(token).json();
    assert_eq!(recent(&mut site.server_with(&["--user", "ci"]), "prompt"), json!(["over HTTP"]));
    served.get(&format!("/api/sessions/{id}")).token(token).refused(403, "forbidden");
    assert_eq!(served.get("/api/sessions").token(&format!("{token}0")).send().status, 401);
    site.printed(&["token", "revoke", "ci"]);
    assert_eq!(served.get("/api/sessions").token(token).send().status, 401);
}

fn read_only_takes_the_writing_away(site: &Site) {
    write(&mut site.server(), json!({"body": "before"}));
    let mut server = site.server_with(&["--read-only"]);
    let offered = column(&server.request("tools/list", json!({}))["tools"], "name");
    let all = column(&site.server().request("tools/list", json!({}))["tools"], "name");
    let gone: Vec<_> = all
        .as_array()
        .unwrap()
        .iter()
        .filter(|name| !offered.as_array().unwrap().contains(name))
        .collect();
    assert_eq!(gone, ["record_session", "agent_log_write"]);
    let call =
        json!({"name": "agent_log_write", "arguments": {"account_id": "acme", "body": "no"}});
    assert_eq!(server.request("tools/call", call), Value::Null);
    site.fails(&["journal", "write", "acme", "no", "--read-only"], "forbidden", "--read-only");
    site.fails(&["token", "add", "ci", "--read-only"], "forbidden", "--read-only");
    assert_eq!(bodies(&mut server, json!({})), ["before"]);
}
