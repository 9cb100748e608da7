//! The queue by itself: snapshots and responses in, notices and the screen out. The scenarios in `fixtures`
//! play the same rules through the whole pipeline.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use adapters::{Excerpt, Provider, SessionId};
use aggregator::{Host, Key, Link, Session, Snapshot, State};
use jiff::Timestamp;
use watcher::{Now, Steady};

use crate::{Alert, Entry, Notice, Occasion, Policy, Presence, Queue, Response, Why};

/// A queue whose looks and questions are answered at once.
struct Desk {
    queue: Queue,
    now: Now,
    snapshot: Snapshot,
    presence: Presence,
    answers_looks: bool,
    notices: Vec<Notice>,
    history: Vec<Entry>,
    questions: usize,
}

impl Desk {
    fn new() -> Desk {
        Desk {
            queue: Queue::default(),
            now: Now { wall: Timestamp::constant(1_800_000_000, 0), steady: Steady::START },
            snapshot: Snapshot::default(),
            presence: Presence::Elsewhere,
            answers_looks: true,
            notices: Vec::new(),
            history: Vec::new(),
            questions: 0,
        }
    }

    fn session(&self, name: &str, state: State) -> Session {
        let session = Session::new(Provider::ALL[0], SessionId::new(name), state, self.now.wall);
        Session { key: Some(Key::new(name)), label: Some(name.to_owned()), ..session }
    }

    fn show(&mut self, sessions: impl IntoIterator<Item = Session>) {
        self.snapshot.sessions = sessions.into_iter().map(Arc::new).collect();
        self.queue.reconcile(&self.snapshot, self.now);
        self.settle();
    }

    fn respond(&mut self, response: Response) {
        self.queue.respond(response, self.now);
        self.settle();
    }

    /// Wakes only at the deadlines that the queue names.
    fn wait(&mut self, time: &str) {
        let end = self.now.steady + humantime::parse_duration(time).unwrap();
        while self.now.steady < end {
            let next = self.queue.deadline(self.now).map_or(end, |deadline| deadline.min(end));
            assert!(next > self.now.steady, "the queue would spin");
            self.now = Now { wall: self.now.wall + next.since(self.now.steady), steady: next };
            self.settle();
        }
    }

    fn settle(&mut self) {
        let effects = self.queue.advance(self.now);
        self.notices.extend(effects.notices);
        self.history.extend(effects.entries);
        self.questions += effects.questions.len();
        for &provider in effects.looks.iter().filter(|_| self.answers_looks) {
            self.queue.looked(provider, self.now.steady);
        }
        effects.questions.iter().for_each(|(key, _)| self.queue.set_presence(key, self.presence, self.now));
        if !effects.looks.is_empty() || !effects.questions.is_empty() {
            self.settle();
        }
    }

    /// What has been announced since this was last called.
    fn told(&mut self) -> String {
        let word = |notice| match notice {
            Notice::Alert(alert) => format!("+{}", alert.key),
            Notice::Retract(retraction) => format!("-{}:{}", retraction.key, retraction.why),
        };
        self.notices.drain(..).map(word).collect::<Vec<_>>().join(" ")
    }

    fn screen(&self) -> String {
        let word = |alert: Alert| match alert.occasion {
            Occasion::Handoff => alert.key.to_string(),
            Occasion::Reminder => format!("reminder:{}", alert.key),
            Occasion::Return(alerts) => format!("summary:{}", alerts.len()),
        };
        self.queue.shown().into_iter().map(word).collect::<Vec<_>>().join(" ")
    }

    fn link(&mut self, connected: bool) {
        self.snapshot.remotes = vec![Link { host: Host::new("box"), connected }];
    }
}

fn remote(session: Session) -> Session {
    Session { host: Some(Host::new("box")), ..session }
}

#[test]
fn a_late_look_counts_from_the_writing_and_still_looks_once_more() {
    let mut desk = Desk { answers_looks: false, ..Desk::new() };
    desk.wait("6s");
    let late =
        |desk: &Desk, name| Session { written: Some(Steady::START), ..desk.session(name, State::YourTurn) };
    desk.show([late(&desk, "a"), late(&desk, "b")]);
    assert_eq!(desk.told(), "");
    desk.show([late(&desk, "a")]);
    desk.queue.looked(Provider::ALL[0], desk.now.steady);
    desk.settle();
    assert_eq!(desk.told(), "+a");
}

#[test]
fn a_look_that_hangs_delays_an_alert_by_a_second() {
    let mut desk = Desk { answers_looks: false, ..Desk::new() };
    desk.show([desk.session("a", State::NeedsInput)]);
    desk.wait("1499ms");
    assert_eq!(desk.told(), "");
    desk.wait("1ms");
    assert_eq!(desk.told(), "+a");
}

#[test]
fn an_excerpt_reaches_the_screen_even_late_and_a_notice_only_when_asked() {
    for (details, shares, on_screen, in_notice) in
        [(true, false, true, false), (true, true, true, true), (false, true, false, false)]
    {
        let mut desk = Desk::new();
        desk.queue.configure(Policy { details, ..Policy::default() }, shares);
        let asking = |desk: &Desk, text| Session {
            excerpt: Excerpt::of(text),
            ..desk.session("a", State::NeedsInput)
        };
        desk.show([asking(&desk, "Bash")]);
        desk.wait("1s");
        desk.show([asking(&desk, "Bash: make")]);
        let [Notice::Alert(alert)] = &desk.notices[..] else { panic!("{:?}", desk.notices) };
        assert_eq!(alert.excerpt.is_some(), in_notice);
        assert_eq!(desk.queue.shown()[0].excerpt, Excerpt::of("Bash: make").filter(|_| on_screen));
    }
}

