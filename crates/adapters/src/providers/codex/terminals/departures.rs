//! Notices that the user has left a thread whose turn had ended. The daemon keeps it loaded for another
//! minute, so the files do not show that.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Terminals, whereabouts};
use crate::details::Client;
use crate::evidence::Role;
use crate::ids::{Pid, SessionId};
use crate::providers::codex::rollout::Thread;
use crate::source::World;
use crate::turn::Phase;
use crate::whereabouts::Whereabouts;

/// One seat for each conversation in a terminal whose turn has ended.
#[derive(Default)]
pub(crate) struct Departures(BTreeMap<SessionId, Seat>);

struct Seat {
    ended: Option<Timestamp>,
    /// The daemon's terminals that were in the thread's folder then, and still run.
    terminals: Vec<Pid>,
    left: Option<Timestamp>,
}

impl Departures {
    pub(crate) fn note_endings(&mut self, threads: &[Thread], terminals: &mut Terminals, world: &World) {
        let mut known = std::mem::take(&mut self.0);
        for thread in threads.iter().copied().filter(awaits_user) {
            let seat = known.remove(thread.id()).filter(|seat| seat.ended == thread.turn().heard);
            self.0.insert(thread.id().clone(), seat.unwrap_or_else(|| Seat::new(thread, terminals, world)));
        }
    }

    /// A terminal that has quit leaves the threads in its folder that no other shows.
    pub(crate) fn note_exits(&mut self, threads: &[Thread], terminals: &mut Terminals, world: &World) {
        for thread in threads {
            let Some(seat) = self.0.get_mut(thread.id()) else { continue };
            if seat.terminals.extract_if(.., |pid| world.has_ended(*pid)).count() > 0 {
                terminals.list_since(Some(world.now.steady), world);
                let shown =
                    whereabouts::among(terminals.clients(), thread.name, thread.folder(), &*world.panes);
                if shown == Whereabouts::Closed {
                    seat.leave(thread);
                }
            }
        }
    }

    /// `daemon` loaded the thread `new` at `loaded`. If it was at rest and has only one terminal, the user has
    /// moved on in that terminal, as with `/new`.
    pub(crate) fn note_arrival(
        &mut self,
        (new, daemon, loaded): (&SessionId, Pid, Timestamp),
        threads: &[Thread],
        terminals: &mut Terminals,
        world: &World,
    ) {
        let others = || threads.iter().filter(|thread| thread.writer == Some(daemon) && thread.id() != new);
        if others().any(|thread| thread.turn().phase.is_running()) {
            return;
        }
        let last_used =
            others().filter(|it| it.rollout.role == Role::Conversation).max_by_key(|it| it.turn().began);
        let Some((last_used, seat)) = last_used.and_then(|it| Some((it, self.0.get_mut(it.id())?))) else {
            return;
        };
        let is_subagent = threads.iter().any(|it| it.id() == new && it.rollout.role != Role::Conversation);
        if let [only] = seat.terminals[..]
            && seat.ended.map(|at| last_used.now.place(at)) < Some(world.now.place(loaded))
            && !is_subagent
            && terminals.list_since(Some(world.now.place(loaded)), world)
            && terminals.clients().map(|client| client.pid).eq([only])
        {
            seat.leave(last_used);
        }
    }

    pub(crate) fn left(&self, thread: &SessionId) -> Option<Timestamp> {
        self.0.get(thread)?.left
    }

    /// The terminals whose end would be news.
    pub(crate) fn watched(&self) -> impl Iterator<Item = Pid> {
        self.0.values().flat_map(|seat| &seat.terminals).copied()
    }
}

impl Seat {
    /// A terminal that quit before the turn ended has seen nothing of its end, and gets no place here.
    fn new(thread: Thread, terminals: &mut Terminals, world: &World) -> Seat {
        let present = |terminals: &Terminals| -> Vec<Pid> {
            terminals.clients_in(thread.folder()).filter(|&pid| !world.has_ended(pid)).collect()
        };
        terminals.list_since(thread.loaded.map(|at| world.now.place(at)), world);
        let mut seat = Seat { ended: thread.turn().heard, terminals: Vec::new(), left: None };
        if terminals.is_served(thread) {
            if present(terminals).is_empty() {
                terminals.list_since(seat.ended.map(|at| thread.now.place(at)), world);
            }
            seat.terminals = present(terminals);
        }
        seat
    }

    fn leave(&mut self, thread: &Thread) {
        (self.left, self.terminals) = (Some(thread.now.wall), Vec::new());
    }
}

fn awaits_user(thread: &Thread) -> bool {
    matches!(thread.turn().phase, Phase::Completed(_) | Phase::Failed(..))
        && thread.writer.is_some()
        && thread.rollout.role == Role::Conversation
        && thread.rollout.details.client == Client::Terminal
}
