//! The few requests that the store makes, each within DynamoDB's limits and with its retries.
//!
//! The SDK repeats a request that was throttled or lost. It does not repeat the unprocessed part of
//! a batch, nor a transaction that was cancelled by a conflict or by throttling.

use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{
    AttributeValue, Delete, Put, PutRequest, TransactWriteItem, Update, WriteRequest,
};

use super::item::Item;
use crate::{Error, ErrorKind, Result};

/// A batch may have 25 items and 16 MB. Fewer keep a request of large items within its timeout.
const BATCH_ITEMS: usize = 4;

/// Pauses double from this one, to about ten seconds in all.
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const PAUSES: u32 = 9;

/// The reasons for cancelling a transaction that pass with time.
const PASSING: [&str; 3] =
    ["TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"];

const THROTTLED: &str = "is throttled. Try again, or give it more capacity.";

pub struct Table {
    pub client: Client,
    pub name: String,
}

pub enum Action {
    Put(Item),
    /// Cancels the transaction if the key is taken.
    PutNew(Item),
    /// Gives the key this attribute and text, unless it has the attribute.
    Keep(Item, &'static str, String),
    Delete(Item),
    /// Cancels the transaction unless the key has this attribute and text.
    DeleteIf(Item, &'static str, String),
}

/// Part of a partition, by sort key.
pub enum Range<'a> {
    All,
    From(&'a str),
    /// With both ends.
    Between(&'a str, &'a str),
    Prefix(&'a str),
}

impl Table {
    pub async fn get(&self, key: Item) -> Result<Option<Item>> {
        let request = self
            .client
            .get_item()
            .table_name(&self.name)
            .set_key(Some(key.0))
            .consistent_read(true);
        Ok(request.send().await.map_err(|error| self.explain(&error))?.item.map(Item))
    }

    /// The last `limit` items, last first, over as many pages of 1 MB as that takes.
    pub async fn query(
        &self,
        partition: &str,
        range: Range<'_>,
        limit: usize,
    ) -> Result<Vec<Item>> {
        let (condition, bounds) = match range {
            Range::All => ("pk = :pk", vec![]),
            Range::From(first) => ("pk = :pk AND sk >= :a", vec![first]),
            Range::Between(first, last) => ("pk = :pk AND sk BETWEEN :a AND :b", vec![first, last]),
            Range::Prefix(prefix) => ("pk = :pk AND begins_with(sk, :a)", vec![prefix]),
        };
        let values = [":pk", ":a", ":b"].into_iter().zip([partition].into_iter().chain(bounds));
        let values = values.map(|(name, value)| (name.to_owned(), AttributeValue::S(value.into())));
        let request = self
            .client
            .query()
            .table_name(&self.name)
            .key_condition_expression(condition)
            .set_expression_attribute_values(Some(values.collect()))
            .scan_index_forward(false)
            .consistent_read(true);
        let mut items = Vec::new();
        let mut next = None;
        while items.len() < limit {
            let page = request
                .clone()
                .set_limit((limit - items.len()).try_into().ok())
                .set_exclusive_start_key(next);
            let page = page.send().await.map_err(|error| self.explain(&error))?;
            items.extend(page.items.into_iter().flatten().map(Item));
            next = page.last_evaluated_key.filter(|key| !key.is_empty());
            if next.is_none() {
                break;
            }
        }
        Ok(items)
    }

    /// Not atomic: if this fails, some of the items may be there.
    pub async fn put_all(&self, items: impl Iterator<Item = Item>) -> Result<()> {
        let request = |item: Item| {
            PutRequest::builder().set_item(Some(item.0)).build().expect("it has its item")
        };
        let mut waiting: Vec<_> =
            items.map(|item| WriteRequest::builder().put_request(request(item)).build()).collect();
        let mut backoff = Backoff::default();
        while !waiting.is_empty() {
            let batch = waiting.split_off(waiting.len().saturating_sub(BATCH_ITEMS));
            let reply =
                self.client.batch_write_item().request_items(&self.name, batch).send().await;
            let unprocessed =
                reply.map_err(|error| self.explain(&error))?.unprocessed_items.unwrap_or_default();
            let sent_later = waiting.len();
            waiting.extend(unprocessed.into_values().flatten());
            if waiting.len() > sent_later && !backoff.pause().await {
                return Err(self.error(THROTTLED));
            }
        }
        Ok(())
    }

    /// Does all of the actions; or none, with false, if a condition fails. At most 100 actions and 4 MB.
    pub async fn transact(&self, actions: Vec<Action>) -> Result<bool> {
        let actions = actions.into_iter().map(|action| self.request_for(action)).collect();
        let (request, mut backoff) = (
            self.client.transact_write_items().set_transact_items(Some(actions)),
            Backoff::default(),
        );
        loop {
            // The SDK gives each request a token, so that its own repeats apply once.
            let Err(error) = request.clone().send().await else { return Ok(true) };
            let reasons: Vec<_> = match error.as_service_error() {
                Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => cancelled
                    .cancellation_reasons()
                    .iter()
                    .filter_map(|reason| reason.code())
                    .collect(),
                _ => Vec::new(),
            };
            if reasons.contains(&"ConditionalCheckFailed") {
                return Ok(false);
            }
            if !reasons.iter().any(|reason| PASSING.contains(reason)) {
                return Err(self.explain(&error));
            }
            if !backoff.pause().await {
                return Err(self.error(THROTTLED));
            }
        }
    }

    fn request_for(&self, action: Action) -> TransactWriteItem {
        const WHOLE: &str = "it has its table and key";
        let put = |item: Item| Put::builder().table_name(&self.name).set_item(Some(item.0));
        let delete = |key: Item| Delete::builder().table_name(&self.name).set_key(Some(key.0));
        let request = TransactWriteItem::builder();
        let request = match action {
            Action::Put(item) => request.put(put(item).build().expect(WHOLE)),
            Action::PutNew(item) => request.put(
                put(item).condition_expression("attribute_not_exists(pk)").build().expect(WHOLE),
            ),
            Action::Keep(key, name, text) => {
                let update = Update::builder()
                    .table_name(&self.name)
                    .set_key(Some(key.0))
                    .update_expression("SET #name = if_not_exists(#name, :text)")
                    .expression_attribute_names("#name", name)
                    .expression_attribute_values(":text", AttributeValue::S(text));
                request.update(update.build().expect(WHOLE))
            }
            Action::Delete(key) => request.delete(delete(key).build().expect(WHOLE)),
            Action::DeleteIf(key, name, text) => {
                let delete = delete(key)
                    .condition_expression("#name = :text")
                    .expression_attribute_names("#name", name)
                    .expression_attribute_values(":text", AttributeValue::S(text));
                request.delete(delete.build().expect(WHOLE))
            }
        };
        request.build()
    }

    pub fn explain<E: ProvideErrorMetadata + std::error::Error + 'static>(
        &self,
        error: &SdkError<E>,
    ) -> Error {
        let causes =
            std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let causes: Vec<_> = causes.map(ToString::to_string).collect();
        let root = causes
            .last()
            .map_or("", |cause| cause.lines().next().unwrap_or_default().trim_end_matches('.'));
        self.error(&match error.code() {
            Some("ResourceNotFoundException") => {
                "does not exist. Check METRICS_TABLE and AWS_REGION, or run `subwatch create-table`.".into()
            }
            Some("ProvisionedThroughputExceededException" | "ThrottlingException" | "RequestLimitExceeded") => {
                THROTTLED.into()
            }
            Some(code) => format!(
                "refused a request ({code}: {}). Check the table, the AWS credentials and their permissions.",
                error.message().unwrap_or_default()
            ),
            None if causes.iter().any(|cause| cause.contains("credential")) => {
                format!(
                    "needs AWS credentials ({root}). Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
                )
            }
            None => format!(
                "cannot be reached ({root}). Check the network, AWS_REGION and AWS_ENDPOINT_URL. \
                 A write may have arrived all the same: list before you repeat it."
            ),
        })
    }

    pub fn error(&self, cause: &str) -> Error {
        ErrorKind::Storage.because(format!("the DynamoDB table {} {cause}", self.name))
    }
}

#[derive(Default)]
struct Backoff(u32);

impl Backoff {
    /// False when it is time to give up.
    async fn pause(&mut self) -> bool {
        if self.0 == PAUSES {
            return false;
        }
        // By chance from half to one and a half, so that rivals do not meet again.
        let jitter = 0.5 + f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
        tokio::time::sleep((FIRST_PAUSE * (1 << self.0)).mul_f64(jitter)).await;
        self.0 += 1;
        true
    }
}
