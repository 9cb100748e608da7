//! `watch --json` when the reader is yourturn on another machine, which asks things on standard input.

use std::io::{self, BufRead};
use std::time::Duration;
use std::{env, thread};

use anyhow::Result;
use jiff::Timestamp;
use notifier::Response;
use tokio::sync::mpsc;

use super::feed::Feed;
use super::output::{emit, warn};
use crate::app::control::{Client, Request};
use crate::pipeline::Mode;
use crate::pipeline::protocol::{Answer, Ask};
use crate::storage::settings::Settings;

/// Through SSH the first question can arrive a moment after we have started.
const GREETING_WITHIN: Duration = Duration::from_millis(300);

/// What a look at standard input shows. Nothing is taken from it unless it is the greeting.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    Greeting,
    EmptyPipe,
    /// As `ssh -n` leaves it.
    ClosedPipe,
    /// Meant for somebody else, such as the script that runs us.
    Other,
}

/// Prints the event stream, and answers the machine that reads it, if one does.
pub(super) async fn run(client: Client) -> Result<()> {
    let is_over_ssh = env::var_os("SSH_CONNECTION").is_some();
    let mut input = look_at_input(Some(Duration::ZERO));
    if input == Input::EmptyPipe && (is_over_ssh || !Settings::load(&client.folders).remote.is_empty()) {
        input = look_at_input(Some(GREETING_WITHIN));
    }
    let is_link = input == Input::Greeting || input == Input::ClosedPipe && is_over_ssh;
    let mut feed = Feed::new(if is_link { Client::new(client.folders, Mode::Relaying) } else { client });
    let (heard, mut asks) = mpsc::channel(1);
    if matches!(input, Input::Greeting | Input::EmptyPipe) {
        thread::Builder::new().spawn(move || listen(&heard))?;
    }
    // The reader needs our clock to tell how old the first snapshot's handoffs are.
    if input == Input::Greeting {
        asks.recv().await;
        say_alive()?;
    }
    emit(feed.line().await?)?;
    loop {
        tokio::select! {
            line = feed.line() => emit(line?)?,
            Some(ask) = asks.recv() => answer(ask, feed.client()).await?,
        }
    }
}

async fn answer(ask: Ask, client: &mut Client) -> Result<()> {
    let response = match ask {
        Ask::AreYouThere => {
            // It is the monitor behind us that must be alive.
            client.ask_for_text(Request::Health).await?;
            return say_alive();
        }
        Ask::Seen(keys) => Response::Acknowledge(keys),
        Ask::Unseen(keys) => Response::Undo(keys),
    };
    client.respond(response).await.unwrap_or_else(|error| warn(format_args!("{error:#}")));
    Ok(())
}

fn say_alive() -> Result<()> {
    Ok(emit(serde_json::to_string(&Answer::Alive { now: Timestamp::now() })?)?)
}

fn listen(heard: &mpsc::Sender<Ask>) {
    if look_at_input(None) == Input::Greeting {
        let lines = io::stdin().lock().lines().map_while(Result::ok);
        let mut asks = lines.filter_map(|line| serde_json::from_str(&line).ok());
        asks.try_for_each(|ask| heard.blocking_send(ask)).ok();
    }
}

/// A pipe cannot be read without emptying it, so the greeting is known by its length.
#[cfg(unix)]
fn look_at_input(patience: Option<Duration>) -> Input {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::fs::{FileType, fstat};
    use rustix::io::{ioctl_fionread, retry_on_intr};

    let input = io::stdin();
    let kind = fstat(&input).map(|status| FileType::from_raw_mode(status.st_mode));
    if !matches!(kind, Ok(FileType::Fifo | FileType::Socket)) {
        return Input::Other;
    }
    let patience = patience.and_then(|patience| patience.try_into().ok());
    let ready = retry_on_intr(|| poll(&mut [PollFd::new(&input, PollFlags::IN)], patience.as_ref()));
    match (ready, ioctl_fionread(&input)) {
        (_, Ok(waiting)) if waiting == Ask::AreYouThere.line().len() as u64 => Input::Greeting,
        (Ok(0), Ok(0)) => Input::EmptyPipe,
        (Ok(_), Ok(0)) => Input::ClosedPipe,
        _ => Input::Other,
    }
}

#[cfg(not(unix))]
fn look_at_input(_: Option<Duration>) -> Input {
    if io::IsTerminal::is_terminal(&io::stdin()) { Input::Other } else { Input::ClosedPipe }
}
