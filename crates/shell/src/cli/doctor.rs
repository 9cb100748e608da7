use std::env::consts::{ARCH, OS};
use std::fs;

use adapters::{Provider, Tally};
use aggregator::{Health, Snapshot};
use anstyle::AnsiColor;
use anyhow::{Result, ensure};

use super::output::{recent_states, say};
use crate::app::control::{Client, Request};
use crate::inbox::text::plain;
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;

struct Check {
    subject: String,
    grade: Grade,
    finding: String,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Grade {
    Ok,
    /// Something is missing that a user may not want anyway.
    Note,
    Fault,
}

pub(super) async fn run(mut client: Client, report: bool) -> Result<()> {
    let settings = Ok(Settings::load(&client.folders));
    let is_running = client.finds_monitor().await;
    let mut checks = set_up(&client.folders, &settings, is_running);
    let (mut snapshot, mut health) = (Snapshot::default(), Vec::new());
    if is_running || settings.is_ok() {
        snapshot = client.snapshot(false).await?;
        // An aggregator that is down cannot answer, and the snapshot's problems say so.
        health = client.ask(Request::Health).await.unwrap_or_default();
        checks.extend(running(&snapshot, &health, is_running));
    }
    if report {
        return print_report(&checks, &snapshot, &health);
    }
    for Check { subject, grade, finding } in &checks {
        let colour = match grade {
            Grade::Ok => AnsiColor::Green.on_default(),
            Grade::Note => AnsiColor::Yellow.on_default(),
            Grade::Fault => AnsiColor::Red.on_default(),
        };
        say(format_args!("{colour}{grade:<6}{colour:#}{subject:<16}{}", plain(finding)))?;
    }
    ensure!(checks.iter().all(|check| check.grade != Grade::Fault), "there is a fault");
    Ok(())
}

fn check(subject: impl ToString, grade: Grade, finding: impl ToString) -> Check {
    Check { subject: subject.to_string(), grade, finding: finding.to_string() }
}

fn set_up(folders: &Folders, settings: &Result<Settings>, is_running: bool) -> Vec<Check> {
    let file = folders.settings_file();
    let mut checks = vec![
        match is_running {
            true => check("monitor", Grade::Ok, "running"),
            false => {
                check("monitor", Grade::Note, "not running, so nothing alerts; start it with `yourturn`")
            }
        },
        match settings {
            Ok(_) if file.exists() => check("settings", Grade::Ok, file.display()),
            Ok(_) => check("settings", Grade::Ok, "the defaults; `yourturn config` makes a file"),
            Err(mistake) => check("settings", Grade::Fault, mistake),
        },
    ];
    for &provider in Provider::ALL {
        for root in settings.as_ref().unwrap_or(&Settings::default()).roots(provider, folders) {
            let subject = format!("{provider} root");
            checks.push(match fs::read_dir(&root) {
                Ok(_) => check(subject, Grade::Ok, root.display()),
                Err(_) if !root.exists() => {
                    check(subject, Grade::Note, format!("{} does not exist yet", root.display()))
                }
                Err(error) => check(subject, Grade::Fault, format!("{}: {error}", root.display())),
            });
        }
    }
    #[cfg(feature = "desktop")]
    checks.extend(crate::surfaces::desktop::checks().into_iter().map(|(subject, finding)| match finding {
        Ok(finding) => check(subject, Grade::Ok, finding),
        Err(finding) => check(subject, Grade::Note, finding),
    }));
    checks
}

fn running(snapshot: &Snapshot, health: &[Health], is_running: bool) -> Vec<Check> {
    let mut checks: Vec<Check> =
        snapshot.problems.iter().map(|problem| check("problem", Grade::Fault, problem)).collect();
    if is_running && checks.is_empty() {
        checks.push(check("watches", Grade::Ok, "every folder is watched, and every actor runs"));
    }
    for link in &snapshot.remotes {
        checks.push(match link.connected {
            true => check("remote", Grade::Ok, format!("{} is connected", link.host)),
            false => {
                check("remote", Grade::Fault, format!("no link to {}; see `yourturn logs remote`", link.host))
            }
        });
    }
    for Health { provider, tally, .. } in health {
        let grade = if *tally == Tally::default() { Grade::Ok } else { Grade::Note };
        checks.push(check(format!("{provider} records"), grade, describe(tally)));
    }
    checks
}

fn describe(tally: &Tally) -> String {
    let kinds: Vec<String> = tally.unknown.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
    let unknown = if kinds.is_empty() { "none".to_owned() } else { kinds.join(", ") };
    format!("{} damaged; unknown types: {unknown}", tally.damaged)
}

/// Findings hold paths and hosts, so only their grades are printed. Sessions go by number.
fn print_report(checks: &[Check], snapshot: &Snapshot, health: &[Health]) -> Result<()> {
    say(format_args!(
        "yourturn {} on {OS} {ARCH}, at {:.3}",
        env!("CARGO_PKG_VERSION"),
        jiff::Timestamp::now()
    ))?;
    checks.iter().try_for_each(|check| say(format_args!("{:<6}{}", check.grade, check.subject)))?;
    for Health { provider, versions, tally } in health {
        let versions = Vec::from_iter(versions.iter().map(String::as_str)).join(", ");
        say(format_args!("{provider} versions: [{versions}]; {}", describe(tally)))?;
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
