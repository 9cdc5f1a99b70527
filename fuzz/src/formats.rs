//! No log makes a query panic, and reading it in two goes gives the answers of reading it in one.

#![no_main]

use std::cell::RefCell;

use subwatch_fuzz::{LOG, NOW, OneLog};
use subwatch_guest::wit::tail::TailOptions;
use subwatch_guest::{Inspector, Instance};

fn answers(log: &OneLog, instance: &mut Instance) -> [String; 11] {
    fn inspector<'a>(log: &'a OneLog, instance: &'a mut Instance) -> Inspector<'a> {
        log.logs(instance).inspector(NOW, None).expect("the built-in prices load")
    }
    let skipping = Some(TailOptions { skip_malformed: Some(true), max_chars: Some(9) });
    [
        format!("{:?}", log.logs(instance).last_status(LOG, 3, 1, None)),
        format!("{:?}", log.logs(instance).last_tools(LOG, 3, 1, skipping)),
        format!("{:?}", log.logs(instance).read_line(LOG, 2, None)),
        format!("{:?}", inspector(log, instance).context_timeline(LOG, None)),
        format!("{:?}", log.logs(instance).agent_states(Some(LOG), NOW, None)),
        format!("{:?}", log.logs(instance).problems(Some(LOG), NOW, None)),
        format!("{:?}", log.logs(instance).changed_files(Some(LOG), NOW, None)),
        format!("{:?}", inspector(log, instance).recent_sessions()),
        format!("{:?}", inspector(log, instance).token_breakdown(LOG)),
        format!("{:?}", inspector(log, instance).agent_trace(LOG, None)),
        format!("{:?}", inspector(log, instance).cost_estimate(None, None)),
    ]
}

thread_local! {
    /// Kept between runs, so that the prices are read once. An empty log makes each forget the last run's.
    static INSTANCES: RefCell<[Instance; 2]> = RefCell::default();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let log = |length| OneLog(bytes[..length].into());
    let (empty, start, whole) = (log(0), log(bytes.len() * 2 / 3), log(bytes.len()));
    INSTANCES.with_borrow_mut(|[fresh, live]| {
        for instance in [&mut *fresh, &mut *live] {
            answers(&empty, instance);
        }
        answers(&start, live);
        assert_eq!(answers(&whole, live), answers(&whole, fresh));
    });
});
