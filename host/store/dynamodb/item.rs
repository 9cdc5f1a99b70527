//! One item: its keys, and attributes read as the types that they should have.

use std::collections::HashMap;
use std::str::FromStr;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::de::DeserializeOwned;

use crate::store::backend::decode;
use crate::{Error, ErrorKind, Result};

pub const PARTITION_KEY: &str = "pk";
pub const SORT_KEY: &str = "sk";

#[derive(Clone)]
pub struct Item(pub HashMap<String, AttributeValue>);

impl Item {
    pub fn at(partition: impl Into<String>, sort: impl Into<String>) -> Self {
        Self(HashMap::new()).with_text(PARTITION_KEY, partition).with_text(SORT_KEY, sort)
    }

    pub fn with_text(self, name: &str, text: impl Into<String>) -> Self {
        self.with(name, AttributeValue::S(text.into()))
    }

    pub fn with_number(self, name: &str, number: impl ToString) -> Self {
        self.with(name, AttributeValue::N(number.to_string()))
    }

    pub fn with_bytes(self, name: &str, bytes: &[u8]) -> Self {
        self.with(name, AttributeValue::B(bytes.into()))
    }

    fn with(mut self, name: &str, value: AttributeValue) -> Self {
        self.0.insert(name.into(), value);
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.read(name, |value| Some(value.as_s().ok()?.as_str()))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<T> {
        self.read(name, |value| value.as_n().ok()?.parse().ok())
    }

    pub fn bytes(&self, name: &str) -> Result<&[u8]> {
        self.read(name, |value| Some(value.as_b().ok()?.as_ref()))
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.read(name, |value| decode(value.as_s().ok()?.as_bytes()).ok())
    }

    fn read<'a, T>(
        &'a self,
        name: &str,
        convert: impl FnOnce(&'a AttributeValue) -> Option<T>,
    ) -> Result<T> {
        self.0.get(name).and_then(convert).ok_or_else(|| self.damaged(name))
    }

    pub fn damaged(&self, part: &str) -> Error {
        let key =
            |name| self.0.get(name).and_then(|key| key.as_s().ok()).map_or("", String::as_str);
        let partition = key(PARTITION_KEY);
        let sort = key(SORT_KEY);
        ErrorKind::Storage.because(format!(
            "the DynamoDB item {partition} {sort} has a damaged {part}. Restore it from a backup."
        ))
    }
}
