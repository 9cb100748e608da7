//! `sessions/<pid>.json`, where each running Claude Code says what it is doing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use watcher::files_under;

use super::entrypoint::Entrypoint;
use super::reason_to_ask;
use crate::details::{Reason, title_from};
use crate::evidence::Status;
use crate::ids::{Mark, Pid, SessionId};
use crate::jsonl::{self, Object};
use crate::owner::Sighting;
use crate::source::{World, file_name};
use crate::process::{Claim, Presence};
use crate::turn::Ask;

#[derive(Default)]
pub(super) struct Registry {
    entries: BTreeMap<PathBuf, Entry>,
}

pub(super) struct Entry {
    pub(super) session: SessionId,
    claim: Claim,
    process: Presence,
    /// When the process took up this session.
    since: Timestamp,
    pub(super) status: Option<Status>,
    pub(super) cwd: Option<String>,
    pub(super) version: Option<String>,
    pub(super) entrypoint: Option<Entrypoint>,
    /// The name that the user gave to this very session.
    pub(super) name: Option<String>,
    pub(super) desktop_id: Option<String>,
}

/// The folder also holds secret `.key` files, which must never be opened.
pub(super) fn is_entry(name: &str) -> bool {
    name.strip_suffix(".json").is_some_and(|pid| pid.parse::<u32>().is_ok())
}

/// The session that each entry in `folder` names, whether or not its process runs.
pub(super) fn claims_in(folder: &Path) -> BTreeMap<Pid, SessionId> {
    let mut claims = BTreeMap::new();
    files_under(folder, 0, &mut |path| {
        if is_entry(file_name(&path))
            && let Ok(Some(entry)) = jsonl::read_document(&path, |entry| Entry::parse(entry, Timestamp::UNIX_EPOCH))
        {
            claims.insert(entry.claim.pid, entry.session);
        }
    });
    claims
}

impl Registry {
    /// Returns the entry if its process may be running.
    pub(super) fn read(&mut self, path: &Path, world: &World) -> Option<&Entry> {
        let mut entry = match jsonl::read_document(path, |entry| Entry::parse(entry, world.now.wall)) {
            // It is rewritten in place, so for a moment it is empty.
            Ok(entry) => entry?,
            Err(_) => return self.entries.remove(path).and(None),
        };
        let known = self.entries.get(path).filter(|known| known.claim == entry.claim);
        entry.process = known.map_or_else(|| world.processes.check(&entry.claim), |known| known.process);
        self.entries.insert(path.to_owned(), entry);
        self.entries.get(path).filter(|entry| entry.process != Presence::Absent)
    }

    pub(super) fn check_processes(&mut self, world: &World) {
        self.entries.retain(|path, entry| {
            if entry.process == Presence::Absent {
                return true;
            }
            entry.process = world.processes.check(&entry.claim);
            // A clean exit must not look like a kill because its file event is still on the way.
            entry.process != Presence::Absent || path.exists()
        });
    }

    /// A session can have several: one left by a kill, or one of a script that resumed it.
    pub(super) fn entry_of(&self, session: &SessionId) -> Option<&Entry> {
        self.entries.values().filter(|entry| entry.session == *session).max_by_key(|entry| {
            (entry.process != Presence::Absent, entry.entrypoint != Some(Entrypoint::Automation), entry.since)
        })
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.entries.keys().cloned()
    }

    pub(super) fn open_sessions(&self) -> impl Iterator<Item = &SessionId> {
        self.entries.values().filter(|entry| entry.process != Presence::Absent).map(|entry| &entry.session)
    }
}

impl Entry {
    pub(super) fn sighting(&self) -> Sighting {
        Sighting::Marker { process: self.process, since: self.since }
    }

    pub(super) fn is_busy_in_terminal(&self) -> bool {
        matches!((self.process, &self.status), (Presence::Running(_), Some(Status::Busy { .. })))
            && self.entrypoint == Some(Entrypoint::Terminal)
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
            cwd: entry.string("cwd"),
            version: entry.string("version"),
            entrypoint: Entrypoint::of(entry),
            name: title_from(&entry.word("name")).filter(|_| is_named),
            desktop_id: entry.string("hostSessionId"),
        })
    }
}

fn status(entry: &Object, now: Timestamp) -> Option<Status> {
    let stamp = ["statusUpdatedAt", "updatedAt", "startedAt"].iter().find_map(|field| entry.millis(field));
    let since = stamp.unwrap_or(now);
    let reason = match (&*entry.word("status"), &*entry.word("waitingFor")) {
        ("busy", _) => return Some(Status::Busy { since }),
        ("idle" | "shell", _) => return Some(Status::AtPrompt { since }),
        ("waiting", "dialog open") => return Some(Status::InDialog { since }),
        ("waiting", "permission prompt" | "sandbox request") => Reason::Permission,
        ("waiting", "input needed") => Reason::Question,
        ("waiting", other) => match other.strip_prefix("approve ") {
            Some(tool) => reason_to_ask(tool).unwrap_or(Reason::Permission),
            None => Reason::Other,
        },
        _ => return None,
    };
    // Two prompts in a row differ in nothing but this stamp.
    let mark = Mark::new(format!("waiting-{}", stamp.unwrap_or_default().as_millisecond()));
    Some(Status::Waiting(Ask { mark, reason, since, excerpt: None }))
}
