//! A user on a server with no desktop: real tmux behind a real sshd, and the bytes that reach their terminal.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use adapters::Pid;
use aggregator::State;
use anyhow::{Result, ensure};
use serde_json::json;

use super::Case;
use super::seated::Seated;
use super::sshd::Sshd;
use crate::agents::Action;
use crate::desktop::Desktop;
use crate::home::Home;
use crate::process::{Process, wait_until};
use crate::pty::Pty;
use crate::tmux::Tmux;

pub const CASES: &[Case] = &[
    ("terminal: each handoff is one notification through SSH, before and after a lost link", notifies),
    ("terminal: hostile text stays text, and the marks go with the monitor", stays_text),
    ("terminal: outside tmux, the session's own terminal is told", tells_a_plain_terminal),
    ("terminal: the picker shows the pane, and goes there from its popup", picks),
    ("terminal: the picker gives the terminal back however it ends", restores),
    ("terminal: a remote session opens through the connection that is there", opens_remotely),
];

const PREFIX: &str = "\x02";
const SHOWN: &str = ":d=0;";
const CLOSED: &str = ":p=close;";
/// What the user had before `yourturn tmux`.
const THEIR_STATUS: &str = "their-own";

fn notifies(program: &Path) -> Result<()> {
    let server = Server::start(program, "osc99")?;
    let (mut watched, mut other) = (server.agent("shop")?, server.agent("web")?);
    let mut link = server.attach()?;
    link.press(&format!("{PREFIX}1"))?;
    server.expect("#{window_name}", "shop")?;

    // The later handoff is announced, and the one under the user's eyes is not.
    watched.does(Action::AsksPermission)?;
    server.home.expect_state(&watched.agent, State::NeedsInput)?;
    other.says(Action::Completes, "All tests pass.")?;
    expect_notified(&mut link, &["finished · web"])?;
    ensure!(link.raw().contains("p=body;All tests pass."), "it does not say what the agent said");
    link.shows("the marks", |screen| {
        screen.contains("shop*?") && screen.contains("web ✓") && screen.contains("1 blocked")
    })?;
    thread::sleep(Duration::from_secs(2));
    expect_notified(&mut link, &["web"])?;
    link.press(&format!("{PREFIX}0"))?;
    expect_notified(&mut link, &["web", "shop"])?;

    watched.does(Action::IsAnswered)?;
    other.does(Action::Prompts)?;
    wait_until("both are closed", || Ok(link.raw().matches(CLOSED).count() == 2))?;
    server.expect_marks("working working")?;

    drop(link);
    let mut link = server.attach()?;
    other.does(Action::Completes)?;
    expect_notified(&mut link, &["web"])?;
    link.press(&format!("{PREFIX}a"))?;
    server.expect("#{window_name}", "web")?;
    server.expect_marks("working")?;
    expect_notified(&mut link, &["web"])
}

fn stays_text(program: &Path) -> Result<()> {
    let server = Server::start(program, "osc99")?;
    let mut hostile = server.agent("#(touch run)%H;")?;
    let mut link = server.attach()?;
    hostile.says(Action::Calls, "100%d #(touch run) \x1b\\\x1b]52;c;eA==\x07 done")?;
    hostile.does(Action::AsksPermission)?;
    expect_notified(&mut link, &["#(touch run)%H,"])?;
    link.shows("the label as it is", |screen| screen.contains("1 blocked (#(touch run)%H;)"))?;
    let raw = link.raw();
    ensure!(raw.contains("100%d #(touch run)") && !raw.contains("\x1b]52"), "{raw:?}");

    let configuration =
        || server.tmux.run(&["show-options", "-g", ";", "show-options", "-gw", ";", "list-keys"]);
    let before = configuration()?;
    server.tmux.run(&["source-file", ".tmux.conf"])?;
    ensure!(configuration()? == before, "setting up again changed something");

    server.home.run(&["quit"])?;
    server.expect_marks("")?;
    link.shows("the user's own status alone", |screen| {
        screen.contains(THEIR_STATUS) && !screen.contains("blocked")
    })?;
    wait_until("the notification is closed", || Ok(link.raw().contains(CLOSED)))?;
    ensure!(!server.home.path("run").exists(), "tmux ran a session's text");
    Ok(())
}

