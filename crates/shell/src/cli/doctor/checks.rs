//! The lines of `doctor`, one function for each subject.

use std::collections::BTreeMap;
use std::fs;

use adapters::{Provider, Tally};
use aggregator::{Health, Snapshot};

use crate::storage::folders::Folders;
use crate::storage::settings::{CommandLine, Settings, TerminalNotify};
use crate::surfaces::screen::{Finding, Verdict};

#[derive(PartialEq)]
pub(super) enum Presence {
    Absent,
    Answers,
    /// It accepts a connection, and this went wrong afterwards.
    Silent(String),
    /// It holds its lock, and has no socket that we can find.
    Unreachable,
}

pub(super) fn monitor(presence: &Presence) -> Finding {
    let (verdict, text) = match presence {
        Presence::Answers => (Verdict::Works, "running"),
        Presence::Absent => {
            (Verdict::Missing, "not running, so nothing alerts; start it with `yourturn start`")
        }
        Presence::Silent(error) => (Verdict::Fault, error.as_str()),
        Presence::Unreachable => (Verdict::Fault, "it runs, but does not answer; it may still be starting"),
    };
    Finding::new("monitor", verdict, text)
}

/// The file, and each program that it names.
pub(super) fn settings(settings: &Settings, folders: &Folders) -> Vec<Finding> {
    let (file, commands) = (folders.settings_file(), &settings.commands);
    let mut findings: Vec<Finding> =
        settings.mistakes.iter().map(|mistake| Finding::new("settings", Verdict::Fault, mistake)).collect();
    if findings.is_empty() {
        findings.push(match file.exists() {
            true => Finding::new("settings", Verdict::Works, file.display()),
            false => Finding::new("settings", Verdict::Works, "the defaults; `yourturn config` makes a file"),
        });
    }
    let programs = [
        ("on_alert", commands.on_alert.as_ref().map(CommandLine::program)),
        ("on_retract", commands.on_retract.as_ref().map(CommandLine::program)),
        ("terminal", commands.terminal.first().map(String::as_str)),
    ];
    for (key, program) in programs {
        if let Some(program) = program.filter(|program| which::which(program).is_err()) {
            findings.push(Finding::new(
                "settings",
                Verdict::Fault,
                format!("{key} runs {program}, which is missing or not executable"),
            ));
        }
    }
    findings
}

/// An agent's usual root is left out while it does not exist, since that agent is not installed.
pub(super) fn roots(settings: &Settings, folders: &Folders) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &provider in Provider::ALL {
        for root in settings.roots(provider, folders) {
            let (subject, name) = (format!("{provider} root"), root.display());
            match fs::read_dir(&root) {
                Ok(_) => findings.push(Finding::new(subject, Verdict::Works, name)),
                Err(error) if root.exists() => {
                    findings.push(Finding::new(subject, Verdict::Fault, format!("{name}: {error}")))
                }
                Err(_) if root == provider.root().usual(&folders.home) => {}
                Err(_) => findings.push(Finding::new(
                    subject,
                    Verdict::Missing,
                    format!("{name} does not exist yet"),
                )),
            }
        }
    }
    if findings.is_empty() {
        findings.push(Finding::new(
            "agents",
            Verdict::Missing,
            format!("none has been used in {} yet", folders.home.display()),
        ));
    }
    findings
}

pub(super) fn has_pop_ups(desktop: &[Finding]) -> bool {
    let is_pop_up = |finding: &&Finding| matches!(finding.subject.as_str(), "panel" | "notifications");
    desktop.iter().filter(is_pop_up).any(|finding| finding.verdict == Verdict::Works)
}

/// What keeps a running monitor from alerting, if anything does.
pub(super) fn alerts(settings: &Settings, snapshot: &Snapshot, has_desktop: bool) -> Option<Finding> {
    let (verdict, text) = if !has_desktop
        && settings.terminal.notify == TerminalNotify::Off
        && settings.commands.on_alert.is_none()
    {
        (Verdict::Fault, "they reach nobody: there is no desktop and no on_alert, and terminals are off")
    } else if settings.alerts.kinds.is_empty() || settings.alerts.providers.is_empty() {
        (Verdict::Missing, "the settings turn them all off")
    } else if snapshot.paused {
        (Verdict::Missing, "paused; `yourturn resume` ends that")
    } else {
        return None;
    };
    Some(Finding::new("alerts", verdict, text))
}

pub(super) fn problems(snapshot: &Snapshot, settings: &Settings, is_running: bool) -> Vec<Finding> {
    let is_told = |problem: &String| settings.mistakes.iter().any(|mistake| problem.contains(mistake));
    let untold = snapshot.problems.iter().filter(|problem| !is_told(problem));
    let mut findings: Vec<Finding> =
        untold.map(|problem| Finding::new("problem", Verdict::Fault, problem)).collect();
    if is_running && findings.is_empty() {
        findings.push(Finding::new(
            "watches",
            Verdict::Works,
            "every folder is watched, and every actor runs",
        ));
    }
    findings.extend(snapshot.remotes.iter().map(|link| match link.connected {
        true => Finding::new("remote", Verdict::Works, format!("{} is connected", link.host)),
        false => Finding::new(
            "remote",
            Verdict::Fault,
            format!("no link to {}; see `yourturn logs remote`", link.host),
        ),
    }));
    findings
}

pub(super) fn records(Health { provider, tally, .. }: &Health) -> Finding {
    let verdict = if *tally == Tally::default() { Verdict::Works } else { Verdict::Missing };
    Finding::new(format!("{provider} records"), verdict, describe(tally))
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
