//! Gemini's chats, joined with what was entered in their folders, their processes and their prompts.
//!
//! Under `tmp/<project>/` lie `logs.json`, `chats/session-*.jsonl` and `chats/<parent id>/<id>.jsonl`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Area, Interest, files_under};

use super::chat::Chat;
use super::inputs::{self, Inputs, Kind};
use super::owners::{self, Main, Stub};
use super::prompts::Step;
use crate::details::Client;
use crate::evidence::{Evidence, Reading, Role};
use crate::ids::{Pid, SessionId};
use crate::jsonl::read_start;
use crate::owner::Owner;
use crate::pairing::{Pairs, Trace};
use crate::source::{Source, World, file_name};
use crate::transcript::{Conversation, Transcript, Transcripts};
use crate::turn::{Event, Phase};

const LONGEST_PATH: u64 = 4096;

pub(super) struct Chats {
    root: PathBuf,
    areas: Vec<PathBuf>,
    chats: Transcripts<Chat>,
    projects: BTreeMap<PathBuf, Project>,
    pairs: Pairs<Stub>,
    known: BTreeMap<Stub, Known>,
    /// By the chat's file, for those that are in mid-turn in a known process.
    steps: BTreeMap<PathBuf, Step>,
}

#[derive(Default)]
struct Project {
    cwd: Option<String>,
    inputs: Inputs,
}

/// What is remembered of a chat while its file is away, and after its process has gone.
#[derive(Default)]
struct Known {
    id: Option<SessionId>,
    /// Its last process, and how that was used.
    manner: Option<(Pid, Role, Client)>,
}

impl Source for Chats {
    fn areas(&self) -> Vec<Area> {
        let accepts = |name: &str| name == inputs::FILE || name.ends_with(".jsonl");
        let area = |folder: &PathBuf| Area { folder: folder.clone(), depth: 2, accepts, is_never_cold: false };
        self.areas.iter().map(area).collect()
    }

    fn check_processes(&mut self, world: &World) {
        self.pairs.check(world);
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.chats.retry_unreadable(world);
        changed.iter().for_each(|path| self.read(path, world));
        self.pair(world);
        self.watch_steps(world);
        self.chats.forget_cold(world);
        let followed = &self.chats.files;
        self.projects.retain(|folder, _| followed.keys().any(|path| path.starts_with(folder)));
        let stubs: BTreeSet<_> = followed.keys().filter_map(|path| stub_of(path)).collect();
        self.known.retain(|stub, _| stubs.contains(stub) || self.pairs.pid(stub).is_some());
    }

    fn report(&self, reading: &mut Reading, world: &World) {
        self.chats.report(reading, |chat, evidence| {
            let path = evidence.file.clone().unwrap_or_default();
            evidence.id = self.id_of(&path, chat);
            evidence.details.cwd = self.project(&path).and_then(|project| project.cwd.clone());
            evidence.details.root.clone_from(&self.root);
            if let Phase::Answered(mark) = &evidence.turn.phase
                && (chat.held_for(world).is_none() || matches!(evidence.owner, Owner::Gone { .. }))
            {
                evidence.turn.phase = Phase::Completed(mark.clone());
            }
            match stub_of(&path) {
                Some(stub) => self.join(&path, &stub, chat, evidence),
                // A subagent that was cut off leaves its calls open.
                None if self.parent_at_work(&path, chat).is_none() => evidence.turn.apply(Event::Dropped, chat.turn().heard.unwrap_or_default()),
                None => {}
            }
            self.steps.get(&path).into_iter().for_each(|step| step.add_to(evidence));
        });
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.chats.files.keys().cloned());
        interest.files.extend(self.projects.keys().map(|folder| folder.join(inputs::FILE)));
        let at_work = self.chats.files.iter().filter(|(_, file)| file.summary().turn().phase.is_running());
        interest.folders.extend(at_work.filter_map(|(path, file)| self.subagents_folder(path, file.summary())));
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        let looks = self.chats.files.iter().flat_map(|(path, file)| {
            let step = self.steps.get(path).and_then(|step| step.next_look(file.summary().turn(), world));
            [step, file.summary().held_for(world)]
        });
        looks.flatten().min()
    }
}

impl Chats {
    pub(super) fn new(root: &Path) -> Chats {
        // In macOS's sandbox it may write only to the cache.
        let sandboxed = root.parent().filter(|_| cfg!(target_os = "macos")).map(|it| it.join(".cache/.gemini"));
        Chats {
            root: root.to_owned(),
            areas: [root.to_owned()].into_iter().chain(sandboxed).map(|root| root.join("tmp")).collect(),
            chats: Transcripts::new(),
            projects: BTreeMap::new(),
            pairs: Pairs::new(owners::TIME_TO_LAUNCH),
            known: BTreeMap::new(),
            steps: BTreeMap::new(),
        }
    }

