//! What a failed request means, and when to send a transaction again.
//!
//! Nothing here uses the AWS SDK or a clock, so `make test` runs its tests without the feature.

use std::time::Duration;

/// A transaction is sent again until an attempt fails that began this long after the first.
const RETRY_FOR: Duration = Duration::from_secs(10);

/// AWS asks for a retry this long after a transaction that may be in progress. Such a retry makes
/// DynamoDB complete it.
const RECOVERY_AFTER: Duration = Duration::from_secs(5);

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const MAX_DOUBLINGS: u32 = 7;

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    NoTable,
    /// DynamoDB cancelled the transaction, because one of its conditions does not hold.
    ConditionFailed,
    /// DynamoDB cancelled the transaction, because of a rival transaction or a lack of capacity.
    Contended,
    Throttled,
    /// DynamoDB failed, or is still at work on the transaction.
    Unfinished,
    /// The connection failed or timed out, or what came back was no answer.
    Unreachable,
    /// The SDK could not make the request, most often for lack of credentials.
    NotSent,
    Refused,
}

impl Fault {
    /// Classifies an answer by its status, its error code and a transaction's cancellation reasons.
    pub fn of_answer(status: u16, code: Option<&str>, reasons: &[&str]) -> Self {
        const PASSING_REASONS: [&str; 3] =
            ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"];
        if reasons.contains(&"ConditionalCheckFailed") {
            return Self::ConditionFailed;
        }
        if reasons.iter().any(|reason| PASSING_REASONS.contains(reason)) {
            return Self::Contended;
        }
        match code {
            Some("ResourceNotFoundException") => Self::NoTable,
            Some(
                "ProvisionedThroughputExceededException"
                | "ThrottlingException"
                | "RequestLimitExceeded",
            ) => Self::Throttled,
            Some("TransactionInProgressException") => Self::Unfinished,
            _ if status >= 500 => Self::Unfinished,
            Some(_) => Self::Refused,
            None => Self::Unreachable,
        }
    }
}

/// What to do after a failed attempt at a transaction.
#[derive(Debug, PartialEq)]
pub enum Next {
    /// Send it again with the same request token, so that it is applied at most once.
    Repeat,
    /// Send it with a new request token, because the old one names a cancelled transaction.
    StartOver,
    GiveUp {
        may_be_written: bool,
    },
}

/// The attempts at one transaction. Times are counted from the start of the first.
#[derive(Default)]
pub struct Attempts {
    /// The end of the first attempt whose outcome is still unknown.
    in_doubt_since: Option<Duration>,
}

impl Attempts {
    pub fn after(&mut self, fault: Fault, began: Duration, ended: Duration) -> Next {
        match fault {
            // A cancellation also settles the earlier attempts, since they had the same token.
            Fault::ConditionFailed | Fault::Contended => {
                self.in_doubt_since = None;
                if fault == Fault::Contended && began < RETRY_FOR {
                    return Next::StartOver;
                }
            }
            // Throttling leaves doubt too: the SDK reports only the last of its own quick repeats.
            Fault::Throttled | Fault::Unfinished | Fault::Unreachable => {
                let since = *self.in_doubt_since.get_or_insert(ended);
                if began < RETRY_FOR || began < since + RECOVERY_AFTER {
                    return Next::Repeat;
                }
            }
            Fault::NoTable | Fault::NotSent | Fault::Refused => {}
        }
        Next::GiveUp { may_be_written: self.in_doubt_since.is_some() }
    }
}

