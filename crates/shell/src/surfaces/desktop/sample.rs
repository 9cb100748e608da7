//! The alert of `yourturn test-alert`. It takes the route of any other, and reports where it appeared.

use std::time::Duration;

use aggregator::Key;
use notifier::Alert;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::messages::{Action, PopUp};
use super::route::{Conditions, Plan};
use crate::surfaces::sample;
use crate::surfaces::screen::{Finding, Verdict};

pub struct Sample {
    pub alert: Alert,
    began: Instant,
    /// Whether each pop-up that was tried has shown it.
    outcomes: Vec<(PopUp, bool)>,
    reply: Option<oneshot::Sender<Vec<Finding>>>,
}

const REPORT_WITHIN: Duration = Duration::from_secs(4);
const STAY: Duration = Duration::from_secs(8);

impl Sample {
    pub fn new(reply: oneshot::Sender<Vec<Finding>>, details: bool) -> Sample {
        Sample {
            alert: sample::alert(details),
            began: Instant::now(),
            outcomes: Vec::new(),
            reply: Some(reply),
        }
    }

    pub fn record(&mut self, pop_up: PopUp, keys: &[Key], has_shown: bool) {
        if keys.contains(&self.alert.key) && !self.has_tried(pop_up) {
            self.outcomes.push((pop_up, has_shown));
        }
    }

    /// Reports once every pop-up that `plan` gives it to has answered.
    pub fn follow(&mut self, plan: &Plan, conditions: Conditions, now: Instant) {
        let routes = [(PopUp::Panel, &plan.panel), (PopUp::Banner, &plan.banners)];
        let is_pending = conditions.is_looking
            || routes.iter().any(|&(pop_up, alerts)| alerts.contains(&self.alert) && !self.has_tried(pop_up));
        let Some(reply) = self.reply.take_if(|_| !is_pending || now >= self.began + REPORT_WITHIN) else {
            return;
        };
        let finding = |&(pop_up, has_shown): &(PopUp, bool)| match has_shown {
            true => Finding::new(pop_up, Verdict::Works, "shown"),
            false => Finding::new(pop_up, Verdict::Missing, "not shown; `yourturn doctor` says why"),
        };
        // On a server nobody misses them, and `doctor` does not mention them either.
        let is_news = |(_, has_shown): &&(PopUp, bool)| *has_shown || conditions.surroundings.has_desktop;
        let mut findings: Vec<_> = self.outcomes.iter().filter(is_news).map(finding).collect();
        if conditions.surroundings.do_not_disturb {
            findings.push(Finding::new("desktop", Verdict::Missing, "Do Not Disturb is holding alerts"));
        }
        reply.send(findings).ok();
    }

    pub fn is_answered_by(&self, action: &Action) -> bool {
        match action {
            Action::Open(_, key) => key.as_ref() == Some(&self.alert.key),
            Action::Dismiss(keys) | Action::Snooze(keys) => keys == std::slice::from_ref(&self.alert.key),
            _ => false,
        }
    }

    pub fn is_over(&self, now: Instant) -> bool {
        now >= self.began + STAY
    }

    pub fn deadline(&self) -> Instant {
        self.began + if self.reply.is_some() { REPORT_WITHIN } else { STAY }
    }

    fn has_tried(&self, pop_up: PopUp) -> bool {
        self.outcomes.iter().any(|&(tried, _)| tried == pop_up)
    }
}
