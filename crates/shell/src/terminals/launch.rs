//! Runs a command in a terminal of its own.

use super::Search;
use super::machine::{Call, Facts, Os, Step};
use super::tmux::Server;

pub struct Job {
    /// Completes "in …".
    pub terminal: String,
    pub step: Step,
}

pub const NO_TERMINAL: &str = "no terminal was found (set `terminal` under [commands])";

/// Each runs the arguments that are added to it. The first two stand for the user's own choice.
const TERMINALS: &[&[&str]] = &[
    &["xdg-terminal-exec"],
    &["x-terminal-emulator", "-e"],
    &["ghostty", "-e"],
    &["kitty", "--"],
    &["wezterm", "start", "--"],
    &["alacritty", "-e"],
    &["foot", "--"],
    &["ptyxis", "--"],
    &["gnome-terminal", "--"],
    &["konsole", "-e"],
    &["xfce4-terminal", "-x"],
    &["xterm", "-e"],
];

/// Terminal.app takes only a line for a shell, so AppleScript quotes each argument.
const TERMINAL_APP: &str = r#"on run argv
set typed to "exec"
repeat with part in argv
    set typed to typed & " " & quoted form of (part as text)
end repeat
tell application id "com.apple.Terminal"
    do script typed
    activate
end tell
end run"#;

pub fn in_terminal(command: Call, search: &Search) -> Option<Job> {
    let facts = search.facts;
    if let Some(tmux) = Server::around_us(facts).filter(|_| !facts.has_desktop()) {
        let words = [vec!["new-window".to_owned(), "--".to_owned()], self_contained(command, facts)].concat();
        return Some(Job { terminal: "a new tmux window".to_owned(), step: Step::Run(tmux.call(&[words])) });
    }
    if !facts.has_desktop() && facts.has_terminal() {
        return Some(Job { terminal: "this terminal".to_owned(), step: Step::TakeOver(command) });
    }
    let chosen = Call::from_words(search.terminal);
    let name = chosen.as_ref().map(|terminal| format!("a new {} window", terminal.program));
    let call = match (facts.os(), chosen) {
        (Os::Windows, chosen) => {
            // `cmd` finds npm's `.cmd` launchers, and must not prefer one in the project's folder.
            let start = chosen.map_or(Call::new("cmd", &["/C", "start"]), |own| own.with(&["cmd", "/C"]));
            let start = start.with(&[&command.program]).with(&command.arguments);
            Call { variables: command.variables, folder: command.folder, ..start }
                .passing("NoDefaultCurrentDirectoryInExePath", Some("1"))
        }
        (_, Some(terminal)) => terminal.with(&self_contained(command, facts)),
        (Os::Mac, None) => {
            Call::new("osascript", &["-e", TERMINAL_APP]).with(&self_contained(command, facts))
        }
        (Os::Linux, None) => {
            let words = TERMINALS.iter().find(|words| facts.has_desktop() && facts.is_installed(words[0]))?;
            Call::new(words[0], &words[1..]).with(&self_contained(command, facts))
        }
    };
    let call = call.passing("XDG_ACTIVATION_TOKEN", facts.variable("XDG_ACTIVATION_TOKEN").as_deref());
    Some(Job { terminal: name.unwrap_or_else(|| "a new terminal".to_owned()), step: Step::Start(call) })
}

/// Words that carry their own folder and variables, because many terminals pass on neither.
fn self_contained(command: Call, facts: &dyn Facts) -> Vec<String> {
    let mut words = Vec::new();
    let mut add = |more: &[&str]| words.extend(more.iter().map(|&word| word.to_owned()));
    // Started at login, we lack the PATH that the user's shell sets up.
    if let Some(shell) = facts.variable("SHELL").filter(|_| !facts.is_installed(&command.program)) {
        let script: &[_] = if shell.ends_with("fish") { &["exec $argv"] } else { &[r#"exec "$@""#, "sh"] };
        add(&[&shell, "-l", "-i", "-c"]);
        add(script);
    }
    if let Some(folder) = &command.folder {
        add(&["sh", "-c", r#"cd "$1" && shift && exec "$@""#, "sh", folder]);
    }
    for (name, value) in &command.variables {
        match value {
            Some(value) => add(&["env", &format!("{name}={value}")]),
            None => add(&["env", "-u", name]),
        }
    }
    words.into_iter().chain([command.program]).chain(command.arguments).collect()
}
