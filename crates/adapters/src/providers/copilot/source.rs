//! Copilot's logs, joined with its flags, its locks and the names of its sessions.
//!
//! Each session has a folder, and only those that are in use are watched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use watcher::{Area, Interest, Steady};

use super::events::Log;
use super::flags::{self, Flags};
use super::lock::{self, Lock};
use super::workspace;
use crate::details::Client;
use crate::evidence::{Reading, Role};
use crate::ids::{SessionId, is_plain_word};
use crate::owner::Sighting;
use crate::providers::manner::Manner;
use crate::source::{Source, World, file_name, is_at_least};
use crate::transcript::{Conversation, Transcripts};
use crate::unreadable::Unreadable;

const LOG: &str = "events.jsonl";
/// From this version on, a session that is open is known to have a lock.
const KNOWN_TO_LOCK: [u32; 3] = [1, 0, 81];

pub(super) struct Sessions {
    root: PathBuf,
    state: PathBuf,
    logs: Transcripts<Log>,
    flags: Flags,
    folders: BTreeMap<SessionId, Folder>,
    /// The file of flags, and the folders whose locks are unknown.
    unreadable: Unreadable,
}

/// What a session's folder tells besides its log, which exists only from the first prompt on.
#[derive(Default)]
struct Folder {
    lock: Option<Lock>,
    /// That of its last holder.
    manner: Manner,
    name: Option<String>,
    /// When the user took a prompt back, which makes the log end in an answer that they have had.
    rewound: Option<Timestamp>,
    /// When it last changed, unless that was before the monitor started.
    touched: Option<Steady>,
}

impl Source for Sessions {
    fn areas(&self) -> Vec<Area> {
        let accepts = |name: &str| {
            is_session(name) || [LOG, workspace::FILE].contains(&name) || lock::pid_of_file(name).is_some()
        };
        vec![
            Area { folder: self.state.clone(), depth: 0, accepts, is_never_cold: false },
            Area {
                folder: self.root.clone(),
                depth: 0,
                accepts: |it| it == flags::FILE,
                is_never_cold: true,
            },
        ]
    }

    fn check_processes(&mut self, world: &World) {
        self.folders.values_mut().flat_map(|folder| &mut folder.lock).for_each(|lock| lock.check(world));
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.logs.retry_unreadable(world);
        let mut stirred = BTreeSet::new();
        for path in changed.union(&self.unreadable.take()) {
            if *path == self.flags.path {
                stirred.extend(self.unreadable.note(path, self.flags.read()).unwrap_or_default());
            }
            let Some(id) = self.session_of(path) else { continue };
            if file_name(path) == LOG && self.folders.contains_key(&id) {
                self.read_log(&id, world);
            } else {
                stirred.insert(id);
            }
        }
        stirred.iter().for_each(|id| self.read_folder(id, world));
        for log in self.logs.files.values_mut() {
            let Log { id, details, is_closed, .. } = log.summary();
            let is_expected =
                *is_closed || is_at_least(details.version.as_deref(), KNOWN_TO_LOCK) == Some(true);
            let lock = self.folders.get(id).and_then(|folder| folder.lock.as_ref());
            let sighting = match lock {
                Some(lock) => lock.sighting(),
                None if self.unreadable.any(|folder| folder.ends_with(id.as_str())) => continue,
                None => Sighting::NoMarker { is_expected },
            };
            log.observe(sighting, world);
        }
        self.logs.forget_cold(world);
        let followed: BTreeSet<_> = self.logs.files.values().map(|log| &log.summary().id).collect();
        self.folders.retain(|id, folder| followed.contains(id) || folder.is_in_use(world));
    }

    fn report(&self, reading: &mut Reading, _: &World) {
        self.logs.report(reading, |log, evidence| {
            self.flags.join(log, evidence);
            evidence.details.root.clone_from(&self.root);
            let Some(folder) = self.folders.get(&log.id) else { return };
            match folder.manner {
                // Only the sessions of a terminal are listed.
                Manner::Headless if !self.flags.lists(&log.id) => evidence.role = Role::Automation,
                Manner::Editor => evidence.details.client = Client::Editor,
                _ => {}
            }
            evidence.visited = folder.rewound;
            evidence.details.title = folder.name.clone().or(evidence.details.title.take());
        });
        self.unreadable.report(reading);
    }

    fn add_interest(&self, interest: &mut Interest) {
        let locks = self.folders.values().flat_map(|folder| &folder.lock).map(|lock| &lock.path);
        interest.files.extend(self.logs.files.keys().chain(locks).cloned());
        interest.folders.extend(self.folders.keys().map(|id| self.state.join(id.as_str())));
    }
}

impl Sessions {
    pub(super) fn new(root: &Path) -> Sessions {
        Sessions {
            root: root.to_owned(),
            state: root.join("session-state"),
            logs: Transcripts::new(),
            flags: Flags::new(root.join(flags::FILE)),
            folders: BTreeMap::new(),
            unreadable: Unreadable::default(),
        }
    }

    /// The session whose folder this is, or holds this file.
    fn session_of(&self, path: &Path) -> Option<SessionId> {
        let mut parts = path.strip_prefix(&self.state).ok()?.iter();
        let id = parts.next()?.to_str().filter(|name| is_session(name))?;
        (parts.count() <= 1).then(|| SessionId::new(id))
    }

    fn read_folder(&mut self, id: &SessionId, world: &World) {
        let path = self.state.join(id.as_str());
        let folder = self.folders.entry(id.clone()).or_default();
        if let Some(lock) = self.unreadable.note(&path, Lock::find(&path, world)) {
            folder.lock = lock;
        }
        let held = folder.lock.as_ref().filter(|lock| lock.is_held());
        folder.manner = held.and_then(|lock| lock.manner).unwrap_or(folder.manner);
        let (log, is_held) = (path.join(LOG), held.is_some());
        if !is_held && !self.logs.files.contains_key(&log) && !world.is_warm(&log) {
            // One that is just starting has neither a lock nor a log.
            folder.touched = (!log.exists() && world.is_warm(&path)).then_some(world.now.steady);
            return;
        }
        folder.name = workspace::name_in(&path.join(workspace::FILE)).or(folder.name.take());
        self.read_log(id, world);
        if !is_held {
            self.logs.forget_if_cold(&log, world);
        }
    }

    fn read_log(&mut self, id: &SessionId, world: &World) {
        let path = self.state.join(id.as_str()).join(LOG);
        let began = |logs: &Transcripts<Log>| logs.files.get(&path)?.summary().turn().began;
        let before = began(&self.logs);
        self.logs.read(&path, world, || Log::new(id.clone()));
        if began(&self.logs).is_some_and(|began| Some(began) < before)
            && let Some(folder) = self.folders.get_mut(id)
        {
            folder.rewound = before;
        }
    }
}

impl Folder {
    fn is_in_use(&self, world: &World) -> bool {
        self.lock.as_ref().is_some_and(Lock::is_held)
            || self.touched.is_some_and(|touched| touched + world.horizon >= world.now.steady)
    }
}

/// A session's id is a UUID.
fn is_session(name: &str) -> bool {
    is_plain_word(name) && name.contains('-')
}
