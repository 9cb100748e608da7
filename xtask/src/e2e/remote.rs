//! `[[remote]]`, through a real sshd on loopback with throw-away keys, or through a plain pipe.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use aggregator::State;
use anyhow::{Result, ensure};
use serde_json::json;

use super::Case;
use super::sshd::Sshd;
use crate::agents::{Action, Stage};
use crate::home::Home;
use crate::process::{Process, output, wait_until};

pub const CASES: &[Case] = &[
    ("remote: each handoff alerts once, whatever the link does", alerts_once),
    ("remote: what is seen here is seen there, also with no monitor on either side", seen_there),
    ("remote: a link that fails says why, and what arose meanwhile alerts", says_why),
    ("remote: its problems and unknown providers are passed on, amid a flood", passes_on),
    ("remote: machines that name each other make no chain", no_chain),
    ("remote: a session that both machines see is one row and one alert", one_row),
    ("remote: one that freezes is noticed, and its command is ended", freezes),
];

fn alerts_once(program: &Path) -> Result<()> {
    let (here, mut there) = (Home::new(program)?, Home::new(program)?);
    let link = Link::prepare(program, &here, &there)?;
    let mut sshd = link.serve()?;
    let mut monitor = here.start()?;
    let stream = &mut monitor.stream;
    expect_link(&here, true)?;
    let (mut first, mut second) = (there.working("claude", "shop")?, there.working("codex", "web")?);
    here.expect_state(&second, State::Working)?;
    ensure!(here.run(&["status"])?.contains("box:shop"), "the session is not marked with its host");

    there.play(&mut first, Action::Completes)?;
    stream.expect(&first, &["alerts your_turn"])?;
    there.play(&mut first, Action::Prompts)?;
    stream.expect(&first, &["retracts answered"])?;

    // One handoff stands across the cut, and another arises during it.
    there.play(&mut first, Action::Completes)?;
    stream.expect(&first, &["alerts your_turn"])?;
    sshd.terminate()?;
    link.cut()?;
    expect_link(&here, false)?;
    there.play(&mut second, Action::Completes)?;
    let _sshd = link.serve()?;
    stream.expect(&second, &["alerts your_turn"])?;

    // A repeat after either cut would come before the last alert.
    link.cut()?;
    expect_link(&here, false)?;
    expect_link(&here, true)?;
    there.play(&mut second, Action::Prompts)?;
    stream.expect(&second, &["retracts answered"])?;
    there.play(&mut second, Action::Completes)?;
    stream.expect(&second, &["alerts your_turn"])?;

    here.run(&["open", &first.id])?;
    wait_until("the attach command runs on the remote", || Ok(there.path(&first.id).exists()))
}

fn seen_there(program: &Path) -> Result<()> {
    let (here, mut there) = (Home::new(program)?, Home::new(program)?);
    let _sshd = Link::prepare(program, &here, &there).and_then(|link| Ok((link.serve()?, link)))?;
    let agent = there.finished("claude", "shop")?;
    there.expect_waiting(&["shop"])?;
    here.run(&["ack", &agent.id])?;
    there.expect_waiting(&[])?;

    let _monitors = (there.start()?, here.start()?);
    here.expect_state(&agent, State::YourTurn)?;
    here.run(&["ack", &agent.id, "--undo"])?;
    there.expect_waiting(&["shop"])?;
    here.expect_waiting(&["shop"])?;
    there.run(&["ack", &agent.id])?;
    here.expect_waiting(&[])
}

fn says_why(program: &Path) -> Result<()> {
    let (here, mut there) = (Home::new(program)?, Home::new(program)?);
    let old = there.finished("claude", "old")?;
    let refuse = "test -e ~/key || { echo Hello; echo Permission denied >&2; exit 255; }";
    follow(&here, &format!("{refuse}; {}", watching(program, &there)))?;
    let mut monitor = here.start()?;
    expect_problems(&here, &["box: Permission denied"])?;
    let new = there.finished("codex", "new")?;
    fs::write(here.path("key"), "")?;
    monitor.stream.expect(&new, &["alerts your_turn"])?;
    here.expect_state(&old, State::YourTurn)?;
    expect_problems(&here, &[])
}

