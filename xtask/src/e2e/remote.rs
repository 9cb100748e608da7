//! `[[remote]]` through a real sshd on loopback, with throw-away keys.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use aggregator::State;
use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Case;
use crate::agents::Action;
use crate::home::Home;
use crate::process::{Process, wait_until};

pub const CASES: &[Case] = &[("remote: each handoff alerts once, whatever the link does", alerts_once)];

const NEEDS: &str = "this needs the Debian packages openssh-server and openssh-client, and /run/sshd";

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

/// The keys and settings that join two homes.
struct Link {
    folder: TempDir,
    port: u16,
}

impl Link {
    fn prepare(program: &Path, here: &Home, there: &Home) -> Result<Link> {
        let folder = tempfile::tempdir()?;
        let (path, port) = (folder.path(), TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
        for key in ["host", "user"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(path.join(key));
            ensure!(keygen.status().context(NEEDS)?.success(), "ssh-keygen failed");
        }
        let (at, there) = (path.display(), there.path("").display().to_string());
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host\nAuthorizedKeysFile {at}/user.pub\n\
             AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\n\
             DisableForwarding yes\nSetEnv HOME={there}\n"
        );
        let client = format!(
            "HostName 127.0.0.1\nPort {port}\nIdentityFile {at}/user\nIdentitiesOnly yes\nBatchMode yes\n\
             UserKnownHostsFile {at}/known_hosts\n"
        );
        let known_hosts = format!("[127.0.0.1]:{port} {}", fs::read_to_string(path.join("host.pub"))?);
        let settings = format!(
            r#"[[remote]]
            name = "box"
            command = "echo $$ > {at}/ssh.pid; exec ssh -F {at}/ssh_config box {} watch --json"
            attach = ["ssh", "-F", "{at}/ssh_config", "box", "touch", "{there}{{id}}"]"#,
            program.display()
        );
        for (file, text) in [("sshd_config", server), ("ssh_config", client), ("known_hosts", known_hosts)] {
            fs::write(path.join(file), text)?;
        }
        here.configure(&settings)?;
        Ok(Link { folder, port })
    }

    fn serve(&self) -> Result<Process> {
        // Only root's sshd needs it, and only root can make it.
        let _ = fs::create_dir("/run/sshd");
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-f"]).arg(self.folder.path().join("sshd_config"));
        let process = Process::spawn(&mut sshd).context(NEEDS)?;
        wait_until("sshd listens", || Ok(TcpStream::connect(("127.0.0.1", self.port)).is_ok()))?;
        Ok(process)
    }

    /// Ends the monitor's `ssh` with no goodbye.
    fn cut(&self) -> Result<()> {
        let pid = fs::read_to_string(self.folder.path().join("ssh.pid"))?;
        ensure!(
            Command::new("kill").args(["-9", pid.trim()]).status()?.success(),
            "there was no link to cut"
        );
        Ok(())
    }
}
