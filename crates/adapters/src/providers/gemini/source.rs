//! Gemini's chats, joined with what was entered in their folders, their processes and their prompts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Area, Interest, files_under};

use super::AGENT;
use super::chat::Chat;
use super::inputs::{self, Kind};
use super::owners::{self, Main, Stub};
use super::projects::{Project, Projects, stub_of};
use super::prompts::Step;
use crate::agent::Agent;
use crate::details::Client;
use crate::evidence::{Evidence, Reading, Role};
use crate::ids::{Pid, SessionId, is_plain_word};
use crate::owner::Sighting;
use crate::pairing::{Pairs, Trace, files_in_use};
use crate::process::Presence;
use crate::providers::manner::Manner;
use crate::source::{Source, World, file_name, modified};
use crate::transcript::{Conversation, Transcript, Transcripts};
use crate::turn::{Event, Phase};

pub(super) struct Chats {
    root: PathBuf,
    chats: Transcripts<Chat>,
    projects: Projects,
    pairs: Pairs<Stub>,
    known: BTreeMap<Stub, Known>,
    /// By the chat's file, for those that may be in mid-turn in a known process.
    steps: BTreeMap<PathBuf, Step>,
    is_first_look: bool,
}

/// What is remembered of a chat while its file is away, and after its process has gone.
#[derive(Default)]
struct Known {
    id: Option<SessionId>,
    /// Its last process, and how that was used.
    manner: Option<(Pid, Manner)>,
}

impl Source for Chats {
    fn areas(&self) -> Vec<Area> {
        let accepts = |name: &str| name == inputs::FILE || name.ends_with(".jsonl");
        let area =
            |folder: &PathBuf| Area { folder: folder.clone(), depth: 2, accepts, is_never_cold: false };
        self.projects.areas.iter().map(area).collect()
    }

    fn check_processes(&mut self, world: &World) {
        self.pairs.check(world);
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.chats.retry_unreadable(world);
        for path in changed.union(&self.projects.unreadable.take()) {
            self.read(path, world);
            self.chats.forget_if_cold(path, world);
        }
        if self.is_first_look
            && let Some(running) = world.processes.running(AGENT.name(), &[])
        {
            self.is_first_look = false;
            let files = files_in_use(&running, |cwd| self.projects.chats_in(cwd), world);
            files.iter().for_each(|path| self.read(path, world));
        }
        self.pair(world);
        self.keep_subagents(world);
        self.watch_steps(world);
        self.chats.forget_cold(world);
        let followed = &self.chats.files;
        self.projects.keep_those_of(followed.keys());
        let stubs: BTreeSet<_> = followed.keys().filter_map(|path| stub_of(path)).collect();
        self.known.retain(|stub, _| stubs.contains(stub) || self.pairs.pid(stub).is_some());
    }

    fn report(&self, reading: &mut Reading, world: &World) {
        self.chats.report(reading, |chat, evidence| {
            let path = evidence.file.clone().unwrap_or_default();
            evidence.id = self.id_of(&path, chat);
            evidence.details.cwd = self.projects.of(&path).and_then(|project| project.cwd.clone());
            evidence.details.root.clone_from(&self.root);
            if let Phase::Answered(mark) = &evidence.turn.phase
                && self.chats.files[&path].held_for(world).is_none()
            {
                evidence.turn.phase = Phase::Completed(mark.clone());
            }
            match stub_of(&path) {
                Some(stub) => self.join(&path, &stub, chat, evidence),
                // A subagent that was cut off leaves its calls open.
                None if self.parent_at_work(&path, chat).is_none() => {
                    evidence.turn.apply(Event::Dropped, chat.turn().heard.unwrap_or_default())
                }
                None => {}
            }
            self.steps.get(&path).into_iter().for_each(|step| step.add_to(evidence));
        });
        self.projects.unreadable.report(reading);
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.chats.files.keys().cloned());
        interest.files.extend(self.projects.logs());
        let at_work = self.chats.files.iter().filter(|(_, file)| file.summary().turn().phase.is_running());
        interest
            .folders
            .extend(at_work.filter_map(|(path, file)| self.subagents_folder(path, file.summary())));
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        let looks = self.chats.files.iter().flat_map(|(path, file)| {
            let step = self.steps.get(path).and_then(|step| step.next_look(file.summary().turn(), world));
            [step, file.held_for(world)]
        });
        looks.flatten().min()
    }
}

