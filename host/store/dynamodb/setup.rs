//! Connecting to the table, making it, and telling it from other tables.

use std::time::Duration;

use aws_config::BehaviorVersion;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, KeySchemaElement, KeyType, ScalarAttributeType,
    TableDescription, TableStatus,
};
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;

use super::item::{Item, PARTITION_KEY, SORT_KEY};
use super::table::{Action, Table};
use crate::Result;
use crate::store::FORMAT;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// This limits one request together with the SDK's own repeats of it.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(50);

const CREATION_SECONDS: u32 = 300;

const NOT_A_STORE: &str = "is not a subwatch store, and is left as it is. \
    Set METRICS_TABLE to a new or empty table, and run `subwatch create-table`.";

pub async fn open(name: &str) -> Result<Table> {
    let table = connect(name).await?;
    if !has_format(&table).await? {
        return Err(table.error(NOT_A_STORE));
    }
    Ok(table)
}

/// Also adopts an empty table with the right keys, as Terraform or CloudFormation would make it.
pub async fn create(name: &str) -> Result<String> {
    let table = connect(name).await?;
    let request = table
        .client
        .create_table()
        .table_name(name)
        .set_key_schema(Some(keys().into()))
        .set_attribute_definitions(Some(key_types().into()))
        .billing_mode(BillingMode::PayPerRequest);
    if describe(&table).await?.is_none()
        && let Err(error) = request.send().await
        && error.code() != Some("ResourceInUseException")
    {
        return Err(table.explain(&error));
    }
    let description = once_made(&table).await?;
    let has_the_types =
        key_types().iter().all(|key| description.attribute_definitions().contains(key));
    if description.key_schema() != keys() || !has_the_types {
        return Err(table.error(NOT_A_STORE));
    }
    if has_format(&table).await? {
        return Ok(format!("The table {name} is a subwatch store already."));
    }
    let any = table.client.scan().table_name(name).limit(1).consistent_read(true).send().await;
    if any.map_err(|error| table.explain(&error))?.count > 0 {
        return Err(table.error(NOT_A_STORE));
    }
    table.transact(vec![Action::PutNew(format_key().with_number("version", FORMAT))]).await?;
    Ok(format!("The table {name} is ready."))
}

async fn connect(name: &str) -> Result<Table> {
    // ring builds in seconds, and needs no cmake.
    let https = aws_smithy_http_client::Builder::new()
        .tls_provider(Provider::Rustls(CryptoMode::Ring))
        .build_https();
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .operation_timeout(REQUEST_TIMEOUT);
    let config = aws_config::defaults(BehaviorVersion::latest())
        .http_client(https)
        .timeout_config(timeouts.build())
        .retry_config(
            RetryConfig::standard().with_max_attempts(ATTEMPTS).with_initial_backoff(FIRST_PAUSE),
        )
        .load()
        .await;
    let table = Table { client: Client::new(&config), name: name.into() };
    match config.region() {
        Some(_) => Ok(table),
        None => Err(table.error("has no region. Set AWS_REGION.")),
    }
}

async fn has_format(table: &Table) -> Result<bool> {
    let item = match table.get_request(format_key()).send().await {
        Ok(reply) => reply.item,
        // A table with other keys shows only as an invalid request.
        Err(error) if error.code() == Some("ValidationException") => None,
        Err(error) => return Err(table.explain(&error)),
    };
    let Some(item) = item else { return Ok(false) };
    let format: i32 = Item(item).number("version")?;
    if format != FORMAT {
        return Err(table.error(&format!(
            "has format {format}, from a newer subwatch; this one knows format {FORMAT}. Upgrade \
             subwatch."
        )));
    }
    Ok(true)
}

async fn describe(table: &Table) -> Result<Option<TableDescription>> {
    match table.client.describe_table().table_name(&table.name).send().await {
        Ok(reply) => Ok(reply.table),
        Err(error) if error.code() == Some("ResourceNotFoundException") => Ok(None),
        Err(error) => Err(table.explain(&error)),
    }
}

async fn once_made(table: &Table) -> Result<TableDescription> {
    for _ in 0..CREATION_SECONDS {
        match describe(table).await? {
            Some(made) if made.table_status != Some(TableStatus::Creating) => return Ok(made),
            // A new table may not show at first.
            _ => tokio::time::sleep(Duration::from_secs(1)).await,
        }
    }
    Err(table.error("is still being made. Run `subwatch create-table` again in a while."))
}

fn format_key() -> Item {
    Item::at("subwatch", "format")
}

fn keys() -> [KeySchemaElement; 2] {
    [(PARTITION_KEY, KeyType::Hash), (SORT_KEY, KeyType::Range)].map(|(name, role)| {
        KeySchemaElement::builder()
            .attribute_name(name)
            .key_type(role)
            .build()
            .expect("it is whole")
    })
}

fn key_types() -> [AttributeDefinition; 2] {
    [PARTITION_KEY, SORT_KEY].map(|name| {
        AttributeDefinition::builder()
            .attribute_name(name)
            .attribute_type(ScalarAttributeType::S)
            .build()
            .expect("it is whole")
    })
}
