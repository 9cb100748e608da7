//! `tmux` and `test-alert`.

use std::env;
use std::io::{self, IsTerminal};

use adapters::{Excerpt, Provider, Reason, SessionId};
use aggregator::{Key, Session, State};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use notifier::Alert;

use super::output::say;
use crate::app::control::{Client, Request};
use crate::app::lifecycle;
use crate::inbox::Card;
use crate::storage::settings::Settings;
use crate::surfaces::screen::{Finding, Verdict};
use crate::surfaces::{commands, terminal};
use crate::terminals::machine::ThisMachine;
use crate::terminals::tmux::Server;

pub(super) async fn tmux(mut client: Client) -> Result<()> {
    let facts = ThisMachine::default();
    let server = Server::around_us(&facts).or_else(|| Server::usual(&facts));
    let server =
        server.context("no tmux is running; add `run-shell 'yourturn tmux'` to ~/.tmux.conf and start it")?;
    let keys = terminal::setup::apply(&facts, &server, &env::current_exe()?.to_string_lossy())?;
    lifecycle::start(&client.folders).await?;
    client.ask::<()>(Request::AddTmux(server)).await?;
    // tmux would cover a pane with whatever `run-shell` prints.
    if io::stdout().is_terminal() {
        say(format_args!("tmux is set up, and the monitor runs.\n{}", keys.join("\n")))?;
    }
    Ok(())
}

pub(super) async fn test_alert(mut client: Client) -> Result<()> {
    let settings = Settings::load(&client.folders);
    ensure!(client.finds_monitor().await, "no monitor runs, so nothing would alert; run `yourturn start`");
    let snapshot = client.snapshot(false).await?;
    let mut findings: Vec<Finding> = client.ask(Request::TestDesktop).await?;
    let is_shown = |findings: &[Finding]| findings.iter().any(|finding| finding.verdict == Verdict::Works);
    let sample = sample(settings.alerts.details);
    findings.extend(terminal::test(
        &Card::new(&sample),
        &snapshot,
        settings.terminal.notify,
        is_shown(&findings),
    ));
    findings.extend(commands::test(&settings.commands, sample).await);
    for Finding { subject, text, .. } in &findings {
        say(format_args!("{subject:13} {text}"))?;
    }
    ensure!(is_shown(&findings), "the sample reached no surface; see `yourturn doctor`");
    Ok(())
}

#[cfg(windows)]
pub(super) fn console_window(pid: u32) -> Result<()> {
    Ok(say(crate::terminals::machine::console_window(pid).context("it has no console")?)?)
}

fn sample(details: bool) -> Alert {
    let session = Session {
        reason: Some(Reason::Question),
        label: Some("yourturn".to_owned()),
        project: Some("yourturn".to_owned()),
        excerpt: Excerpt::of("This is a test. Can you see it?"),
        ..Session::new(Provider::ALL[0], SessionId::new("test"), State::NeedsInput, Timestamp::now())
    };
    Alert::new(Key::new(format!("test-{}", session.since.as_second())), &session, details)
}
