//! These ask the real system, Linux included.

use jiff::{SignedDuration, Timestamp};

use super::{System, named_among};
use crate::ids::Pid;
use crate::process::{Claim, Presence, Processes};

fn claim(pid: u32) -> Claim {
    Claim { pid: Pid(pid), made_at: Some(Timestamp::now()), start_ticks: None, domain: None }
}

#[test]
fn only_the_process_that_made_a_claim_is_running() {
    let ours = || claim(std::process::id());
    let long_ago = Timestamp::now() - SignedDuration::from_hours(24);
    for (claim, expected) in [
        (ours(), Presence::Running(ours().pid)),
        (Claim { made_at: Some(long_ago), ..ours() }, Presence::Absent),
        (claim(2_000_000_000), Presence::Absent),
        (Claim { domain: Some("linux:1:pid:[2]".into()), ..claim(2_000_000_000) }, Presence::Unknown),
        (Claim { start_ticks: Some(204_698), ..claim(2_000_000_000) }, Presence::Unknown),
    ] {
        assert_eq!(System.check(&claim), expected, "{claim:?}");
    }
}

#[test]
fn only_a_holder_with_the_agents_name_counts() {
    let ours = Pid(std::process::id());
    assert_eq!(named_among(&[ours], "yourturn"), Presence::Running(ours));
    assert_eq!(named_among(&[ours], "codex"), Presence::Unknown, "it may be a virtual machine");
    assert_eq!(named_among(&[], "codex"), Presence::Absent);
}

#[cfg(any(target_os = "macos", windows))]
#[test]
fn a_writer_is_found_by_its_name() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(System.writer(file.path(), "yourturn"), Presence::Running(Pid(std::process::id())));
}

#[cfg(unix)]
#[test]
fn a_command_is_listed_once_without_its_own_children() {
    use std::io::Read;
    use std::process::{Command, Stdio};

    let agent = r#"THREAD=1 sh -c 'sh -c "echo; exec cat"; :'; :"#;
    let mut agent =
        Command::new("sh").args(["-c", agent]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    agent.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let pid = Pid(agent.id());
    let count = || System.commands(pid, "THREAD", "1").map(|commands| commands.len());
    assert_eq!(count(), Some(1));
    agent.wait().unwrap();
    assert_eq!(count(), None);
}
