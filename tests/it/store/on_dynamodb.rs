//! The table: making it, and what happens when it cannot be used.
//!
//! `with_moto.py` serves it, and adds its faults.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use super::on_sqlite::only_the_store_fails;
use super::site::{Site, bodies, large_run, recent, write};
use super::{journal, sessions};

fn address() -> String {
    std::env::var("SUBWATCH_TEST_DYNAMODB")
        .expect("these tests need moto: run `make test-dynamodb`")
}

impl Site {
    /// With a new table, whose name starts with `faults`.
    pub fn dynamodb(faults: &str) -> Self {
        let site = Self::without_table(faults);
        site.printed(&["create-table"]);
        site
    }

    /// Dummy keys and an explicit endpoint, so that the SDK looks nowhere else.
    fn without_table(faults: &str) -> Self {
        Self::sqlite()
            .with("METRICS_TABLE", format!("{faults}{}", uuid::Uuid::new_v4()))
            .with("STORAGE_BACKEND", "dynamodb")
            .with("AWS_REGION", "us-east-1")
            .with("AWS_ACCESS_KEY_ID", "dummy")
            .with("AWS_SECRET_ACCESS_KEY", "dummy")
            .with("AWS_EC2_METADATA_DISABLED", "true")
            .with("AWS_ENDPOINT_URL", format!("http://{}", address()))
    }

    /// Sends a request about this site's table, as another program would.
    pub fn ask_dynamodb(&self, operation: &str, mut request: Value) -> Value {
        request["TableName"] =
            json!(self.environment.iter().find(|(name, _)| *name == "METRICS_TABLE").unwrap().1);
        let body = request.to_string();
        let mut reply = String::new();
        let mut moto = TcpStream::connect(address()).unwrap();
        let head = format!(
            "X-Amz-Target: DynamoDB_20120810.{operation}\r\nContent-Length: {}",
            body.len()
        );
        write!(moto, "POST / HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
        moto.read_to_string(&mut reply).unwrap();
        assert!(reply.contains(" 200 "), "{reply}");
        reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
    }

    fn make_table(&self, partition_key: &str) {
        let keys = [(partition_key, "HASH"), ("sk", "RANGE")];
        let schema = keys.map(|(name, role)| json!({"AttributeName": name, "KeyType": role}));
        let types = keys.map(|(name, _)| json!({"AttributeName": name, "AttributeType": "S"}));
        let table = json!({
            "KeySchema": schema, "AttributeDefinitions": types, "BillingMode": "PAY_PER_REQUEST",
        });
        self.ask_dynamodb("CreateTable", table);
    }

    fn items(&self) -> u64 {
        self.ask_dynamodb("DescribeTable", json!({}))["Table"]["ItemCount"].as_u64().unwrap()
    }
}

#[test]
fn a_missing_table_is_named_and_used_once_it_is_made() {
    let site = Site::without_table("");
    only_the_store_fails(&site, "subwatch create-table");
    let mut server = site.server();
    let entry = json!({"account_id": "acme", "body": "b"});
    server.refuses("storage", "agent_log_write", entry.clone());
    assert!(site.printed(&["create-table"]).contains("is ready"));
    assert_eq!(server.call("agent_log_write", entry)["created"], true);
    assert!(site.printed(&["create-table"]).contains("already"));
    assert!(site.items() == 2 && !site.file().exists());
}

#[test]
fn an_empty_table_is_adopted() {
    let site = Site::without_table("");
    site.make_table("pk");
    site.printed(&["create-table"]);
    assert_eq!(site.printed(&["journal", "list", "acme"]), "No entries.\n");
}

#[test]
fn a_foreign_or_newer_table_is_refused_untouched() {
    for (key, partition, words) in [
        ("session_id", "theirs", "not a subwatch store"),
        ("pk", "theirs", "not a subwatch store"),
        ("pk", "subwatch", "format 2, from a newer subwatch"),
    ] {
        let site = Site::without_table("");
        site.make_table(key);
        site.ask_dynamodb(
            "PutItem",
            json!({"Item": {key: {"S": partition}, "sk": {"S": "format"}, "version": {"N": "2"}}}),
        );
        site.fails(&["create-table"], "storage", words);
        only_the_store_fails(&site, words);
        assert_eq!(site.items(), 1);
    }
}

#[test]
fn an_unreachable_table_fails_only_its_own_calls() {
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let site = Site::without_table("")
        .with("AWS_ENDPOINT_URL", format!("http://{}", hangs_up.local_addr().unwrap()));
    std::thread::spawn(move || hangs_up.incoming().for_each(drop));
    only_the_store_fails(&site, "cannot be reached");
}

#[test]
fn a_missing_setting_is_named() {
    Site::without_table("").with("METRICS_TABLE", "").fails(
        &["create-table"],
        "storage",
        "Set METRICS_TABLE",
    );
    let mut site = Site::without_table("");
    site.environment.retain(|(name, _)| *name != "AWS_REGION");
    site.fails(&["create-table"], "storage", "Set AWS_REGION");
    let mut site = Site::without_table("");
    site.environment.retain(|(name, _)| !name.contains("ACCESS_KEY"));
    site.fails(&["create-table"], "storage", "needs AWS credentials");
}

#[test]
fn throttling_conflicts_short_pages_and_lost_replies_change_nothing() {
    sessions::a_session_of_3_mb_comes_back_whole(&Site::dynamodb("flaky-"));
    journal::unless_exists_gives_the_first_entry(&Site::dynamodb("flaky-"));
}

#[test]
fn a_transaction_in_progress_is_repeated_with_its_token_until_it_ends() {
    let site = Site::dynamodb("slow-");
    let mut server = site.server();
    let claim = json!({"body": "once", "subject": "job:1", "unless_exists": true});
    assert_eq!(write(&mut server, claim)["created"], true);
    assert_eq!(bodies(&mut server, json!({})), ["once"]);
}

#[test]
fn a_write_that_is_never_confirmed_is_not_called_refused() {
    let site = Site::dynamodb("lost-");
    let mut server = site.server();
    let entry = json!({"account_id": "acme", "body": "landed"});
    let error = server.refuses("storage", "agent_log_write", entry);
    assert!(error.contains("InternalServerError") && error.contains("may have been"), "{error}");
    assert!(!error.contains("refused") && !error.contains("credentials"), "{error}");
    assert_eq!(bodies(&mut server, json!({})), ["landed"]);
}

#[test]
fn a_session_that_was_cut_off_is_never_seen() {
    let site = Site::dynamodb("cut-");
    let mut server = site.server();
    let error = server.refuses("storage", "record_session", large_run());
    assert!(error.contains("AccessDeniedException") && !error.contains("may have been"), "{error}");
    assert!(site.items() > 9, "its parts were written");
    assert_eq!(recent(&mut server, "session_id"), json!([]));
}
