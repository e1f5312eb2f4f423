//! `tertulia lsp`: the language server's messages. The layer `editor` has the answers.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::Uri;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{FAILED, FINISHED, frames};
use crate::diagnostic::catch_panic;
use crate::editor::{Answer, Checker, Job, Results, Workspace};

type Reply = Result<Value, (ErrorCode, String)>;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The only transport. Some editors pass this anyway
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server {
    /// `None` before `initialize`.
    workspace: Option<Workspace>,
    results: Arc<Results>,
    jobs: Sender<Job>,
    can_watch: bool,
    is_shut_down: bool,
}

pub(super) fn main() -> u8 {
    crate::platform::memory::end_loading();
    let ((jobs, queue), results) = (mpsc::channel(), Arc::<Results>::default());
    let shared = results.clone();
    // It is never joined: the process may end in the middle of a long check.
    std::thread::spawn(move || check(Checker::new(shared), &queue));
    let mut server =
        Server { workspace: None, results, jobs, can_watch: false, is_shut_down: false };
    let mut input = io::stdin().lock();
    while let Some(message) = frames::read(&mut input) {
        match message.map_err(|error| (Value::Null, ErrorCode::ParseError, error)).and_then(parse) {
            Ok(Message::Request(request)) => server.request(request),
            Ok(Message::Notification(it)) if it.method == "exit" => break,
            Ok(Message::Notification(notification)) => server.notification(notification),
            Ok(Message::Response(_)) => {}
            Err((id, code, error)) => {
                let error = json!({ "code": code as i32, "message": error.to_string() });
                frames::write(&json!({ "jsonrpc": "2.0", "id": id, "error": error }));
            }
        }
    }
    if server.is_shut_down { FINISHED } else { FAILED }
}

fn parse(message: Value) -> Result<Message, (Value, ErrorCode, serde_json::Error)> {
    let id = message.get("id").cloned();
    let parsed = match (&id, message.get("result").or(message.get("error"))) {
        (None, _) => serde_json::from_value(message).map(Message::Notification),
        (Some(_), None) => serde_json::from_value(message).map(Message::Request),
        (Some(_), Some(_)) => serde_json::from_value(message).map(Message::Response),
    };
    parsed.map_err(|error| (id.unwrap_or_default(), ErrorCode::InvalidRequest, error))
}

/// If the editor has gone, the input ends too.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// Of the jobs that have piled up, only the latest is done.
fn check(mut checker: Checker, queue: &Receiver<Job>) {
    while let Ok(first) = queue.recv() {
        let job = queue.try_iter().fold(first, |earlier, mut later| {
            later.is_edit &= earlier.is_edit;
            later
        });
        for params in catch_panic(|| checker.run(job)).unwrap_or_default() {
            send(Notification::new("textDocument/publishDiagnostics".to_owned(), params));
        }
    }
}

fn answer<P: DeserializeOwned, T: Serialize>(
    params: Value,
    work: impl FnOnce(P) -> Answer<T>,
) -> Reply {
    let params = serde_json::from_value(params);
    let params = params.map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    let result = work(params).map_err(|reason| (ErrorCode::RequestFailed, reason))?;
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

impl Server {
    fn request(&mut self, Request { id, method, params }: Request) {
        let reply = catch_panic(|| self.reply(&method, params));
        send(match reply.unwrap_or_else(|panic| Err((ErrorCode::InternalError, panic))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn reply(&mut self, method: &str, params: Value) -> Reply {
        let refuse = |code, reason: &str| Err((code, reason.to_owned()));
        let Some(workspace) = &self.workspace else {
            return match method {
                "initialize" => Ok(self.initialize(&params)),
                _ => refuse(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            };
        };
        match method {
            _ if self.is_shut_down => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            "initialize" => refuse(ErrorCode::InvalidRequest, "the server is initialized already"),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/codeAction" => answer(params, |it| workspace.quick_fixes(it)),
            "textDocument/completion" => answer(params, |it| workspace.completion(it)),
            "textDocument/definition" => answer(params, |it| workspace.definition(it)),
            "textDocument/documentSymbol" => answer(params, |it| workspace.outline(it)),
            "textDocument/formatting" => answer(params, |it| workspace.format(it)),
            "textDocument/hover" => answer(params, |it| workspace.hover(it)),
            "textDocument/prepareRename" => answer(params, |it| workspace.prepare_rename(it)),
            "textDocument/references" => answer(params, |it| workspace.references(it)),
            "textDocument/rename" => answer(params, |it| workspace.rename(it)),
            "textDocument/signatureHelp" => answer(params, |it| workspace.signature(it)),
            "workspace/symbol" => answer(params, |it| workspace.symbols(it)),
            _ => refuse(ErrorCode::MethodNotFound, &format!("there is no method `{method}`")),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let roots = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        let mut roots: Vec<Uri> = roots.filter_map(Value::as_str).map(Uri::from).collect();
        roots.dedup();
        let watching = &params["capabilities"]["workspace"]["didChangeWatchedFiles"];
        self.can_watch = watching["dynamicRegistration"] == true;
        self.workspace = Some(Workspace::new(&roots, self.results.clone()));
        json!({
            "serverInfo": { "name": "tertulia", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "completionProvider": { "triggerCharacters": [".", "!", "?"] },
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentSymbolProvider": true,
                "hoverProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "workspaceSymbolProvider": true,
            },
        })
    }

    fn notification(&mut self, Notification { method, params }: Notification) {
        let Some(workspace) = &mut self.workspace else { return };
        let outcome = match &*method {
            "textDocument/didOpen" => serde_json::from_value(params).map(|it| workspace.open(it)),
            "textDocument/didChange" => {
                serde_json::from_value(params).map(|it| workspace.change(it))
            }
            "textDocument/didClose" => serde_json::from_value(params).map(|it| workspace.close(it)),
            "initialized" if self.can_watch => {
                let watchers = [json!({ "globPattern": "**/*.{asl,toml,mas2j,jcm,csv,ttl,java}" })];
                let registration = json!({
                    "id": "sources",
                    "method": "workspace/didChangeWatchedFiles",
                    "registerOptions": { "watchers": watchers },
                });
                let params = json!({ "registrations": [registration] });
                send(Request::new(0.into(), "client/registerCapability".to_owned(), params));
                Ok(())
            }
            "initialized" | "textDocument/didSave" | "workspace/didChangeWatchedFiles" => Ok(()),
            _ => return,
        };
        match outcome {
            Ok(()) => drop(self.jobs.send(workspace.commit(method == "textDocument/didChange"))),
            Err(error) => tracing::warn!("warning: ignored a malformed `{method}`: {error}"),
        }
    }
}
