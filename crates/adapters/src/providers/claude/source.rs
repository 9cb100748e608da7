//! Claude Code's transcripts, joined with its registry of processes and Claude Desktop's store.
//!
//! The registry says whether a session is busy, waiting or at its prompt. The transcript says why.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use watcher::{Area, Interest, files_under};

use super::about::{FIRST_WITH_REGISTRY, FIRST_WITH_SHELL_STATUS};
use super::desktop::Store;
use super::entrypoint::Entrypoint;
use super::records::Records;
use super::registry::{self, Entry, Registry};
use crate::details::{Client, Reason};
use crate::evidence::{Evidence, Reading, Role, Status};
use crate::ids::SessionId;
use crate::owner::{Owner, Sighting};
use crate::source::{Source, World, file_name};
use crate::transcript::{Conversation, Transcript, Transcripts};
use crate::turn::{Ask, Phase, Turn};

pub(super) struct Sessions {
    root: PathBuf,
    projects: PathBuf,
    sessions: PathBuf,
    transcripts: Transcripts<Records>,
    registry: Registry,
    desktop: Store,
}

impl Source for Sessions {
    fn areas(&self) -> Vec<Area> {
        let projects =
            Area { folder: self.projects.clone(), depth: 1, accepts: is_transcript, is_never_cold: false };
        let registry = Area {
            folder: self.sessions.clone(),
            depth: 0,
            accepts: registry::is_entry,
            is_never_cold: true,
        };
        [projects, registry].into_iter().chain(self.desktop.areas()).collect()
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.transcripts.retry_unreadable(world);
        for path in changed {
            if path.starts_with(&self.projects) {
                self.read_transcript(path, world);
            } else if path.parent() == Some(&self.sessions) && registry::is_entry(file_name(path)) {
                let opened = self.registry.read(path, world).map(|entry| entry.session.clone());
                if let Some(session) = opened.filter(|session| !self.follows(session)) {
                    self.find_transcripts(&session, world);
                }
            } else {
                self.desktop.read(path, world);
            }
        }
        let has_registry = LazyCell::new(|| self.sessions.is_dir());
        for transcript in self.transcripts.files.values_mut() {
            let records = transcript.summary();
            let sighting = match self.registry.entry_of(&records.id) {
                Some(entry) => entry.sighting(),
                None if transcript.owner != Owner::Unknown => Sighting::NoMarker { is_expected: true },
                None => {
                    let would_register = records.role == Role::Conversation
                        && records.about.is_terminal_since(FIRST_WITH_REGISTRY);
                    Sighting::NoMarker { is_expected: would_register && *has_registry }
                }
            };
            transcript.observe(sighting, world);
        }
        self.transcripts.forget_cold(world);
        let followed = &self.transcripts.files;
        self.desktop
            .forget_cold(world, |session| followed.values().any(|file| file.summary().id == *session));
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
        self.transcripts.report(reading, |records, evidence| self.join(records, evidence));
        // A transcript appears only at the first prompt.
        for session in self.registry.open_sessions().filter(|session| !self.follows(session)) {
            let sighting = self.registry.entry_of(session).map(Entry::sighting);
            let owner =
                sighting.map_or(Owner::Unknown, |sighting| Owner::Unknown.after(sighting, world.now.wall));
            let mut evidence = Evidence { id: session.clone(), owner, ..Evidence::default() };
            self.join(&Records::default(), &mut evidence);
            reading.evidence.push(evidence);
        }
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.registry.paths());
        for (path, transcript) in &self.transcripts.files {
            interest.files.insert(path.clone());
            if transcript.summary().role == Role::Conversation {
                interest.folders.insert(path.with_extension(""));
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
            desktop: Store::new(applications),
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
        if self.registry.entry_of(&SessionId::new(name)).is_none() {
            self.transcripts.forget_if_cold(path, world);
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
        self.transcripts.files.values().any(|transcript| transcript.summary().id == *session)
    }

    fn join(&self, records: &Records, evidence: &mut Evidence) {
        let entry = self.registry.entry_of(&evidence.id).filter(|_| evidence.owner != Owner::Unknown);
        let entrypoint = entry.and_then(|entry| entry.entrypoint).or(records.about.entrypoint);
        let details = &mut evidence.details;
        (details.root, details.client) =
            (self.root.clone(), entrypoint.map(Entrypoint::client).unwrap_or_default());
        if let Some(entry) = entry {
            details.cwd = details.cwd.take().or_else(|| entry.cwd.clone());
            details.version = entry.version.clone().or(details.version.take());
            details.title = entry.name.clone().or(details.title.take());
            details.client_id.clone_from(&entry.desktop_id);
            (evidence.status, evidence.status_source) = (entry.status.clone(), "its registry");
            evidence.visited = entry.status.as_ref().filter(|status| matches!(status, Status::InDialog { .. })).map(Status::since);
        }
        if let Some((record, is_archived)) = self.desktop.record_of(&evidence.id) {
            details.title = record.title.clone().or(details.title.take());
            (details.client_id, evidence.is_archived) = (record.id.clone(), is_archived);
        }
        // A terminal can resume a conversation that the app began.
        let is_in_terminal = entry.is_some() && entrypoint == Some(Entrypoint::Terminal);
        if details.client_id.is_some() && !is_in_terminal {
            details.client = Client::Desktop;
        } else if evidence.role == Role::Conversation
            && (entrypoint == Some(Entrypoint::Automation) || records.about.is_old_print_run())
        {
            evidence.role = Role::Automation;
        }
        evidence.status = evidence
            .status
            .take()
            .and_then(|status| corrected(status, &evidence.turn, records, is_in_terminal));
    }
}

/// The registry's status in the light of the transcript. None where it is known to mislead.
fn corrected(status: Status, turn: &Turn, records: &Records, is_in_terminal: bool) -> Option<Status> {
    let asked = turn.asks.first();
    match status {
        // The registry calls a plan a permission like any other.
        Status::Waiting(ask) if ask.reason == Reason::Permission => {
            let drafted = records.has_drafted_plan.then_some(Reason::Plan);
            let reason = asked.map(|asked| asked.reason).or(drafted).unwrap_or(ask.reason);
            Some(Status::Waiting(Ask { reason, ..ask }))
        }
        // Older versions stay busy for as long as a background shell runs, such as a dev server.
        Status::Busy { since }
            if records.about.is_before(FIRST_WITH_SHELL_STATUS)
                && !turn.phase.is_running()
                && turn.heard > Some(since) =>
        {
            None
        }
        // Editors and apps draw the question themselves, and may leave the registry busy.
        Status::Busy { since } if !is_in_terminal && asked.is_some_and(|asked| asked.since > since) => None,
        status => Some(status),
    }
}

fn is_transcript(name: &str) -> bool {
    name.ends_with(".jsonl")
}
