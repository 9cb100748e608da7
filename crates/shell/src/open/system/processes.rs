//! Processes, read one at a time and not kept.

use std::ffi::OsString;

use adapters::Pid;
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::open::facts::{Process, VARIABLES};

pub fn one(pid: Pid) -> Option<Process> {
    let id = sysinfo::Pid::from_u32(pid.0);
    let always = UpdateKind::Always;
    let details = names_only().with_cmd(always).with_cwd(always).with_exe(always).with_environ(always);
    let system = read(ProcessesToUpdate::Some(&[id]), details)?;
    let process = system.process(id).filter(|process| process.status() != ProcessStatus::Zombie)?;
    let name = name(process);
    let variable = |entry: &OsString| {
        let (name, value) = entry.to_str()?.split_once('=')?;
        (VARIABLES.contains(&name) && !value.is_empty()).then(|| (name.to_owned(), value.to_owned()))
    };
    Some(Process {
        pid,
        parent: process.parent().map(|parent| Pid(parent.as_u32())),
        leader: process.session_id().filter(|_| cfg!(unix)).map(|leader| Pid(leader.as_u32())),
        program: process.exe().map_or_else(|| name.clone(), |path| path.display().to_string()),
        name,
        arguments: process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        cwd: process.cwd().map(Into::into),
        variables: process.environ().iter().filter_map(variable).collect(),
    })
}

pub fn running(program: &str) -> Vec<Process> {
    let Some(system) = read(ProcessesToUpdate::All, names_only()) else { return Vec::new() };
    // Claude's installer names its executable after the version.
    let could_be = |name: &str| {
        name.starts_with(program) || name.starts_with(char::is_numeric) || matches!(name, "node" | "bun")
    };
    let candidates = system.processes().values().filter(|process| could_be(&name(process)));
    let mut found: Vec<_> =
        candidates.filter_map(|it| one(Pid(it.pid().as_u32()))).filter(|it| it.runs(program)).collect();
    found.sort_by_key(|process| process.pid);
    found
}

fn names_only() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

fn read(which: ProcessesToUpdate, details: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(which, false, details);
    Some(system)
}

fn name(process: &sysinfo::Process) -> String {
    process.name().to_string_lossy().to_lowercase().trim_end_matches(".exe").to_owned()
}
