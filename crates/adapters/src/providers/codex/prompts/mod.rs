//! Finds the prompts at which Codex waits for the user's leave, of which its rollout holds no record.
//!
//! There are three witnesses. The terminal's title is exact and immediate, where it can be read. Elsewhere a
//! command that is due and has no process is waiting. The log shows every other kind, up to ten seconds late.

mod commands;
mod dialog;
mod ledger;
mod log;
mod steps;
mod watch;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use watcher::Now;

use self::commands::{Children, Family};
use self::ledger::{Ledger, SAME_EVENT, Suspect};
use self::log::Log;
use self::watch::{Watch, Witnesses};
use super::rollout::{Rollout, Thread};
use super::terminals::{Activity, Shown, Terminals};
use crate::evidence::Evidence;
use crate::ids::{Pid, SessionId};
use crate::source::World;

pub(super) struct Prompts {
    /// One for each thread that has a step due.
    watches: BTreeMap<SessionId, Watch>,
    children: Children,
    log: Log,
    ledger: Ledger,
}

/// The witnesses of one thread.
struct Inquiry<'a> {
    thread: Thread<'a>,
    threads: &'a [Thread<'a>],
    prompts: &'a mut Prompts,
    terminals: &'a mut Terminals,
    world: &'a World,
}

impl Prompts {
    pub(super) fn new(root: &Path) -> Prompts {
        let (watches, children, ledger) = Default::default();
        Prompts { watches, children, log: Log::new(root), ledger }
    }

    pub(super) fn update(&mut self, threads: &[Thread], terminals: &mut Terminals, world: &World) {
        let calling: Vec<_> =
            threads.iter().copied().filter(|it| it.rollout.calls.due().next().is_some()).collect();
        self.watches.retain(|id, _| calling.iter().any(|thread| thread.id() == id));
        self.children.renew(|writer| calling.iter().any(|thread| thread.writer == Some(writer)));
        self.update_watches(&calling, threads, terminals, world);
        if self.read_log(threads, world) {
            self.update_watches(&calling, threads, terminals, world);
        }
    }

    /// Tells a thread's calls which of their commands have been left running.
    pub(super) fn pass_yielded(&self, now: Now, rollout: &mut Rollout) {
        for (step, at) in self.watches.get(&rollout.id).into_iter().flat_map(|it| it.yielded(now)) {
            rollout.calls.pass(&step, at);
        }
    }

    /// Whether all that is watched is prompts in titles, and those that are due for a look still show.
    pub(super) fn all_stand(&mut self, world: &World) -> bool {
        let still_asks = |terminal| Terminals::still_asks(terminal, world);
        self.log.next_look(world.now.steady).is_none()
            && self.watches.values_mut().all(|watch| watch.stands(world.now.steady, still_asks))
    }

    pub(super) fn add_to(&self, evidence: &mut Evidence) {
        if let Some(watch) = self.watches.get(&evidence.id) {
            watch.add_to(evidence);
        }
    }

    pub(super) fn next_look(&self, world: &World) -> Option<Duration> {
        let watches = self.watches.values().filter_map(|watch| watch.next_look(world.now));
        watches.chain(self.log.next_look(world.now.steady)).min()
    }

    fn update_watches(
        &mut self,
        calling: &[Thread],
        threads: &[Thread],
        terminals: &mut Terminals,
        world: &World,
    ) {
        for &thread in calling {
            let due: Vec<_> = thread.rollout.calls.due().collect();
            let mut watch = self.watches.remove(thread.id()).unwrap_or_default();
            watch.update(thread, &due, &mut Inquiry { thread, threads, prompts: self, terminals, world });
            self.watches.insert(thread.id().clone(), watch);
        }
    }

    /// Returns whether it had news.
    fn read_log(&mut self, threads: &[Thread], world: &World) -> bool {
        let waiting = || {
            let seen = threads.iter().filter(|thread| thread.writer.is_some());
            seen.filter_map(|thread| {
                let since = self.watches.get(thread.id()).filter(|it| it.needs_log())?.open_since()?;
                Some((since, thread.now.place(since)))
            })
        };
        let Some(((earliest, _), (_, latest))) = waiting().min().zip(waiting().max()) else {
            self.log.rest();
            self.ledger = Ledger::default();
            return false;
        };
        let earliest = earliest.checked_sub(SAME_EVENT * 2).unwrap_or(earliest);
        let entries = self.log.read(earliest, latest, world.now.steady);
        if !entries.is_empty() {
            let suspects: Vec<_> = threads.iter().filter_map(|thread| self.suspect(thread)).collect();
            self.ledger.enter(&entries, &suspects);
        }
        !entries.is_empty()
    }

    fn suspect<'a>(&self, thread: &Thread<'a>) -> Option<Suspect<'a>> {
        let questions = thread.turn().asks.iter().filter(|ask| thread.turn().is_calling(&ask.mark));
        let questions: Vec<_> = questions.map(|ask| ask.since).collect();
        Some(Suspect {
            id: thread.id(),
            writer: thread.writer?,
            loaded: thread.loaded,
            may_be_asking: !questions.is_empty()
                || self.watches.get(thread.id()).is_some_and(Watch::may_be_asking),
            moved: thread.rollout.calls.due().map(|step| step.since).chain(questions).max(),
        })
    }
}

impl Witnesses for Inquiry<'_> {
    fn title(&mut self) -> Shown {
        let root = self.thread.root(self.threads);
        let shown = self.terminals.show(root, self.threads, self.world);
        // A thread and its subagents share one title, which also shows a question that blocks nothing.
        let is_asking = |thread: &&Thread| {
            !thread.turn().asks.is_empty()
                || self.prompts.watches.get(thread.id()).is_some_and(Watch::is_asking)
        };
        let is_taken =
            || self.threads.iter().filter(is_asking).any(|it| it.root(self.threads).id() == root.id());
        match shown {
            Shown::In(_, Activity::Asking) if is_taken() => Shown::Unclear,
            shown => shown,
        }
    }

    fn still_asks(&self, terminal: Pid) -> bool {
        Terminals::still_asks(terminal, self.world)
    }

    fn screen(&self, terminal: Pid) -> Option<String> {
        self.world.panes.text(terminal)
    }

    fn processes(&mut self) -> Option<Family> {
        self.prompts.children.of(self.thread.id(), self.thread.writer?, self.world)
    }

    fn log(&self) -> &Ledger {
        &self.prompts.ledger
    }
}
