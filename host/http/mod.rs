//! The tools over HTTP.

use std::sync::Arc;

use crate::tools::Toolbox;
use crate::{ErrorKind, Result};

#[derive(clap::Args)]
pub struct Options {}

pub async fn serve(_: Arc<Toolbox>, _: Options) -> Result<()> {
    Err(ErrorKind::Internal.because("this build has no HTTP server. Use `subwatch mcp`."))
}
