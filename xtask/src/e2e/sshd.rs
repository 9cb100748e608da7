//! A real sshd on loopback, with throw-away keys.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::home::Home;
use crate::process::{Process, output, wait_until};

pub struct Sshd {
    pub folder: TempDir,
    port: u16,
}

impl Sshd {
    /// Whoever logs in has the home `there`.
    pub fn prepare(there: &Home) -> Result<Sshd> {
        let folder = tempfile::tempdir()?;
        let (path, port) = (folder.path(), TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
        for key in ["host", "user"] {
            let mut keygen = Command::new("ssh-keygen");
            output(keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(path.join(key)))?;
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
        for (file, text) in [("sshd_config", server), ("ssh_config", client), ("known_hosts", known_hosts)] {
            fs::write(path.join(file), text)?;
        }
        Ok(Sshd { folder, port })
    }

    /// The file for `ssh -F`, with which any name leads to this server.
    #[cfg(target_os = "linux")]
    pub fn client_settings(&self) -> String {
        self.folder.path().join("ssh_config").display().to_string()
    }

    pub fn serve(&self) -> Result<Process> {
        // Only root's sshd needs it, and only root can make it.
        let _ = fs::create_dir("/run/sshd");
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-f"]).arg(self.folder.path().join("sshd_config"));
        let process = Process::spawn(&mut sshd)?;
        wait_until("sshd listens", || Ok(TcpStream::connect(("127.0.0.1", self.port)).is_ok()))?;
        Ok(process)
    }
}
