//! `pick`: connects the picker to this terminal and to the monitor.

use std::env;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Session, Thread};
use anyhow::{Result, ensure};
use jiff::Timestamp;
use notifier::Response;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use ratatui::crossterm::execute;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{MissedTickBehavior, interval};

use super::feed::Feed;
use crate::app::control::{Client, Request};
use crate::inbox::Inbox;
use crate::open::{self, Origin, Plan};
use crate::storage::settings::Settings;
use crate::surfaces::terminal::picker::{Picker, Preview, Wish};

/// How often the ages and the preview are brought up to date.
const TICK: Duration = Duration::from_secs(1);

pub(super) async fn run(client: Client) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "`pick` needs a terminal; use `yourturn status` to list the sessions, and `yourturn open` to go to one"
    );
    let mut feed = Feed::new(client);
    let picker = Picker::new(
        Inbox::new(feed.snapshot().await?),
        env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()),
    );
    let ended = ended()?;
    let for_this_terminal = tokio::select! {
        plan = choose(Screen::take()?, picker, &mut feed) => plan?,
        () = ended => None,
    };
    let Some(outcome) = for_this_terminal.map(open::follow) else { return Ok(()) };
    ensure!(outcome.is_reached(), outcome);
    Ok(())
}

/// Returns when the user has gone to a session or given up, or with a plan that needs this terminal.
async fn choose(mut screen: Screen, mut picker: Picker, feed: &mut Feed) -> Result<Option<Plan>> {
    let (mut input, mut previews, mut previewed) = (JoinSet::new(), JoinSet::new(), None::<Thread>);
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        screen.0.draw(|frame| picker.draw(frame, Timestamp::now()))?;
        // One read at a time, so that none is left to steal a key from whatever takes over.
        if input.is_empty() {
            input.spawn_blocking(event::read);
        }
        let is_due = |session: &&Arc<Session>| previews.is_empty() && previewed != Some(session.thread());
        if let Some(session) = picker.chosen().filter(is_due).cloned() {
            previewed = Some(session.thread());
            previews.spawn_blocking(move || (session.thread(), open::pane_text(&session)));
        }
        tokio::select! {
            Some(event) = input.join_next() => match picker.take(&event??) {
                Some(Wish::Quit) => return Ok(None),
                Some(Wish::Respond(response)) => {
                    feed.client().respond(response).await.unwrap_or_else(|error| picker.say(format!("{error:#}")));
                }
                Some(Wish::Open(session)) => match go(session, feed.client()).await? {
                    Ok(rest) => return Ok(rest),
                    Err(why) => picker.say(why),
                },
                None => {}
            },
            Some(preview) = previews.join_next() => {
                let (thread, pane) = preview?;
                picker.set_preview(thread.clone(), preview_of(thread, pane, feed.client()).await);
            }
            snapshot = feed.snapshot() => picker.show(Inbox::new(snapshot?)),
            _ = ticks.tick() => previewed = None,
        }
    }
}

async fn preview_of(thread: Thread, pane: Option<String>, client: &mut Client) -> Option<Preview> {
    match pane.filter(|text| !text.trim().is_empty()) {
        Some(text) => Some(Preview::Pane(text)),
        None => client.ask::<Option<String>>(Request::Passage(thread)).await.ok()?.map(Preview::Passage),
    }
}

/// Gives the plan back if it takes over this terminal, and a sentence if the session was not reached.
async fn go(session: Arc<Session>, client: &mut Client) -> Result<Result<Option<Plan>, String>> {
    let (folders, seen) =
        (client.folders.clone(), Response::Acknowledge(Vec::from_iter(session.key.clone())));
    let jump = spawn_blocking(move || {
        let plan = open::plan(&session, &Settings::load(&folders), &folders, Origin::Command);
        if plan.takes_over() {
            return Ok(Some(plan));
        }
        let outcome = open::follow(plan);
        if outcome.is_reached() { Ok(None) } else { Err(outcome.to_string()) }
    });
    let jump = jump.await?;
    if jump.is_ok() {
        // The user is there, whether or not that can be stored.
        client.respond(seen).await.ok();
    }
    Ok(jump)
}

/// Gives the terminal back when it is dropped, as it also is by a panic or a signal.
struct Screen(DefaultTerminal);

impl Screen {
    fn take() -> Result<Screen> {
        let screen = Screen(ratatui::try_init()?);
        // An old Windows console has neither, and the picker works without them.
        execute!(io::stdout(), EnableMouseCapture, EnableBracketedPaste).ok();
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste).ok();
        ratatui::try_restore().ok();
    }
}

/// Completes on a signal to end. Ctrl-C is a key here, and no signal.
fn ended() -> io::Result<impl Future<Output = ()>> {
    let mut signals = JoinSet::<Option<()>>::new();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        for kind in
            [SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit(), SignalKind::terminate()]
        {
            let mut signal = signal(kind)?;
            signals.spawn(async move { signal.recv().await });
        }
    }
    #[cfg(windows)]
    {
        let mut signal = tokio::signal::windows::ctrl_break()?;
        signals.spawn(async move { signal.recv().await });
    }
    Ok(async move { drop(signals.join_next().await) })
}
