//! One standing handoff on its way to the screen and off it.
//!
//! ```text
//! Confirming ─▶ Rechecking ─▶ Ready ─▶ Shown ◀─▶ Quiet
//! ```

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Session, State, Urgency};
use jiff::Timestamp;
use watcher::{Now, Steady};

use crate::alert::{Alert, Notice, Occasion, Retraction, Why};
use crate::effects::Effects;
use crate::history::Entry;
use crate::ledger::Ledger;
use crate::policy::Policy;
use crate::presence::{Lookout, Presence};

/// How long an alert waits for the second look at its files.
const SLOWEST_LOOK: Duration = Duration::from_secs(1);
/// How long it waits to learn where the user is. AppleScript can take a second to say.
const SLOWEST_ANSWER: Duration = Duration::from_millis(1500);

pub(crate) struct Handoff {
    pub(crate) key: Key,
    pub(crate) session: Arc<Session>,
    pub(crate) stage: Stage,
    pub(crate) lookout: Lookout,
    pub(crate) event: Event,
    /// What history last heard of it.
    pub(crate) entry: Option<Entry>,
    /// It came to the screen as the user came back, so it belongs in the summary.
    pub(crate) is_gathered: bool,
    is_seen: bool,
    is_snoozed: bool,
    /// The user marked it unseen, which being in its pane does not overrule.
    is_kept_unseen: bool,
    reminder: Reminder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Confirming {
        written: Steady,
    },
    /// Its files are being looked at once more.
    Rechecking {
        asked: Steady,
    },
    /// It alerts as soon as no pause, snooze or visit holds it.
    Ready,
    Shown {
        since: Steady,
        is_reminder: bool,
    },
    /// It stands, with nothing on screen.
    Quiet,
}

/// What the event stream has been told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    Nothing,
    Alerted,
    Retracted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reminder {
    Unset,
    Due(Steady),
    Given,
}

impl Handoff {
    /// One that is not `is_new` has had its chance to alert.
    pub(crate) fn new(key: Key, session: Arc<Session>, is_new: bool, now: Steady) -> Handoff {
        let written = session.written.unwrap_or(now);
        Handoff {
            key,
            stage: if is_new { Stage::Confirming { written } } else { Stage::Quiet },
            lookout: Lookout::new(now),
            event: Event::Nothing,
            entry: None,
            // What was seen in an earlier run is not seen anew, and so sets no reminder.
            is_seen: session.backlog && session.acknowledged,
            is_snoozed: false,
            is_gathered: false,
            is_kept_unseen: false,
            reminder: Reminder::Unset,
            session,
        }
    }

    /// When it moves on by itself. No first alert comes before `ready_after`, and none at all without it.
    pub(crate) fn due(&self, policy: &Policy, ready_after: Option<Steady>) -> Option<Steady> {
        let Lookout { began, presence, .. } = self.lookout;
        match (self.stage, self.reminder) {
            (Stage::Confirming { written }, _) => Some(written + policy.confirm),
            (Stage::Rechecking { asked }, _) => Some(asked + SLOWEST_LOOK),
            _ if self.is_snoozed => None,
            (Stage::Ready, _) => Some(ready_after?.max(match presence {
                None => began + SLOWEST_ANSWER,
                Some(Presence::There) => began + policy.hold_while_present,
                Some(Presence::Elsewhere | Presence::Unknowable) => began,
            })),
            (_, Reminder::Due(at)) => Some(at),
            _ => None,
        }
    }

    pub(crate) fn confirm_when_due(&mut self, policy: &Policy, now: Steady, effects: &mut Effects) {
        if self.is_confirmed() || self.due(policy, None).is_some_and(|due| now < due) {
            return;
        }
        // Another machine's files are its own to look at.
        if matches!(self.stage, Stage::Confirming { .. }) && self.session.host.is_none() {
            self.stage = Stage::Rechecking { asked: now };
            effects.looks.insert(self.session.provider);
        } else {
            self.confirm(policy, effects);
        }
    }

    pub(crate) fn confirm(&mut self, policy: &Policy, effects: &mut Effects) {
        self.stage = if policy.wants(&self.session) && !self.is_seen { Stage::Ready } else { Stage::Quiet };
        self.entry = self.session.state.is_handoff().then(|| Entry::open(self.key.clone(), &self.session));
        effects.entries.extend(self.entry.clone());
    }

    pub(crate) fn raise(&mut self, policy: &Policy, with_excerpt: bool, now: Steady, effects: &mut Effects) {
        self.show(policy, now);
        self.event = Event::Alerted;
        let alert = self.alert(policy);
        effects
            .notices
            .push(Notice::Alert(Alert { excerpt: alert.excerpt.filter(|_| with_excerpt), ..alert }));
    }

    pub(crate) fn remind(&mut self, now: Steady) {
        (self.stage, self.reminder) = (Stage::Shown { since: now, is_reminder: true }, Reminder::Given);
    }

    pub(crate) fn ask_again(&mut self) {
        self.lookout.ask_again();
        if let Stage::Rechecking { .. } = self.stage {
            self.stage = Stage::Confirming { written: Steady::START };
        }
    }

    /// Takes it off the screen, or keeps it from getting there.
    pub(crate) fn hush(&mut self) {
        if self.is_confirmed() {
            self.stage = Stage::Quiet;
        }
    }