fn tells_a_plain_terminal(program: &Path) -> Result<()> {
    let server = Server::start(program, "auto")?;
    let mut link = server.log_in("echo $$ > ~/pid; echo ready; exec cat")?;
    link.shows("a shell", |screen| screen.contains("ready"))?;
    let pid = Pid(fs::read_to_string(server.home.path("pid"))?.trim().parse()?);
    server.seat(pid, "shop")?.says(Action::Completes, "Done.")?;
    let expected = "\x1b]777;notify;Claude finished · shop;Done.\x1b\\\x07";
    wait_until("the terminal is told", || Ok(link.raw().ends_with(expected)))
}

fn picks(program: &Path) -> Result<()> {
    let server = Server::start(program, "off")?;
    let (mut first, mut second) = (server.agent("shop")?, server.agent("web")?);
    server.tmux.run(&["send-keys", "-t", ":web", "only in the pane"])?;
    let mut link = server.attach()?;
    link.press(&format!("{PREFIX}A"))?;
    link.shows("the rows", |screen| screen.contains("working  web"))?;
    first.does(Action::AsksPermission)?;
    second.does(Action::Completes)?;
    link.shows("the handoffs", |screen| {
        screen.contains("permission  shop") && screen.contains("finished    web")
    })?;
    link.press("shop\x18")?;
    link.shows("that it is muted", |screen| screen.contains("(muted)"))?;
    link.press("\x15finished")?;
    link.shows("the preview", |screen| screen.contains("1 of 2") && screen.contains("only in the pane"))?;
    link.press("\r")?;
    server.expect("#{window_name}", "web")?;
    link.shows("no popup", |screen| !screen.contains("1 of 2"))?;
    server.expect_marks("")?;
    let pane = server.tmux.run(&["capture-pane", "-p", "-t", ":web"])?;
    ensure!(pane == "only in the pane", "something was typed into the agent: {pane}");
    Ok(())
}

fn restores(program: &Path) -> Result<()> {
    let home = Home::new(program)?;
    let refusal = home.refusal(&["pick"])?;
    ensure!(refusal.contains("yourturn status"), "{refusal}");
    for end in [None, Some("TERM"), Some("HUP")] {
        let script = r#"before=$(stty -g); sh -c 'echo $$ > pid; exec "$0" pick' "$0"; [ "$before" = "$(stty -g)" ]; echo restored"#;
        let mut terminal = Pty::start(home.script(script), 60, 20)?;
        terminal.shows("the picker", |screen| screen.contains("No sessions"))?;
        match end {
            Some(signal) => drop(home.sh(&format!("kill -{signal} $(cat pid)"))?),
            None => terminal.press("\x1b")?,
        }
        terminal.shows("the shell's screen", |screen| screen.trim() == "restored")?;
        ensure!(terminal.raw().contains("\x1b[?1000l"), "the mouse is still reported");
    }
    Ok(())
}

fn opens_remotely(program: &Path) -> Result<()> {
    let (server, desktop) = (Server::start(program, "off")?, Desktop::bare()?);
    let (here, ssh) = (Home::on(&desktop, program)?, ["ssh", "-F", &server.sshd.client_settings(), "box"]);
    let runtime = format!("XDG_RUNTIME_DIR={}", server.home.scratch.path().display());
    let command = json!([&ssh[..], &[&runtime, &program.to_string_lossy(), "watch", "--json"]].concat());
    let attach = json!(["touch", here.path("attached")]);
    here.configure(&format!("remote = [{{ name = 'box', command = {command}, attach = {attach} }}]"))?;
    let (_monitor, mut agent) = (here.start()?, server.agent("shop")?);
    agent.does(Action::Completes)?;
    here.expect_waiting(&["shop"])?;

    let socket = &server.tmux.socket;
    let login = desktop.spawn(
        &[&["xterm", "-T", "login", "-e"], &ssh[..], &["-t", "tmux", "-S", socket, "attach"]].concat(),
    )?;
    server.expect("#{window_index}", "0")?;
    let window = desktop.focus()?;
    let _other = desktop.spawn(&["xterm", "-e", "cat"])?;
    wait_until("another window has the focus", || Ok(desktop.focus().is_ok_and(|it| it != window)))?;
    let report = here.run(&["open", "shop"])?;
    server.expect("#{window_name}", "shop")?;
    ensure!(desktop.focus()? == window && !here.path("attached").exists(), "{report}");
    server.home.expect_waiting(&[])?;

    drop(login);
    server.expect("#{window_name}", "")?;
    here.run(&["open", "shop"])?;
    wait_until("it attaches", || Ok(here.path("attached").exists()))
}

