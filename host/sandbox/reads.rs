//! The reads of a scan, made cheaper than WASI's own, which is left with errors and short reads.
//!
//! A buffer is used again, and a long scan is read ahead on another core while the guest parses.

use std::fs::File;
use std::sync::mpsc::{self, Receiver, sync_channel};
use std::sync::{Arc, Weak};
use std::{iter, thread};

type Chunk = Arc<[u8]>;

/// The most that WASI gives in one read.
const CHUNK: usize = 64 << 10;

/// A scan that has read so many chunks in a row is worth a thread.
const LONG_SCAN: u32 = 64;

/// Chunks change threads in batches, since waking a thread costs as much as reading one.
const BATCH: usize = 16;

pub struct Reads {
    spare: Option<Chunk>,
    /// `None` if no core is free to read ahead.
    scan: Option<Scan>,
}

/// Whole chunks of one open file, each following the last.
#[derive(Default)]
struct Scan {
    file: Weak<File>,
    next_offset: u64,
    chunks_read: u32,
    ahead: Option<iter::Flatten<mpsc::IntoIter<Vec<Chunk>>>>,
}

impl Reads {
    pub fn new(may_read_ahead: bool) -> Self {
        Self { spare: None, scan: may_read_ahead.then(Scan::default) }
    }

    /// `None` unless the file has all of those bytes.
    pub fn exactly(&mut self, file: &Arc<File>, length: u64, offset: u64) -> Option<Chunk> {
        if length < CHUNK as u64 {
            return filled(zeroed(length as usize), file, offset);
        }
        let chunk = self.scan.as_mut().and_then(|scan| scan.read_ahead(file, offset));
        chunk.or_else(|| {
            self.spare = filled(self.spare.take().unwrap_or_else(|| zeroed(CHUNK)), file, offset);
            self.spare.clone()
        })
    }
}

impl Scan {
    fn read_ahead(&mut self, file: &Arc<File>, offset: u64) -> Option<Chunk> {
        if self.file.as_ptr() != Arc::as_ptr(file) || self.next_offset != offset {
            *self = Self { file: Arc::downgrade(file), ..Self::default() };
        }
        self.next_offset = offset.checked_add(CHUNK as u64)?;
        self.chunks_read = self.chunks_read.saturating_add(1);
        if self.chunks_read == LONG_SCAN {
            self.ahead = Some(batches_from(file.clone(), offset).into_iter().flatten());
        }
        self.ahead.as_mut()?.next()
    }
}

/// Its thread ends at the first chunk that is not whole, or when the receiver is dropped.
fn batches_from(file: Arc<File>, offset: u64) -> Receiver<Vec<Chunk>> {
    let (sender, batches) = sync_channel(1);
    let mut chunks = (offset..u64::MAX)
        .step_by(CHUNK)
        .map_while(move |offset| filled(zeroed(CHUNK), &file, offset));
    let reader = thread::Builder::new().name("subwatch-reader".into()).spawn(move || {
        loop {
            let batch: Vec<Chunk> = chunks.by_ref().take(BATCH).collect();
            let is_last = batch.len() < BATCH;
            if sender.send(batch).is_err() || is_last {
                break;
            }
        }
    });
    if let Err(error) = reader {
        // The receiver is then empty, and the scan reads for itself.
        tracing::debug!(%error, "no thread reads ahead");
    }
    batches
}

fn zeroed(length: usize) -> Chunk {
    iter::repeat_n(0, length).collect()
}

#[cfg(unix)]
fn filled(mut chunk: Chunk, file: &File, offset: u64) -> Option<Chunk> {
    std::os::unix::fs::FileExt::read_exact_at(file, Arc::get_mut(&mut chunk)?, offset).ok()?;
    Some(chunk)
}

#[cfg(not(unix))]
fn filled(_: Chunk, _: &File, _: u64) -> Option<Chunk> {
    None
}
