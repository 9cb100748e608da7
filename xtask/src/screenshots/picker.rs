//! The picker in a tmux popup, over made-up sessions that each have a real pane.

use std::fs;
use std::path::Path;
use std::thread;

use anyhow::Result;

use super::{SETTLE, save};
use crate::agents::Action::{self, AsksPermission, Calls, Completes, Prompts};
use crate::desktop::Desktop;
use crate::e2e::Seated;
use crate::home::Home;
use crate::process::wait_until;
use crate::tmux::Tmux;

const MIGRATE: &str = "./migrate.sh --env staging --drop-old-refunds";
const SESSIONS: [(&str, &[(Action, &str)]); 6] = [
    ("shop-api", &[(Prompts, "Move refunds to the new ledger"), (Calls, MIGRATE), (AsksPermission, "")]),
    (
        "infra",
        &[
            (Prompts, "Raise the autoscaler's limit"),
            (Calls, "terraform apply -target=module.hpa"),
            (AsksPermission, ""),
        ],
    ),
    (
        "auth",
        &[
            (Prompts, "Fix the token tests"),
            (Completes, "3 tests still fail. Regenerate the key, or skip them?"),
        ],
    ),
    ("docs", &[(Prompts, "Write the release notes"), (Completes, "The notes for 2.4 are in CHANGELOG.md.")]),
    ("web-app", &[(Prompts, "Add dark mode"), (Calls, "npm test")]),
    ("search", &[(Prompts, "Profile the embedding job"), (Calls, "cargo bench --bench batching")]),
];
/// What each pane shows. Only the first session's is seen.
const PANE: &str = "I have written the migration. It moves 14,202 refunds, then drops the old table.

  Bash command
    ./migrate.sh --env staging --drop-old-refunds

  Do you want to proceed?
  > 1. Yes
    2. No, and say what to do differently";

/// The wide dark picture is the manual's, and the others go to `review`.
pub fn take(program: &Path, docs: &Path, review: &Path) -> Result<()> {
    let desktop = Desktop::bare_of_size("2400x1200")?;
    desktop.run(&["xdotool", "mousemove", "2399", "1199"])?;
    // The monitor is kept from the desktop, or it would open windows of its own there.
    let home = Home::new(program)?;
    home.configure("alerts.kinds = []")?;
    fs::write(home.path("pane"), PANE)?;
    let _monitor = home.start()?;
    let tmux = Tmux::new(&home, "tmux", "set -g status-right '%H:%M'")?;
    tmux.pane(&["new-session", "-d", "-s", "work", "-n", "shell"], "cat")?;
    tmux.run(&["run-shell", &format!("{} tmux", program.display())])?;
    for (project, actions) in SESSIONS {
        let (_, pid) = tmux.pane(&["new-window", "-d", "-n", project], "exec cat ~/pane -")?;
        let mut seated = Seated::new(home.path(""), pid, project)?;
        actions.iter().try_for_each(|&(action, text)| seated.says(action, text))?;
        thread::sleep(SETTLE);
    }
    for (theme, paper, ink) in [("dark", "#1c1c1c", "#e4e4e4"), ("light", "white", "#1c1c1c")] {
        for columns in [104, 60] {
            let (name, size) = (format!("picker-{columns}-{theme}.png"), format!("{columns}x25"));
            let looks =
                ["-fa", "DejaVu Sans Mono", "-fs", "18", "-bg", paper, "-fg", ink, "-geometry", &size];
            let client = ["-e", "tmux", "-u", "-S", &tmux.socket, "attach"];
            let _xterm = desktop.spawn(&[&["xterm"], &looks[..], &client].concat())?;
            wait_until("tmux has a client", || Ok(tmux.clients("#{client_width}")? == columns.to_string()))?;
            thread::sleep(SETTLE);
            desktop.run(&["xdotool", "key", "ctrl+b", "A"])?;
            thread::sleep(3 * SETTLE);
            let file =
                if (theme, columns) == ("dark", 104) { docs.join("picker.png") } else { review.join(name) };
            save(&desktop, &["import", "-window", &desktop.focus()?], &file)?;
        }
    }
    Ok(())
}
