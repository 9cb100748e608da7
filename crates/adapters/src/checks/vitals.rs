//! Asks the system whether a session that writes nothing is alive, just before it would be stalled.

use std::collections::BTreeMap;
use std::iter;
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Steady, elapsed};

use crate::evidence::{Evidence, Role, Status, Vitals};
use crate::ids::{Pid, SessionId};
use crate::source::World;

/// The answer has this long to reach the decision that waits for it.
const HEAD_START: Duration = Duration::from_secs(1);
/// A model that streams sends something more often than this.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A session is mostly stopped while its user watches it work. After this much silence, that is asked about
/// only this often.
const UNWATCHED: Duration = Duration::from_secs(30);
/// A call can be stamped this long after its command has started.
const STAMPED_LATE: Duration = Duration::from_secs(1);
/// What arrives this soon after a retry is the handshake, or the next error.
const HANDSHAKE: Duration = Duration::from_secs(3);

/// Agents start these again and again to keep the machine awake, whatever becomes of their calls.
const KEEP_AWAKE: &[&str] = &["caffeinate", "systemd-inhibit"];

/// One for each session that is at work in a known process.
#[derive(Default)]
pub(super) struct Looks(BTreeMap<SessionId, Look>);

#[derive(Clone, Copy)]
struct Look {
    pid: Pid,
    silent_since: Steady,
    /// The last sign of life in the files. Each new one starts the watch afresh.
    last_sign: Timestamp,
    /// When the silence is about to be a stall.
    critical: Steady,
    /// When to look at the connection. None once it has been found quiet, since other traffic comes and
    /// goes, and only an unbroken stream is the model's.
    due: Option<Steady>,
    /// Routine checks before this are left out.
    rests_until: Steady,
    found: Option<Vitals>,
}

impl Looks {
    pub(super) fn find_vitals(&mut self, sessions: &mut [Evidence], is_routine: bool, world: &World) {
        let Some(stall) = world.stall else { return };
        let subagents: Vec<_> =
            sessions.iter().filter(|it| matches!(it.role, Role::Subagent { .. })).collect();
        let looks = sessions.iter().filter(|session| is_at_work(session)).filter_map(|session| {
            let pid = session.owner.pid()?;
            let family =
                || iter::once(session).chain(subagents.iter().copied().filter(|it| is_child(it, session)));
            let last_sign = family().filter_map(Evidence::last_sign).max()?;
            let (now, silent_since) = (world.now.steady, world.now.place(last_sign));
            let critical = silent_since + stall.saturating_sub(HEAD_START);
            let known = self.0.get(&session.id).filter(|look| (look.last_sign, look.pid) == (last_sign, pid));
            let mut look = *known.unwrap_or(&Look {
                pid,
                silent_since,
                last_sign,
                critical,
                due: Some(critical),
                rests_until: now,
                found: None,
            });
            if look.is_due(is_routine, now) {
                look.repeat(pid, &Vec::from_iter(family()), stall, world);
                look.rest(now);
            }
            Some((session.id.clone(), look))
        });
        self.0 = looks.collect();
        for session in sessions {
            session.vitals = session.vitals.or(self.0.get(&session.id).and_then(|look| look.found));
        }
    }

    /// Takes the looks that need no more than a pid. Returns whether those were all, and found nothing.
    pub(super) fn are_as_they_were(&mut self, is_routine: bool, world: &World) -> bool {
        let now = world.now.steady;
        self.0.values_mut().filter(|look| look.is_due(is_routine, now)).all(|look| {
            let is_as_it_was =
                now < look.critical && look.found.is_none() && !world.processes.is_suspended(look.pid);
            if is_as_it_was {
                look.rest(now);
            }
            is_as_it_was
        })
    }

    pub(super) fn next(&self) -> Option<Steady> {
        self.0.values().filter_map(|look| look.due).min()
    }
}

impl Look {
    fn is_due(&self, is_routine: bool, now: Steady) -> bool {
        is_routine && self.rests_until <= now || self.due.is_some_and(|due| due <= now)
    }

    fn rest(&mut self, now: Steady) {
        if self.found.is_none() && self.silent_since + UNWATCHED <= now {
            self.rests_until = (now + UNWATCHED).min(self.critical);
        }
    }

    fn repeat(&mut self, pid: Pid, family: &[&Evidence], stall: Duration, world: &World) {
        let now = world.now.steady;
        let is_due = self.due.take_if(|due| *due <= now).is_some();
        self.found = if world.processes.is_suspended(pid) {
            Some(Vitals::Suspended)
        } else if now < self.critical {
            None
        } else if let Some(runs) = runs_a_command(pid, family, world) {
            runs.then_some(Vitals::RunsCommand).or_else(|| self.listen(is_due, pid, family, stall, world))
        } else {
            let known = self.found.filter(|&found| found == Vitals::RunsCommand);
            known.or_else(|| self.listen(is_due, pid, family, stall, world))
        };
    }

    fn listen(
        &mut self,
        is_due: bool,
        pid: Pid,
        family: &[&Evidence],
        stall: Duration,
        world: &World,
    ) -> Option<Vitals> {
        if is_due {
            let heard = family.iter().filter_map(|member| member.turn.heard).max().unwrap_or_default();
            let streaming_for = elapsed(heard, world.now.wall).saturating_sub(HANDSHAKE);
            let pause = LONGEST_PAUSE.min(stall / 2);
            let quiet = world.processes.quiet_for(pid).filter(|&quiet| quiet < pause.min(streaming_for));
            self.due = quiet.map(|quiet| world.now.steady + (pause - quiet));
        }
        self.due.map(|_| Vitals::Receives)
    }
}

fn is_at_work(session: &Evidence) -> bool {
    match session.status {
        Some(Status::Busy { .. }) => true,
        Some(_) => false,
        None => session.turn.phase.is_running(),
    }
}

fn is_child(session: &Evidence, of: &Evidence) -> bool {
    matches!(&session.role, Role::Subagent { parent: Some(parent) } if *parent == of.id)
}

/// Whether a process that started after one of the open calls still runs. None if that cannot be told.
fn runs_a_command(pid: Pid, family: &[&Evidence], world: &World) -> Option<bool> {
    for member in family {
        let Some(called) = member.turn.calls.iter().map(|call| call.since).min() else { continue };
        let commands = match member.session_variable {
            Some(variable) => world.processes.commands(pid, variable, member.id.as_str())?,
            None => {
                let children = world.processes.children(pid)?.into_iter();
                children.filter_map(|child| world.processes.process(child, &[])).collect()
            }
        };
        let mut commands = commands.iter().filter(|command| !KEEP_AWAKE.contains(&&*command.name));
        if commands.any(|command| command.age <= elapsed(called, world.now.wall) + STAMPED_LATE) {
            return Some(true);
        }
    }
    Some(false)
}
