//! Codex's rollouts, joined with its locks, its index of names, its prompts and its terminals.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use watcher::{Area, Interest, files_under};

use super::locks::{self, Locks};
use super::names::{self, Names};
use super::prompts::Prompts;
use super::rollout::{Rollout, Thread, born, thread_of_file};
use super::terminals::{Departures, PROGRAM, Terminals};
use crate::evidence::{Reading, Role};
use crate::ids::{Pid, SessionId};
use crate::owner::{Owner, Sighting};
use crate::process::Presence;
use crate::source::{Source, World, file_name, is_at_least};
use crate::transcript::{Conversation, Transcript, Transcripts};
use crate::turn::Phase;

/// Year, month and day.
const DATE_FOLDERS: usize = 3;
const FIRST_WITH_LOCKS: [u32; 3] = [0, 150, 0];
/// How often to look for the holder of a lock that has just been made.
const LOCK_LOOK: Duration = Duration::from_millis(100);

pub(super) struct Threads {
    root: PathBuf,
    sessions: PathBuf,
    archive: PathBuf,
    rollouts: Transcripts<Rollout>,
    locks: Locks,
    names: Names,
    prompts: Prompts,
    terminals: Terminals,
    departures: Departures,
}

impl Source for Threads {
    fn areas(&self) -> Vec<Area> {
        let accepts = |name: &str| thread_of_file(name).is_some();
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
                accepts: |name| name == names::FILE,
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
                let thread = thread_of_file(file_name(path)).map(SessionId::new);
                if thread.is_none_or(|thread| self.locks.sighting(&thread).is_none()) {
                    self.rollouts.forget_if_cold(path, world);
                }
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
            self.prompts.pass_yielded(transcript.lag().clock(world.now), transcript.summary_mut());
        }
        self.rollouts.forget_cold(world);
        let rollouts = self.rollouts.files.values().map(Transcript::summary);
        let named = rollouts.filter(|rollout| rollout.role == Role::Conversation).map(|rollout| &rollout.id);
        self.names.update(changed.contains(&self.names.path), named);

        let threads = loaded_threads(&self.rollouts, &self.names, world);
        self.prompts.update(&threads, &mut self.terminals, world);
        self.departures.note_endings(&threads, &mut self.terminals, world);
        if let Some(arrival) = self.locks.newest() {
            self.departures.note_arrival(arrival, &threads, &mut self.terminals, world);
        }
    }

    fn is_as_it_was(&mut self, _: bool, world: &World) -> bool {
        self.rollouts.are_all_known() && !self.locks.has_fresh() && self.prompts.all_stand(world)
    }

    fn check_processes(&mut self, world: &World) {
        self.locks.check_processes(world);
        self.departures.note_exits(
            &loaded_threads(&self.rollouts, &self.names, world),
            &mut self.terminals,
            world,
        );
        for transcript in
            self.rollouts.files.values_mut().filter(|transcript| !transcript.summary().was_locked)
        {
            if let Owner::Present { pid: Some(pid), since } = transcript.owner
                && world.has_ended(pid)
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
        self.rollouts.report(reading, |rollout, evidence| {
            // Forking a finished thread answers it. In some versions that is how a prompt is edited.
            let is_forked =
                forks.iter().any(|(thread, at)| *thread == evidence.id && Some(*at) > evidence.turn.heard);
            if is_forked && !evidence.turn.phase.is_running() {
                evidence.turn.phase = Phase::Idle;
            }
            if evidence.turn.phase.is_running() {
                self.prompts.add_to(evidence);
            }
            for call in &mut evidence.turn.calls {
                call.excerpt = rollout.calls.excerpt(&call.mark);
            }
            evidence.visited = self.departures.left(&evidence.id);
            evidence.is_archived = evidence.file.as_ref().is_some_and(|file| file.starts_with(&self.archive));
            evidence.details.title =
                self.names.of(&evidence.id).map(str::to_owned).or(evidence.details.title.take());
            evidence.details.root.clone_from(&self.root);
        });
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.rollouts.files.keys().cloned().chain(self.locks.paths()));
    }

    fn awaited_exits(&self) -> Vec<Pid> {
        self.departures.watched().collect()
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        self.prompts.next_look(world).into_iter().chain(self.locks.has_fresh().then_some(LOCK_LOOK)).min()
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
            names: Names::new(root.join(names::FILE)),
            prompts: Prompts::new(root),
            terminals: Terminals::default(),
            departures: Departures::default(),
        }
    }

    fn read_rollout(&mut self, path: &Path, world: &World) {
        let Some(thread) = thread_of_file(file_name(path)) else { return };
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
            && let process @ Presence::Running(pid) = world.processes.writer(path, PROGRAM)
        {
            let since =
                world.processes.process(pid, &[]).and_then(|it| world.now.wall.checked_sub(it.age).ok());
            transcript.observe(Sighting::Marker { process, since: since.unwrap_or_default() }, world);
        }
    }

    /// A resumed thread's rollout is cold, and lies in the folder of its first day.
    fn find_rollouts(&mut self, mut loaded: BTreeSet<SessionId>, world: &World) {
        let recently = u64::try_from(world.now.wall.as_millisecond() - 60_000).unwrap_or_default();
        loaded.retain(|thread| {
            let is_followed = self.rollouts.files.values().any(|file| file.summary().id == *thread);
            !is_followed && born(thread.as_str()).is_none_or(|born| born < recently)
        });
        if !loaded.is_empty() {
            files_under(&self.sessions.clone(), DATE_FOLDERS, &mut |path| {
                if thread_of_file(file_name(&path))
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

/// The threads that may be running. Of a thread's several files, the newest counts.
fn loaded_threads<'a>(
    rollouts: &'a Transcripts<Rollout>,
    names: &'a Names,
    world: &World,
) -> Vec<Thread<'a>> {
    let loaded = rollouts.files.values().filter(|file| !matches!(file.owner, Owner::Gone { .. }));
    let thread = |file: &'a Transcript<Rollout>| Thread {
        rollout: file.summary(),
        writer: file.owner.pid(),
        loaded: file.owner.since(),
        name: names.of(&file.summary().id),
        now: file.lag().clock(world.now),
    };
    let mut threads: Vec<_> = loaded.filter(|file| !file.is_inherited()).map(thread).collect();
    threads.sort_by_key(|thread| (thread.id(), Reverse(thread.turn().heard)));
    threads.dedup_by_key(|thread| thread.id());
    threads
}
