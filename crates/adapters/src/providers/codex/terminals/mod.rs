//! The terminals in which Codex runs. Usually a shared daemon writes the threads and a terminal is only its
//! client, so nothing but a title or a folder ties the two together.

mod departures;
mod title;
mod whereabouts;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use watcher::Steady;

pub(super) use self::departures::Departures;
pub(super) use self::title::Activity;
use self::title::Title;
pub(super) use self::whereabouts::locate;
use super::rollout::Thread;
use crate::details::Client;
use crate::evidence::Role;
use crate::ids::Pid;
use crate::process::{Process, Processes};
use crate::source::World;

pub(super) const PROGRAM: &str = "codex";
const SERVER: &str = "app-server";
/// Arguments of a `codex` that shows no thread.
const HEADLESS: &[&str] = &[SERVER, "exec", "mcp-server", "sandbox", "--sandbox-policy-cwd"];
/// Arguments of a `codex` that writes its own threads, and so shows none of the daemon's.
const IN_PROCESS: &[&str] = &["--no-daemon", "-c", "--config", "-p", "--profile", "--oss", "--strict-config"];

/// Codex's processes as they were last listed. Listing is slow, so that is done only when a thread needs it.
#[derive(Default)]
pub(super) struct Terminals {
    all: Vec<Terminal>,
    servers: BTreeSet<Pid>,
    listed: Option<Steady>,
}

struct Terminal {
    pid: Pid,
    folder: Option<PathBuf>,
    is_client: bool,
}

/// What the terminals say of a thread whose turn is open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    In(Pid, Activity),
    /// No title is certain to be about this thread. One may become so, as when the thread gets its name.
    Unclear,
    /// No title can be read.
    Nowhere,
}

impl Terminals {
    /// `thread` is a conversation, and `others` are all the threads that are loaded.
    pub(super) fn show(&mut self, thread: Thread, others: &[Thread], world: &World) -> Shown {
        if thread.rollout.details.client != Client::Terminal || thread.writer.is_none() {
            return Shown::Nowhere;
        }
        self.list_since(thread.loaded.map(|at| world.now.place(at)), world);
        let shown = self.read_titles(thread, others, world);
        // A terminal can attach to a loaded thread, which only its next turn gives away.
        let may_have_attached = !matches!(shown, Shown::In(..)) && self.is_served(thread);
        if may_have_attached && self.list_since(thread.turn().began.map(|at| thread.now.place(at)), world) {
            return self.read_titles(thread, others, world);
        }
        shown
    }

    fn read_titles(&self, thread: Thread, others: &[Thread], world: &World) -> Shown {
        let is_rival = |other: &&Thread| {
            let is_near = other.writer == thread.writer && other.folder() == thread.folder();
            is_near && other.id() != thread.id() && other.rollout.role == Role::Conversation
        };
        let rivals: Vec<_> =
            others.iter().filter(is_rival).filter(|it| it.turn().phase.is_running()).collect();
        let mut hosts = match self.is_served(thread) {
            true => self.clients_in(thread.folder()).collect(),
            false => Vec::from_iter(thread.writer),
        };
        let is_in_folder = !hosts.is_empty();
        if !is_in_folder {
            hosts.extend(self.clients().map(|client| client.pid));
        }
        let titles: Vec<_> =
            hosts.into_iter().filter_map(|pid| Some((pid, world.panes.title(pid)?))).collect();
        let fitting = titles.iter().filter_map(|(pid, text)| {
            let title = Title(text);
            let names = |thread: &Thread| thread.name.is_some_and(|name| title.names(name));
            // The title gets a new thread's name before the files do.
            let fits = match title.has_name() && thread.name.is_some() {
                true => names(&thread) && !rivals.iter().any(|rival| names(rival)),
                false => is_in_folder && rivals.is_empty(),
            };
            (fits && (is_in_folder || title.is_in(thread.folder()))).then_some((*pid, title.activity()?))
        });
        // A terminal that was killed leaves its title behind.
        let mut fitting = fitting.filter(|&(pid, _)| !world.has_ended(pid));
        match fitting.next() {
            Some((pid, activity)) if fitting.all(|(_, other)| other == activity) => Shown::In(pid, activity),
            _ if titles.is_empty() => Shown::Nowhere,
            _ => Shown::Unclear,
        }
    }

    /// Whether the terminal in which a prompt was seen still shows one.
    pub(super) fn still_asks(terminal: Pid, world: &World) -> bool {
        let title = world.panes.title_at_prompt(terminal).unwrap_or_default();
        Title(&title).activity() == Some(Activity::Asking) && !world.has_ended(terminal)
    }

    fn is_served(&self, thread: Thread) -> bool {
        thread.writer.is_some_and(|writer| self.servers.contains(&writer))
    }

    fn clients(&self) -> impl Iterator<Item = &Terminal> {
        self.all.iter().filter(|terminal| terminal.is_client)
    }

    fn clients_in(&self, folder: Option<&Path>) -> impl Iterator<Item = Pid> {
        self.clients().filter(move |client| client.is_in(folder)).map(|client| client.pid)
    }

    /// Lists them again, unless that has been done since `moment`. Returns whether it did.
    fn list_since(&mut self, moment: Option<Steady>, world: &World) -> bool {
        let is_stale = self.listed.is_none_or(|listed| Some(listed) < moment);
        if is_stale {
            if let Some(fresh) = Terminals::list(&*world.processes) {
                *self = fresh;
            }
            self.listed = Some(world.now.steady);
        }
        is_stale
    }

    fn list(processes: &dyn Processes) -> Option<Terminals> {
        let running = processes.running(PROGRAM, &[])?;
        let attended = || running.iter().filter(|process| !process.has_argument(HEADLESS));
        let launchers: BTreeSet<Pid> = attended().filter_map(|process| process.parent).collect();
        let terminal = |process: &Process| Terminal {
            pid: process.pid,
            folder: process.cwd.clone(),
            is_client: !process.has_argument(IN_PROCESS),
        };
        let servers = running.iter().filter(|process| process.has_argument(&[SERVER]));
        Some(Terminals {
            all: attended().filter(|process| !launchers.contains(&process.pid)).map(terminal).collect(),
            servers: servers.map(|server| server.pid).collect(),
            listed: None,
        })
    }
}

impl Terminal {
    fn is_in(&self, folder: Option<&Path>) -> bool {
        folder.is_some() && self.folder.as_deref() == folder
    }
}
