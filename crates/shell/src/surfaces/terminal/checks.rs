//! The terminal's part of `doctor` and `test-alert`. Each function blocks.

use std::collections::BTreeSet;
use std::process;
use std::time::Duration;

use adapters::Pid;
use aggregator::Snapshot;

use super::audience::{Audience, Viewer};
use super::marks::{Marks, SURVEY};
use crate::inbox::Card;
use crate::open::Lookout;
use crate::storage::settings::TerminalNotify;
use crate::surfaces::screen::{Finding, Verdict};
use crate::terminals::machine::{Consent, ThisMachine, tty};
use crate::terminals::tmux::Server;
use crate::terminals::{self, Place};

const TERMINAL: &str = "terminal";

/// Who is told of alerts, where the monitor `has_desktop` or not.
pub fn check(snapshot: &Snapshot, setting: TerminalNotify, has_desktop: bool) -> Vec<Finding> {
    let told = |viewer: &Viewer| {
        Finding::new(
            TERMINAL,
            Verdict::Works,
            format!("alerts go to {} as {}", viewer.tty.display(), viewer.dialect),
        )
    };
    let mut findings = each_viewer(snapshot, setting, has_desktop, told);
    let facts = ThisMachine::default();
    findings.extend(Server::around_us(&facts).map(|server| {
        match server.ask(&facts, SURVEY).and_then(|survey| Marks::default().commands(&survey)) {
            Some(_) => Finding::new("tmux", Verdict::Works, "this server is set up"),
            None => Finding::new(
                "tmux",
                Verdict::Missing,
                "not set up; add `run-shell 'yourturn tmux'` to ~/.tmux.conf",
            ),
        }
    }));
    findings
}

/// Whether macOS lets us select a tab in each terminal that is running. macOS answers for whoever asks, so
/// this is for the monitor to call.
pub fn consents() -> Vec<Finding> {
    let finding = |(app, consent)| {
        let (verdict, text) = match consent {
            Consent::Granted => (Verdict::Works, format!("may control {app}")),
            Consent::Undecided => (
                Verdict::Missing,
                format!("none yet for {app}; open a session in it, and allow what macOS asks"),
            ),
            Consent::Denied => {
                (Verdict::Missing, format!("refused for {app}; {}", terminals::how_to_consent(app)))
            }
            Consent::Unknown => return None,
        };
        Some(Finding::new("consent", verdict, text))
    };
    terminals::consents(&ThisMachine::remembering(Duration::ZERO)).into_iter().filter_map(finding).collect()
}

/// Sends `sample` wherever an alert would go.
pub fn test(sample: &Card, snapshot: &Snapshot, setting: TerminalNotify, has_desktop: bool) -> Vec<Finding> {
    each_viewer(snapshot, setting, has_desktop, |viewer| {
        let (device, dialect) = (viewer.tty.display(), viewer.dialect);
        match tty::write(&viewer.tty, &dialect.show(sample)) {
            Ok(()) => Finding::new(TERMINAL, Verdict::Works, format!("sent to {device} as {dialect}")),
            Err(error) => {
                Finding::new(TERMINAL, Verdict::Fault, format!("cannot write to {device}: {error:#}"))
            }
        }
    })
}

/// Those of our own terminal, and of each tmux server that has a session.
fn each_viewer(
    snapshot: &Snapshot,
    setting: TerminalNotify,
    has_desktop: bool,
    report: impl Fn(&Viewer) -> Finding,
) -> Vec<Finding> {
    let (facts, lookout) = (ThisMachine::default(), Lookout::default());
    let audience = Audience { facts: &facts, setting };
    let places = snapshot.sessions.iter().filter_map(|session| lookout.place(session));
    let servers: BTreeSet<_> =
        places.filter_map(|it| it.tmux().cloned()).chain(Server::around_us(&facts)).collect();
    let mut viewers = audience.of(None, &servers);
    let ours = Place::of(&facts, Pid(process::id())).filter(|place| place.tmux().is_none());
    viewers.extend(audience.of(ours.as_ref(), []));
    viewers.retain(|viewer| !(has_desktop && viewer.is_on_the_desktop));
    let nobody = |why| vec![Finding::new(TERMINAL, Verdict::Missing, why)];
    match &viewers[..] {
        [] if has_desktop => Vec::new(),
        [] if setting == TerminalNotify::Off => nobody("`notify` is \"off\" under [terminal]"),
        [] => nobody("this is no terminal, and nobody is attached to a session's tmux"),
        viewers => viewers.iter().map(report).collect(),
    }
}