impl Chats {
    pub(super) fn new(root: &Path) -> Chats {
        Chats {
            root: root.to_owned(),
            chats: Transcripts::new(),
            projects: Projects::new(root),
            pairs: Pairs::new(owners::TIME_TO_LAUNCH),
            known: BTreeMap::new(),
            steps: BTreeMap::new(),
            is_first_look: true,
        }
    }

    fn read(&mut self, path: &Path, world: &World) {
        let Some(role) = self.projects.role_of(path) else { return self.projects.read(path) };
        let is_new = !self.chats.files.contains_key(path);
        self.chats.read(path, world, || Chat::new(role));
        let Some(chat) = self.chats.files.get(path).map(Transcript::summary) else { return };
        if let Some((stub, id)) = stub_of(path).zip(chat.id.clone()) {
            self.known.entry(stub).or_default().id = Some(id);
        }
        self.projects.load_that_of(path);
        let began = chat.turn().began.filter(|_| is_new && chat.turn().phase == Phase::Open);
        if let Some(subagents) = began.and_then(|_| self.subagents_folder(path, chat)) {
            files_under(&subagents, 0, &mut |file| {
                if modified(&file) >= began {
                    self.read(&file, world);
                }
            });
        }
    }

    /// A subagent runs in its parent's process, and may wait for the user for longer than files stay warm.
    fn keep_subagents(&mut self, world: &World) {
        let subagents = self.chats.files.iter().filter(|(path, _)| stub_of(path).is_none());
        let process_of = |path: &Path, chat: &Chat| self.pairs.pid(&self.parent_at_work(path, chat)?);
        let found: Vec<_> =
            subagents.map(|(path, file)| (path.clone(), process_of(path, file.summary()))).collect();
        for (path, pid) in found {
            let running = pid.map(|pid| Sighting::Marker {
                process: Presence::Running(pid),
                since: Timestamp::UNIX_EPOCH,
            });
            if let Some(file) = self.chats.files.get_mut(&path) {
                file.observe(running.unwrap_or(Sighting::NoMarker { is_expected: false }), world);
            }
        }
    }

    fn pair(&mut self, world: &World) {
        let mut pairs = std::mem::replace(&mut self.pairs, Pairs::new(owners::TIME_TO_LAUNCH));
        let mains = self.chats.files.iter().filter_map(|(path, file)| self.main(path, file.summary(), world));
        owners::pair(&mut pairs, mains.collect(), world);
        self.pairs = pairs;
        for (path, file) in &mut self.chats.files {
            let Some(stub) = stub_of(path) else { continue };
            if let Some(process) = self.pairs.process(&stub) {
                let manner = &mut self.known.entry(stub.clone()).or_default().manner;
                if manner.is_none_or(|(pid, _)| pid != process.pid) {
                    *manner = Some((process.pid, Manner::of(process, world)));
                }
            }
            let sighting = self.pairs.sighting(&stub, file.summary().turn().phase == Phase::Open);
            sighting.into_iter().for_each(|sighting| file.observe(sighting, world));
        }
    }

