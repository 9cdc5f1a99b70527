//! `agent_log_write` and `agent_log_list`.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::site::{Site, bodies, write};
use crate::support::assert_like;
use crate::support::claude::Record;

on_each_backend!(
    entries_come_back_whole_and_newest_first,
    filters_agree_with_a_plain_search_at_every_page_size,
    subjects_and_accounts_match_exactly,
    each_limit_is_kept_to_the_byte,
    unless_exists_gives_the_first_entry,
    a_long_journal_pages_without_gaps,
    the_commands_write_and_list,
);

fn entries_come_back_whole_and_newest_first(site: &Site) {
    let mut server = site.server();
    let before = Timestamp::now().as_second();
    let full =
        json!({"body": "Sent \0 the “offer”\n", "subject": "deal:7", "tags": ["mail", "", "mail"]});
    let first = write(&mut server, full.clone());
    let second = write(&mut server, json!({"body": "b"}));
    assert_like(&first, json!({"created": true, "entry": full}));
    assert_eq!(
        (second["entry"].get("subject"), &second["entry"]["tags"]),
        (Some(&Value::Null), &json!([]))
    );
    let created: Timestamp = first["entry"]["created_at"].as_str().unwrap().parse().unwrap();
    assert!((before..=Timestamp::now().as_second()).contains(&created.as_second()));
    let list = site.server().call("agent_log_list", json!({"account_id": "acme"}));
    assert_eq!(list, json!({"entries": [second["entry"], first["entry"]]}));
}

fn filters_agree_with_a_plain_search_at_every_page_size(site: &Site) {
    let mut server = site.server();
    let mut entries = Vec::new();
    for n in 0..18 {
        let tags: Vec<_> = [(2, "a"), (3, "b"), (7, "c")]
            .iter()
            .filter(|(k, _)| n % k == 0)
            .map(|t| t.1)
            .collect();
        let subject = if n % 4 > 0 { Some(format!("s{}", n % 2)) } else { None };
        let entry = json!({"body": n.to_string(), "subject": subject, "tags": tags});
        entries.insert(0, write(&mut server, entry)["entry"].take());
    }
    let middle = &entries[11]["created_at"];
    for filter in [
        json!({"tags": []}),
        json!({"subject": "s1"}),
        json!({"tags": ["c", "b", "a", "none", "a"]}),
        json!({"subject": "s1", "tags": ["c", "b"]}),
        json!({"since": middle}),
        json!({"since": middle, "tags": ["b", "c"]}),
    ] {
        let tags = filter["tags"].as_array().cloned().unwrap_or_default();
        let wanted = entries.iter().filter(|entry| {
            (filter["subject"].is_null() || filter["subject"] == entry["subject"])
                && (tags.is_empty()
                    || entry["tags"].as_array().unwrap().iter().any(|tag| tags.contains(tag)))
                && entry["created_at"].as_str() >= filter["since"].as_str()
        });
        let wanted: Vec<_> = wanted.map(|entry| entry["body"].as_str().unwrap()).collect();
        assert!(wanted.len() > 3);
        for limit in [1, 3, 50] {
            assert_eq!(
                bodies(&mut server, filter.clone().with(json!({"limit": limit}))),
                wanted,
                "{filter} by {limit}"
            );
        }
    }
    assert_eq!(bodies(&mut server, json!({"since": "1960-01-01T02:00:00+02:00"})).len(), 18);
    assert!(bodies(&mut server, json!({"since": "2999-01-01T00:00:00Z"})).is_empty());
    assert!(bodies(&mut server, json!({"limit": 0})).is_empty());
}

fn subjects_and_accounts_match_exactly(site: &Site) {
    let mut server = site.server();
    let subjects = ["task:1", "task:10", "TASK:1", "task:%", "task:1\0x", "task:1 ", ""];
    for (n, subject) in subjects.iter().enumerate() {
        write(&mut server, json!({"body": n.to_string(), "subject": subject}));
    }
    write(&mut server, json!({"body": "only a tag", "tags": ["task:1"]}));
    server.call(
        "agent_log_write",
        json!({"account_id": "acme#", "body": "another's", "subject": "task:1"}),
    );
    for (n, subject) in subjects.iter().enumerate() {
        assert_eq!(bodies(&mut server, json!({"subject": subject})), [n.to_string()]);
    }
}