/// Waits until the notifications so far have these ends to their titles.
fn expect_notified(link: &mut Pty, ends: &[&str]) -> Result<()> {
    wait_until(&format!("{ends:?} are announced"), || Ok(link.raw().matches(SHOWN).count() >= ends.len()))?;
    let raw = link.raw();
    let titles: Vec<_> = raw.split(SHOWN).skip(1).filter_map(|rest| rest.split('\x1b').next()).collect();
    let is_expected =
        titles.len() == ends.len() && titles.iter().zip(ends).all(|(title, end)| title.ends_with(end));
    ensure!(is_expected, "expected {ends:?}, but the terminal got {titles:?}");
    Ok(())
}

/// A machine whose whole set-up is the one line in `.tmux.conf`.
struct Server {
    tmux: Tmux,
    home: Home,
    sshd: Sshd,
    _listener: Process,
}

impl Server {
    fn start(program: &Path, notify: &str) -> Result<Server> {
        let mut home = Home::new(program)?;
        home.configure(&format!("terminal.notify = '{notify}'"))?;
        home.variables.insert("LANG".into(), "C.UTF-8".into());
        let settings =
            format!("set -g status-right {THEIR_STATUS}\nrun-shell '{} tmux'\n", program.display());
        let (sshd, tmux) = (Sshd::prepare(&home)?, Tmux::new(&home, "tmux.socket", &settings)?);
        let server = Server { _listener: sshd.serve()?, tmux, home, sshd };
        server.tmux.pane(&["new-session", "-d"], "cat")?;
        wait_until("the monitor runs", || server.home.has_monitor())?;
        Ok(server)
    }

    /// One that is at work, in a window of its own.
    fn agent(&self, project: &str) -> Result<Seated> {
        let name = project.replace(|c: char| !c.is_alphabetic(), "");
        let (_, pid) = self.tmux.pane(&["new-window", "-d", "-n", &name], "exec cat")?;
        self.seat(pid, project)
    }

    fn seat(&self, pid: Pid, project: &str) -> Result<Seated> {
        let mut seated = Seated::new(self.home.path(""), pid, project)?;
        seated.does(Action::Prompts)?;
        self.home.expect_state(&seated.agent, State::Working)?;
        Ok(seated)
    }

    fn log_in(&self, command: &str) -> Result<Pty> {
        let mut ssh = Command::new("ssh");
        ssh.args(["-t", "-F", &self.sshd.client_settings(), "box", command]).env("TERM", "xterm-256color");
        Pty::start(ssh, 150, 30)
    }

    fn attach(&self) -> Result<Pty> {
        let mut link = self.log_in(&format!("tmux -u -S {} attach", self.tmux.socket))?;
        link.shows("tmux", |screen| screen.contains(THEIR_STATUS))?;
        Ok(link)
    }

    /// Waits until this format has this value for the client.
    fn expect(&self, format: &str, value: &str) -> Result<()> {
        wait_until(&format!("{format} is {value}"), || Ok(self.tmux.clients(format)? == value))
    }

    fn expect_marks(&self, marks: &str) -> Result<()> {
        self.expect("#{W:#{?@yourturn, #{@yourturn},}}", marks)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.home.run(&["quit"]).ok();
    }
}
