//! Processes that race, and processes that are killed.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::site::{Site, bodies, recent, record, run, write};
use crate::support::claude::Record;

on_each_backend!(
    eight_processes_lose_nothing_and_each_job_has_one_winner,
    a_kill_loses_no_answered_write
);

fn eight_processes_lose_nothing_and_each_job_has_one_winner(site: &Site) {
    const JOBS: usize = 6;
    let work = |worker: usize| {
        let mut server = site.server();
        let claim = |job: usize| {
            let claim = write(
                &mut server,
                json!({"body": "claim", "subject": format!("job:{job}"), "unless_exists": true}),
            );
            write(&mut server, json!({"body": format!("{worker}/{job}")}));
            claim
        };
        let claims: Vec<Value> = (0..JOBS).map(claim).collect();
        record(&mut server, run("raced"));
        claims
    };
    let claims: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..8).map(|worker| scope.spawn(move || work(worker))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    for job in 0..JOBS {
        assert_eq!(claims.iter().filter(|claims| claims[job]["created"] == true).count(), 1);
        assert!(claims.iter().all(|own| own[job]["entry"] == claims[0][job]["entry"]));
    }
    let mut server = site.server();
    let mut listed = bodies(&mut server, json!({}));
    assert_eq!(listed.len(), 9 * JOBS);
    listed.sort();
    listed.dedup();
    assert_eq!(listed.len(), 8 * JOBS + 1);
    assert_eq!(recent(&mut server, "prompt"), json!(vec!["raced"; 8]));
}

fn a_kill_loses_no_answered_write(site: &Site) {
    const CALLS: usize = 300;
    let trace =
        vec![json!({"tool": "t", "args": {"text": "x".repeat(100)}, "status": "ok"}); CALLS];
    let session = run("killed").with(json!({"loop_result": {"trace": trace}}));
    let mut answered = Vec::new();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..10 {
        let mut server = site.server();
        let begin = |n| {
            let entry =
                json!({"account_id": "acme", "body": format!("{round}/{n}"), "tags": ["t"]});
            (
                server.begin("record_session", session.clone()),
                server.begin("agent_log_write", entry),
            )
        };
        let begun: Vec<_> = (0..4).map(begin).collect();
        // The others are still on their way.
        answered.push((server.finish(begun[0].0).unwrap(), server.finish(begun[0].1).unwrap()));
        thread::sleep(Duration::from_micros(random.u64(..6000)));
        server.process.kill().unwrap();
    }
    let mut server = site.server();
    let tagged = bodies(&mut server, json!({"tags": ["t"]}));
    let ids = recent(&mut server, "session_id");
    let all = bodies(&mut server, json!({}));
    assert!(tagged.iter().all(|body| all.contains(body)));
    for (session, entry) in answered {
        assert!(ids.as_array().unwrap().contains(&session["result"]));
        assert!(tagged.iter().any(|body| *body == entry["entry"]["body"]));
    }
    for id in ids.as_array().unwrap() {
        let last = server.call("get_agent_trace", json!({"session_id": id, "offset": CALLS - 1}));
        assert_eq!(last["result"], json!([trace[0]]));
    }
}
