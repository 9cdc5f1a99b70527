//! The few requests that the store makes, each within DynamoDB's limits and with its retries.
//!
//! The SDK repeats a request that was throttled or lost, for about a second. It does not repeat the
//! unprocessed part of a batch, nor a cancelled transaction. And a transaction whose outcome is
//! unknown has to be repeated for longer, as `retry` describes.

use std::time::Instant;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_dynamodb::operation::get_item::builders::GetItemFluentBuilder;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{
    AttributeValue, Delete, Put, PutRequest, TransactWriteItem, Update, WriteRequest,
};
use tracing::debug;
use uuid::Uuid;

use super::item::Item;
use super::retry::{self, Attempts, Fault, Next};
use crate::{Error, ErrorKind, Result};

/// A batch may have 25 items and 16 MB. Fewer keep a request of large items within its timeout.
const BATCH_ITEMS: usize = 4;

/// This many pauses for unprocessed items take about ten seconds in all.
const MAX_BATCH_PAUSES: u32 = 10;

const THROTTLED: &str = "is throttled. Try again, or give it more capacity.";

const MAY_BE_WRITTEN: &str =
    "The write may have been stored all the same: list before you repeat it.";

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
        let reply = self.get_request(key).send().await.map_err(|error| self.explain(&error))?;
        Ok(reply.item.map(Item))
    }

    pub fn get_request(&self, key: Item) -> GetItemFluentBuilder {
        self.client.get_item().table_name(&self.name).set_key(Some(key.0)).consistent_read(true)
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

    /// This is not atomic: if it fails, some of the items may be there.
    pub async fn put_all(&self, items: impl Iterator<Item = Item>) -> Result<()> {
        let request = |item: Item| {
            PutRequest::builder().set_item(Some(item.0)).build().expect("it has its item")
        };
        let mut waiting: Vec<_> =
            items.map(|item| WriteRequest::builder().put_request(request(item)).build()).collect();
        let mut pauses = 0;
        while !waiting.is_empty() {
            let batch = waiting.split_off(waiting.len().saturating_sub(BATCH_ITEMS));
            let reply =
                self.client.batch_write_item().request_items(&self.name, batch).send().await;
            let unprocessed =
                reply.map_err(|error| self.explain(&error))?.unprocessed_items.unwrap_or_default();
            let sent_later = waiting.len();
            waiting.extend(unprocessed.into_values().flatten());
            if waiting.len() > sent_later {
                if pauses == MAX_BATCH_PAUSES {
                    return Err(self.error(THROTTLED));
                }
                pause(&mut pauses).await;
            }
        }
        Ok(())
    }

    /// Does all of the actions, or returns false and does none if a condition fails. A transaction
    /// may have 100 actions and 4 MB.
    pub async fn transact(&self, actions: Vec<Action>) -> Result<bool> {
        let actions = actions.into_iter().map(|action| self.request_for(action)).collect();
        let request = self.client.transact_write_items().set_transact_items(Some(actions));
        let mut request_token = Uuid::new_v4();
        let mut attempts = Attempts::default();
        let mut pauses = 0;
        let start = Instant::now();
        loop {
            let began = start.elapsed();
            let attempt = request.clone().client_request_token(request_token.to_string());
            let Err(error) = attempt.send().await else { return Ok(true) };
            let fault = classify(&error, &cancellation_reasons(&error));
            if fault == Fault::ConditionFailed {
                return Ok(false);
            }
            match attempts.after(fault, began, start.elapsed()) {
                Next::Repeat => {}
                Next::StartOver => request_token = Uuid::new_v4(),
                Next::GiveUp { may_be_written } => {
                    let mut cause = describe(fault, &error);
                    if may_be_written {
                        cause = format!("{cause} {MAY_BE_WRITTEN}");
                    }
                    return Err(self.error(&cause));
                }
            }
            debug!(?fault, code = error.code(), "sending a DynamoDB transaction again");
            pause(&mut pauses).await;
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

    pub fn explain<E>(&self, error: &SdkError<E>) -> Error
    where
        E: ProvideErrorMetadata + std::error::Error + 'static,
    {
        self.error(&describe(classify(error, &[]), error))
    }

    pub fn error(&self, cause: &str) -> Error {
        ErrorKind::Storage.because(format!("the DynamoDB table {} {cause}", self.name))
    }
}

fn cancellation_reasons(error: &SdkError<TransactWriteItemsError>) -> Vec<&str> {
    match error.as_service_error() {
        Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) => {
            cancelled.cancellation_reasons().iter().filter_map(|reason| reason.code()).collect()
        }
        _ => Vec::new(),
    }
}

fn classify<E: ProvideErrorMetadata>(error: &SdkError<E>, reasons: &[&str]) -> Fault {
    match error {
        SdkError::ServiceError(answer) => {
            Fault::of_answer(answer.raw().status().as_u16(), answer.err().code(), reasons)
        }
        SdkError::ConstructionFailure(_) => Fault::NotSent,
        // A network error has a kind. A failure to find credentials or an endpoint has none.
        SdkError::DispatchFailure(failure)
            if failure.is_other() && failure.as_other().is_none() =>
        {
            Fault::NotSent
        }
        _ => Fault::Unreachable,
    }
}

/// The cause and what to do about it, to follow the table's name.
fn describe<E>(fault: Fault, error: &SdkError<E>) -> String
where
    E: ProvideErrorMetadata + std::error::Error + 'static,
{
    let cause = match error.code() {
        Some(code) => format!("{code}: {}", error.message().unwrap_or_default()),
        None => root_cause(error),
    };
    match fault {
        Fault::NoTable => {
            "does not exist. Check METRICS_TABLE and AWS_REGION, or run `subwatch create-table`."
                .into()
        }
        Fault::Contended | Fault::Throttled => THROTTLED.into(),
        Fault::Unfinished => format!("did not finish a request ({cause}). Try again shortly."),
        Fault::Unreachable => format!(
            "cannot be reached ({cause}). Check the network, AWS_REGION and AWS_ENDPOINT_URL."
        ),
        Fault::NotSent => format!(
            "needs AWS credentials and a valid endpoint ({cause}). Set AWS_PROFILE, or \
             AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and check AWS_ENDPOINT_URL."
        ),
        Fault::ConditionFailed | Fault::Refused => format!(
            "refused a request ({cause}). Check the table, the AWS credentials and their \
             permissions."
        ),
    }
}

fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string().lines().next().unwrap_or_default().trim_end_matches('.').to_owned()
}

async fn pause(pauses: &mut u32) {
    // Without a random number the pause is only shorter.
    tokio::time::sleep(retry::pause(*pauses, getrandom::u32().unwrap_or(0))).await;
    *pauses += 1;
}
