//! `sessions/<pid>.json`, where each running Claude Code says what it is doing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use watcher::files_under;

use super::entrypoint::Entrypoint;
use super::reason_to_ask;
use crate::details::{Reason, title_from};
use crate::evidence::Status;
use crate::ids::{Mark, Pid, SessionId};
use crate::jsonl::{self, Object};
use crate::lag::Lag;
use crate::owner::Sighting;
use crate::process::{Claim, Presence};
use crate::source::{World, file_name};
use crate::turn::Ask;
use crate::unreadable::{Unreadable, unless_absent};

/// A turn that ends this shortly before a dialog shows in the status has ended behind that dialog.
const SAME_MOMENT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Registry {
    entries: BTreeMap<PathBuf, Entry>,
    /// These keep their last value, and are tried again at each update.
    pub(super) unreadable: Unreadable,
}

pub(super) struct Entry {
    pub(super) session: SessionId,
    pub(super) claim: Claim,
    process: Presence,
    /// When the process took up this session.
    since: Timestamp,
    pub(super) status: Option<Status>,
    /// When a prompt was last submitted, even one that a hook refused, or a dialog was opened or closed.
    pub(super) visited: Option<Timestamp>,
    /// As the last change of status showed it.
    pub(super) lag: Lag,
    pub(super) cwd: Option<String>,
    pub(super) version: Option<String>,
    pub(super) entrypoint: Option<Entrypoint>,
    /// The name that the user gave to this very session.
    pub(super) name: Option<String>,
    pub(super) desktop_id: Option<String>,
    /// The id of a background session, which `claude attach` takes.
    pub(super) job: Option<String>,
    /// A terminal that has passed its conversation to a background session.
    is_parked: bool,
    /// A process that is warmed up in advance.
    is_spare: bool,
}

/// What reading an entry has shown.
pub(super) struct Change {
    pub(super) session: SessionId,
    /// Known if a status has just replaced another.
    pub(super) lag: Option<Lag>,
}

/// The folder also holds secret `.key` files, which must never be opened.
pub(super) fn is_entry(name: &str) -> bool {
    name.strip_suffix(".json").is_some_and(|pid| pid.parse::<u32>().is_ok())
}

/// Each entry in `folder`, whether or not its process runs.
pub(super) fn entries_in(folder: &Path) -> Vec<Entry> {
    let mut entries = Vec::new();
    files_under(folder, 0, &mut |path| {
        if is_entry(file_name(&path)) {
            let entry = jsonl::read_document(&path, |entry| Entry::parse(entry, Timestamp::UNIX_EPOCH));
            entries.extend(entry.ok().flatten());
        }
    });
    entries
}

impl Registry {
    /// None unless the entry is that of a session which may be open.
    pub(super) fn read(&mut self, path: &Path, world: &World) -> Option<Change> {
        let read = jsonl::read_document(path, |entry| Entry::parse(entry, world.now.wall));
        let Some(entry) = self.unreadable.note(path, unless_absent(read))? else {
            return self.entries.remove(path).and(None);
        };
        // It is rewritten in place, so for a moment it is empty.
        let mut entry = entry?;
        let known = self.entries.remove(path).filter(|known| known.claim == entry.claim);
        entry.process = match known.as_ref().map(|known| known.process) {
            Some(running @ Presence::Running(_)) => running,
            _ => world.processes.check(&entry.claim),
        };
        entry.lag = known.as_ref().map(|known| known.lag).unwrap_or_default();
        let known = known.filter(|known| known.session == entry.session);
        let is_in_dialog = |entry: &Entry| matches!(entry.status, Some(Status::InDialog(_)));
        let stamp = entry.status.as_ref().map(Status::since);
        let dialog = match is_in_dialog(&entry) || known.as_ref().is_some_and(is_in_dialog) {
            true => stamp.and_then(|stamp| stamp.checked_sub(SAME_MOMENT).ok()),
            false => known.as_ref().and_then(|known| known.visited),
        };
        entry.visited = entry.visited.max(dialog);
        let stamp = stamp.filter(|_| known.is_some_and(|known| known.status != entry.status));
        stamp.into_iter().for_each(|stamp| entry.lag.witness(stamp, world.now.wall));
        let change =
            entry.is_open().then(|| Change { session: entry.session.clone(), lag: stamp.map(|_| entry.lag) });
        self.entries.insert(path.to_owned(), entry);
        change
    }

    pub(super) fn check_processes(&mut self, world: &World) {
        self.entries.retain(|path, entry| {
            if entry.process == Presence::Absent
                || entry.pid().is_some_and(|pid| world.still_running.contains(&pid))
            {
                return true;
            }
            match world.processes.check(&entry.claim) {
                Presence::Unknown => {}
                process => entry.process = process,
            }
            // A clean exit must not look like a kill because its file event is still on the way.
            entry.process != Presence::Absent || path.try_exists().unwrap_or(true)
        });
    }

