//! The lines of `doctor`, one function for each subject.

use std::collections::BTreeMap;
use std::fs;

use adapters::{Provider, Tally};
use aggregator::{Health, Snapshot};

use crate::storage::folders::Folders;
use crate::storage::settings::{CommandLine, Settings, TerminalNotify};
use crate::surfaces::screen::{Finding, Verdict};

pub(super) struct Check {
    pub(super) subject: String,
    pub(super) grade: Grade,
    pub(super) finding: String,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Grade {
    Ok,
    /// Something is missing that a user may not want anyway.
    Note,
    Fault,
}

#[derive(PartialEq)]
pub(super) enum Presence {
    Absent,
    Answers,
    /// It accepts a connection, and this went wrong afterwards.
    Silent(String),
    /// It holds its lock, and has no socket that we can find.
    Unreachable,
}

fn check(subject: impl ToString, grade: Grade, finding: impl ToString) -> Check {
    Check { subject: subject.to_string(), grade, finding: finding.to_string() }
}

pub(super) fn monitor(presence: &Presence) -> Check {
    let (grade, finding) = match presence {
        Presence::Answers => (Grade::Ok, "running"),
        Presence::Absent => (Grade::Note, "not running, so nothing alerts; start it with `yourturn start`"),
        Presence::Silent(error) => (Grade::Fault, error.as_str()),
        Presence::Unreachable => (Grade::Fault, "it runs, but does not answer; it may still be starting"),
    };
    check("monitor", grade, finding)
}

/// The file, and each program that it names.
pub(super) fn settings(settings: &Settings, folders: &Folders) -> Vec<Check> {
    let (file, commands) = (folders.settings_file(), &settings.commands);
    let mut checks: Vec<Check> =
        settings.mistakes.iter().map(|mistake| check("settings", Grade::Fault, mistake)).collect();
    if checks.is_empty() {
        checks.push(match file.exists() {
            true => check("settings", Grade::Ok, file.display()),
            false => check("settings", Grade::Ok, "the defaults; `yourturn config` makes a file"),
        });
    }
    let programs = [
        ("on_alert", commands.on_alert.as_ref().map(CommandLine::program)),
        ("on_retract", commands.on_retract.as_ref().map(CommandLine::program)),
        ("terminal", commands.terminal.first().map(String::as_str)),
    ];
    for (key, program) in programs {
        if let Some(program) = program.filter(|program| which::which(program).is_err()) {
            checks.push(check(
                "settings",
                Grade::Fault,
                format!("{key} runs {program}, which is missing or not executable"),
            ));
        }
    }
    checks
}

/// An agent's usual root is left out while it does not exist, since that agent is not installed.
pub(super) fn roots(settings: &Settings, folders: &Folders) -> Vec<Check> {
    let mut checks = Vec::new();
    for &provider in Provider::ALL {
        for root in settings.roots(provider, folders) {
            let (subject, name) = (format!("{provider} root"), root.display());
            match fs::read_dir(&root) {
                Ok(_) => checks.push(check(subject, Grade::Ok, name)),
                Err(error) if root.exists() => {
                    checks.push(check(subject, Grade::Fault, format!("{name}: {error}")))
                }
                Err(_) if root == provider.root().usual(&folders.home) => {}
                Err(_) => checks.push(check(subject, Grade::Note, format!("{name} does not exist yet"))),
            }
        }
    }
    if checks.is_empty() {
        checks.push(check(
            "agents",
            Grade::Note,
            format!("none has been used in {} yet", folders.home.display()),
        ));
    }
    checks
}

pub(super) fn has_pop_ups(desktop: &[Finding]) -> bool {
    let is_pop_up = |finding: &&Finding| matches!(finding.subject.as_str(), "panel" | "notifications");
    desktop.iter().filter(is_pop_up).any(|finding| finding.verdict == Verdict::Works)
}

/// What keeps a running monitor from alerting, if anything does.
pub(super) fn alerts(settings: &Settings, snapshot: &Snapshot, has_desktop: bool) -> Option<Check> {
    let (grade, finding) = if !has_desktop
        && settings.terminal.notify == TerminalNotify::Off
        && settings.commands.on_alert.is_none()
    {
        (Grade::Fault, "they reach nobody: there is no desktop and no on_alert, and terminals are off")
    } else if settings.alerts.kinds.is_empty() || settings.alerts.providers.is_empty() {
        (Grade::Note, "the settings turn them all off")
    } else if snapshot.paused {
        (Grade::Note, "paused; `yourturn resume` ends that")
    } else {
        return None;
    };
    Some(check("alerts", grade, finding))
}

pub(super) fn problems(snapshot: &Snapshot, settings: &Settings, is_running: bool) -> Vec<Check> {
    let is_told = |problem: &String| settings.mistakes.iter().any(|mistake| problem.contains(mistake));
    let untold = snapshot.problems.iter().filter(|problem| !is_told(problem));
    let mut checks: Vec<Check> = untold.map(|problem| check("problem", Grade::Fault, problem)).collect();
    if is_running && checks.is_empty() {
        checks.push(check("watches", Grade::Ok, "every folder is watched, and every actor runs"));
    }
    checks.extend(snapshot.remotes.iter().map(|link| match link.connected {
        true => check("remote", Grade::Ok, format!("{} is connected", link.host)),
        false => {
            check("remote", Grade::Fault, format!("no link to {}; see `yourturn logs remote`", link.host))
        }
    }));
    checks
}

pub(super) fn records(Health { provider, tally, .. }: &Health) -> Check {
    let grade = if *tally == Tally::default() { Grade::Ok } else { Grade::Note };
    check(format!("{provider} records"), grade, describe(tally))
}

pub(super) fn describe(tally: &Tally) -> String {
    let list = |counts: &BTreeMap<String, u64>| {
        let kinds: Vec<String> = counts.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
        if kinds.is_empty() { "none".to_owned() } else { kinds.join(", ") }
    };
    format!(
        "{} damaged; unknown types: {}; disagreements: {}",
        tally.damaged,
        list(&tally.unknown),
        list(&tally.disagreements)
    )
}

impl From<Finding> for Check {
    fn from(Finding { subject, verdict, text }: Finding) -> Check {
        let grade = match verdict {
            Verdict::Works => Grade::Ok,
            Verdict::Missing => Grade::Note,
            Verdict::Fault => Grade::Fault,
        };
        Check { subject, grade, finding: text }
    }
}
