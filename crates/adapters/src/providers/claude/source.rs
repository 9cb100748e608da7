//! The files under one of Claude Code's roots, and Claude Desktop's store.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use watcher::{Area, Interest, files_under};

use super::about::{FIRST_WITH_REGISTRY, FIRST_WITH_SHELL_STATUS};
use super::asks::Asks;
use super::desktop::Store;
use super::history::{self, History};
use super::records::Records;
use super::registry::{self, Change, Entry, Registry};
use super::teams::{self, Teams};
use crate::evidence::{Evidence, Reading, Role};
use crate::ids::SessionId;
use crate::jsonl::Follower;
use crate::owner::{Owner, Sighting};
use crate::source::{Source, World, file_name};
use crate::transcript::{Conversation, Transcript, Transcripts};
use crate::turn::Phase;

pub(super) struct Sessions {
    pub(super) root: PathBuf,
    projects: PathBuf,
    sessions: PathBuf,
    pub(super) transcripts: Transcripts<Records>,
    pub(super) registry: Registry,
    pub(super) history: Follower<History>,
    pub(super) teams: Teams,
    pub(super) asks: Asks,
    pub(super) desktop: Store,
}

impl Source for Sessions {
    fn areas(&self) -> Vec<Area> {
        let area = |folder: &Path, depth, accepts, is_never_cold| Area {
            folder: folder.to_owned(),
            depth,
            accepts,
            is_never_cold,
        };
        let own = [
            area(&self.projects, 1, |name| name.ends_with(".jsonl"), false),
            area(&self.sessions, 0, registry::is_entry, true),
            area(&self.root, 0, |name| name == history::FILE, true),
            area(&self.root.join("teams"), 1, |name| name == teams::FILE, true),
        ];
        own.into_iter().chain(self.desktop.areas()).collect()
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.transcripts.retry_unreadable(world);
        for path in changed.union(&self.registry.unreadable.take()) {
            self.read(path, world);
        }
        self.find_owners(world);
        self.transcripts.forget_cold(world);
        let followed = &self.transcripts.files;
        self.desktop
            .forget_cold(world, |session| followed.values().any(|file| file.summary().id == *session));
        let mut asks = std::mem::take(&mut self.asks);
        asks.update(self.registry.open().filter_map(|entry| self.waiting(entry)), &self.root, world);
        self.asks = asks;
    }

    fn is_as_it_was(&mut self, is_look_due: bool, _: &World) -> bool {
        !is_look_due && self.transcripts.are_all_known() && self.registry.is_all_known()
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        let has_answered = |records: &&Records| {
            records.role == Role::Conversation && matches!(records.turn().phase, Phase::Answered(_))
        };
        let leads = self.transcripts.files.values().map(Transcript::summary).filter(has_answered);
        let reports =
            leads.filter_map(|lead| self.report_due(&lead.id)).filter(|&due| due > world.now.steady);
        reports.chain(self.asks.next_look()).min().map(|due| due.since(world.now.steady))
    }

    /// A newer terminal's registry is believed for as long as it says busy.
    fn can_wait(&self, file: &Path) -> bool {
        let Some(records) = self.transcripts.files.get(file).map(Transcript::summary) else { return false };
        let session = match &records.role {
            Role::Subagent { parent: Some(parent) } => parent,
            _ => &records.id,
        };
        records.turn().phase == Phase::Open
            && records.about.is_terminal_since(FIRST_WITH_SHELL_STATUS)
            && self.registry.entry_of(session).is_some_and(Entry::is_busy_in_terminal)
    }

    fn check_processes(&mut self, world: &World) {
        self.registry.check_processes(world);
    }

    fn report(&self, reading: &mut Reading, world: &World) {
        self.transcripts.report(reading, |records, evidence| self.join(records, evidence, world));
        // A transcript appears only at the first prompt.
        for entry in self.registry.open().filter(|entry| !self.follows(&entry.session)) {
            let owner = Owner::Unknown.after(entry.sighting(), world.now.wall);
            let mut evidence = Evidence { id: entry.session.clone(), owner, ..Evidence::default() };
            self.join(&Records::default(), &mut evidence, world);
            entry.lag.correct(&mut evidence);
            reading.evidence.push(evidence);
        }
        self.registry.unreadable.report(reading);
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.registry.paths());
        for (path, transcript) in &self.transcripts.files {
            interest.files.push(path.clone());
            if transcript.summary().role == Role::Conversation {
                interest.folders.push(path.with_extension(""));
            }
        }
    }
}

