//! `yourturn open` and alert rule 8, with real tmux and real terminals on X11.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use adapters::Pid;
use aggregator::State;
use anyhow::{Context, Result, ensure};

use super::Case;
use super::seated::Seated;
use crate::agents::{Action, Agent};
use crate::desktop::Desktop;
use crate::home::Home;
use crate::process::{Process, wait_until};
use crate::tmux::Tmux;

pub const CASES: &[Case] = &[
    ("jump: the right one of three tmux panes in one folder", picks_the_pane),
    ("jump: the right one of two terminals", raises_the_terminal),
    ("jump: a detached tmux session opens in a new terminal", attaches),
    ("jump: an ended session resumes in its folder, a live one never", resumes),
    ("jump: where it cannot go, the handoff stays unacknowledged", stays),
    ("jump: an alert waits only while the user is in that very pane", holds_the_alert),
];

/// What a pane runs in place of an agent. It ends with its terminal.
const IDLE: &str = "cat";

fn picks_the_pane(program: &Path) -> Result<()> {
    let scene = Scene::start(program, "")?;
    let panes = [
        scene.pane(&["new-session", "-d", "-s", "one"])?,
        scene.pane(&["new-window", "-d", "-t", "one:"])?,
        scene.pane(&["new-session", "-d", "-s", "two"])?,
    ];
    let agents: Vec<_> = panes.iter().map(|(_, pid)| scene.finished(*pid)).collect::<Result<_>>()?;
    for (pane, _) in &panes {
        scene.pane(&["split-window", "-t", pane])?;
    }
    let (client, other) = (scene.tmux_client("one")?, scene.terminal(&[IDLE])?);

    let before = scene.current_pane()?;
    let plan = scene.home.run(&["open", "--dry-run", &agents[2].id])?;
    ensure!(plan.starts_with("Would go to tmux pane two:0.0, in xterm"), "{plan}");
    ensure!(scene.current_pane()? == before && scene.desktop.focus()? == other.window, "a dry run moved");

    for index in [1, 2, 0] {
        scene.focus(&other)?;
        let report = scene.home.run(&["open", &agents[index].id])?;
        ensure!(scene.current_pane()? == panes[index].0, "the wrong pane: {report}");
        ensure!(scene.desktop.focus()? == client.window, "the wrong window: {report}");
    }
    Ok(())
}

fn raises_the_terminal(program: &Path) -> Result<()> {
    let scene = Scene::start(program, "")?;
    let terminals = [scene.terminal(&[IDLE])?, scene.terminal(&[IDLE])?];
    let agents = [scene.finished(terminals[0].inside)?, scene.finished(terminals[1].inside)?];
    scene.desktop.run(&["xdotool", "set_desktop_for_window", &terminals[0].window, "1"])?;
    scene.desktop.run(&["xdotool", "windowminimize", "--sync", &terminals[1].window])?;
    for index in [0, 1, 0] {
        let report = scene.home.run(&["open", &agents[index].id])?;
        ensure!(scene.desktop.focus()? == terminals[index].window, "the wrong window: {report}");
    }
    Ok(())
}

fn attaches(program: &Path) -> Result<()> {
    let scene = Scene::start(program, "[commands]\nterminal = ['xterm', '-e']")?;
    let (pane, pid) = scene.pane(&["new-session", "-d"])?;
    scene.pane(&["split-window"])?;
    scene.pane(&["new-window"])?;
    scene.home.run(&["open", &scene.finished(pid)?.id])?;
    wait_until("a client shows the pane", || Ok(scene.current_pane()? == pane))
}

fn resumes(program: &Path) -> Result<()> {
    // This terminal notes the words that it is given, instead of starting an agent.
    let settings = r#"[commands]
        terminal = ["sh", "-c", "printf '%s\\n' \"$@\" >> ~/started", "terminal"]"#;
    let scene = Scene::start(program, settings)?;
    let (home, terminal) = (scene.desktop.home(), scene.terminal(&[IDLE])?);
    let folder = home.join("it's a $(folder)");
    fs::create_dir(&folder)?;
    let mut agent = scene.finished(terminal.inside)?;
    agent.move_to(&home, &folder)?;

    scene.home.run(&["open", &agent.id])?;
    ensure!(!home.join("started").exists(), "a live session was resumed");
    fs::remove_file(home.join(format!(".claude/sessions/{}.json", terminal.inside)))?;
    drop(terminal);
    scene.home.run(&["open", &agent.id])?;
    let expected = format!("{}\nclaude\n--resume\n{}\n", folder.display(), agent.id);
    wait_until("the terminal is started", || {
        Ok(fs::read_to_string(home.join("started")).is_ok_and(|words| words.ends_with(&expected)))
    })
}

