//! What Linux says about real processes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{self, Child, Command, Stdio};
use std::time::Duration;

use jiff::Timestamp;
use rustix::process::{WaitId, WaitIdOptions, waitid};
use yourturn_adapters::Pid;
use yourturn_adapters::process::{Claim, Presence, Processes, System};

/// A shell whose script has printed a line, and so is ready. Its readers end when this is dropped.
struct Shell(Child);

impl Shell {
    fn start(script: &str) -> Shell {
        let mut command = Command::new("sh");
        let mut child =
            command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        Shell(child)
    }

    fn pid(&self) -> Pid {
        Pid(self.0.id())
    }

    fn claim(&self) -> Claim {
        Claim { pid: self.pid(), made_at: None, start_ticks: None, domain: None }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.0.wait().ok();
    }
}

#[test]
fn a_claim_holds_only_for_the_very_process_that_made_it() {
    let shell = Shell::start("echo; read line");
    let stat = fs::read_to_string(format!("/proc/{}/stat", shell.pid())).unwrap();
    let ticks: u64 = stat.split(' ').nth(21).unwrap().parse().unwrap();
    let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let here = format!("linux:{}:{}", machine.trim(), fs::read_link("/proc/self/ns/pid").unwrap().display());
    let (now, running, claim) = (Timestamp::now(), Presence::Running(shell.pid()), || shell.claim());
    let cases = [
        ("a bare pid", claim(), running),
        ("its start", Claim { start_ticks: Some(ticks), ..claim() }, running),
        ("a reused pid", Claim { start_ticks: Some(ticks - 1), ..claim() }, Presence::Absent),
        ("made since it started", Claim { made_at: Some(now), ..claim() }, running),
        ("made before", Claim { made_at: Some(now - Duration::from_hours(1)), ..claim() }, Presence::Absent),
        ("this domain", Claim { domain: Some(here), ..claim() }, running),
        (
            "a foreign domain",
            Claim { domain: Some("linux:box:pid:[1]".into()), ..claim() },
            Presence::Unknown,
        ),
        ("no such pid", Claim { pid: Pid(u32::MAX), ..claim() }, Presence::Absent),
    ];
    for (name, claim, presence) in cases {
        assert_eq!(System.check(&claim), presence, "{name}");
    }
}

#[test]
fn a_zombie_has_ended() {
    let shell = Shell::start("echo");
    let pid = rustix::process::Pid::from_child(&shell.0);
    waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
    assert!(fs::exists(format!("/proc/{}", shell.pid())).unwrap(), "it is still in the table");
    assert_eq!(System.check(&shell.claim()), Presence::Absent);
}

#[test]
fn the_holder_of_a_lock_is_found() {
    let lock = tempfile::NamedTempFile::new().unwrap();
    let holders = || System.lock_holders(&[lock.path().into(), lock.path().join("missing")], "codex");
    assert_eq!(holders(), [Presence::Absent, Presence::Unknown]);
    lock.as_file().lock().unwrap();
    assert_eq!(holders()[0], Presence::Running(Pid(process::id())));
    lock.as_file().unlock().unwrap();
    assert_eq!(holders()[0], Presence::Absent);
}

#[test]
fn a_writer_is_found_by_its_name_and_a_reader_is_none() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rollout");
    File::create(&file).unwrap();
    let open_with =
        |operator| Shell::start(&format!("exec 3{operator}'{}'; echo; read line", file.display()));
    let _reader = open_with("<");
    assert_eq!(System.writer(&file, "sh"), Presence::Absent);
    let writer = open_with(">>");
    assert_eq!(System.writer(&file, "sh"), Presence::Running(writer.pid()));
    assert_eq!(System.writer(&file, "codex"), Presence::Absent);
}

#[test]
fn a_command_is_found_below_its_wrapper_and_counted_once() {
    let agent = Shell::start(r#"sh -c 'THREAD=a sh -c "(echo; read line); :"; :'; :"#);
    let count = |thread| System.commands(agent.pid(), "THREAD", thread).map(|commands| commands.len());
    let lists_children = fs::exists("/proc/thread-self/children").unwrap();
    assert_eq!(count("a"), lists_children.then_some(1));
    assert_eq!(count("b"), lists_children.then_some(0));
    assert_eq!(System.commands(Pid(u32::MAX), "THREAD", "a").map(|commands| commands.len()), None);
}
