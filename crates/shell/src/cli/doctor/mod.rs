//! `doctor`: asks the monitor how it is, and prints what the checks make of that.

mod checks;

use std::env::consts::{ARCH, OS};

use aggregator::{Health, Snapshot};
use anstyle::AnsiColor;
use anyhow::{Result, ensure};

use self::checks::Presence;
use super::output::{recent_states, say};
use crate::app::control::{Client, Instance, Request};
use crate::inbox::text::plain;
use crate::storage::settings::Settings;
use crate::surfaces::screen::{Finding, Verdict};
use crate::surfaces::terminal;
use crate::system::login::Login;

pub(super) async fn run(mut client: Client, report: bool) -> Result<()> {
    let (folders, is_found) = (client.folders.clone(), client.finds_monitor().await);
    let settings = Settings::load(&folders);
    let (presence, snapshot) = match client.snapshot(false).await {
        Ok(snapshot) if is_found => (Presence::Answers, snapshot),
        Ok(snapshot) if Instance::is_claimed(&folders) => (Presence::Unreachable, snapshot),
        Ok(snapshot) => (Presence::Absent, snapshot),
        Err(error) if is_found => (Presence::Silent(format!("{error:#}")), Snapshot::default()),
        Err(error) => return Err(error),
    };
    let mut findings = vec![checks::monitor(&presence)];
    findings.extend(checks::settings(&settings, &folders));
    findings.extend(checks::roots(&settings, &folders));

    let mut health: Vec<Health> = Vec::new();
    if !matches!(presence, Presence::Silent(_)) {
        let is_running = presence == Presence::Answers;
        let desktop = desktop(&mut client, is_running).await;
        let has_desktop = checks::has_pop_ups(&desktop);
        // On a server, advice about a tray is only noise.
        findings.extend(desktop.into_iter().filter(|_| has_desktop || Login::here().has_display()));
        findings.extend(terminal::check(&snapshot, settings.terminal.notify, has_desktop));
        findings.extend(checks::alerts(&settings, &snapshot, has_desktop).filter(|_| is_running));
        findings.extend(checks::problems(&snapshot, &settings, is_running));
        // An aggregator that is down cannot answer, and the snapshot's problems say so.
        health = client.ask(Request::Health).await.unwrap_or_default();
        health.retain(|health| settings.roots(health.provider, &folders).iter().any(|root| root.exists()));
        findings.extend(health.iter().map(checks::records));
    }
    if report { print_report(&findings, &snapshot, &health) } else { print(&findings) }
}

/// As the monitor finds it, or else as one would that was started here.
async fn desktop(client: &mut Client, is_running: bool) -> Vec<Finding> {
    if is_running {
        let silent =
            |_| vec![Finding::new("desktop", Verdict::Fault, "the monitor's desktop does not answer")];
        return client.ask(Request::CheckDesktop(Login::here())).await.unwrap_or_else(silent);
    }
    #[cfg(feature = "desktop")]
    return crate::surfaces::desktop::checks().await;
    #[cfg(not(feature = "desktop"))]
    Vec::new()
}

fn print(findings: &[Finding]) -> Result<()> {
    let width = findings.iter().map(|finding| finding.subject.len() + 2).fold(16, usize::max);
    for Finding { subject, verdict, text } in findings {
        let colour = match verdict {
            Verdict::Works => AnsiColor::Green.on_default(),
            Verdict::Missing => AnsiColor::Yellow.on_default(),
            Verdict::Fault => AnsiColor::Red.on_default(),
        };
        say(format_args!("{colour}{verdict:<6}{colour:#}{subject:<width$}{}", plain(text)))?;
    }
    ensure!(findings.iter().all(|finding| finding.verdict != Verdict::Fault), "there is a fault");
    Ok(())
}

/// Their texts hold paths and hosts, so only their verdicts are printed. Sessions go by number.
fn print_report(findings: &[Finding], snapshot: &Snapshot, health: &[Health]) -> Result<()> {
    say(format_args!(
        "yourturn {} on {OS} {ARCH}, at {:.3}",
        env!("CARGO_PKG_VERSION"),
        jiff::Timestamp::now()
    ))?;
    findings.iter().try_for_each(|finding| say(format_args!("{:<6}{}", finding.verdict, finding.subject)))?;
    for Health { provider, versions, tally } in health {
        let versions = Vec::from_iter(versions.iter().map(String::as_str)).join(", ");
        say(format_args!("{provider} versions: [{versions}]; {}", checks::describe(tally)))?;
    }
    for (number, session) in (1..).zip(&snapshot.sessions) {
        let live = session.live.map_or("unknown", |live| if live { "running" } else { "gone" });
        say(format_args!(
            "session {number}: {}, {} by rule {}, agent {live}",
            session.provider, session.state, session.rule
        ))?;
        recent_states(session)?;
    }
    Ok(())
}
