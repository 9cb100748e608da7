use std::sync::Arc;
use std::time::Duration;

use aggregator::Snapshot;
use anyhow::{Context, Result, bail};
use interprocess::local_socket::traits::StreamCommon;
use notifier::Response;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::{REFUSAL, Request, Server, socket};
use crate::pipeline::{Mode, Monitor, ThisMachine};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;
use crate::storage::state;

const ANSWER_WITHIN: Duration = Duration::from_secs(5);
const SILENT: &str = "the monitor does not answer; `yourturn quit` ends it";
const OWN_BUFFER: usize = 64 << 10;

/// Asks the running monitor, or if there is none, a pipeline of its own, in the same words.
pub struct Client {
    pub folders: Folders,
    mode: Mode,
    own: Option<Server>,
    /// Kept here so that a request which is cancelled and made again starts no second pipeline.
    starting: Option<JoinHandle<Result<Monitor>>>,
}

/// The lines of an answer.
pub struct Lines {
    stream: BufReader<Box<dyn AsyncRead + Unpin>>,
    /// Kept here so that a wait for the next line can be cancelled.
    line: Vec<u8>,
}

impl Client {
    /// `mode` is that of the pipeline which it may have to start.
    pub fn new(folders: Folders, mode: Mode) -> Client {
        Client { folders, mode, own: None, starting: None }
    }

    pub async fn finds_monitor(&self) -> bool {
        socket::connect(&self.folders).await.is_some()
    }

    /// The running monitor's process, where the system tells. This needs no answer from it.
    pub async fn monitor_process(&self) -> Option<u32> {
        let process = socket::connect(&self.folders).await?.peer_creds().ok()?.pid()?;
        i64::from(process).try_into().ok().filter(|&process| process != 0)
    }

    pub async fn snapshot(&mut self, all: bool) -> Result<Snapshot> {
        self.ask(Request::Status { all }).await
    }

    /// Waits until each other machine has been tried, which a command that looks once does not do by itself.
    pub async fn await_remotes(&mut self) -> Result<()> {
        let is_left_out = |own: &mut Server| !own.monitor.view().borrow().settings.remote.is_empty();
        if self.mode == Mode::Once
            && let Some(own) = self.own.take_if(is_left_out)
        {
            own.monitor.stop().await;
            self.mode = Mode::Following;
        }
        while !self.ask::<bool>(Request::AwaitRemotes).await? {}
        Ok(())
    }

    pub async fn respond(&mut self, response: Response) -> Result<()> {
        self.ask(Request::Respond(response)).await
    }

    pub async fn ask<T: DeserializeOwned>(&mut self, request: Request) -> Result<T> {
        serde_json::from_str(&self.ask_for_text(request).await?)
            .context("the monitor is of another version; restart it")
    }

    pub async fn ask_for_text(&mut self, request: Request) -> Result<String> {
        let answer = self.send(request).await?.answer().await?;
        match answer.strip_prefix(REFUSAL) {
            Some(error) => bail!("{error}"),
            None => Ok(answer),
        }
    }

    pub async fn send(&mut self, request: Request) -> Result<Lines> {
        if self.own.is_none() && self.starting.is_none() {
            if !matches!(request, Request::Quit) {
                self.name_our_roots().await?;
            }
            if let Some(stream) = socket::connect(&self.folders).await {
                return Lines::after(&request, stream).await;
            }
        }
        let (ours, theirs) = tokio::io::duplex(OWN_BUFFER);
        tokio::spawn(self.own_server().await?.serve(theirs));
        Lines::after(&request, ours).await
    }

    async fn own_server(&mut self) -> Result<Server> {
        if let Some(server) = &self.own {
            return Ok(server.clone());
        }
        let start = || {
            // If this fails, so does loading the state, which is shown as a problem.
            state::carry_over(&self.folders.state_file()).ok();
            let (folders, settings) = (self.folders.clone(), Settings::load(&self.folders));
            tokio::spawn(Monitor::start(self.mode, folders, settings, Arc::<ThisMachine>::default()))
        };
        let started = self.starting.get_or_insert_with(start).await;
        self.starting = None;
        Ok(self.own.insert(Server::without_surfaces(started??)).clone())
    }

    /// Has the running monitor watch the roots that our environment has moved.
    async fn name_our_roots(&self) -> Result<()> {
        let mut roots = self.folders.moved_roots.clone();
        roots.retain(|root| root.folder.to_str().is_some());
        if !roots.is_empty()
            && let Some(stream) = socket::connect(&self.folders).await
        {
            Lines::after(&Request::AddRoots(roots), stream).await?.answer().await?;
        }
        Ok(())
    }
}

impl Lines {
    async fn after(
        request: &Request,
        mut stream: impl AsyncRead + AsyncWrite + Unpin + 'static,
    ) -> Result<Lines> {
        let request = serde_json::to_string(request)? + "\n";
        let sent = timeout(ANSWER_WITHIN, stream.write_all(request.as_bytes())).await;
        sent.ok().and_then(Result::ok).context(SILENT)?;
        Ok(Lines { stream: BufReader::new(Box::new(stream)), line: Vec::new() })
    }

    async fn answer(mut self) -> Result<String> {
        timeout(ANSWER_WITHIN, self.next()).await.ok().flatten().context(SILENT)
    }

    /// None when the monitor has gone. A line that it broke off is not returned.
    pub async fn next(&mut self) -> Option<String> {
        self.stream.read_until(b'\n', &mut self.line).await.ok()?;
        self.line.pop_if(|last| *last == b'\n')?;
        String::from_utf8(std::mem::take(&mut self.line)).ok()
    }
}
