//! Version 2 runs every turn in a service, of which its terminals are clients. So an open turn belongs to
//! the service, and a finished one to the terminals in its folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use watcher::elapsed;

use super::session::{Asker, SESSION_VARIABLE, Session};
use super::store::{Head, Version};
use super::{is_headless, is_server, running};
use crate::details::Client;
use crate::ids::SessionId;
use crate::launch::Launch;
use crate::owner::Sighting;
use crate::pairing::is_same_folder;
use crate::process::{Presence, Process};
use crate::source::World;

/// An allowed command has a process within a third of this.
const COMMAND_START: Duration = Duration::from_secs(1);
/// From the start of `opencode run` to its turn, when it has to start the service first.
const RUN_START: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Service {
    /// OpenCode's processes, as they were last listed.
    listed: Vec<Process>,
    /// A listing was needed and has failed, so the last one proves nothing.
    is_stale: bool,
    turns: BTreeMap<SessionId, Watched>,
}

/// A session's turn, as it stood when the processes were last listed.
#[derive(Clone, Copy, PartialEq)]
struct Watched {
    began: Option<Timestamp>,
    is_open: bool,
    had_server: bool,
    /// Without one it is driven from out of sight, as by an app, and no terminal's end is its end.
    had_terminal: bool,
}

impl Service {
    pub(super) fn check_processes(&mut self, world: &World) {
        if self.listed.iter().any(|process| world.has_ended(process.pid)) {
            self.list(world);
        }
    }

    /// `was_typed` tells whether a session's last prompt looks like a terminal's, if it can be read.
    pub(super) fn apply(
        &mut self,
        sessions: &mut BTreeMap<SessionId, Session>,
        mut was_typed: impl FnMut(&Head) -> Option<bool>,
        world: &World,
    ) {
        self.turns.retain(|id, _| sessions.contains_key(id));
        let mut own: Vec<_> =
            sessions.values_mut().filter(|session| session.head.format == Version::Two).collect();
        let has_moved = |session: &&mut Session| {
            let turn = &session.progress.turn;
            self.turns
                .get(&session.head.id)
                .is_none_or(|it| (it.began, it.is_open) != (turn.began, turn.phase.is_running()))
        };
        if self.is_stale || own.iter().any(has_moved) {
            self.list(world);
        }
        let servers: Vec<_> = self.listed.iter().filter(|process| is_server(process)).collect();
        for session in &mut own {
            look_for_commands(session, &servers, world);
            if self.is_stale {
                continue;
            }
            let clients =
                self.listed.iter().filter(|process| !is_server(process) && serves(process, &session.head));
            let (scripts, terminals): (Vec<_>, Vec<_>) = clients.partition(|process| is_headless(process));
            let (began, is_open) = (session.progress.turn.began, session.progress.turn.phase.is_running());
            let before = self.turns.get(&session.head.id).copied().filter(|watched| watched.began == began);
            if before.is_none() && is_open {
                let is_timely = |it: &&Process| {
                    it.age < elapsed(began.unwrap_or(world.now.wall), world.now.wall) + RUN_START
                };
                let is_scripted = scripts.iter().any(is_timely)
                    && (terminals.is_empty() || was_typed(&session.head) == Some(false));
                session.asker =
                    Some(if is_scripted { Asker::Script } else { Asker::Person(Client::Terminal) });
            }
            let had_server = !servers.is_empty() || before.is_some_and(|it| it.had_server);
            let had_terminal = !terminals.is_empty() || before.is_some_and(|it| it.had_terminal);
            self.turns.insert(session.head.id.clone(), Watched { began, is_open, had_server, had_terminal });

            let since = session.owner.since().unwrap_or(session.head.created);
            let marker = |process| Sighting::Marker { process, since };
            let is_unseen =
                session.owner.since().is_some() && !had_terminal && session.asker != Some(Asker::Script);
            let sighting = match (if is_open { &servers[..] } else { &terminals[..] }, is_open) {
                ([only], _) => marker(Presence::Running(only.pid)),
                ([], true) if had_server => marker(Presence::Absent),
                ([], true) => Sighting::NoMarker { is_expected: false },
                ([], false) if !is_unseen || servers.is_empty() => Sighting::NoMarker { is_expected: true },
                _ => marker(Presence::Unknown),
            };
            session.observe(sighting, world);
        }
    }

    fn list(&mut self, world: &World) {
        match running(&*world.processes) {
            Some(listed) => (self.listed, self.is_stale) = (listed, false),
            None => self.is_stale = true,
        }
    }
}

fn serves(client: &Process, head: &Head) -> bool {
    client.has_argument(&[head.id.as_str()])
        || client.cwd.as_deref().is_some_and(|cwd| is_same_folder(cwd, Path::new(&head.folder)))
}

fn look_for_commands(session: &mut Session, servers: &[&Process], world: &World) {
    let Session { head, progress, launches, .. } = session;
    if servers.is_empty() {
        return launches.clear();
    }
    for tool in progress.running_tools().filter(|tool| tool.call.tool == "shell") {
        let launch = launches.entry(tool.call.mark.clone());
        launch.or_insert_with(|| Launch::new(tool.call.since, COMMAND_START, world.now)).look(
            world.now,
            || {
                let under = |server: &&Process| {
                    world.processes.commands(server.pid, SESSION_VARIABLE, head.id.as_str())
                };
                Some(servers.iter().map(under).collect::<Option<Vec<_>>>()?.concat())
            },
        );
    }
}
