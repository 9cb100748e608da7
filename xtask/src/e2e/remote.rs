//! `[[remote]]` through a real sshd on loopback, with throw-away keys.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::json;
use tempfile::TempDir;
use yourturn::folders::{self, Folders};

use super::Case;
use super::stream::Stream;
use crate::agents::{Action, Agent, RealStage, Traits};
use crate::desktop::{Process, wait_until};

pub const CASES: &[Case] = &[("remote: each handoff alerts once, whatever the link does", alerts_once)];

const NEEDS: &str = "this needs the Debian packages openssh-server and openssh-client, and /run/sshd";

fn alerts_once(program: &Path) -> Result<()> {
    let link = Link::prepare(program)?;
    let mut stage = RealStage::new(&link.folder.path().join("there"));
    let mut sshd = link.serve()?;
    let stream = Stream::start(link.yourturn(program), link.folder.path())?;
    let expect_link = |connected: bool| {
        let expected = json!([{ "host": "box", "connected": connected }]);
        stream.expect_snapshot(&format!("the remotes are {expected}"), |it| it["remotes"] == expected)
    };
    expect_link(true)?;

    let mut start = |provider: &str| -> Result<Agent> {
        let provider = provider.parse().map_err(anyhow::Error::msg)?;
        let mut agent = Agent::new(provider, "shop", Traits::default(), Timestamp::now());
        agent.does(&mut stage, Action::Prompts, "Fix the login form")?;
        stream.expect_state(&agent.id, "working")?;
        Ok(agent)
    };
    let (mut first, mut second) = (start("claude")?, start("codex")?);
    let expected = [&first, &first, &second, &second].map(|agent| agent.id.clone());

    first.does(&mut stage, Action::Completes, "Done")?;
    stream.expect_alerts(&expected[..1])?;
    let alert = &stream.events("alert")?[0];
    ensure!(alert["host"] == "box", "the alert does not name the host: {alert}");
    first.does(&mut stage, Action::Prompts, "Now test it")?;
    wait_until("the reply retracts the alert", || Ok(!stream.events("retract")?.is_empty()))?;
    let retraction = &stream.events("retract")?[0];
    ensure!(retraction["key"] == alert["key"] && retraction["why"] == "answered", "{retraction}");

    // One handoff stands across the cut, and another arises during it.
    first.does(&mut stage, Action::Completes, "Done")?;
    stream.expect_alerts(&expected[..2])?;
    sshd.terminate()?;
    link.cut()?;
    expect_link(false)?;
    second.does(&mut stage, Action::Completes, "Done")?;
    let _sshd = link.serve()?;
    expect_link(true)?;
    stream.expect_alerts(&expected[..3])?;

    // A repeat after this second cut would come before the last alert.
    link.cut()?;
    expect_link(false)?;
    expect_link(true)?;
    second.does(&mut stage, Action::Prompts, "Now test it")?;
    stream.expect_state(&second.id, "working")?;
    second.does(&mut stage, Action::Completes, "Done")?;
    stream.expect_alerts(&expected)?;

    ensure!(link.yourturn(program).args(["open", &first.id]).output()?.status.success(), "open failed");
    let attached = link.folder.path().join("there").join(&first.id);
    wait_until("the attach command runs on the remote", || Ok(attached.exists()))
}

/// Two homes, `here` and `there`, and the keys and settings that join them.
struct Link {
    folder: TempDir,
    port: u16,
}

impl Link {
    fn prepare(program: &Path) -> Result<Link> {
        let folder = tempfile::tempdir()?;
        let (path, port) = (folder.path(), TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
        for key in ["host", "user"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(path.join(key));
            ensure!(keygen.status().context(NEEDS)?.success(), "ssh-keygen failed");
        }
        let at = path.display();
        let server = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host\nAuthorizedKeysFile {at}/user.pub\n\
             AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\n\
             DisableForwarding yes\nSetEnv HOME={at}/there\n"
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
            attach = ["ssh", "-F", "{at}/ssh_config", "box", "touch", "{at}/there/{{id}}"]"#,
            program.display()
        );
        for (file, text) in [
            (path.join("sshd_config"), server),
            (path.join("ssh_config"), client),
            (path.join("known_hosts"), known_hosts),
            (Folders::under(&path.join("here")).settings_file(), settings),
        ] {
            folders::write_atomically(&file, text.as_bytes())?;
        }
        fs::create_dir(path.join("there"))?;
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

    fn yourturn(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.folder.path().join("here"));
        command.stdin(Stdio::null());
        command
    }
}
