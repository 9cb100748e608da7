//! Every standing handoff. The queue is given whole snapshots and reconciles, so a lost one loses nothing.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use adapters::Provider;
use aggregator::{Key, Responses, Session, Snapshot};
use jiff::Timestamp;
use watcher::{Now, Steady, elapsed};

use crate::alert::{Alert, Why};
use crate::effects::Effects;
use crate::handoff::{Event, Handoff, Stage};
use crate::history::Entry;
use crate::ledger::{Ledger, Response};
use crate::policy::Policy;
use crate::presence::Presence;
use crate::summary::Summary;

/// Pauses and snoozes end by the wall clock, which sleep moves, so that is looked at this often.
const CLOCK_CHECK: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Queue {
    policy: Policy,
    shares_excerpts: bool,
    ledger: Ledger,
    handoffs: Vec<Handoff>,
    /// The keys that have had their one chance to alert, with the time at which each handoff ended.
    spent: BTreeMap<Key, Timestamp>,
    /// What stood when an earlier run ended.
    inherited: Vec<Entry>,
    summary: Summary,
    was_paused: bool,
    effects: Effects,
}

impl Queue {
    /// With `shares_excerpts`, notices carry the excerpt too.
    pub fn configure(&mut self, policy: Policy, shares_excerpts: bool) {
        (self.policy, self.shares_excerpts) = (policy, shares_excerpts);
    }

    /// Takes what was stored, by an earlier run or by a command run beside this one.
    pub fn restore(&mut self, ledger: Ledger) {
        self.ledger = ledger;
    }

    /// Takes the entries that an earlier run left open in the history, to carry on with them or close them.
    pub fn inherit(&mut self, standing: Vec<Entry>) {
        self.inherited = standing;
    }

    pub fn reconcile(&mut self, snapshot: &Snapshot, now: Now) {
        if self.summary.has_reconnected(&snapshot.remotes) {
            self.summary.come_back(self.policy.gather, now.steady);
        }
        let keyed = snapshot.sessions.iter().filter_map(|session| Some((session.key.as_ref()?, session)));
        let mut standing: BTreeMap<&Key, &Arc<Session>> = keyed.collect();
        for mut handoff in mem::take(&mut self.handoffs) {
            let Some(session) = standing.remove(&handoff.key) else {
                self.end(handoff, snapshot, now.wall);
                continue;
            };
            handoff.session = session.clone();
            self.handoffs.push(handoff);
        }
        for (key, session) in standing {
            let is_new = self.spent.remove(key).is_none() && !session.backlog;
            let mut handoff = Handoff::new(key.clone(), session.clone(), is_new, now.steady);
            handoff.entry = self.inherited.extract_if(.., |entry| entry.key == *key).next();
            self.handoffs.push(handoff);
        }
        let over = self.inherited.extract_if(.., |entry| !snapshot.is_cut_off(entry.host.as_ref()));
        self.effects.entries.extend(over.map(|entry| entry.closed_late(snapshot)));

        let stands = |key: &Key| self.handoffs.iter().any(|handoff| handoff.key == *key);
        self.ledger.forget(stands, self.policy.remember, now.wall);
        self.spent.retain(|_, ended| elapsed(*ended, now.wall) < self.policy.remember);
    }

    pub fn respond(&mut self, response: Response, now: Now) {
        let is_member = |handoff: &&mut Handoff| handoff.is_in_summary();
        match response {
            Response::Snooze(key, length) if self.summary.is(&key) => {
                for member in self.handoffs.iter_mut().filter(is_member) {
                    self.ledger.apply(Response::Snooze(member.key.clone(), length), &self.policy, now.wall);
                }
            }
            Response::Snooze(ref key, _) => {
                self.handoffs.iter_mut().for_each(|handoff| handoff.is_gathered &= handoff.key != *key);
                self.ledger.apply(response, &self.policy, now.wall);
            }
            // A summary shows no session in full, so dismissing it marks none as seen.
            Response::Acknowledge(mut keys) => {
                let has_summary = keys.extract_if(.., |key| self.summary.is(key)).count() > 0;
                let is_dismissed =
                    |handoff: &&mut Handoff| keys.contains(&handoff.key) || has_summary && is_member(handoff);
                self.handoffs.iter_mut().filter(is_dismissed).for_each(Handoff::hush);
                self.ledger.apply(Response::Acknowledge(keys), &self.policy, now.wall);
            }
            response => self.ledger.apply(response, &self.policy, now.wall),
        }
    }

    /// The provider's files were looked at no sooner than `asked`, and any change has been reconciled.
    pub fn looked(&mut self, provider: Provider, asked: Steady) {
        for handoff in self.handoffs.iter_mut().filter(|handoff| handoff.session.provider == provider) {
            if matches!(handoff.stage, Stage::Rechecking { asked: own } if own <= asked) {
                handoff.confirm(&self.policy, &mut self.effects);
            }
        }
    }

    pub fn set_presence(&mut self, key: &Key, presence: Presence, now: Now) {
        let Some(handoff) = self.handoffs.iter_mut().find(|handoff| handoff.key == *key) else { return };
        let stay = handoff.lookout.answered(presence, now.steady);
        if handoff.can_be_read(&self.policy) && stay >= self.policy.read {
            self.ledger.acknowledged.insert(key.clone(), None);
            self.ledger.snoozed.remove(key);
        }
    }

