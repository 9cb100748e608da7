use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::cli::format::Bar;

/// Tells you which coding agent needs you and what it wants, once, and takes you there.
///
/// With no command it runs the monitor, with its tray icon and alerts. SESSION is a label such as
/// shop-api/auth, a branch, a title, `.` for this folder, an id or its start, or words that match one session.
#[derive(Parser)]
#[command(name = "yourturn", version)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// List the sessions, most urgent first
    Status {
        #[command(flatten)]
        style: Style,
        /// Add the hidden sessions, with the reason
        #[arg(long, conflicts_with = "format")]
        all: bool,
    },
    /// The same, live
    Watch {
        #[command(flatten)]
        style: Style,
    },
    /// Go to a session, and mark its handoff as seen
    Open {
        /// Without it, the most urgent one that can be reached
        session: Option<String>,
        /// Print the plan and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Mark a handoff as seen, which takes its alert away
    Ack {
        /// Without it, the visible alert
        session: Option<String>,
        /// Mark every handoff as seen
        #[arg(long, conflicts_with_all = ["session", "undo"])]
        all: bool,
        /// Mark it as unseen again. Without a session, undo the last acknowledgement
        #[arg(long)]
        undo: bool,
    },
    /// Take an alert away, and show it again later
    Snooze {
        /// Without it, the visible alert
        session: Option<String>,
        /// Such as 30m or 2h. Without it, as the settings say: 5m by default
        #[arg(long = "for", value_name = "DURATION", value_parser = humantime::parse_duration)]
        length: Option<Duration>,
    },
    /// Raise no alerts for a session. It stays listed
    Mute { session: String },
    /// Let a muted session alert again
    Unmute { session: String },
    /// Silence alerts. What still stands afterwards alerts then
    Pause {
        /// Such as 30m or 2h. Without it, until `resume`
        #[arg(value_parser = humantime::parse_duration)]
        duration: Option<Duration>,
        /// Silence only the screen, and leave on_alert running
        #[arg(long)]
        screen: bool,
    },
    /// End a pause
    Resume,
    /// Block until a session needs you, and print it
    Wait {
        /// Without it, any session
        session: Option<String>,
        /// What to wait for
        #[arg(long, default_value = "handoff")]
        until: Until,
        /// Give up with status 124 after this long, such as 10m
        #[arg(long, value_parser = humantime::parse_duration)]
        timeout: Option<Duration>,
        /// Print the session as JSON
        #[arg(long)]
        json: bool,
    },
    /// List past handoffs, newest last, with how long each waited
    History {
        /// Only those of the last 30m, 2h or 3d
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        since: Option<Duration>,
        /// Print JSON, one object a line
        #[arg(long)]
        json: bool,
    },
    /// Show the rule and the evidence behind a session's state
    Why { session: String },
    /// Choose a session from a live list, and go to it
    Pick,
    /// Set up the running tmux server and start the monitor. For `run-shell 'yourturn tmux'`
    Tmux,
    /// Show a sample alert on each surface, and say which those are
    TestAlert,
    /// Check the set-up
    Doctor {
        /// Print a report that is safe to paste in public
        #[arg(long)]
        report: bool,
    },
    /// Print the monitor's logs
    Logs {
        /// An actor's name or part of it, such as parser-claude or watcher
        actor: Option<String>,
        /// Keep printing as they grow
        #[arg(short, long)]
        follow: bool,
    },
    /// Check the settings file and print its path. It is written if there is none
    Config {
        /// Open it in your editor first
        #[arg(long)]
        edit: bool,
    },
    /// Start the monitor in the background, so that it outlives this terminal
    Start,
    /// End the monitor
    Quit,
    /// Start at login, or not
    Autostart {
        /// Without it, print which it is
        switch: Option<Switch>,
    },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// The labels that the completion scripts offer
    #[command(hide = true)]
    Labels,
    /// Print the handle of the window that shows the console of a process
    #[cfg(windows)]
    #[command(hide = true)]
    ConsoleWindow { pid: u32 },
    /// A window of the monitor, which runs each in a process of its own
    #[cfg(feature = "desktop")]
    #[command(hide = true)]
    Window { kind: crate::surfaces::desktop::window::protocol::Kind },
}

#[derive(Args, Clone, Copy)]
#[group(multiple = false)]
pub(super) struct Style {
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Print for a status bar
    #[arg(long)]
    pub(super) format: Option<Bar>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
pub(super) enum Until {
    /// Any handoff that you have not seen
    Handoff,
    /// The end of the turn, seen or not. A failed turn gives status 1
    Finished,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
pub(super) enum Switch {
    On,
    Off,
}