#[test]
fn what_outlasts_an_outage_is_back_with_the_link_as_one_summary() {
    let mut desk = Desk::new();
    let [a, seen, new] = ["a", "seen", "new"].map(|name| remote(desk.session(name, State::NeedsInput)));
    desk.link(true);
    desk.show([a.clone(), seen.clone()]);
    desk.wait("1s");
    desk.respond(Response::Acknowledge(vec![Key::new("seen")]));
    desk.link(false);
    desk.show([]);
    assert_eq!(desk.told(), "+a +seen -seen:acknowledged -a:ended");
    desk.wait("3m");
    desk.link(true);
    desk.show([a, seen, new]);
    desk.wait("1s");
    assert_eq!((&*desk.told(), &*desk.screen()), ("+a +new", "summary:2"));
}

#[test]
fn a_key_that_comes_back_for_any_other_reason_does_not_alert_again() {
    let mut desk = Desk::new();
    for _ in 0..2 {
        desk.show([desk.session("a", State::YourTurn)]);
        desk.wait("1s");
        desk.show([]);
    }
    assert_eq!(desk.told(), "+a -a:ended");
}

#[test]
fn each_return_gives_a_new_summary() {
    let mut desk = Desk::new();
    desk.show(["a", "b"].map(|name| desk.session(name, State::YourTurn)));
    desk.wait("1s");
    let mut keys = BTreeSet::new();
    for _ in 0..2 {
        desk.respond(Response::Pause { length: Some(Duration::from_mins(5)), screen_only: false });
        desk.wait("6m");
        assert_eq!(desk.screen(), "summary:2");
        keys.insert(desk.queue.shown()[0].key.clone());
    }
    assert_eq!(keys.len(), 2);
}

#[test]
fn nobody_is_asked_where_the_user_is_unless_something_depends_on_it() {
    for (state, presence, is_asked_once) in [
        (State::NeedsInput, Presence::Elsewhere, true),
        (State::YourTurn, Presence::Unknowable, true),
        (State::YourTurn, Presence::Elsewhere, false),
    ] {
        let mut desk = Desk { presence, ..Desk::new() };
        desk.show([desk.session("a", state)]);
        desk.wait("11m");
        assert_eq!(desk.questions == 1, is_asked_once);
        assert_eq!(desk.queue.deadline(desk.now).is_none(), is_asked_once);
    }
}

#[test]
fn history_is_carried_across_a_restart() {
    let mut earlier = Desk::new();
    earlier.show(["stays", "went"].map(|name| earlier.session(name, State::NeedsInput)));
    earlier.wait("1s");
    let mut desk = Desk::new();
    desk.queue.inherit(earlier.history);
    desk.show([Session { backlog: true, ..desk.session("stays", State::NeedsInput) }]);
    desk.wait("5m");
    desk.show([Session { key: None, ..desk.session("stays", State::Working) }]);
    let told = |entry: &Entry| (entry.key.to_string(), entry.outcome, entry.waited(desk.now.wall));
    assert_eq!(
        desk.history.iter().map(told).collect::<Vec<_>>(),
        [
            ("went".to_owned(), Some(Why::Ended), None),
            ("stays".to_owned(), Some(Why::Answered), Some(Duration::from_mins(5))),
        ]
    );
}

#[test]
fn whatever_the_user_does_a_key_alerts_once_and_is_retracted_once() {
    for seed in 0..200 {
        let (mut random, mut desk) = (fastrand::Rng::with_seed(seed), Desk::new());
        let mut sessions: Vec<Session> = Vec::new();
        for step in 0..60 {
            let state = *random.choice(&[State::NeedsInput, State::Failed, State::YourTurn]).unwrap();
            let one = random.choice(&sessions).cloned().unwrap_or_else(|| desk.session("none", state));
            let key = random.choice(desk.queue.shown()).map_or(one.key.clone().unwrap(), |alert| alert.key);
            match random.u8(..12) {
                0..3 => sessions.push(desk.session(&step.to_string(), state)),
                3 => sessions.retain(|session| session.id != one.id),
                4 => desk.respond(Response::Acknowledge(vec![key])),
                5 => desk.respond(Response::Undo(Vec::new())),
                6 => desk.respond(Response::Snooze(key, None)),
                7 => desk.respond(Response::Mute(one.thread())),
                8 => desk.respond(Response::Unmute(one.thread())),
                9 => desk.respond(Response::Pause { length: None, screen_only: random.bool() }),
                10 => desk.respond(Response::Resume),
                _ => desk.presence = *random.choice(&[Presence::There, Presence::Unknowable]).unwrap(),
            }
            desk.show(sessions.clone());
            desk.wait(random.choice(["100ms", "1s", "6m"]).unwrap());
        }
        desk.show([]);
        let (mut alerted, mut standing) = (BTreeSet::new(), BTreeSet::new());
        for notice in &desk.notices {
            match notice {
                Notice::Alert(alert) => {
                    assert!(alerted.insert(&alert.key) && standing.insert(&alert.key), "{seed}")
                }
                Notice::Retract(retraction) => assert!(standing.remove(&retraction.key), "{seed}"),
            }
        }
        let history = Entry::latest(desk.history.clone(), Duration::MAX, desk.now.wall);
        assert!(standing.is_empty() && desk.screen().is_empty(), "{seed}");
        assert!(
            history.len() >= alerted.len() && history.iter().all(|entry| entry.outcome.is_some()),
            "{seed}"
        );
    }
}