/// The pause after `earlier` others. It doubles, and `random` scales it by 0.5 to 1.5, so that
/// rivals do not meet again.
pub fn pause(earlier: u32, random: u32) -> Duration {
    let jitter = 0.5 + f64::from(random) / f64::from(u32::MAX);
    (FIRST_PAUSE * (1 << earlier.min(MAX_DOUBLINGS))).mul_f64(jitter)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn an_answer_is_classified_by_its_codes() {
        for (status, code, fault) in [
            (500, Some("InternalServerError"), Fault::Unfinished),
            (503, Some("ServiceUnavailable"), Fault::Unfinished),
            (502, None, Fault::Unfinished),
            (400, Some("TransactionInProgressException"), Fault::Unfinished),
            (400, Some("ThrottlingException"), Fault::Throttled),
            (400, Some("ProvisionedThroughputExceededException"), Fault::Throttled),
            (400, Some("RequestLimitExceeded"), Fault::Throttled),
            (400, Some("ResourceNotFoundException"), Fault::NoTable),
            (400, Some("AccessDeniedException"), Fault::Refused),
            (400, Some("ValidationException"), Fault::Refused),
            (404, None, Fault::Unreachable),
        ] {
            assert_eq!(Fault::of_answer(status, code, &[]), fault, "{status} {code:?}");
        }
        for (reasons, fault) in [
            (["TransactionConflict", "ConditionalCheckFailed"], Fault::ConditionFailed),
            (["None", "TransactionConflict"], Fault::Contended),
            (["None", "ThrottlingError"], Fault::Contended),
            (["None", "ProvisionedThroughputExceeded"], Fault::Contended),
            (["None", "ValidationError"], Fault::Refused),
        ] {
            let code = Some("TransactionCanceledException");
            assert_eq!(Fault::of_answer(400, code, &reasons), fault, "{reasons:?}");
        }
    }

    /// When the last attempt begins, if each takes `duration` and ends in `fault`.
    fn last_attempt(fault: Fault, duration: Duration, random: u32) -> (Duration, Next) {
        let mut attempts = Attempts::default();
        let mut began = Duration::ZERO;
        for earlier in 0..20 {
            let next = attempts.after(fault, began, began + duration);
            if let Next::GiveUp { .. } = next {
                return (began, next);
            }
            assert_eq!(next == Next::StartOver, fault == Fault::Contended);
            began += duration + pause(earlier, random);
        }
        panic!("it never gives up after {fault:?}");
    }

    #[test]
    fn a_write_in_doubt_is_repeated_five_seconds_later_whatever_the_jitter() {
        for fault in [Fault::Unfinished, Fault::Unreachable, Fault::Throttled] {
            for duration in [Duration::ZERO, SECOND, 15 * SECOND] {
                for random in [0, u32::MAX / 2, u32::MAX] {
                    let (began, next) = last_attempt(fault, duration, random);
                    assert!(began >= duration + 5 * SECOND && began < 35 * SECOND, "{began:?}");
                    assert_eq!(next, Next::GiveUp { may_be_written: true });
                }
            }
        }
    }

    #[test]
    fn doubt_that_arises_late_still_gets_its_five_seconds() {
        let mut attempts = Attempts::default();
        let mut fail = |fault, began: u32| attempts.after(fault, began * SECOND, began * SECOND);
        assert_eq!(fail(Fault::Contended, 0), Next::StartOver);
        assert_eq!(fail(Fault::Unfinished, 9), Next::Repeat);
        assert_eq!(fail(Fault::Unfinished, 13), Next::Repeat);
        assert_eq!(fail(Fault::Unfinished, 14), Next::GiveUp { may_be_written: true });
    }

    #[test]
    fn a_cancelled_or_refused_write_is_not_in_doubt() {
        let not_written = || Next::GiveUp { may_be_written: false };
        for fault in [Fault::ConditionFailed, Fault::NoTable, Fault::NotSent, Fault::Refused] {
            assert_eq!(last_attempt(fault, SECOND, 0), (Duration::ZERO, not_written()));
        }
        let (began, next) = last_attempt(Fault::Contended, Duration::ZERO, 0);
        assert!(began >= 10 * SECOND, "{began:?}");
        assert_eq!(next, not_written());
    }

    #[test]
    fn only_a_cancellation_ends_earlier_doubt() {
        for (fault, may_be_written) in [(Fault::Refused, true), (Fault::Contended, false)] {
            let mut attempts = Attempts::default();
            assert_eq!(attempts.after(Fault::Unfinished, Duration::ZERO, SECOND), Next::Repeat);
            let next = attempts.after(fault, 11 * SECOND, 12 * SECOND);
            assert_eq!(next, Next::GiveUp { may_be_written });
        }
    }
}