fn stays(program: &Path) -> Result<()> {
    let scene = Scene::start(program, "")?;
    let (terminal, mut home) = (scene.terminal(&[IDLE])?, Home::new(program)?);
    // This home's agent is in no terminal, and its commands see no display.
    let _monitor = home.start()?;
    home.finished("claude", "shop")?;
    home.expect_waiting(&["shop"])?;
    let refusal = home.refusal(&["open"])?;
    ensure!(refusal.contains("Changed nothing"), "{refusal}");
    ensure!(home.snapshot()?.waiting().count() == 1, "it was acknowledged");

    scene.finished(terminal.inside)?;
    scene.home.run(&["open"])?;
    scene.home.expect_waiting(&[])
}

fn holds_the_alert(program: &Path) -> Result<()> {
    let (scene, home) = (Scene::start(program, "")?, Home::new(program)?);
    home.configure("[alerts]\nhold_while_present = '1h'")?;
    let (_, beside) = scene.pane(&["new-session", "-d", "-s", "one"])?;
    let (pane, watched) = scene.pane(&["split-window"])?;
    let (other, client) = (scene.terminal(&[IDLE])?, scene.tmux_client("one")?);
    let (mut watched, mut beside) =
        (Seated::new(home.path(""), watched, "shop")?, Seated::new(home.path(""), beside, "shop")?);
    let mut monitor = home.start()?;

    let to_another_terminal = || scene.focus(&other);
    let to_another_tmux_window = || scene.pane(&["new-window"]).map(drop);
    for look_away in [&to_another_terminal as &dyn Fn() -> Result<()>, &to_another_tmux_window] {
        scene.focus(&client)?;
        ensure!(scene.current_pane()? == pane, "the user is not in the pane");
        // The monitor keeps its last answer about the user for a moment.
        thread::sleep(Duration::from_millis(600));
        for seated in [&mut watched, &mut beside] {
            for (action, state) in [(Action::Prompts, State::Working), (Action::Completes, State::YourTurn)] {
                seated.does(action)?;
                home.expect_state(&seated.agent, state)?;
            }
        }
        // The later handoff beside it alerts first, and the hold outlasts a few more looks.
        monitor.stream.expect(&beside.agent, &["alerts your_turn"])?;
        thread::sleep(Duration::from_secs(2));
        monitor.stream.expect(&watched.agent, &[])?;
        look_away()?;
        monitor.stream.expect(&watched.agent, &["alerts your_turn"])?;
        for seated in [&mut watched, &mut beside] {
            seated.does(Action::Prompts)?;
            monitor.stream.expect(&seated.agent, &["retracts answered"])?;
            seated.does(Action::IsInterrupted)?;
        }
    }
    Ok(())
}

/// A desktop with a tmux server of its own.
struct Scene {
    tmux: Tmux,
    home: Home,
    desktop: Desktop,
}

struct Terminal {
    window: String,
    /// The process that runs in it.
    inside: Pid,
    _process: Process,
}

impl Scene {
    fn start(program: &Path, settings: &str) -> Result<Scene> {
        let desktop = Desktop::bare()?;
        let home = Home::on(&desktop, program)?;
        home.configure(settings)?;
        Ok(Scene { tmux: Tmux::new(&home, "tmux, the socket", "")?, home, desktop })
    }

    fn pane(&self, command: &[&str]) -> Result<(String, Pid)> {
        self.tmux.pane(command, IDLE)
    }

    /// The pane that each client is in.
    fn current_pane(&self) -> Result<String> {
        self.tmux.clients("#{pane_id}")
    }

    fn tmux_client(&self, session: &str) -> Result<Terminal> {
        let terminal = self.terminal(&["tmux", "-S", &self.tmux.socket, "attach", "-t", session])?;
        wait_until("tmux has a client", || Ok(!self.current_pane()?.is_empty()))?;
        Ok(terminal)
    }

    fn terminal(&self, command: &[&str]) -> Result<Terminal> {
        let note = self.desktop.home().join("terminal");
        fs::write(&note, "")?;
        let script = r#"echo $WINDOWID $$ > ~/terminal; exec "$@""#;
        let words = [&["xterm", "-fa", "Monospace", "-e", "sh", "-c", script, "sh"], command].concat();
        let process = self.desktop.spawn(&words)?;
        wait_until("xterm starts", || Ok(fs::read_to_string(&note)?.ends_with('\n')))?;
        let note = fs::read_to_string(&note)?;
        let (window, pid) = note.trim().split_once(' ').context("xterm named no window")?;
        let terminal = Terminal { window: window.to_owned(), inside: Pid(pid.parse()?), _process: process };
        self.focus(&terminal)?;
        Ok(terminal)
    }

    fn focus(&self, terminal: &Terminal) -> Result<()> {
        wait_until("a terminal has the focus", || {
            self.desktop.run(&["xdotool", "windowactivate", &terminal.window])?;
            Ok(self.desktop.focus().is_ok_and(|window| window == terminal.window))
        })
    }

    /// A session of this process that has finished a turn. All are in one folder and have one title.
    fn finished(&self, pid: Pid) -> Result<Agent> {
        let mut seated = Seated::new(self.desktop.home(), pid, "shop")?;
        seated.does(Action::Prompts)?;
        seated.does(Action::Completes)?;
        Ok(seated.agent)
    }
}
