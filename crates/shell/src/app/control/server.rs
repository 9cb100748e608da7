use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Board, Snapshot};
use anyhow::{Result, ensure};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::socket::Socket;
use super::{Instance, REFUSAL, Request};
use crate::pipeline::{Event, Monitor};
use crate::storage::folders::Folders;
use crate::storage::roots::{self, MovedRoot};
use crate::surfaces::screen::Screen;
use crate::surfaces::terminal::{self, TmuxServers};
use crate::system::stop::Stop;

const LONGEST_REQUEST: u64 = 1 << 20;
/// Less than a client waits for an answer.
const REMOTES_WITHIN: Duration = Duration::from_secs(3);
const REQUEST_WITHIN: Duration = Duration::from_secs(10);
/// The rest before something that failed is tried again, such as accepting with no descriptor left.
const MOMENT: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Server {
    pub monitor: Monitor,
    pub screen: Screen,
    pub tmux: TmuxServers,
    pub stop: Stop,
}

impl Server {
    /// For a command that runs a pipeline of its own.
    pub(super) fn without_surfaces(monitor: Monitor) -> Server {
        Server { monitor, screen: Screen::default(), tmux: TmuxServers::default(), stop: Stop::default() }
    }

    /// Answers commands until it is asked to stop, or another monitor has taken this one's place. Each client
    /// has a task of its own, so one that stops reading blocks nobody.
    pub async fn listen(self, instance: &mut Instance) -> Result<()> {
        let folders = self.monitor.folders();
        let (mut socket, mut stop) = (Socket::open(folders)?, pin!(self.stop.asked()));
        let mut scans = self.monitor.own_files_scanned();
        loop {
            tokio::select! {
                accepted = socket.accept() => match accepted {
                    Ok(stream) => drop(tokio::spawn(self.clone().serve(stream))),
                    Err(_) => sleep(MOMENT).await,
                },
                Ok(()) = scans.changed() => mend(instance, &mut socket, folders).await?,
                () = &mut stop => return Ok(()),
            }
        }
    }

    async fn add_roots(&self, moved: Vec<MovedRoot>) -> Result<()> {
        for MovedRoot { provider, folder } in moved.clone() {
            self.monitor.add_root(provider, folder).await?;
        }
        let file = self.monitor.folders().roots_file();
        if let Err(error) = spawn_blocking(move || roots::remember(&file, &moved)).await? {
            tracing::warn!("{error:#}");
        }
        Ok(())
    }

    pub(super) async fn serve(self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let mut stream = BufReader::new(stream);
        if let Err(error) = self.answer(&mut stream).await {
            stream.write_all(format!("{REFUSAL}{error:#}\n").as_bytes()).await.ok();
        }
    }

    async fn answer(&self, stream: &mut BufReader<impl AsyncRead + AsyncWrite + Unpin>) -> Result<()> {
        let mut request = String::new();
        tokio::time::timeout(REQUEST_WITHIN, (&mut *stream).take(LONGEST_REQUEST).read_line(&mut request))
            .await??;
        let monitor = &self.monitor;
        let answer = match serde_json::from_str(&request)? {
            Request::Status { all: false } => line(&Event::Snapshot(monitor.snapshot())),
            Request::Status { all: true } => {
                let hidden = monitor.inspect(|board| board.hidden().to_vec()).await?;
                let mut snapshot = Snapshot::clone(&monitor.snapshot());
                snapshot.sessions.extend(hidden);
                line(&Event::Snapshot(Arc::new(snapshot)))
            }
            Request::Watch => {
                let mut events = monitor.events();
                loop {
                    let event = tokio::select! {
                        event = events.next() => event,
                        _hung_up = stream.fill_buf() => None,
                    };
                    let Some(event) = event else { return Ok(()) };
                    stream.write_all(&line(&event)?).await?;
                }
            }
            Request::Respond(response) => line(&monitor.respond(response).await?),
            Request::Alerts => line(&monitor.view().borrow().alerts),
            Request::Passage(thread) => {
                let snapshot = monitor.snapshot();
                line(&snapshot.find(&thread).and_then(|session| Some(session.excerpt.as_ref()?.passage())))
            }
            Request::Explain(session) => line(&monitor.inspect(move |board| board.explain(&session)).await?),
            Request::AddRoots(roots) => line(&self.add_roots(roots).await?),
            Request::Quit => line(&self.stop.ask()),
            Request::AwaitRemotes => line(&monitor.settle_remotes(REMOTES_WITHIN).await),
            Request::Health => line(&monitor.inspect(Board::health).await?),
            Request::SecondStart(login) => line(&self.screen.second_start(login)),
            Request::Follow(login) => line(&self.screen.follow(login)),
            Request::AddTmux(server) => line(&self.tmux.add(server)),
            Request::TestDesktop => line(&self.screen.test().await),
            Request::CheckDesktop(login) => {
                let consents = tokio::task::spawn_blocking(terminal::consents);
                line(&[self.screen.check(login).await, consents.await?].concat())
            }
        };
        Ok(stream.write_all(&answer?).await?)
    }
}

/// Makes again the locks and the socket, if they were deleted.
async fn mend(instance: &mut Instance, socket: &mut Socket, folders: &Folders) -> Result<()> {
    if (instance.is_whole(folders) && socket.is_whole()) || !folders.home.is_dir() {
        return Ok(());
    }
    // Whoever is deleting a folder would fail if a new file appeared in it.
    sleep(MOMENT).await;
    if !instance.renew(folders) {
        // A command that looks for a monitor also holds the lock, for an instant.
        sleep(MOMENT).await;
        ensure!(instance.renew(folders), "another monitor has taken over");
    }
    socket.mend(folders);
    Ok(())
}

fn line(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}
