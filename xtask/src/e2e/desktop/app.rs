//! A resident `yourturn` on a private desktop, and what a person there could see of it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use aggregator::Snapshot;
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use yourturn::folders::{self, Folders};

use crate::agents::{Action, Agent, RealStage, Traits};
use crate::desktop::{Desktop, Process, wait_until};

pub struct App<'a> {
    pub process: Process,
    desktop: &'a Desktop,
    program: PathBuf,
    stage: RealStage,
}

impl<'a> App<'a> {
    pub fn start(program: &Path, desktop: &'a Desktop, settings: &str) -> Result<App<'a>> {
        App::start_with(desktop.command(program), desktop, settings)
    }

    /// Returns once it has made its first scan, so that later handoffs alert.
    pub fn start_with(mut command: Command, desktop: &'a Desktop, settings: &str) -> Result<App<'a>> {
        folders::write_atomically(&Folders::under(&desktop.home()).settings_file(), settings.as_bytes())?;
        let process = Process::spawn(command.stderr(File::create(desktop.home().join("stderr"))?))?;
        let app = App {
            process,
            desktop,
            stage: RealStage::new(&desktop.home()),
            program: command.get_program().into(),
        };
        wait_until("the monitor runs", || {
            let report = String::from_utf8(desktop.command(&app.program).arg("doctor").output()?.stdout)?;
            Ok(report.lines().any(|line| line.split_whitespace().eq(["ok", "monitor", "running"])))
        })?;
        app.snapshot()?;
        Ok(app)
    }

    /// A new session in the middle of a turn.
    pub fn working(&mut self, provider: &str, project: &str, prompt: &str) -> Result<Agent> {
        let provider = provider.parse().map_err(anyhow::Error::msg)?;
        let mut agent = Agent::new(provider, project, Traits::default(), Timestamp::now());
        agent.does(&mut self.stage, Action::Prompts, prompt)?;
        let is_listed =
            || Ok(self.snapshot()?.sessions.iter().any(|session| session.id.as_str() == agent.id));
        wait_until("the session is listed", is_listed)?;
        Ok(agent)
    }

    /// A new session that has just finished a turn.
    pub fn finished(&mut self, provider: &str, project: &str) -> Result<Agent> {
        let mut agent = self.working(provider, project, "Fix the login form")?;
        self.play(&mut agent, Action::Completes)?;
        Ok(agent)
    }

    pub fn play(&mut self, agent: &mut Agent, action: Action) -> Result<()> {
        agent.does(&mut self.stage, action, "Go on")
    }

    /// Waits until the sessions of exactly these projects wait for the user, in this order.
    pub fn expect_waiting(&self, projects: &[&str]) -> Result<()> {
        wait_until(&format!("{projects:?} are waiting"), || {
            let snapshot = self.snapshot()?;
            Ok(snapshot
                .waiting()
                .filter_map(|session| session.project.as_deref())
                .eq(projects.iter().copied()))
        })
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.desktop.run(&[&[&*self.program.to_string_lossy()], arguments].concat())
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(serde_json::from_str(&self.run(&["status", "--json"])?)?)
    }

    pub fn stderr(&self) -> Result<String> {
        Ok(fs::read_to_string(self.desktop.home().join("stderr"))?)
    }

    pub fn is_in_tray(&self) -> bool {
        let watcher = "org.kde.StatusNotifierWatcher";
        let items =
            self.property(watcher, "/StatusNotifierWatcher", watcher, "RegisteredStatusNotifierItems");
        items.is_ok_and(|items| items.contains(&self.bus_name()))
    }

    /// A property of the icon, such as `IconPixmap` or `ToolTip`, as `dbus-send` prints it.
    pub fn icon(&self, name: &str) -> Result<String> {
        self.property(&self.bus_name(), "/StatusNotifierItem", "org.kde.StatusNotifierItem", name)
    }

    /// The menu as the panel is given it: each entry's id and label.
    pub fn menu(&self) -> Result<Vec<(String, String)>> {
        let layout = self.call_menu("GetLayout", &["int32:0", "int32:-1", "array:string:label"])?;
        let entry = |text: &str| {
            let (_, label) = text.split_once("variant")?.1.split_once('"')?;
            let id = text.split_whitespace().next()?;
            text.contains("\"label\"")
                .then_some((id.to_owned(), label.lines().next()?.strip_suffix('"')?.to_owned()))
        };
        Ok(layout.split(" int32 ").filter_map(entry).collect())
    }

    /// Picks the first entry whose label contains `text`, as the panel does on a click.
    pub fn choose(&self, text: &str) -> Result<()> {
        super::aim();
        let entry = self.menu()?.into_iter().find(|(_, label)| label.contains(text));
        let id = format!("int32:{}", entry.with_context(|| format!("the menu has no `{text}`"))?.0);
        self.call_menu("Event", &[&id, "string:clicked", "variant:int32:0", "uint32:0"]).map(drop)
    }

    pub fn ensure_running(&mut self) -> Result<()> {
        ensure!(self.process.exit_status()?.is_none(), "it has exited: {}", self.stderr()?);
        Ok(())
    }

    fn call_menu(&self, method: &str, arguments: &[&str]) -> Result<String> {
        self.desktop.call(
            &self.bus_name(),
            "/MenuBar",
            &format!("com.canonical.dbusmenu.{method}"),
            arguments,
        )
    }

    fn property(&self, service: &str, path: &str, interface: &str, name: &str) -> Result<String> {
        let arguments = [format!("string:{interface}"), format!("string:{name}")];
        let method = "org.freedesktop.DBus.Properties.Get";
        let reply = self.desktop.call(service, path, method, &[&arguments[0], &arguments[1]])?;
        Ok(reply.split_once('\n').context("an empty reply")?.1.to_owned())
    }

    fn bus_name(&self) -> String {
        format!("org.kde.StatusNotifierItem-{}-1", self.process.id())
    }
}
