use super::*;
use crate::{Control, ErrorKind};

type Names = Pool<&'static str>;

const GIGABYTE: u64 = 1 << 30;

fn about(subject: &str) -> Affinity {
    Affinity { room: Room::Sessions, subject: subject.into(), question: Some("states".into()) }
}

fn scan() -> Affinity {
    Affinity { room: Room::Shard(0), ..about("cost") }
}

fn limits(timeout: Duration) -> Limits {
    Limits::starting_now(0, timeout, Control::default())
}

fn lease<'p>(
    pool: &'p Names,
    affinity: &Affinity,
) -> (Lease<'p, &'static str>, Option<&'static str>) {
    pool.lease(affinity, &limits(Duration::from_secs(60))).unwrap()
}

/// Runs a query, and returns the instance that answered. `new` is the one that it would make.
fn ask(pool: &Names, affinity: &Affinity, new: &'static str, bytes_read: u64) -> &'static str {
    let (lease, idle) = lease(pool, affinity);
    let instance = idle.unwrap_or(new);
    lease.give_back(instance, Usage { bytes_read, memory: 100 });
    instance
}

fn idle_instances(pool: &Names) -> Vec<&'static str> {
    let mut names: Vec<_> = pool.shared.lock().slots.iter().filter_map(|it| it.instance).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_query_goes_to_the_instance_that_has_read_its_subject() {
    let pool = Names::new(usize::MAX);
    let (busy, _) = lease(&pool, &about("large"));
    assert_eq!(ask(&pool, &about("small"), "second", 10), "second");
    busy.give_back("first", Usage { bytes_read: GIGABYTE, memory: 100 });
    assert_eq!(ask(&pool, &about("small"), "third", 0), "second");
    assert_eq!(ask(&pool, &about("large"), "third", 0), "first");
    assert_eq!(ask(&pool, &about("another name of the large one"), "third", 0), "first");
}

#[test]
fn a_scan_never_gets_the_instance_of_a_session() {
    let pool = Names::new(usize::MAX);
    ask(&pool, &about("a"), "session", 10);
    assert_eq!(ask(&pool, &scan(), "scan", GIGABYTE), "scan");
    assert_eq!(ask(&pool, &about("a"), "new", 0), "session");
}

#[test]
fn the_same_question_waits_for_the_reading_that_is_under_way() {
    let pool = Names::new(usize::MAX);
    let (busy, _) = lease(&pool, &about("a"));
    let with_no_time = pool.lease(&about("a"), &limits(Duration::ZERO)).map(|_| ());
    assert_eq!(with_no_time.unwrap_err().kind(), ErrorKind::Timeout);
    thread::scope(|scope| {
        let waiting = scope.spawn(|| ask(&pool, &about("a"), "second", 0));
        busy.give_back("first", Usage { bytes_read: 10, memory: 100 });
        assert_eq!(waiting.join().unwrap(), "first");
    });
}

#[test]
fn a_search_does_not_wait_for_another_search() {
    let pool = Names::new(usize::MAX);
    let search = Affinity { question: None, ..about("a") };
    let (_busy, _) = lease(&pool, &search);
    assert!(pool.lease(&search, &limits(Duration::ZERO)).is_ok());
}

#[test]
fn another_question_waits_only_as_long_as_reading_again_would_take() {
    let pool = Names::new(usize::MAX);
    ask(&pool, &about("a"), "first", GIGABYTE);
    let _busy = lease(&pool, &about("a"));
    let tail = Affinity { question: Some("tail".into()), ..about("a") };
    let state = pool.shared.lock();
    assert!(state.is_worth_waiting(&tail, Duration::from_secs(1)));
    assert!(!state.is_worth_waiting(&tail, Duration::from_secs(6)));
    assert!(!state.is_worth_waiting(&about("b"), Duration::ZERO));
}

#[test]
fn an_instance_that_is_not_given_back_is_forgotten() {
    let pool = Names::new(usize::MAX);
    ask(&pool, &about("a"), "crashed", 10);
    assert!(pool.knows(&about("a")));
    drop(lease(&pool, &about("a")));
    assert!(!pool.knows(&about("a")));
    assert_eq!(ask(&pool, &about("a"), "new", 10), "new");
}

#[test]
fn a_full_room_keeps_the_instances_that_have_read_most() {
    let pool = Names::new(usize::MAX);
    let leases = ["a", "b", "c", "d"].map(|name| (name, lease(&pool, &about(name)).0));
    for ((name, lease), bytes_read) in leases.into_iter().zip([40, 10, 30, 20]) {
        lease.give_back(name, Usage { bytes_read, memory: 100 });
    }
    assert_eq!(idle_instances(&pool), ["a", "c", "d"]);
}

#[test]
fn past_the_budget_the_instance_that_was_used_last_stays() {
    let pool = Names::new(50);
    ask(&pool, &scan(), "scan", GIGABYTE);
    ask(&pool, &about("a"), "session", 10);
    assert_eq!(idle_instances(&pool), ["session"]);
}

#[test]
fn scans_give_their_memory_back_long_before_sessions_do() {
    let pool = Names::new(usize::MAX);
    ask(&pool, &scan(), "scan", 10);
    ask(&pool, &about("a"), "session", 10);
    let left_after = |minutes: u64| {
        pool.shared.lock().drop_expired(Instant::now() + Duration::from_secs(60 * minutes));
        idle_instances(&pool)
    };
    assert_eq!(left_after(0), ["scan", "session"]);
    assert_eq!(left_after(3), ["session"]);
    assert_eq!(left_after(31), [""; 0]);
}
