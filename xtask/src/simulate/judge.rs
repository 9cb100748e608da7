//! Holds what was shown against a tape's true states.
//!
//! Each true state that lasts must be shown throughout. Each such handoff must raise one alert and have
//! it retracted in time, and nothing else may raise any.

use std::collections::BTreeMap;
use std::ops::Range;

use yourturn::pipeline::Event;

use super::run::Timeline;
use super::tape::{Entry, Operation};

/// In seconds: the time to catch up, how far the disk may be ahead of the screen, the shortest state
/// that is judged, and how long a wrong state may flicker in all.
const GRACE: f64 = 2.0;
const LEAD: f64 = 0.5;
const SHORTEST: f64 = 2.6;
const FLICKER: f64 = 0.4;
const HANDOFFS: [&str; 3] = ["your_turn", "needs_input", "failed"];

struct Span<'a> {
    time: Range<f64>,
    state: &'a str,
    accepted: Vec<&'a str>,
}

pub fn faults(entries: &[Entry], timeline: &Timeline) -> Vec<String> {
    let end = entries.last().map_or(0.0, |entry| entry.t);
    let events = || timeline.iter().map(|(at, event)| (at.as_secs_f64(), event));
    let mut alerts: Vec<_> = events()
        .filter_map(|(at, event)| if let Event::Alert(alert) = event { Some((at, alert)) } else { None })
        .collect();
    let mut faults = Vec::new();
    for (session, spans) in spans(entries, end) {
        for (index, Span { time, state, accepted }) in spans.iter().enumerate() {
            let mut fault = |what: &str| faults.push(format!("{state} at {:.1}s {what}", time.start));
            let is_own = |(at, alert): &(f64, &notifier::Alert)| {
                alert.session.as_str() == session
                    && accepted.contains(&&*alert.kind.to_string())
                    && (time.start - LEAD..time.end).contains(at)
            };
            let alert = alerts.iter().position(is_own).map(|index| alerts.remove(index).1);
            if time.end - time.start >= SHORTEST {
                let judged =
                    if *state == "hidden" { time.start } else { time.start + GRACE }..time.end - LEAD;
                if seconds_wrong(timeline, session, accepted, &judged)
                    > FLICKER.min((judged.end - judged.start) / 2.0)
                {
                    fault("was not shown");
                }
                if alert.is_none() && accepted.iter().all(|state| HANDOFFS.contains(state)) {
                    fault("raised no alert");
                }
            }
            let Some(alert) = alert else { continue };
            let retracted =
                events().find(|(_, event)| matches!(event, Event::Retract(gone) if gone.key == alert.key));
            let (retracted, kind) = (retracted.map_or(f64::MAX, |(at, _)| at), alert.kind.to_string());
            let must_go = spans.get(index + 1).is_some_and(|next| !next.accepted.contains(&&*kind))
                && end - time.end > GRACE;
            if must_go && retracted > time.end + GRACE || retracted < time.end - LEAD && state.contains(&kind)
            {
                fault("was retracted at the wrong time");
            }
        }
    }
    faults.extend(alerts.iter().map(|(at, alert)| format!("false {} alert at {at:.1}s", alert.kind)));
    faults
}

fn spans(entries: &[Entry], end: f64) -> BTreeMap<&str, Vec<Span<'_>>> {
    let mut sessions: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
    for Entry { t, operation } in entries {
        let Operation::Truth(truth) = operation else { continue };
        let spans = sessions.entry(&truth.session).or_default();
        if spans.last().is_none_or(|last| last.state != truth.state) {
            spans.last_mut().into_iter().for_each(|last| last.time.end = *t);
            let accepted = match &*truth.state {
                "hidden" => vec!["absent"],
                "idle" | "ended" => vec!["idle", "absent"],
                states => states.split('|').collect(),
            };
            spans.push(Span { time: *t..end, state: &truth.state, accepted });
        }
        spans
            .last_mut()
            .into_iter()
            .for_each(|last| last.accepted.extend(truth.also.iter().map(String::as_str)));
    }
    sessions
}

fn seconds_wrong(timeline: &Timeline, session: &str, accepted: &[&str], during: &Range<f64>) -> f64 {
    let (mut wrong, mut until) = (0.0, during.end);
    for (at, event) in timeline.iter().rev() {
        let Event::Snapshot(snapshot) = event else { continue };
        let shown =
            snapshot.sessions.iter().find(|row| row.id.as_str() == session).map(|row| row.state.to_string());
        let since = at.as_secs_f64().clamp(during.start, until);
        if !accepted.contains(&shown.as_deref().unwrap_or("absent")) {
            wrong += until - since;
        }
        until = since;
    }
    wrong
}
