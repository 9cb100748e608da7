//! A machine as data, and the plan that it gives.

mod desktops;
mod remotes;
mod routes;
mod terminals;

use std::path::{Path, PathBuf};
use std::time::Duration;

use adapters::Pid;
use adapters::process::{self, Claim, Processes};
use aggregator::{Session, State};
use jiff::Timestamp;

use super::{Lookout, Presence, route};
use crate::storage::folders::Folders;
use crate::storage::settings::Settings;
use crate::terminals::machine::{Call, Consent, Facts, Os, Process, Step, Window};

const HOME: &str = "/home/dev";
const FOLDER: &str = "/home/dev/shop";
/// The process of the session that is opened.
const AGENT: u32 = 100;

#[derive(Clone)]
struct World {
    session: Session,
    settings: Settings,
    os: Os,
    variables: Vec<(&'static str, &'static str)>,
    has_terminal: bool,
    processes: Vec<Process>,
    /// A part of a question, and its answer. Later ones win.
    answers: Vec<(&'static str, String)>,
    files: Vec<(&'static str, &'static str)>,
    /// What the agent's own registry holds.
    registry_entry: Option<&'static str>,
    windows: Vec<Window>,
    /// The terminal device of every process.
    tty: Option<&'static str>,
    /// What macOS says when it is asked for consent.
    consent_status: i32,
    /// Of the socket of tmux.
    is_executable: Option<bool>,
}

impl World {
    /// A Linux desktop, and a live session whose process is yet to be added.
    fn of(provider: &str) -> World {
        let id = adapters::SessionId::new("s1");
        let session = Session {
            title: Some("Fix the login".to_owned()),
            cwd: Some(FOLDER.to_owned()),
            root: Some(format!("{HOME}/.{provider}")),
            pid: Some(Pid(AGENT)),
            live: Some(true),
            ..Session::new(provider.parse().unwrap(), id, State::YourTurn, Timestamp::UNIX_EPOCH)
        };
        World {
            session,
            settings: Settings::default(),
            os: Os::Linux,
            variables: vec![("DISPLAY", ":0")],
            has_terminal: false,
            processes: Vec::new(),
            answers: Vec::new(),
            files: Vec::new(),
            registry_entry: None,
            windows: Vec::new(),
            tty: Some("/dev/pts/1"),
            consent_status: 0,
            is_executable: None,
        }
    }

    /// A chain of "pid program arguments", each the parent of the next and in a Unix session of its own.
    /// Words such as `NAME=value` are variables.
    fn running(mut self, chain: &[&str]) -> World {
        let mut parent = None;
        for line in chain {
            let mut words = shlex::split(line).unwrap();
            let pid = Pid(words.remove(0).parse().unwrap());
            let variable = |word: &String| word.split_once('=').map(|(name, it)| (name.into(), it.into()));
            self.processes.retain(|process| process.pid != pid);
            self.processes.push(Process {
                pid,
                parent: parent.replace(pid),
                leader: (self.os != Os::Windows).then_some(pid),
                cwd: Some(FOLDER.into()),
                variables: Some(words.iter().filter_map(variable).collect()),
                arguments: words.clone(),
                ..Process::new(pid, &words[0])
            });
        }
        self
    }

    fn answering(mut self, question: &'static str, answer: impl ToString) -> World {
        self.answers.push((question, answer.to_string()));
        self
    }

    /// The first window has the focus.
    fn window(mut self, id: u64, owner: u32, title: &str) -> World {
        let focused = self.windows.is_empty();
        self.windows.push(Window { id, x11_id: Some(id), owner: Pid(owner), title: title.into(), focused });
        self
    }

    fn but(&self, change: impl FnOnce(&mut World)) -> World {
        let mut world = self.clone();
        change(&mut world);
        world
    }

    fn plan(&self) -> super::Plan {
        let (mut session, root) = (self.session.clone(), tempfile::tempdir().unwrap());
        if let Some(entry) = self.registry_entry {
            std::fs::create_dir(root.path().join("sessions")).unwrap();
            std::fs::write(root.path().join("sessions/7.json"), entry).unwrap();
            session.root = Some(root.path().display().to_string());
        }
        route::plan(&session, &self.settings, &Folders::under(Path::new(HOME)), self)
    }

    /// Compares the plan, whatever the quoting of its words.
    #[track_caller]
    fn check(&self, expected: &[&str]) -> &World {
        let plan = self.plan().to_string().replace(['\'', '"', '\\'], "");
        assert_eq!(plan.lines().map(str::trim).collect::<Vec<_>>(), expected);
        self
    }

    fn user_is_there(&self) -> bool {
        self.presence() == Presence::There
    }

    fn presence(&self) -> Presence {
        Lookout::default().presence_on(self, self, &[self.session.clone().into()])[0]
    }
}

impl Facts for World {
    fn os(&self) -> Os {
        self.os
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.iter().find(|(it, _)| *it == name).map(|(_, value)| (*value).to_owned())
    }

    fn has_terminal(&self) -> bool {
        self.has_terminal
    }

    fn now(&self) -> Timestamp {
        Timestamp::from_second(1000).unwrap()
    }

    fn tty(&self, _: Pid) -> Option<PathBuf> {
        self.tty.map(PathBuf::from)
    }

    fn unused_for(&self, _: &Path) -> Option<Duration> {
        None
    }

    fn consent(&self, _: &str) -> Consent {
        if self.os == Os::Mac { Consent::from_status(self.consent_status) } else { Consent::Unknown }
    }

    fn own_program(&self) -> Option<String> {
        Some("yourturn".to_owned())
    }

    fn is_installed(&self, program: &str) -> bool {
        matches!(program, "xterm" | "claude")
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.starts_with(FOLDER)
    }

    fn is_executable(&self, _: &Path) -> Option<bool> {
        self.is_executable
    }

    fn read(&self, file: &Path) -> Option<String> {
        self.files.iter().find(|(name, _)| file.ends_with(name)).map(|(_, text)| (*text).to_owned())
    }

    fn processes(&self) -> &dyn Processes {
        self
    }

    fn ask(&self, question: &Call) -> Option<String> {
        let asked = question.to_string();
        self.answers.iter().rfind(|(part, _)| asked.contains(part)).map(|(_, answer)| answer.clone())
    }

    fn ask_socket(&self, address: &str, _question: &str, _end: &'static str) -> Option<String> {
        self.ask(&Call::new("socket", &[address]))
    }

    fn native_windows(&self, _display: Option<&str>) -> Vec<Window> {
        self.windows.clone()
    }
}

impl Processes for World {
    fn check(&self, claim: &Claim) -> process::Presence {
        self.process(claim.pid, &[])
            .map_or(process::Presence::Absent, |process| process::Presence::Running(process.pid))
    }

    fn process(&self, pid: Pid, _: &[&str]) -> Option<Process> {
        self.processes.iter().find(|process| process.pid == pid).cloned()
    }

    fn named(&self, is_wanted: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>> {
        Some(self.processes.iter().filter(|it| is_wanted(&it.name)).map(|it| it.pid).collect())
    }

    fn children(&self, parent: Pid) -> Option<Vec<Pid>> {
        Some(self.processes.iter().filter(|it| it.parent == Some(parent)).map(|it| it.pid).collect())
    }

    fn lock_holders(&self, locks: &[PathBuf], _: &str) -> Vec<process::Presence> {
        vec![process::Presence::Unknown; locks.len()]
    }

    fn writer(&self, _: &Path, _: &str) -> process::Presence {
        process::Presence::Unknown
    }
}