impl Sessions {
    pub(super) fn new(root: &Path, applications: &[PathBuf]) -> Sessions {
        Sessions {
            root: root.to_owned(),
            projects: root.join("projects"),
            sessions: root.join("sessions"),
            transcripts: Transcripts::new(),
            registry: Registry::default(),
            history: Follower::new(History::default()),
            teams: Teams::default(),
            asks: Asks::default(),
            desktop: Store::new(applications),
        }
    }

    pub(super) fn transcripts_of(&self, session: &SessionId) -> impl Iterator<Item = &Transcript<Records>> {
        self.transcripts.files.values().filter(move |transcript| transcript.summary().id == *session)
    }

    fn read(&mut self, path: &Path, world: &World) {
        let name = file_name(path);
        if path.starts_with(&self.projects) {
            self.read_transcript(path, world);
        } else if path.parent() == Some(&self.sessions) && registry::is_entry(name) {
            self.read_entry(path, world);
        } else if path.parent() == Some(&self.root) && name == history::FILE {
            // What cannot be read now is read with the next line.
            _ = self.history.catch_up(path);
        } else if path.starts_with(&self.root) && name == teams::FILE {
            self.teams.read(path, world);
        } else {
            self.desktop.read(path, world);
        }
    }

    fn read_entry(&mut self, path: &Path, world: &World) {
        let Some(Change { session, lag }) = self.registry.read(path, world) else { return };
        if !self.follows(&session) {
            self.find_transcripts(&session, world);
        }
        let Some(lag) = lag else { return };
        let own = self.transcripts.files.values_mut().filter(|file| file.summary().id == session);
        own.for_each(|transcript| transcript.set_lag(lag));
    }

    fn find_owners(&mut self, world: &World) {
        let has_registry =
            LazyCell::new(|| self.sessions.is_dir() && !self.registry.unreadable.any(|_| true));
        for transcript in self.transcripts.files.values_mut() {
            let records = transcript.summary();
            let sighting = match self.registry.entry_of(&records.id) {
                Some(entry) => entry.sighting(),
                None if transcript.owner != Owner::Unknown => Sighting::NoMarker { is_expected: true },
                None => {
                    let would_register = records.role == Role::Conversation
                        && records.about.team.is_none()
                        && records.about.is_terminal_since(FIRST_WITH_REGISTRY);
                    Sighting::NoMarker { is_expected: would_register && *has_registry }
                }
            };
            transcript.observe(sighting, world);
        }
    }

    /// A session is `<project>/<id>.jsonl`. Its subagents are `agent-*.jsonl` below `<project>/<id>`,
    /// or beside it in old versions.
    fn read_transcript(&mut self, path: &Path, world: &World) {
        let Some(name) = file_name(path).strip_suffix(".jsonl") else { return };
        let role = match name.starts_with("agent-") {
            true => Role::Subagent { parent: None },
            false if path.ancestors().nth(2) == Some(&self.projects) => Role::Conversation,
            false => return,
        };
        let is_new_session = role == Role::Conversation && !self.transcripts.files.contains_key(path);
        self.transcripts.read(path, world, || Records::new(SessionId::new(name), role));
        match (self.registry.entry_of(&SessionId::new(name)), self.transcripts.files.get_mut(path)) {
            (Some(entry), Some(transcript)) if is_new_session => transcript.set_lag(entry.lag),
            (Some(_), _) => {}
            (None, _) => self.transcripts.forget_if_cold(path, world),
        }
        if is_new_session && self.transcripts.files.contains_key(path) {
            // The watcher will follow this folder from now on, but the first report must be right too.
            files_under(&path.with_extension("").join("subagents"), 2, &mut |child| {
                if world.is_warm(&child) {
                    self.read_transcript(&child, world);
                }
            });
        }
    }

    /// The project's folder name is lossy, so each is tried.
    fn find_transcripts(&mut self, session: &SessionId, world: &World) {
        for project in fs::read_dir(&self.projects).into_iter().flatten().flatten() {
            let path = project.path().join(format!("{session}.jsonl"));
            if path.is_file() {
                self.read_transcript(&path, world);
            }
        }
    }

    fn follows(&self, session: &SessionId) -> bool {
        self.transcripts_of(session).next().is_some()
    }
}
