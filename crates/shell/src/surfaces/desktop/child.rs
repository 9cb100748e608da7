//! A window's process, as the resident sees it.

use std::path::PathBuf;
use std::process::Stdio;
use std::{env, future, io};

use anyhow::{Context, Result, bail, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, Command};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::system;
use super::window::protocol::{FromWindow, Kind, ToWindow};
use crate::system::console;
use crate::system::login::Login;

/// Dropping it ends the process.
pub struct Child {
    /// Only the latest state is kept, so a window that has stopped reading costs nothing.
    state: watch::Sender<ToWindow>,
    asides: mpsc::Sender<ToWindow>,
    messages: mpsc::UnboundedReceiver<FromWindow>,
    task: JoinSet<Result<()>>,
}

pub enum Heard {
    Message(FromWindow),
    Ended(Result<()>),
}

impl Child {
    /// A failure to start is heard like any other end.
    pub fn start(kind: Kind, state: ToWindow) -> Child {
        let (state, states) = watch::channel(state);
        let (asides, aside_queue) = mpsc::channel(4);
        let (heard, messages) = mpsc::unbounded_channel();
        let mut task = JoinSet::new();
        task.spawn(run(kind, states, aside_queue, heard));
        Child { state, asides, messages, task }
    }

    pub fn show(&self, state: ToWindow) {
        if *self.state.borrow() != state {
            self.state.send_replace(state);
        }
    }

    /// Sends a message that is not state. A window that is far behind does without it.
    pub fn tell(&self, aside: ToWindow) {
        let _ = self.asides.try_send(aside);
    }

    /// Waits for ever on an empty slot, and empties the slot when the process ends.
    pub async fn listen(slot: &mut Option<Child>) -> Heard {
        let Some(child) = slot else { return future::pending().await };
        if let Some(message) = child.messages.recv().await {
            return Heard::Message(message);
        }
        let end = child.task.join_next().await.unwrap_or(Ok(Ok(())));
        *slot = None;
        Heard::Ended(end.unwrap_or_else(|panic| Err(panic.into())))
    }
}

async fn run(
    kind: Kind,
    states: watch::Receiver<ToWindow>,
    asides: mpsc::Receiver<ToWindow>,
    heard: mpsc::UnboundedSender<FromWindow>,
) -> Result<()> {
    let has_display = if kind == Kind::Panel { system::allows_panel() } else { Login::here().has_display() };
    ensure!(has_display, "there is no display for it");
    let mut command = Command::from(console::background_command(own_program()?));
    command.arg("window").arg(kind.to_string()).kill_on_drop(true);
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipes = process.stdin.take().zip(process.stdout.take()).zip(process.stderr.take());
    let ((input, output), mut errors) = pipes.context("a pipe is missing")?;

    let read_messages = async {
        let mut lines = BufReader::new(output).lines();
        while let Some(line) = lines.next_line().await? {
            heard.send(serde_json::from_str(&line).ok().context("an unreadable message")?)?;
        }
        anyhow::Ok(())
    };
    let read_complaint = async {
        let mut start = Vec::new();
        (&mut errors).take(500).read_to_end(&mut start).await?;
        tokio::io::copy(&mut errors, &mut tokio::io::sink()).await?;
        // Only the first line: the rest of a panic can quote a title.
        anyhow::Ok(String::from_utf8_lossy(&start).trim().lines().next().unwrap_or_default().to_owned())
    };
    let write = async {
        // A closed pipe means that the process is ending, and its status will say why.
        let _ = write_messages(input, states, asides).await;
        future::pending().await
    };
    let ((), complaint) = tokio::select! {
        read = async { tokio::try_join!(read_messages, read_complaint) } => read?,
        never = write => never,
    };
    match process.wait().await? {
        status if status.success() => Ok(()),
        status => bail!("{status} {complaint}"),
    }
}

async fn write_messages(
    mut input: ChildStdin,
    mut states: watch::Receiver<ToWindow>,
    mut asides: mpsc::Receiver<ToWindow>,
) -> Result<()> {
    states.mark_changed();
    loop {
        let mut line = tokio::select! {
            biased;
            changed = states.changed() => changed.map(|()| serde_json::to_vec(&*states.borrow_and_update()))??,
            Some(aside) = asides.recv() => serde_json::to_vec(&aside)?,
        };
        line.push(b'\n');
        input.write_all(&line).await?;
    }
}

/// After an upgrade the running program's file is gone, but Linux can still start it.
fn own_program() -> io::Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(if cfg!(target_os = "linux") && !program.exists() { "/proc/self/exe".into() } else { program })
}
