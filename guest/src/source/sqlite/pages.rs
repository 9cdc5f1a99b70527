//! The pages of one commit: from the write-ahead log where that has them, and else from the file.

use super::wal::{self, Wal};
use crate::prelude::*;
use crate::source::{File, read_fully};

const MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_BYTES: usize = 100;
const MIN_USABLE_BYTES: usize = 480;

pub struct Pages<'a> {
    path: &'a str,
    file: &'a dyn File,
    wal: Option<(&'a dyn File, &'a Wal)>,
    cache: &'a mut Map<u32, Rc<[u8]>>,
    read_from_file: &'a mut Set<u32>,
    page_bytes: usize,
    /// Without the bytes that each page keeps for extensions.
    pub usable_bytes: usize,
    /// No more pages than this exist, whatever a damaged header says.
    pub count: u64,
}

impl<'a> Pages<'a> {
    pub fn new(
        path: &'a str,
        file: &'a dyn File,
        file_bytes: u64,
        wal: Option<(&'a dyn File, &'a Wal)>,
        cache: &'a mut Map<u32, Rc<[u8]>>,
        read_from_file: &'a mut Set<u32>,
    ) -> Result<Self> {
        let mut pages = Self {
            path,
            file,
            wal,
            cache,
            read_from_file,
            page_bytes: HEADER_BYTES,
            usable_bytes: 0,
            count: 0,
        };
        let page_bytes_in_wal = wal.and_then(|(_, wal)| wal.page_bytes());
        // SQLite takes an empty file for a database with no tables.
        if file_bytes == 0 && page_bytes_in_wal.is_none() {
            return Ok(pages);
        }
        let header = pages.read(1)?;
        if !header.starts_with(MAGIC) || header.len() < HEADER_BYTES {
            return Err(pages.damaged("it does not begin as one"));
        }
        pages.page_bytes = match wal::word(&header, 16) >> 16 {
            1 => 65_536,
            bytes => bytes as usize,
        };
        pages.usable_bytes = pages.page_bytes.saturating_sub(header[20].into());
        if !wal::is_page_size(pages.page_bytes)
            || pages.usable_bytes < MIN_USABLE_BYTES
            || page_bytes_in_wal.is_some_and(|bytes| bytes != pages.page_bytes)
        {
            return Err(pages.damaged("its pages have no valid size"));
        }
        if wal::word(&header, 56) > 1 {
            return Err(pages.damaged("its text is not UTF-8"));
        }
        let in_wal = wal.map_or(0, |(_, wal)| wal.pages_held());
        pages.count = file_bytes / pages.page_bytes as u64 + in_wal as u64;
        Ok(pages)
    }

    /// The page of a tree, which later lookups are likely to need too.
    pub fn cached(&mut self, number: u32) -> Result<Rc<[u8]>> {
        const MAX_PAGES_IN_ONE_READ: usize = 4096;
        if let Some(page) = self.cache.get(&number) {
            return Ok(page.clone());
        }
        if self.cache.len() >= MAX_PAGES_IN_ONE_READ {
            self.cache.clear();
        }
        let page = Rc::<[u8]>::from(self.usable(number)?);
        self.cache.insert(number, page.clone());
        Ok(page)
    }

    /// It has [`usable_bytes`](Self::usable_bytes).
    pub fn usable(&mut self, number: u32) -> Result<Vec<u8>> {
        let mut page = if number == 0 { Vec::new() } else { self.read(number)? };
        if page.len() < self.page_bytes {
            return Err(self.damaged("a page is missing"));
        }
        page.truncate(self.usable_bytes);
        Ok(page)
    }

    fn read(&mut self, number: u32) -> Result<Vec<u8>> {
        if let Some((file, wal)) = self.wal
            && let Some(offset) = wal.offset_of(number)
        {
            return read_fully(file, offset, self.page_bytes);
        }
        self.read_from_file.insert(number);
        read_fully(self.file, u64::from(number - 1) * self.page_bytes as u64, self.page_bytes)
    }

    pub fn damaged(&self, cause: &str) -> Error {
        Error::NotALog(format!(
            "{} cannot be read as a SQLite database: {cause}. If it is a copy, copy it again \
             together with its -wal file.",
            self.path
        ))
    }
}
