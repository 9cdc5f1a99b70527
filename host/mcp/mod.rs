//! The tools over MCP. One handler serves every protocol version and transport.

mod instructions;
pub mod stdio;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::mpsc;

use crate::api::Caller;
use crate::tools::{Definition, Group, Invocation, Reply, Toolbox};
use crate::{Result, clients};

#[derive(Clone)]
pub struct Server {
    pub toolbox: Arc<Toolbox>,
    /// The session that the client's environment names, if the client started this process.
    pub client_session: Option<String>,
    /// The user of a named token, who reads no logs. Without one, the caller is whoever started
    /// this process.
    pub token_user: Option<String>,
    /// The groups of tools that it offers.
    pub groups: Vec<Group>,
}

impl Server {
    fn tools(&self) -> impl Iterator<Item = &'static Definition> {
        self.toolbox.tools().filter(|tool| self.groups.contains(&tool.group))
    }

    pub fn call(&self) -> Invocation {
        let call = Invocation::new(self.toolbox.clone());
        match &self.token_user {
            Some(name) => Invocation { user: name.clone(), reads_logs: false, ..call },
            None => call,
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("subwatch", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions::of(&self.groups))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // The list is one page, so no cursor was ever given out.
        if request.is_some_and(|request| request.cursor.is_some()) {
            let cause = "invalid-argument: this server gave out no such cursor. Leave it out.";
            return Err(ErrorData::invalid_params(cause, None));
        }
        Ok(ListToolsResult::with_all_items(self.tools().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(
                format!("not-found: there is no tool {}. See tools/list.", request.name),
                None,
            ));
        };
        let (report, mut reports) = mpsc::unbounded_channel();
        let in_meta = clients::caller_in(|key| Some(context.meta.get(key)?.as_str()?.to_owned()));
        let caller = Caller { session_id: self.client_session.clone(), ..in_meta };
        let call = Invocation {
            caller,
            cancelled: context.ct.clone(),
            progress: Box::new(move |message| _ = report.send(message)),
            ..self.call()
        };
        let running = tool.start(request.arguments.unwrap_or_default(), call);
        let mut step = 0.0;
        while let Some(message) = reports.recv().await {
            if let Some(token) = context.meta.get_progress_token() {
                step += 1.0;
                let progress = ProgressNotificationParam::new(token, step).with_message(message);
                if let Err(error) = context.peer.notify_progress(progress).await {
                    tracing::debug!(%error, "progress could not be sent");
                }
            }
        }
        Ok(result(running.await).into())
    }
}

pub fn describe(tool: &Definition) -> Tool {
    let hints = ToolAnnotations::new().read_only(tool.read_only).open_world(false);
    // These two mean something only for a tool that writes.
    let hints = if tool.read_only { hints } else { hints.destructive(false).idempotent(false) };
    Tool::new(tool.name, tool.description, (tool.input_schema)())
        .with_title(tool.title)
        .with_raw_output_schema(Arc::new((tool.output_schema)()))
        .with_annotations(hints)
}

fn result(outcome: Result<Reply>) -> CallToolResult {
    match outcome.and_then(|reply| Ok((reply.parse()?, reply))) {
        Ok((value, reply)) => {
            let mut result = CallToolResult::success(vec![ContentBlock::text(reply.into_json())]);
            result.structured_content = Some(value);
            result
        }
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
    }
}
