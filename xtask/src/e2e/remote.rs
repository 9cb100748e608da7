//! `[[remote]]` through a real sshd on loopback, with throw-away keys.

use std::fs;
use std::path::Path;
use std::process::Command;

use aggregator::State;
use anyhow::{Result, ensure};

use super::Case;
use super::sshd::Sshd;
use crate::agents::Action;
use crate::home::Home;
use crate::process::{Process, wait_until};

pub const CASES: &[Case] = &[("remote: each handoff alerts once, whatever the link does", alerts_once)];

fn alerts_once(program: &Path) -> Result<()> {
    let (here, mut there) = (Home::new(program)?, Home::new(program)?);
    let link = Link::prepare(program, &here, &there)?;
    let mut sshd = link.serve()?;
    let mut monitor = here.start()?;
    let stream = &mut monitor.stream;
    let expect_link = |connected: bool| {
        wait_until(&format!("the link's `connected` is {connected}"), || {
            Ok(here.snapshot()?.remotes.iter().any(|link| link.connected == connected))
        })
    };
    expect_link(true)?;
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
    expect_link(false)?;
    there.play(&mut second, Action::Completes)?;
    let _sshd = link.serve()?;
    stream.expect(&second, &["alerts your_turn"])?;

    // A repeat after either cut would come before the last alert.
    link.cut()?;
    expect_link(false)?;
    expect_link(true)?;
    there.play(&mut second, Action::Prompts)?;
    stream.expect(&second, &["retracts answered"])?;
    there.play(&mut second, Action::Completes)?;
    stream.expect(&second, &["alerts your_turn"])?;

    here.run(&["open", &first.id])?;
    wait_until("the attach command runs on the remote", || Ok(there.path(&first.id).exists()))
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
        ensure!(
            Command::new("kill").args(["-9", pid.trim()]).status()?.success(),
            "there was no link to cut"
        );
        Ok(())
    }
}
