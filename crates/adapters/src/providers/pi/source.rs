//! Pi's transcripts, each paired with its process.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::time::Duration;

use watcher::{Area, Interest};

use super::entries::Session;
use crate::evidence::{Reading, Role};
use crate::ids::{Mark, SessionId};
use crate::jsonl::read_document;
use crate::launch::Launch;
use crate::pairing::{Pairs, Trace, files_in_use};
use crate::process::Process;
use crate::source::{Source, World, file_name};
use crate::transcript::{Conversation, Transcripts};
use crate::turn::Phase;

/// From the start of the process to the stamp in the header, on a busy machine.
const TIME_TO_LAUNCH: Duration = Duration::from_secs(4);
/// From a call to the start of its command.
const TIME_TO_RUN: Duration = Duration::from_secs(1);
/// How many shells may stand between a Pi and another that it has started.
const NESTING: usize = 3;
const SESSION_VARIABLE: &str = "PI_SESSION_ID";

pub(super) struct Sessions {
    root: PathBuf,
    folders: Vec<PathBuf>,
    transcripts: Transcripts<Session>,
    pairs: Pairs<SessionId>,
    /// The commands that are waited for, because each will show which process runs its session.
    commands: BTreeMap<Mark, Launch>,
    is_first_look: bool,
}

impl Source for Sessions {
    fn areas(&self) -> Vec<Area> {
        let accepts = |name: &str| id_of_file(name).is_some();
        let area =
            |folder: &PathBuf| Area { folder: folder.clone(), depth: 1, accepts, is_never_cold: false };
        self.folders.iter().map(area).collect()
    }

    fn check_processes(&mut self, world: &World) {
        self.pairs.check(world);
    }

    fn update(&mut self, changed: &BTreeSet<PathBuf>, world: &World) {
        self.transcripts.retry_unreadable(world);
        for path in changed {
            self.read(path, world);
            self.transcripts.forget_if_cold(path, world);
        }
        if self.is_first_look
            && let Some(running) = running(world)
        {
            self.is_first_look = false;
            let folder_for = |cwd: &Path| Some(self.folders.first()?.join(folder_name(cwd.to_str()?)));
            let files = files_in_use(&running, folder_for, world);
            files.iter().for_each(|path| self.read(path, world));
        }
        self.settle_by_commands(world);
        let traces = self.transcripts.files.values().filter_map(|file| {
            let session = file.summary();
            let (folder, opened) = (session.details.cwd.as_deref()?, session.opened?);
            Some(Trace::of(session.id.clone(), folder, opened, session.turn(), world))
        });
        self.pairs.seek(&Vec::from_iter(traces), world, || running(world));
        for file in self.transcripts.files.values_mut() {
            let id = file.summary().id.clone();
            if let Some(process) = self.pairs.process(&id).filter(|it| file.owner.pid() != Some(it.pid)) {
                file.summary_mut().role = role_of(process, world);
            }
            if let Some(sighting) = self.pairs.sighting(&id, file.summary().turn().phase.is_running()) {
                file.observe(sighting, world);
            }
        }
        self.transcripts.forget_cold(world);
    }

    fn report(&self, reading: &mut Reading, world: &World) {
        self.transcripts.report(reading, |_, evidence| {
            let held_for = |path| self.transcripts.files[path].held_for(world);
            if evidence.turn.phase != Phase::Idle && evidence.file.as_ref().and_then(held_for).is_some() {
                evidence.turn.phase = Phase::Open;
            }
            evidence.details.root.clone_from(&self.root);
        });
    }

    fn add_interest(&self, interest: &mut Interest) {
        interest.files.extend(self.transcripts.files.keys().cloned());
    }

    fn next_look(&self, world: &World) -> Option<Duration> {
        let holds = self.transcripts.files.values().filter_map(|it| it.held_for(world));
        let awaited = self.commands.values().filter(|launch| !launch.is_withheld());
        holds.chain(awaited.filter_map(|launch| launch.next_look(world.now))).min()
    }
}

impl Sessions {
    pub(super) fn new(root: &Path) -> Sessions {
        let setting = read_document(&root.join("settings.json"), |settings| settings.string("sessionDir"));
        let moved = [env::var("PI_CODING_AGENT_SESSION_DIR").ok(), setting.ok().flatten()];
        let moved = moved.iter().flatten().filter_map(|folder| absolute(Path::new(folder)));
        Sessions {
            root: root.to_owned(),
            folders: [root.join("sessions")].into_iter().chain(moved).collect(),
            transcripts: Transcripts::new(),
            pairs: Pairs::new(TIME_TO_LAUNCH),
            commands: BTreeMap::new(),
            is_first_look: true,
        }
    }

    fn read(&mut self, path: &Path, world: &World) {
        let is_own = self.folders.iter().any(|folder| path.starts_with(folder));
        if is_own && let Some(id) = id_of_file(file_name(path)) {
            self.transcripts.read(path, world, || Session::new(SessionId::new(id)));
        }
    }

    /// A command has its session's id in a variable, and so settles what folders and times could not.
    fn settle_by_commands(&mut self, world: &World) {
        let mut earlier = std::mem::take(&mut self.commands);
        for session in self.transcripts.files.values().map(|file| file.summary()) {
            let call = session.turn().calls.iter().find(|call| call.tool == "bash");
            let Some(call) = call.filter(|_| self.pairs.pid(&session.id).is_none()) else { continue };
            let mut launch =
                earlier.remove(&call.mark).unwrap_or_else(|| Launch::new(call.since, TIME_TO_RUN, world.now));
            if !launch.is_withheld() {
                launch.look(world.now, || {
                    let found = running(world)
                        .into_iter()
                        .flatten()
                        .find(|pi| runs_command_of(pi, &session.id, world));
                    found.into_iter().for_each(|pi| self.pairs.settle(&session.id, pi, world));
                    Some(Vec::new())
                });
            }
            self.commands.insert(call.mark.clone(), launch);
        }
    }
}

fn runs_command_of(pi: &Process, id: &SessionId, world: &World) -> bool {
    let children = world.processes.children(pi.pid).into_iter().flatten();
    let mut commands = children.filter_map(|child| world.processes.process(child, &[SESSION_VARIABLE]));
    commands.any(|command| command.variable(SESSION_VARIABLE) == Some(id.as_str()))
}

fn running(world: &World) -> Option<Vec<Process>> {
    Some([world.processes.running("pi", &[])?, world.processes.running("pi-rpc", &[])?].concat())
}

/// Pi erases its arguments as it starts, except on Windows.
fn role_of(process: &Process, world: &World) -> Role {
    let parent = |child: &Process| world.processes.process(child.parent?, &[]);
    let is_nested = successors(parent(process), parent).take(NESTING).any(|it| it.runs("pi"));
    let is_headless = process.runs("pi-rpc")
        || process.has_argument(&["-p", "--print"])
        || matches!(process.option("--mode"), Some("json" | "rpc"))
        || world.processes.is_redirected(process.pid);
    if is_nested || is_headless { Role::Automation } else { Role::Conversation }
}

fn folder_name(cwd: &str) -> String {
    format!("--{}--", cwd.trim_matches(['/', '\\']).replace(['/', '\\', ':'], "-"))
}

/// The name is `<time>_<id>.jsonl`.
fn id_of_file(name: &str) -> Option<&str> {
    Some(name.strip_suffix(".jsonl")?.split_once('_')?.1)
}

/// None for a folder that is relative to each project.
fn absolute(folder: &Path) -> Option<PathBuf> {
    match folder.strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => folder.is_absolute().then(|| folder.to_owned()),
    }
}