    fn read(&mut self, path: &Path, world: &World) {
        let Some((folder, within)) = self.split(path) else { return };
        let role = match within.iter().filter_map(|part| part.to_str()).collect::<Vec<_>>()[..] {
            [inputs::FILE] => return self.projects.get_mut(&folder).into_iter().for_each(|it| it.inputs.read(path)),
            ["chats", _] if stub_of(path).is_some() => Role::Conversation,
            ["chats", parent, _] => Role::Subagent { parent: Some(SessionId::new(parent)) },
            _ => return,
        };
        let is_new = !self.chats.files.contains_key(path);
        self.chats.read(path, world, || Chat::new(role));
        self.chats.forget_if_cold(path, world);
        let Some(chat) = self.chats.files.get(path).map(Transcript::summary) else { return };
        if let Some((stub, id)) = stub_of(path).zip(chat.id.clone()) {
            self.known.entry(stub).or_default().id = Some(id);
        }
        let project = self.projects.entry(folder.clone()).or_insert_with(|| {
            let mut project = Project::default();
            project.inputs.read(&folder.join(inputs::FILE));
            project
        });
        if project.cwd.is_none() {
            let text = read_start(&folder.join(".project_root"), LONGEST_PATH).unwrap_or_default();
            project.cwd = text.lines().next().filter(|cwd| !cwd.is_empty()).map(str::to_owned);
        }
        if let Some(subagents) = self.subagents_folder(path, chat).filter(|_| is_new && chat.turn().phase.is_running()) {
            files_under(&subagents, 0, &mut |file| {
                if world.is_warm(&file) {
                    self.read(&file, world);
                }
            });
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
                if manner.as_ref().is_none_or(|(pid, ..)| *pid != process.pid) {
                    let (role, client) = owners::manner_of(process, world);
                    *manner = Some((process.pid, role, client));
                }
            }
            let sighting = self.pairs.sighting(&stub, file.summary().turn().phase == Phase::Open);
            sighting.into_iter().for_each(|sighting| file.observe(sighting, world));
        }
    }

    fn main(&self, path: &Path, chat: &Chat, world: &World) -> Option<Main<'_>> {
        let folder = self.project(path)?.cwd.as_deref()?;
        // One that has lost its header was opened before another process started there, and deleted it.
        let mut trace = Trace::of(stub_of(path)?, folder, chat.opened.unwrap_or_default(), chat.turn(), world);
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
            let is_attended = |stub: &Stub| matches!(self.known.get(stub), Some(Known { manner: Some((_, Role::Conversation, _)), .. }));
            let Some(process) = stub.filter(is_attended).and_then(|stub| self.pairs.process(&stub)) else { continue };
            if turn.phase == Phase::Open && !file.is_inherited() {
                let mut step = Step::of(turn, earlier.remove(path), process, world);
                step.look(turn, process, world);
                self.steps.insert(path.clone(), step);
            }
        }
    }

    /// Adds how a user's chat is run, and what has been entered since its last message.
    fn join(&self, path: &Path, stub: &Stub, chat: &Chat, evidence: &mut Evidence) {
        let Some(Project { inputs, .. }) = self.project(path) else { return };
        let under = self.logged_under(path, chat, &evidence.id);
        match self.known.get(stub).and_then(|known| known.manner.clone()) {
            Some((_, role, client)) => (evidence.role, evidence.details.client) = (role, client),
            None if chat.last_prompt.is_some_and(|it| inputs.lacks(&under, it)) => evidence.role = Role::Automation,
            None => {}
        }
        let Some(input) = inputs.last(&under, chat.last_message.max(chat.opened).unwrap_or(Timestamp::MAX)) else {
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
            let is_at_work = turn.phase == Phase::Open && !file.is_inherited() && turn.began <= subagent.turn().heard;
            stub_of(other).filter(|stub| is_at_work && parent.starts_with(stub.as_str()))
        })
    }

    fn id_of(&self, path: &Path, chat: &Chat) -> SessionId {
        let Some(stub) = stub_of(path) else {
            return chat.id.clone().unwrap_or_else(|| SessionId::new(file_name(path).trim_end_matches(".jsonl")));
        };
        let known = chat.id.as_ref().or_else(|| self.known.get(&stub)?.id.as_ref());
        let id = known.or_else(|| self.project(path)?.inputs.id_starting(stub.as_str()));
        id.cloned().unwrap_or_else(|| SessionId::new(stub.as_str()))
    }

    /// A process logs under the id of the chat that it began with, so one that was resumed has its own again.
    fn logged_under(&self, path: &Path, chat: &Chat, id: &SessionId) -> SessionId {
        let inputs = self.project(path).map(|project| &project.inputs).filter(|it| it.id_starting(id.as_str()).is_none());
        inputs.and_then(|inputs| inputs.cleared_at(chat.opened?)).unwrap_or(id).clone()
    }

    fn subagents_folder(&self, path: &Path, chat: &Chat) -> Option<PathBuf> {
        let id = stub_of(path).map(|_| self.id_of(path, chat)).filter(|id| crate::is_plain_word(id.as_str()))?;
        Some(path.with_file_name(id.as_str()))
    }

    fn project(&self, path: &Path) -> Option<&Project> {
        self.projects.get(&self.split(path)?.0)
    }

    /// The folder of the project to which a file belongs, and its path within that.
    fn split<'a>(&self, path: &'a Path) -> Option<(PathBuf, &'a Path)> {
        self.areas.iter().find_map(|area| {
            let mut parts = path.strip_prefix(area).ok()?.iter();
            Some((area.join(parts.next()?), parts.as_path()))
        })
    }
}

/// None for a subagent's chat. A user's is named `session-<minute>[-<n>]-<stub>.jsonl`.
fn stub_of(path: &Path) -> Option<Stub> {
    let name = file_name(path).strip_prefix("session-")?.strip_suffix(".jsonl")?;
    name.get(name.len().checked_sub(8)?..).map(Stub::new)
}