    fn main(&self, path: &Path, chat: &Chat, world: &World) -> Option<Main<'_>> {
        let folder = self.projects.of(path)?.cwd.as_deref()?;
        // One that has lost its header was opened before another process started there, and deleted it.
        let mut trace =
            Trace::of(stub_of(path)?, folder, chat.opened.unwrap_or_default(), chat.turn(), world);
        if let Some(loaded) = chat.loaded.filter(|&loaded| loaded > trace.used) {
            trace.take_up(loaded, world);
        }
        let id = self.id_of(path, chat);
        Some(Main { trace, logged_under: self.logged_under(path, chat, &id), id })
    }

    fn watch_steps(&mut self, world: &World) {
        let mut earlier = std::mem::take(&mut self.steps);
        for (path, file) in &self.chats.files {
            let (chat, turn) = (file.summary(), file.summary().turn());
            let stub = stub_of(path).or_else(|| self.parent_at_work(path, chat));
            let is_attended =
                |stub: &Stub| self.manner_of(stub).is_some_and(|manner| manner != Manner::Headless);
            let Some(process) = stub.filter(is_attended).and_then(|stub| self.pairs.process(&stub)) else {
                continue;
            };
            if turn.phase == Phase::Open && !file.is_inherited() {
                let mut step = Step::of(turn, earlier.remove(path), process, world);
                step.look(turn, process, world);
                self.steps.insert(path.clone(), step);
            } else if let Phase::Answered(_) = turn.phase {
                // Calls may yet be added to that message, and then what was seen of the spinner counts.
                self.steps.extend(earlier.remove_entry(path));
            }
        }
    }

    /// Adds how a user's chat is run, and what has been entered since its last message.
    fn join(&self, path: &Path, stub: &Stub, chat: &Chat, evidence: &mut Evidence) {
        let Some(Project { inputs, .. }) = self.projects.of(path) else { return };
        let under = self.logged_under(path, chat, &evidence.id);
        match self.manner_of(stub) {
            Some(Manner::Editor) => evidence.details.client = Client::Editor,
            Some(Manner::Headless) => evidence.role = Role::Automation,
            None if chat.last_prompt.is_some_and(|it| inputs.lacks(&under, it)) => {
                evidence.role = Role::Automation
            }
            Some(Manner::Terminal) | None => {}
        }
        let Some(input) = inputs.last(&under, chat.last_message.max(chat.opened).unwrap_or(Timestamp::MAX))
        else {
            return;
        };
        match input.kind {
            Kind::Quit | Kind::Clear => evidence.turn.apply(Event::Dropped, input.at),
            _ if evidence.turn.phase == Phase::Open => {}
            Kind::Prompt => evidence.turn.apply(Event::Prompted, input.at),
            Kind::Switch | Kind::OtherCommand => evidence.visited = Some(input.at),
        }
    }

    /// The chat that a subagent works for, if that is still in the turn in which it called it.
    fn parent_at_work(&self, path: &Path, subagent: &Chat) -> Option<Stub> {
        let (folder, parent) = (path.parent()?.parent(), file_name(path.parent()?));
        self.chats.files.iter().filter(|(other, _)| other.parent() == folder).find_map(|(other, file)| {
            let turn = file.summary().turn();
            let is_at_work =
                turn.phase == Phase::Open && !file.is_inherited() && turn.began <= subagent.turn().heard;
            stub_of(other).filter(|stub| is_at_work && parent.starts_with(stub.as_str()))
        })
    }

    fn manner_of(&self, stub: &Stub) -> Option<Manner> {
        Some(self.known.get(stub)?.manner?.1)
    }

    fn id_of(&self, path: &Path, chat: &Chat) -> SessionId {
        let Some(stub) = stub_of(path) else {
            return chat
                .id
                .clone()
                .unwrap_or_else(|| SessionId::new(file_name(path).trim_end_matches(".jsonl")));
        };
        let known = chat.id.as_ref().or_else(|| self.known.get(&stub)?.id.as_ref());
        let id = known.or_else(|| self.projects.of(path)?.inputs.id_starting(stub.as_str()));
        id.cloned().unwrap_or_else(|| SessionId::new(stub.as_str()))
    }

    /// A process logs under the id of the chat that it began with, so one that was resumed has its own again.
    fn logged_under(&self, path: &Path, chat: &Chat, id: &SessionId) -> SessionId {
        let inputs = self
            .projects
            .of(path)
            .map(|project| &project.inputs)
            .filter(|it| it.id_starting(id.as_str()).is_none());
        inputs.and_then(|inputs| inputs.cleared_at(chat.opened?)).unwrap_or(id).clone()
    }

    fn subagents_folder(&self, path: &Path, chat: &Chat) -> Option<PathBuf> {
        let id = stub_of(path).map(|_| self.id_of(path, chat)).filter(|id| is_plain_word(id.as_str()))?;
        Some(path.with_file_name(id.as_str()))
    }
}
