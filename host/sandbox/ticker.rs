//! The beat at which a running guest stops to check its deadline. It rests while no query runs.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(20);

pub struct Ticker {
    /// Each running query holds a clone. Taken on drop, which ends the thread.
    queries: Option<Arc<()>>,
    thread: Thread,
}

impl Ticker {
    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let queries = Arc::new(());
        let watched = Arc::downgrade(&queries);
        let beat = move || {
            loop {
                match watched.strong_count() {
                    0 => return,
                    1 => thread::park(),
                    _ => {
                        thread::sleep(TICK);
                        engine.increment_epoch();
                    }
                }
            }
        };
        let thread =
            thread::Builder::new().name("subwatch-ticker".into()).spawn(beat)?.thread().clone();
        Ok(Self { queries: Some(queries), thread })
    }

    /// Keeps the beat going for as long as the result lives.
    pub fn keep_running(&self) -> impl Sized + use<> {
        let query = self.queries.clone();
        self.thread.unpark();
        query
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.queries = None;
        self.thread.unpark();
    }
}