    /// For when the answers to its looks and questions may have been lost.
    pub fn ask_again(&mut self) {
        self.handoffs.iter_mut().for_each(Handoff::ask_again);
    }

    /// Lets time pass, and returns what there is to do since the last call.
    pub fn advance(&mut self, now: Now) -> Effects {
        self.ledger.lapse(now.wall);
        let has_resumed = mem::replace(&mut self.was_paused, self.ledger.pause.is_some()) && !self.was_paused;
        if self.summary.has_woken(now) || has_resumed {
            self.summary.come_back(self.policy.gather, now.steady);
        }
        for handoff in &mut self.handoffs {
            handoff.is_gathered |= has_resumed && handoff.is_shown();
            handoff.confirm_when_due(&self.policy, now.steady, &mut self.effects);
            handoff.follow(&self.ledger, &self.policy, now, &mut self.effects);
        }
        let has_news = self.alert_when_due(now.steady) || has_resumed;
        let members = self.handoffs.iter().filter(|handoff| handoff.is_in_summary());
        self.summary.update(members.count(), has_news);
        if self.next_question().is_some_and(|at| at <= now.steady) {
            self.ask_where_the_user_is(now.steady);
        }
        mem::take(&mut self.effects)
    }

    pub fn deadline(&self, now: Now) -> Option<Steady> {
        let ready_after = self.ready_after(now.steady);
        let dues = self.handoffs.iter().filter_map(|handoff| handoff.due(&self.policy, ready_after));
        let lapse = self.ledger.next_lapse().map(|at| now.steady + elapsed(now.wall, at).min(CLOCK_CHECK));
        dues.chain(lapse).chain(self.next_question()).min()
    }

    /// The alerts to have on screen, the visible one first.
    pub fn shown(&self) -> Vec<Alert> {
        let is_shown = |handoff: &&Handoff| handoff.is_shown() && self.ledger.pause.is_none();
        let mut shown: Vec<_> = self.handoffs.iter().filter(is_shown).collect();
        shown.sort_by_key(|handoff| handoff.place_on_screen());
        self.summary
            .fold(shown.iter().map(|handoff| (handoff.alert(&self.policy), handoff.is_gathered)).collect())
    }

    /// What the aggregator must know of the user.
    pub fn responses(&self) -> Responses {
        Responses {
            acknowledged: self.ledger.acknowledged.keys().cloned().collect(),
            snoozed: self.ledger.snoozed.clone(),
            muted: self.ledger.muted.clone(),
            pause: self.ledger.pause,
            leftovers: self.inherited.iter().filter_map(Entry::leftover).collect(),
        }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    fn end(&mut self, mut handoff: Handoff, snapshot: &Snapshot, now: Timestamp) {
        // Nobody has answered what went with a link, so it alerts again if it comes back with it.
        let is_cut_off = snapshot.is_cut_off(handoff.session.host.as_ref());
        let may_alert_again = handoff.is_to_alert() || is_cut_off && handoff.event == Event::Alerted;
        if !may_alert_again {
            self.spent.insert(handoff.key.clone(), now);
        }
        if !is_cut_off {
            self.ledger.snoozed.remove(&handoff.key);
        }
        handoff.end(Why::it_ended(&handoff.session.thread(), snapshot), now, &mut self.effects);
    }

    /// Returns whether the summary has to be announced afresh.
    fn alert_when_due(&mut self, now: Steady) -> bool {
        let (ready_after, is_back) = (self.ready_after(now), self.summary.gathers_until(now).is_some());
        let is_due = |handoff: &&mut Handoff| {
            handoff.is_confirmed() && handoff.due(&self.policy, ready_after).is_some_and(|due| due <= now)
        };
        let mut due: Vec<_> = self.handoffs.iter_mut().filter(is_due).collect();
        due.sort_by(|one, other| one.session.inbox_order(&other.session));
        let mut has_news = false;
        for handoff in due {
            let is_first_alert = handoff.stage == Stage::Ready;
            has_news |= handoff.is_gathered || is_back && self.summary.is_of_an_earlier_return();
            handoff.is_gathered |= is_back;
            if is_first_alert {
                handoff.raise(&self.policy, self.shares_excerpts, now, &mut self.effects);
            } else {
                handoff.remind(now);
            }
        }
        has_news
    }

    /// The earliest time for a first alert. None during a pause. On coming back, those that are ready wait
    /// for the rest, so that they reach the screen as one.
    fn ready_after(&self, now: Steady) -> Option<Steady> {
        let is_gathering = self.handoffs.iter().any(Handoff::is_unsettled);
        let gathered = self.summary.gathers_until(now).filter(|_| is_gathering);
        (!self.holds_alerts()).then_some(gathered.unwrap_or(Steady::START))
    }

    fn holds_alerts(&self) -> bool {
        self.ledger.pause.is_some_and(|pause| !pause.screen_only)
    }

    fn next_question(&self) -> Option<Steady> {
        self.handoffs
            .iter()
            .filter_map(|handoff| handoff.next_question(&self.policy, self.holds_alerts()))
            .min()
    }

    /// About all at once, since one look at the terminals answers for all.
    fn ask_where_the_user_is(&mut self, now: Steady) {
        let is_paused = self.holds_alerts();
        for handoff in &mut self.handoffs {
            if handoff.next_question(&self.policy, is_paused).is_some() {
                handoff.lookout.asked(now);
                self.effects.questions.push((handoff.key.clone(), handoff.session.clone()));
            }
        }
    }
}
