//! Which command runs when. Each `on_alert` gets its `on_retract`, and the commands for one session run one
//! after the other, so that a lamp or a phone always ends up right.

use std::time::Duration;

use aggregator::{Key, Session, Snapshot, Thread};
use jiff::Timestamp;
use notifier::{Alert, Retraction, Why};
use serde::{Deserialize, Serialize};
use watcher::elapsed;

use crate::pipeline::Event;
use crate::storage::settings::{CommandLine, Commands, Settings};

/// Commands run side by side, so a slow one holds up no other session until this many are slow.
const MOST_AT_ONCE: usize = 32;

/// Displays as its key in the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Hook {
    OnAlert,
    OnRetract,
}

pub(super) struct Schedule {
    /// Oldest first.
    entries: Vec<Entry>,
    started: Timestamp,
}

/// An alert whose commands have not both run. It is stored, and so holds nothing from the conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Pending {
    key: Key,
    thread: Thread,
    /// None once `on_alert` has been started.
    delayed_since: Option<Timestamp>,
}

struct Entry {
    pending: Pending,
    running: Option<Hook>,
    ended: Option<Why>,
    /// An earlier monitor raised it, so no retraction will come, and only the snapshots show its end.
    is_inherited: bool,
}

pub(super) struct Job {
    pub(super) key: Key,
    pub(super) hook: Hook,
    pub(super) command: CommandLine,
    pub(super) event: Event,
}

impl Schedule {
    pub(super) fn resuming(pending: Vec<Pending>, now: Timestamp) -> Schedule {
        let inherit = |pending| Entry { pending, running: None, ended: None, is_inherited: true };
        Schedule { entries: pending.into_iter().map(inherit).collect(), started: now }
    }

    pub(super) fn alerted(&mut self, alert: &Alert, snapshot: &Snapshot, now: Timestamp) {
        if self.standing(&alert.key).is_none() {
            // With details off an alert does not name its host.
            let session = session_with(&alert.key, snapshot);
            let thread = session.map_or_else(|| alert.thread(), Session::thread);
            let pending = Pending { key: alert.key.clone(), thread, delayed_since: Some(now) };
            self.entries.push(Entry { pending, running: None, ended: None, is_inherited: false });
        }
    }

    pub(super) fn retracted(&mut self, retraction: &Retraction) {
        if let Some(entry) = self.standing(&retraction.key) {
            entry.ended = Some(retraction.why);
        }
    }

