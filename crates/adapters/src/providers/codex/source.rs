//! Codex's rollouts, joined with its locks, its index of titles, and the commands that it runs.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use watcher::{Area, Interest, files_under};

use super::commands::look_for_commands;
use super::locks::Locks;
use super::rollout::Rollout;
use super::titles::Titles;
use super::{AGENT, identity, locks, titles};
use crate::agent::Agent;
use crate::evidence::{Reading, Role};
use crate::ids::SessionId;
use crate::owner::{Owner, Sighting};
use crate::source::{Source, World, file_name, is_at_least};
use crate::process::Presence;
use crate::transcript::{Conversation, Transcript, Transcripts};
use crate::turn::Phase;

/// Year, month and day.
const DATE_FOLDERS: usize = 3;
const FIRST_WITH_LOCKS: [u32; 3] = [0, 150, 0];
/// Nothing announces that a process has started, so it is looked for: often at first, when a permitted
/// command would start, and then as often as keeps up with a person's answer.
const QUICK_LOOK: Duration = Duration::from_millis(100);
const QUICK_LOOKS_FOR: Duration = Duration::from_secs(1);
const SLOW_LOOK: Duration = Duration::from_millis(500);

pub(super) struct Threads {
    root: PathBuf,
    sessions: PathBuf,
    archive: PathBuf,
    rollouts: Transcripts<Rollout>,
    locks: Locks,
    titles: Titles,
}

impl Source for Threads {
    fn areas(&self) -> Vec<Area> {
        let accepts = |name: &str| identity::thread_of_file(name).is_some();
        vec![
            Area { folder: self.sessions.clone(), depth: DATE_FOLDERS, accepts, is_never_cold: false },
            Area { folder: self.archive.clone(), depth: 0, accepts, is_never_cold: false },
            Area {
                folder: self.locks.folder.clone(),
                depth: 0,
                accepts: locks::is_lock,
                is_never_cold: true,
            },
            Area {
                folder: self.root.clone(),
                depth: 0,
                accepts: |name| name == titles::FILE,
                is_never_cold: true,
            },
        ]
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.locks.check_fresh(world);
        self.rollouts.retry_unreadable(world);
        let (locks, others): (Vec<_>, Vec<_>) =
            changed.iter().partition(|path| path.parent() == Some(&self.locks.folder));
        let loaded = self.locks.read(&locks, world);
        for path in others {
            if path.starts_with(&self.sessions) || path.starts_with(&self.archive) {
                self.read_rollout(path, world);
            }
        }
        self.find_rollouts(loaded, world);
        let has_lock_folder = LazyCell::new(|| self.locks.folder.is_dir());
        for transcript in self.rollouts.files.values_mut() {
            let rollout = transcript.summary();
            let sighting = match self.locks.sighting(&rollout.id) {
                Some(sighting) => Some(sighting),
                // Its owner is whoever holds the rollout open, which is asked only now and then.
                None if !has_locks(rollout) && !rollout.was_locked => None,
                None => Some(Sighting::NoMarker {
                    is_expected: transcript.owner != Owner::Unknown || *has_lock_folder,
                }),
            };
            if let Some(sighting) = sighting {
                transcript.summary_mut().was_locked = matches!(sighting, Sighting::Marker { .. });
                transcript.observe(sighting, world);
            }
            look_for_commands(transcript, world);
        }
        self.rollouts.forget_cold(world);
        let rollouts = self.rollouts.files.values().map(Transcript::summary);
        let named = rollouts.filter(|rollout| rollout.role == Role::Conversation).map(|rollout| &rollout.id);
        self.titles.update(changed.contains(&self.titles.path), named);
    }

    fn check_processes(&mut self, world: &World) {
        self.locks.check_processes(world);
        for transcript in
            self.rollouts.files.values_mut().filter(|transcript| !transcript.summary().was_locked)
        {
            if let Owner::Present { pid: Some(pid), since } = transcript.owner
                && locks::has_ended(pid, world)
            {
                transcript.observe(Sighting::Marker { process: Presence::Absent, since }, world);
            }
        }
    }