    /// A session can have several: one left by a kill, one of a script that resumed it, or a second
    /// terminal's. The one that has something in hand counts, and then the last to be used.
    pub(super) fn entry_of(&self, session: &SessionId) -> Option<&Entry> {
        let own = self.entries.values().filter(|entry| entry.session == *session && entry.is_a_claim());
        own.max_by_key(|entry| {
            let activity = match entry.status {
                Some(Status::Waiting(_)) => 2,
                Some(Status::Busy { .. }) => 1,
                _ => 0,
            };
            let last_used = entry.status.as_ref().map_or(entry.since, Status::since).max(entry.since);
            (entry.is_open(), entry.entrypoint != Some(Entrypoint::Automation), activity, last_used)
        })
    }

    pub(super) fn is_all_known(&self) -> bool {
        !self.unreadable.any(|_| true) && self.entries.values().all(|it| it.process != Presence::Unknown)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.keys().cloned()
    }

    /// The entry that counts for each open session.
    pub(super) fn open(&self) -> impl Iterator<Item = &Entry> {
        let counts =
            |entry: &&Entry| self.entry_of(&entry.session).is_some_and(|it| std::ptr::eq(it, *entry));
        self.entries.values().filter(|entry| entry.is_open()).filter(counts)
    }
}

impl Entry {
    pub(super) fn sighting(&self) -> Sighting {
        Sighting::Marker { process: self.process, since: self.since }
    }

    pub(super) fn pid(&self) -> Option<Pid> {
        if let Presence::Running(pid) = self.process { Some(pid) } else { None }
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.entrypoint == Some(Entrypoint::Terminal)
    }

    pub(super) fn is_busy_in_terminal(&self) -> bool {
        matches!(self.status, Some(Status::Busy { .. })) && self.pid().is_some() && self.is_terminal()
    }

    /// Whether the process has the conversation that the entry names. A parked one keeps its last status.
    pub(super) fn is_a_claim(&self) -> bool {
        !self.is_spare && !self.is_parked
    }

    fn is_open(&self) -> bool {
        self.process != Presence::Absent && self.is_a_claim()
    }

    fn parse(entry: &Object, now: Timestamp) -> Option<Entry> {
        let started = entry.millis("startedAt");
        let since = entry.millis("sessionSince").or(started).unwrap_or_default();
        // After `/clear` the old session's name lingers.
        let is_named =
            entry.word("nameSource") == "user" && entry.millis("nameSince").is_none_or(|at| at >= since);
        Some(Entry {
            session: SessionId::new(entry.text("sessionId")?),
            claim: Claim {
                pid: Pid(entry.get("pid")?),
                made_at: started,
                start_ticks: entry.word("procStart").parse().ok(),
                domain: entry.string("pidDomain"),
            },
            process: Presence::Unknown,
            since,
            status: status(entry, now),
            visited: entry.millis("promptedAt"),
            lag: Lag::default(),
            cwd: entry.string("cwd"),
            version: entry.string("version"),
            entrypoint: Entrypoint::of(entry),
            name: title_from(&entry.word("name")).filter(|_| is_named),
            desktop_id: entry.string("hostSessionId"),
            job: entry.string("jobId"),
            is_parked: entry.has("parkedJobId"),
            is_spare: entry.is_true("spare"),
        })
    }
}

fn status(entry: &Object, now: Timestamp) -> Option<Status> {
    let stamp = ["statusUpdatedAt", "updatedAt", "startedAt"].iter().find_map(|field| entry.millis(field));
    let since = stamp.unwrap_or(now);
    // Two prompts in a row differ in nothing but this stamp.
    let mark = Mark::new(format!("waiting-{}", stamp.unwrap_or_default().as_millisecond()));
    let ask = |reason| Ask { mark, reason, since, excerpt: None };
    let reason = match (&*entry.word("status"), &*entry.word("waitingFor")) {
        ("busy", _) => return Some(Status::Busy { since }),
        ("idle" | "shell", _) => return Some(Status::AtPrompt { since }),
        ("waiting", "dialog open") => return Some(Status::InDialog(ask(Reason::Other))),
        ("waiting", "permission prompt" | "sandbox request") => Reason::Permission,
        ("waiting", "input needed") => Reason::Question,
        ("waiting", other) => match other.strip_prefix("approve ") {
            Some(tool) => reason_to_ask(tool).unwrap_or(Reason::Permission),
            None => Reason::Other,
        },
        _ => return None,
    };
    Some(Status::Waiting(ask(reason)))
}