fn each_limit_is_kept_to_the_byte(site: &Site) {
    let mut server = site.server();
    let tags: Vec<_> = (0..32).map(|n| format!("{n:02}{}", "😀".repeat(62))).collect();
    let most = json!({
        "account_id": "acme", "body": "\u{1}".repeat(8192), "subject": "😀".repeat(200),
        "tags": tags,
    });
    for (change, named) in [
        (json!({"body": ""}), "body"),
        (json!({"body": format!("{}x", "é".repeat(4096))}), "8193 bytes"),
        (json!({"subject": "s".repeat(201)}), "subject"),
        (json!({"tags": vec!["t"; 33]}), "tags"),
        (json!({"tags": ["ok", "t".repeat(65)]}), "tags[1]"),
        (json!({"account_id": ""}), "account_id"),
        (json!({"subject": null, "unless_exists": true}), "subject"),
    ] {
        let error =
            server.refuses("invalid-argument", "agent_log_write", most.clone().with(change));
        assert!(error.contains(named), "{error}");
    }
    for (name, value) in [("since", "yesterday"), ("since", "2026-03-01"), ("cursor", "12")] {
        let error = server.refuses(
            "invalid-argument",
            "agent_log_list",
            json!({"account_id": "acme", name: value}),
        );
        assert!(error.contains(name), "{error}");
    }
    server.call("agent_log_write", most.clone());
    assert_eq!(
        json!(bodies(&mut server, json!({"tags": tags, "limit": 5}))),
        json!([most["body"]])
    );
}

pub fn unless_exists_gives_the_first_entry(site: &Site) {
    let mut server = site.server();
    let first = write(&mut server, json!({"body": "first", "subject": "job:1"}));
    write(&mut server, json!({"body": "second", "subject": "job:1"}));
    let late = write(
        &mut server,
        json!({"body": "late", "subject": "job:1", "tags": ["x"], "unless_exists": true}),
    );
    assert_eq!(late, json!({"entry": first["entry"], "created": false}));
    let new = json!({"body": "new", "subject": "job:2", "unless_exists": true});
    assert_eq!(write(&mut server, new)["created"], true);
    assert_eq!(bodies(&mut server, json!({})), ["new", "second", "first"]);
    assert!(bodies(&mut server, json!({"tags": ["x"]})).is_empty());
}

fn a_long_journal_pages_without_gaps(site: &Site) {
    let mut server = site.server();
    let mut written: Vec<_> = (0..205).map(|n| format!("{n:06000}")).collect();
    written.iter().for_each(|body| _ = write(&mut server, json!({"body": body})));
    written.reverse();
    let whole = server.call("agent_log_list", json!({"account_id": "acme", "limit": 205}));
    assert_eq!((whole["entries"].as_array().unwrap().len(), whole.get("next_cursor")), (205, None));

    let first = server.call("agent_log_list", json!({"account_id": "acme"}));
    assert!(
        first["notes"][0].as_str().unwrap().starts_with("Showing 6 entries"),
        "{}",
        first["notes"]
    );
    write(&mut server, json!({"body": "written between two pages"}));
    assert!(bodies(&mut server, json!({"cursor": first["next_cursor"]})) == written[6..]);
}

fn the_commands_write_and_list(site: &Site) {
    let claim = [
        "journal",
        "write",
        "acme",
        "Took it \x1b[2J",
        "--subject",
        "job:1",
        "--tag",
        "a,b",
        "--unless-exists",
    ];
    assert!(site.printed(&claim).ends_with("  job:1  #a  #b\n  Took it ␛[2J\n"));
    assert!(site.printed(&claim).starts_with("Not written"));
    site.printed(&["journal", "write", "acme", "Finished"]);
    let page = site.printed(&["journal", "list", "acme", "-n", "1"]);
    let (shown, cursor) = page.trim_end().split_once("There is more: --cursor ").unwrap();
    assert!(shown.contains("Finished") && !shown.contains("Took it"));
    let rest: Value =
        site.printed(&["journal", "list", "acme", "--cursor", cursor, "--json"]).parse().unwrap();
    assert_like(&rest, json!({"entries": [{"subject": "job:1", "tags": ["a", "b"]}]}));
}