    fn report(&self, reading: &mut Reading, _: &World) {
        let rollouts = self.rollouts.files.values().map(Transcript::summary);
        let forks: Vec<_> = rollouts
            .filter(|rollout| rollout.role == Role::Conversation)
            .flat_map(|rollout| &rollout.origin)
            .collect();
        self.rollouts.report(reading, |_, evidence| {
            // Forking a finished thread answers it. In some versions that is how a prompt is edited.
            let is_forked =
                forks.iter().any(|(thread, at)| *thread == evidence.id && Some(*at) > evidence.turn.heard);
            if is_forked && !evidence.turn.phase.is_running() {
                evidence.turn.phase = Phase::Idle;
            }
            evidence.is_archived = evidence.file.as_ref().is_some_and(|file| file.starts_with(&self.archive));
            evidence.details.title = self.titles.of(&evidence.id).cloned().or(evidence.details.title.take());
            evidence.details.root.clone_from(&self.root);
        });
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.rollouts.files.keys().cloned().chain(self.locks.paths()));
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        let running =
            self.rollouts.files.values().filter(|file| file.owner.pid().is_some() && !file.is_inherited());
        let waiting =
            running.flat_map(|file| &file.summary().requests).filter(|request| request.awaits_process());
        let is_recent =
            waiting.map(|request| world.now.place(request.since()) + QUICK_LOOKS_FOR > world.now.steady);
        let looks = is_recent.chain(self.locks.has_fresh().then_some(true));
        looks.map(|is_recent| if is_recent { QUICK_LOOK } else { SLOW_LOOK }).min()
    }
}

impl Threads {
    pub(super) fn new(root: &Path) -> Threads {
        Threads {
            root: root.to_owned(),
            sessions: root.join("sessions"),
            archive: root.join("archived_sessions"),
            rollouts: Transcripts::new(),
            locks: Locks::new(root.join("thread-writer-locks")),
            titles: Titles::new(root.join(titles::FILE)),
        }
    }

    fn read_rollout(&mut self, path: &Path, world: &World) {
        let Some(thread) = identity::thread_of_file(file_name(path)) else { return };
        let began = |file: &Transcript<Rollout>| file.summary().turn().began;
        let began_before = self.rollouts.files.get(path).map(began);
        self.rollouts.read(path, world, || Rollout::new(SessionId::new(thread)));
        let Some(transcript) = self.rollouts.files.get_mut(path) else { return };
        // The process table is slow to read, so only a new file, a new turn or a revival asks it.
        let is_news =
            began_before != Some(began(transcript)) || matches!(transcript.owner, Owner::Gone { .. });
        let rollout = transcript.summary();
        if !is_news || transcript.owner.pid().is_some() {
            return;
        }
        if self.locks.sighting(&rollout.id).is_some() {
            if began_before.is_some_and(|before| before != began(transcript)) {
                self.locks.check_stale(&rollout.id, world);
            }
        } else if !has_locks(rollout)
            && let process @ Presence::Running(pid) = world.processes.writer(path, AGENT.name())
        {
            let since = world.processes.process(pid, &[]).and_then(|it| world.now.wall.checked_sub(it.age).ok());
            transcript.observe(Sighting::Marker { process, since: since.unwrap_or_default() }, world);
        }
    }

    /// A resumed thread's rollout is cold, and lies in the folder of its first day.
    fn find_rollouts(&mut self, mut loaded: BTreeSet<SessionId>, world: &World) {
        let recently = u64::try_from(world.now.wall.as_millisecond() - 60_000).unwrap_or_default();
        loaded.retain(|thread| {
            let is_followed = self.rollouts.files.values().any(|file| file.summary().id == *thread);
            !is_followed && identity::born(thread.as_str()).is_none_or(|born| born < recently)
        });
        if !loaded.is_empty() {
            files_under(&self.sessions.clone(), DATE_FOLDERS, &mut |path| {
                if identity::thread_of_file(file_name(&path))
                    .is_some_and(|thread| loaded.contains(&SessionId::new(thread)))
                {
                    self.read_rollout(&path, world);
                }
            });
        }
    }
}

fn has_locks(rollout: &Rollout) -> bool {
    is_at_least(rollout.details.version.as_deref(), FIRST_WITH_LOCKS) == Some(true)
}
