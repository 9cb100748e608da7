//! Each case is a story: what happens, and after `>` the commands that start as a result.

use std::sync::Arc;
use std::time::Duration;

use adapters::{Excerpt, Provider, SessionId};
use aggregator::{Host, Key, Link, Session, Snapshot, State};
use jiff::Timestamp;
use notifier::{Alert, Retraction, Why};

use super::schedule::{Job, Schedule};
use crate::pipeline::Event;
use crate::storage::settings::Settings;

const BOTH: &str = "commands = { on_alert = 'on', on_retract = 'off' }";
const DELAYED: &str = "commands = { on_alert = 'on', on_retract = 'off', delay = '60s' }";

struct World {
    settings: Settings,
    snapshot: Snapshot,
    schedule: Schedule,
    now: Timestamp,
}

fn check(settings: &str, story: &str) {
    let (now, snapshot) = (Timestamp::UNIX_EPOCH, Snapshot::default());
    let settings = toml_edit::de::from_str(settings).unwrap();
    let mut world = World { settings, snapshot, schedule: Schedule::resuming(Vec::new(), now), now };
    for line in story.lines().filter(|line| !line.trim().is_empty()) {
        let (steps, expected) = line.split_once('>').unwrap_or((line, ""));
        steps.split(',').for_each(|step| world.take(&Vec::from_iter(step.split_whitespace())));
        let jobs = world.schedule.advance(&world.snapshot, &world.settings, world.now);
        assert_eq!(jobs.iter().map(describe).collect::<Vec<_>>().join(", "), expected.trim(), "at: {line}");
    }
}

fn describe(Job { hook, key, event, .. }: &Job) -> String {
    match event {
        Event::Retract(retraction) => format!("{hook} {key} {}", retraction.why),
        Event::Alert(Alert { excerpt: Some(_), .. }) => format!("{hook} {key} with excerpt"),
        _ => format!("{hook} {key}"),
    }
}

impl World {
    /// A key such as `a1` belongs to the session `a`. The session `r` is on another machine.
    fn take(&mut self, step: &[&str]) {
        match *step {
            ["alert", key] => {
                self.show(key, State::YourTurn);
                let alert = Alert::new(Key::new(key), self.snapshot.sessions.last().unwrap(), false);
                self.schedule.alerted(&alert, &self.snapshot, self.now);
            }
            ["answer", key] => {
                self.show(key, State::Working);
                self.schedule.retracted(&Retraction { key: Key::new(key), why: Why::Answered });
            }
            ["unheard", "answer", key] => self.show(key, State::Working),
            ["listed", key] => self.show(key, State::YourTurn),
            ["unheard", "ack"] => Arc::make_mut(&mut self.snapshot.sessions[0]).acknowledged = true,
            ["done", key] => self.schedule.finished(&Key::new(key)),
            ["wait", seconds] => self.now += Duration::from_secs(seconds.parse().unwrap()),
            ["pause", what] => {
                (self.snapshot.paused, self.snapshot.paused_screen_only) = (true, what == "screen")
            }
            ["resume"] => self.snapshot.paused = false,
            ["link", "down"] => {
                self.snapshot.sessions.clear();
                self.snapshot.remotes = vec![Link { host: Host::new("box"), connected: false }];
            }
            ["restart"] => {
                let stored = serde_json::to_string(&self.schedule.pending(&self.settings)).unwrap();
                self.schedule = Schedule::resuming(serde_json::from_str(&stored).unwrap(), self.now);
            }
            ["unreadable"] => {
                (self.settings.commands.on_retract, self.settings.mistakes) = (None, vec![String::new()])
            }
            ["mended"] => self.settings = toml_edit::de::from_str(BOTH).unwrap(),
            _ => panic!("no such step: {step:?}"),
        }
    }

    fn show(&mut self, key: &str, state: State) {
        let session = Session {
            key: state.is_handoff().then(|| Key::new(key)),
            host: key.starts_with('r').then(|| Host::new("box")),
            excerpt: Excerpt::of("Drop the table?"),
            ..Session::new(Provider::ALL[0], SessionId::new(&key[..1]), state, self.now)
        };
        self.snapshot.sessions.retain(|other| other.id != session.id);
        self.snapshot.sessions.push(Arc::new(session));
    }
}

#[test]
fn the_commands_of_one_session_run_in_order_and_hold_up_no_other() {
    check(
        BOTH,
        "alert a1  > on_alert a1
         answer a1
         alert a2
         alert b1  > on_alert b1
         done a1   > on_retract a1 answered
         done a1   > on_alert a2",
    );
}

#[test]
fn nothing_piles_up_behind_a_frozen_command() {
    check(
        BOTH,
        "alert a1  > on_alert a1
         answer a1, alert a2, answer a2, alert a3, answer a3
         done a1   > on_retract a1 answered
         done a1",
    );
}

#[test]
fn a_retraction_is_owed_across_restarts() {
    check(
        BOTH,
        "alert a1           > on_alert a1
         restart
         restart
         unheard answer a1  > on_retract a1 answered
         restart            > on_retract a1 answered
         done a1, restart
         alert a2           > on_alert a2
         restart, alert a2
         unheard ack        > on_retract a2 acknowledged",
    );
}

#[test]
fn an_owed_retraction_waits_for_settings_that_can_be_read() {
    check(
        BOTH,
        "alert a1  > on_alert a1
         restart, unreadable, unheard answer a1
         restart
         mended    > on_retract a1 answered",
    );
}

#[test]
fn after_a_restart_another_machine_has_time_to_connect() {
    check(
        BOTH,
        "alert r1  > on_alert r1
         restart, link down, wait 100
         listed r1
         restart, link down, wait 119
         wait 1    > on_retract r1 ended",
    );
}

#[test]
fn a_delay_spares_what_is_answered_in_time_and_survives_a_restart() {
    check(
        DELAYED,
        "alert a1, alert b1, wait 59
         answer b1, restart
         wait 1             > on_alert a1
         done a1, wait 600
         unheard answer a1  > on_retract a1 answered",
    );
}

#[test]
fn a_pause_holds_a_delayed_alert_unless_it_is_for_the_screen() {
    check(
        DELAYED,
        "alert a1, pause all, wait 60
         resume                           > on_alert a1
         alert b1, pause screen, wait 60  > on_alert b1",
    );
}

#[test]
fn either_command_works_alone() {
    check("commands.on_retract = 'off'", "alert a1 \n restart, unheard answer a1 > on_retract a1 answered");
    check("commands.on_alert = 'on'", "alert a1 > on_alert a1 \n done a1, answer a1, alert a2 > on_alert a2");
}

#[test]
fn the_excerpt_is_passed_on_only_when_asked_for_and_with_details() {
    let asked = "commands = { on_alert = 'on', excerpts = true }";
    check(asked, "alert a1 > on_alert a1 with excerpt");
    check(&format!("{asked}\nalerts.details = false"), "alert a1 > on_alert a1");
}