    pub(super) fn stop_expecting_retractions(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.is_inherited = true);
    }

    pub(super) fn finished(&mut self, key: &Key) {
        let is_it = |entry: &Entry| entry.pending.key == *key && entry.running.is_some();
        let Some(index) = self.entries.iter().position(is_it) else { return };
        if self.entries[index].running.take() == Some(Hook::OnRetract) {
            self.entries.remove(index);
        }
    }

    /// Returns the commands to start now.
    pub(super) fn advance(&mut self, snapshot: &Snapshot, settings: &Settings, now: Timestamp) -> Vec<Job> {
        let awaits_links = elapsed(self.started, now) < settings.ageing.lost_link;
        for entry in &mut self.entries {
            // A clock that is set back must not stretch the delay.
            entry.pending.delayed_since = entry.pending.delayed_since.map(|since| since.min(now));
            if entry.is_inherited && entry.ended.is_none() {
                entry.ended = entry.pending.end_in(snapshot, awaits_links);
            }
        }
        self.entries.retain(|entry| !entry.is_done(settings));

        let mut jobs = Vec::new();
        for index in 0..self.entries.len() {
            let due = self.entries[index].due(snapshot, settings, now);
            let Some((hook, event)) = due.filter(|_| self.has_turn(index)) else { continue };
            let (entry, command) = (&mut self.entries[index], hook.command(&settings.commands).cloned());
            // With only an `on_retract`, the alert passes as if its command had run.
            entry.pending.delayed_since = None;
            if let Some(command) = command {
                entry.running = Some(hook);
                jobs.push(Job { key: entry.pending.key.clone(), hook, command, event });
            }
        }
        jobs
    }

    /// How long it is until time alone makes something due.
    pub(super) fn rest(&self, settings: &Settings, now: Timestamp) -> Option<Duration> {
        let left = |since, length: Duration| length.saturating_sub(elapsed(since, now));
        let delays = self.entries.iter().filter_map(|entry| entry.pending.delayed_since);
        let delays = delays.map(|since| left(since, settings.commands.delay));
        let is_afar =
            self.entries.iter().any(|entry| entry.is_inherited && entry.pending.thread.host.is_some());
        let links = is_afar.then(|| left(self.started, settings.ageing.lost_link));
        delays.chain(links).filter(|left| !left.is_zero()).min()
    }

    /// What the next monitor needs to carry on. With only a prompt `on_alert`, that is nothing.
    pub(super) fn pending(&self, settings: &Settings) -> Vec<Pending> {
        let matters = settings.commands.on_retract.is_some() || !settings.commands.delay.is_zero();
        let kept = self.entries.iter().filter(|entry| matters || entry.is_inherited);
        kept.map(|entry| entry.pending.clone()).collect()
    }

    fn standing(&mut self, key: &Key) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.pending.key == *key && entry.ended.is_none())
    }

    fn has_turn(&self, index: usize) -> bool {
        let running = || self.entries.iter().filter(|entry| entry.running.is_some());
        let thread = &self.entries[index].pending.thread;
        running().count() < MOST_AT_ONCE && running().all(|other| other.pending.thread != *thread)
    }
}

impl Entry {
    fn is_done(&self, settings: &Settings) -> bool {
        // What an earlier monitor owes waits for settings that can be read.
        let may_be_mistake = self.is_inherited && !settings.mistakes.is_empty();
        let owes_retraction = self.pending.delayed_since.is_none()
            && (settings.commands.on_retract.is_some() || may_be_mistake);
        self.ended.is_some() && self.running.is_none() && !owes_retraction
    }

    fn due(&self, snapshot: &Snapshot, settings: &Settings, now: Timestamp) -> Option<(Hook, Event)> {
        let (key, commands) = (&self.pending.key, &settings.commands);
        if let Some(why) = self.ended {
            return Some((Hook::OnRetract, Event::Retract(Retraction { key: key.clone(), why })));
        }
        let has_waited = elapsed(self.pending.delayed_since?, now) >= commands.delay;
        let session = session_with(key, snapshot)?;
        let is_paused = snapshot.paused && !snapshot.paused_screen_only;
        let is_set_aside = session.acknowledged || session.muted || session.snoozed_until.is_some();
        (has_waited && !is_paused && !is_set_aside).then(|| {
            let mut alert = Alert::new(key.clone(), session, settings.alerts.details);
            alert.excerpt.take_if(|_| !commands.excerpts);
            (Hook::OnAlert, Event::Alert(alert))
        })
    }
}

impl Hook {
    pub(super) fn command(self, commands: &Commands) -> Option<&CommandLine> {
        match self {
            Hook::OnAlert => commands.on_alert.as_ref(),
            Hook::OnRetract => commands.on_retract.as_ref(),
        }
    }
}

impl Pending {
    /// While `awaits_links`, a machine that is not connected yet may still have the handoff.
    fn end_in(&self, snapshot: &Snapshot, awaits_links: bool) -> Option<Why> {
        match session_with(&self.key, snapshot) {
            Some(session) => session.acknowledged.then_some(Why::Acknowledged),
            None if awaits_links && snapshot.is_cut_off(self.thread.host.as_ref()) => None,
            None => Some(Why::it_ended(&self.thread, snapshot)),
        }
    }
}

fn session_with<'a>(key: &Key, snapshot: &'a Snapshot) -> Option<&'a Session> {
    snapshot.sessions.iter().find(|session| session.key.as_ref() == Some(key)).map(AsRef::as_ref)
}
