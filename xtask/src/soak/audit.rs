//! Holds the event stream against what the sessions did: each handoff alerts once and in time, each
//! alert is retracted once its handoff is over and no sooner, and nothing else alerts.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use aggregator::{Ageing, Key, State};
use anyhow::{Context, Result, bail, ensure};
use notifier::Why;
use yourturn::pipeline::Event;

#[derive(Default)]
pub struct Audit {
    /// How long an alert or a retraction may take.
    pub patience: Duration,
    /// By session.
    handoffs: BTreeMap<String, Handoff>,
    /// The alerts whose handoffs are over, and since when.
    stale: BTreeMap<Key, Duration>,
    pub counts: Counts,
}

#[derive(Default)]
pub struct Counts {
    pub handoffs: usize,
    pub alerts: usize,
    pub retractions: usize,
}

struct Handoff {
    kind: State,
    since: Duration,
    alert: Alert,
}

#[derive(PartialEq)]
enum Alert {
    Owed,
    /// It had not come when the monitor restarted, so the next may take the handoff for old or for new.
    #[cfg(test)]
    Allowed,
    Standing(Key),
    Done,
}

impl Audit {
    pub fn new(patience: Duration) -> Audit {
        Audit { patience, ..Audit::default() }
    }

    /// The session has left any handoff that it was in, perhaps for another.
    pub fn moved(&mut self, session: &str, handoff: Option<State>, now: Duration) -> Result<()> {
        match self.handoffs.remove(session) {
            Some(Handoff { alert: Alert::Owed, kind, .. }) => bail!("{session} never alerted {kind}"),
            Some(Handoff { alert: Alert::Standing(key), .. }) => self.stale.extend([(key, now)]),
            _ => {}
        }
        if let Some(kind) = handoff {
            self.handoffs.insert(session.to_owned(), Handoff { kind, since: now, alert: Alert::Owed });
            self.counts.handoffs += 1;
        }
        Ok(())
    }

    /// Returns the session's alert, if one stands, and from now on expects its retraction.
    pub fn acknowledge(&mut self, session: &str, now: Duration) -> Option<Key> {
        let handoff = self.handoffs.get_mut(session)?;
        let Alert::Standing(key) = &handoff.alert else { return None };
        let key = key.clone();
        handoff.alert = Alert::Done;
        self.stale.insert(key.clone(), now);
        Some(key)
    }

    /// Alerts end with their monitor, and the next one must not repeat them.
    #[cfg(test)]
    pub fn monitor_restarted(&mut self) {
        for Handoff { alert, .. } in self.handoffs.values_mut() {
            *alert = if *alert == Alert::Owed { Alert::Allowed } else { Alert::Done };
        }
        self.stale.clear();
    }

    pub fn hear(&mut self, event: &Event, now: Duration) -> Result<()> {
        match event {
            Event::Snapshot(snapshot) => ensure!(snapshot.problems.is_empty(), "{:?}", snapshot.problems),
            Event::Alert(alert) => {
                let handoff = self.handoffs.get_mut(alert.session.as_str());
                let owed = handoff.filter(|handoff| {
                    !matches!(handoff.alert, Alert::Standing(_) | Alert::Done) && handoff.kind == alert.kind
                });
                owed.with_context(|| format!("{} is a false or repeated {}", alert.key, alert.kind))?.alert =
                    Alert::Standing(alert.key.clone());
                self.counts.alerts += 1;
            }
            Event::Retract(retraction) => {
                self.counts.retractions += 1;
                if self.stale.remove(&retraction.key).is_none() {
                    let standing = Alert::Standing(retraction.key.clone());
                    let handoff = self.handoffs.values_mut().find(|handoff| handoff.alert == standing);
                    let is_old =
                        |handoff: &&mut Handoff| handoff.since + Ageing::default().handoff_unattended <= now;
                    let expired = handoff.filter(|handoff| retraction.why == Why::Expired && is_old(handoff));
                    expired.with_context(|| format!("{retraction:?} came too soon"))?.alert = Alert::Done;
                }
            }
        }
        Ok(())
    }

    pub fn check_overdue(&self, now: Duration) -> Result<()> {
        for (session, Handoff { kind, since, alert }) in &self.handoffs {
            ensure!(
                *alert != Alert::Owed || now < *since + self.patience,
                "{session} has not alerted {kind}"
            );
        }
        for (key, since) in &self.stale {
            ensure!(now < *since + self.patience, "{key} has not been retracted");
        }
        Ok(())
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} handoffs, {} alerts, {} retractions", self.handoffs, self.alerts, self.retractions)
    }
}