fn passes_on(program: &Path) -> Result<()> {
    let mut here = Home::new(program)?;
    let session = json!({"provider": "quill", "id": "q", "state": "working", "since": here.stage.now()});
    let line =
        json!({"event": "snapshot", "schema": 1, "sessions": [session], "problems": ["Disk\u{1b} full."]});
    fs::write(here.path("line"), line.to_string())?;
    follow(&here, r#"exec yes "$(cat ~/line)""#)?;
    let mut monitor = here.start()?;
    expect_problems(&here, &["box: Disk full."])?;
    ensure!(
        here.snapshot()?.providers.keys().any(|it| it.name() == "quill"),
        "the unknown provider is not listed"
    );
    let agent = here.finished("claude", "shop")?;
    monitor.stream.expect(&agent, &["alerts your_turn"])
}

fn no_chain(program: &Path) -> Result<()> {
    let (here, mut there) = (Home::new(program)?, Home::new(program)?);
    follow(&here, &watching(program, &there))?;
    follow(&there, "touch ~/chained")?;
    let agent = there.working("claude", "shop")?;
    here.run(&["why", &agent.id])?;
    ensure!(!there.path("chained").exists(), "the remote ran the command of its own remote");
    Ok(())
}

fn one_row(program: &Path) -> Result<()> {
    let (mut here, there) = (Home::new(program)?, Home::new(program)?);
    there.configure(&format!("[roots]\ncodex = [{}]", json!(here.path(".codex"))))?;
    follow(&here, &watching(program, &there))?;
    let mut monitor = here.start()?;
    expect_link(&here, true)?;
    let mut agent = here.finished("codex", "shop")?;
    monitor.stream.expect(&agent, &["alerts your_turn"])?;
    there.expect_waiting(&["shop"])?;
    here.expect_waiting(&["shop"])?;
    here.play(&mut agent, Action::Prompts)?;
    monitor.stream.expect(&agent, &["retracts answered"])
}

fn freezes(program: &Path) -> Result<()> {
    /// A quiet link is asked for a sign of life, and given some time to answer.
    const NOTICED_AFTER: Duration = Duration::from_secs(36);
    let (here, there) = (Home::new(program)?, Home::new(program)?);
    let once = "test -e ~/link && exec sleep 600; echo $$ > ~/link";
    follow(&here, &format!("{once}; {}", watching(program, &there)))?;
    let _monitor = here.start()?;
    expect_link(&here, true)?;
    here.sh("kill -STOP $(cat link)")?;
    thread::sleep(NOTICED_AFTER);
    expect_problems(&here, &["box: it has stopped answering"])?;
    wait_until("the frozen command has ended", || Ok(here.sh("kill -0 $(cat link)").is_err()))
}

/// Names a remote that is reached through this shell script.
fn follow(home: &Home, script: &str) -> Result<()> {
    home.configure(&format!("[[remote]]\nname = \"box\"\ncommand = {}", json!(script)))
}

fn watching(program: &Path, home: &Home) -> String {
    let (runtime, folder) = (home.scratch.path().display(), home.path(""));
    format!("HOME={} XDG_RUNTIME_DIR={runtime} exec {} watch --json", folder.display(), program.display())
}

fn expect_link(home: &Home, connected: bool) -> Result<()> {
    wait_until(&format!("the link's `connected` is {connected}"), || {
        Ok(home.snapshot()?.remotes.iter().any(|link| link.connected == connected))
    })
}

fn expect_problems(home: &Home, problems: &[&str]) -> Result<()> {
    wait_until(&format!("the problems are {problems:?}"), || Ok(home.snapshot()?.problems == problems))
}

/// The settings that join two homes.
struct Link(Sshd);

impl Link {
    fn prepare(program: &Path, here: &Home, there: &Home) -> Result<Link> {
        let sshd = Sshd::prepare(there)?;
        let (at, there) = (sshd.folder.path().display(), there.path("").display().to_string());
        let settings = format!(
            r#"[[remote]]
            name = "box"
            command = "echo $$ > {at}/ssh.pid; exec ssh -F {at}/ssh_config box {} watch --json"
            attach = ["ssh", "-F", "{at}/ssh_config", "box", "touch", "{there}{{id}}"]"#,
            program.display()
        );
        here.configure(&settings)?;
        Ok(Link(sshd))
    }

    fn serve(&self) -> Result<Process> {
        self.0.serve()
    }

    /// Ends the monitor's `ssh` with no goodbye.
    fn cut(&self) -> Result<()> {
        let pid = fs::read_to_string(self.0.folder.path().join("ssh.pid"))?;
        output(Command::new("kill").args(["-9", pid.trim()])).map(drop)
    }
}