    /// Catches up with what the user has done, here or on the session's own machine.
    pub(crate) fn follow(&mut self, ledger: &Ledger, policy: &Policy, now: Now, effects: &mut Effects) {
        let is_seen_there = self.session.host.is_some() && self.session.acknowledged;
        let is_seen = ledger.acknowledged.contains_key(&self.key) || is_seen_there;
        let is_snoozed = ledger.snoozed.contains_key(&self.key);
        let is_muted = ledger.muted.iter().any(|thread| self.session.is(thread));
        let is_undone = self.is_seen && !is_seen;
        // A snooze ends on the screen, even for a handoff that was not there when it began.
        let has_snoozed = self.is_snoozed && !is_snoozed && !is_seen && !self.is_to_alert();
        if is_seen && !self.is_seen {
            self.hush();
            self.set_reminder(policy, now.steady);
        } else if has_snoozed || is_undone && self.event == Event::Retracted {
            self.show(policy, now.steady);
        }
        if is_muted {
            self.hush();
            self.reminder = Reminder::Unset;
        }
        if is_seen || is_muted {
            self.retract(Why::Acknowledged, effects);
        }
        // A blocked session goes on waiting after it is seen.
        let is_over = is_seen && self.session.state != State::NeedsInput;
        self.record(is_over.then_some(Why::Acknowledged), now.wall, effects);
        (self.is_seen, self.is_snoozed) = (is_seen, is_snoozed);
        self.is_kept_unseen |= is_undone;
    }

    pub(crate) fn end(&mut self, why: Why, now: Timestamp, effects: &mut Effects) {
        self.retract(why, effects);
        self.record(Some(why), now, effects);
    }

    pub(crate) fn is_confirmed(&self) -> bool {
        !matches!(self.stage, Stage::Confirming { .. } | Stage::Rechecking { .. })
    }

    pub(crate) fn is_to_alert(&self) -> bool {
        !self.is_confirmed() || self.stage == Stage::Ready
    }

    /// Whether it will be known in a moment if it alerts.
    pub(crate) fn is_unsettled(&self) -> bool {
        !self.is_confirmed()
            || self.stage == Stage::Ready && self.lookout.presence.is_none() && !self.is_snoozed
    }

    pub(crate) fn is_shown(&self) -> bool {
        matches!(self.stage, Stage::Shown { .. }) && !self.is_snoozed
    }

    pub(crate) fn is_in_summary(&self) -> bool {
        self.is_gathered && self.is_shown()
    }

    /// Whether a while in its pane marks it as seen.
    pub(crate) fn can_be_read(&self, policy: &Policy) -> bool {
        self.session.state == State::YourTurn
            && !self.is_seen
            && !self.is_kept_unseen
            && !policy.read.is_zero()
    }

    /// When to ask next where the user is. None if nothing depends on that.
    pub(crate) fn next_question(&self, policy: &Policy, is_paused: bool) -> Option<Steady> {
        let may_alert = self.is_to_alert() && policy.wants(&self.session);
        let is_held = self.lookout.presence != Some(Presence::Elsewhere) && !is_paused && !self.is_snoozed;
        self.lookout.next_question().filter(|_| may_alert && is_held || self.can_be_read(policy))
    }

    pub(crate) fn alert(&self, policy: &Policy) -> Alert {
        let is_reminder = matches!(self.stage, Stage::Shown { is_reminder: true, .. });
        Alert {
            occasion: if is_reminder { Occasion::Reminder } else { Occasion::Handoff },
            ..Alert::new(self.key.clone(), &self.session, policy.details)
        }
    }

    /// Sorts the more urgent in front, and a later one of the same rank behind.
    pub(crate) fn place_on_screen(&self) -> impl Ord + use<> {
        let shown = if let Stage::Shown { since, .. } = self.stage { Some(since) } else { None };
        (Reverse(Urgency::of(self.session.state, self.is_seen)), shown, self.session.since)
    }

    fn show(&mut self, policy: &Policy, now: Steady) {
        self.stage = Stage::Shown { since: now, is_reminder: false };
        self.set_reminder(policy, now);
    }

    fn retract(&mut self, why: Why, effects: &mut Effects) {
        if self.event == Event::Alerted {
            self.event = Event::Retracted;
            effects.notices.push(Notice::Retract(Retraction { key: self.key.clone(), why }));
        }
    }

    /// Closes its entry in the history, or opens it again. The first outcome is the one that counts.
    fn record(&mut self, outcome: Option<Why>, now: Timestamp, effects: &mut Effects) {
        if let Some(entry) = self.entry.as_mut().filter(|entry| entry.outcome.is_some() != outcome.is_some())
        {
            (entry.outcome, entry.until) = (outcome, outcome.map(|_| now));
            entry.file = self.session.file.clone().filter(|_| outcome.is_none());
            effects.entries.push(entry.clone());
        }
    }

    fn set_reminder(&mut self, policy: &Policy, now: Steady) {
        let is_wanted = self.session.state == State::NeedsInput && policy.wants(&self.session);
        if is_wanted && self.reminder != Reminder::Given && !policy.remind.is_zero() {
            self.reminder = Reminder::Due(now + policy.remind);
        }
    }
}
