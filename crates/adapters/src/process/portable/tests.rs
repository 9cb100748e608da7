//! These ask the real system, Linux included.

use jiff::{SignedDuration, Timestamp};

use super::life::{Life, from_file_time};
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
fn only_no_such_process_is_an_end() {
    // ESRCH beside EPERM and ENOMEM on macOS, and ERROR_INVALID_PARAMETER beside ERROR_ACCESS_DENIED.
    for (code, no_such_process, expected) in [
        (3, 3, Life::Ended),
        (1, 3, Life::Unknown),
        (12, 3, Life::Unknown),
        (87, 87, Life::Ended),
        (5, 87, Life::Unknown),
    ] {
        assert_eq!(Life::after_error(&std::io::Error::from_raw_os_error(code), no_such_process), expected);
    }
    assert_eq!(Life::Unknown.of_claimant(&claim(1)), Presence::Unknown);
}

#[test]
fn a_start_on_windows_is_counted_from_1601() {
    assert_eq!(from_file_time(133_801_632_000_000_000), "2025-01-01T00:00:00Z".parse().ok());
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
