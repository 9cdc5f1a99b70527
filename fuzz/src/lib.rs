//! One log in memory, for the targets that go through the queries.

use std::rc::Rc;

use subwatch_guest::source::{File, Files, Kind, Stat};
use subwatch_guest::wit::common::Error;
use subwatch_guest::{Instance, Logs};

pub const LOG: &str = "/logs/a.jsonl";
pub const NOW: f64 = 1_800_000_000.0;

#[derive(Clone)]
pub struct OneLog(pub Rc<[u8]>);

impl OneLog {
    pub fn logs<'a>(&'a self, instance: &'a mut Instance) -> Logs<'a> {
        Logs { files: self, instance }
    }
}

impl Files for OneLog {
    fn roots(&self) -> Vec<&str> {
        vec!["/logs"]
    }

    fn stat(&self, path: &str) -> Result<Stat, Error> {
        let stat = Stat { kind: Kind::File, size: self.0.len() as u64, modified_nanos: 0 };
        (path == LOG).then_some(stat).ok_or(Error::NotFound(String::new()))
    }

    fn list(&self, folder: &str) -> Result<Vec<(String, Kind)>, Error> {
        Ok(Vec::from_iter((folder == "/logs").then(|| ("a.jsonl".into(), Kind::File))))
    }

    fn open(&self, _: &str) -> Result<Rc<dyn File>, Error> {
        Ok(Rc::new(self.clone()))
    }
}

impl File for OneLog {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>, Error> {
        let rest = self.0.get(offset as usize..).unwrap_or_default();
        Ok(rest[..length.min(rest.len())].to_vec())
    }

    fn identity(&self) -> u64 {
        0
    }
}
