//! What the monitor keeps in a tmux server's options: the status line's segment, and a mark for each window.
//!
//! tmux redraws as soon as an option is set, and runs nothing that is in its value.

use std::collections::BTreeMap;

use adapters::Pid;
use aggregator::State;
use jiff::Timestamp;

use crate::inbox::Inbox;

/// A window option: the state of its most urgent session.
pub const MARK: &str = "@yourturn";
/// The segment in full, and for a narrow client.
pub const LONG: &str = "@yourturn-status";
pub const SHORT: &str = "@yourturn-short";
/// Set by `yourturn tmux`. No other server is touched.
pub const WANTED: &str = "@yourturn-on";

/// What [`Marks::commands`] needs to know of a server.
pub const SURVEY: &[&[&str]] = &[
    &["display-message", "-p", "#{@yourturn-on}"],
    &["list-panes", "-a", "-F", "#{pane_pid} #{window_id} #{@yourturn}"],
];

/// The default is what a server has when no monitor runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Marks {
    long: String,
    short: String,
    /// By the process that tmux started in the pane, the most urgent first.
    panes: Vec<(Pid, State)>,
}

impl Marks {
    pub fn new(inbox: &Inbox, panes: Vec<(Pid, State)>, now: Timestamp) -> Marks {
        let styled = |text: String| {
            let text = text.replace('#', "##");
            match colours(inbox.urgent().state) {
                _ if text == "idle" => String::new(),
                Some(colours) => format!("{colours} {text} #[default] "),
                None => format!("{text} "),
            }
        };
        let first = inbox.counts().0.first().map_or_else(|| inbox.brief(now), ToString::to_string);
        let short = if inbox.notices(now).is_empty() { first } else { inbox.brief(now) };
        Marks { long: styled(inbox.headline(now)), short: styled(short), panes }
    }

    /// The commands that bring a server to these marks, given its answer to [`SURVEY`]. `None` if it has
    /// not been set up.
    pub fn commands(&self, survey: &str) -> Option<Vec<Vec<String>>> {
        let mut lines = survey.lines();
        lines.next().filter(|wanted| !wanted.is_empty())?;
        // Each window's mark now, and the place in `self.panes` of its most urgent pane.
        let mut windows = BTreeMap::<&str, (&str, usize)>::new();
        for line in lines {
            let Some([pid, window, mark]) = line.splitn(3, ' ').collect::<Vec<_>>().as_array().copied()
            else {
                continue;
            };
            let rank =
                self.panes.iter().position(|(root, _)| pid.parse() == Ok(root.0)).unwrap_or(usize::MAX);
            let (_, best) = windows.entry(window).or_insert((mark, rank));
            *best = rank.min(*best);
        }
        let segment = [set(&["-g"], LONG, &self.long), set(&["-g"], SHORT, &self.short)];
        let marks = windows.into_iter().filter_map(|(window, (mark, rank))| {
            let wanted = self.panes.get(rank).map_or_default(|(_, state)| state.to_string());
            (wanted != mark).then(|| set(&["-w", "-t", window], MARK, &wanted))
        });
        Some(segment.into_iter().chain(marks).collect())
    }
}

/// A background of its own keeps a handoff legible on any status line, tmux's green included.
pub fn colours(state: State) -> Option<&'static str> {
    match state {
        State::NeedsInput => Some("#[bg=colour214]#[fg=colour16]#[bold]"),
        State::Failed => Some("#[bg=colour160]#[fg=colour231]#[bold]"),
        State::YourTurn => Some("#[bg=colour22]#[fg=colour231]#[bold]"),
        State::Stalled | State::Working | State::Idle => None,
    }
}

/// With `-q`, a window that has just closed does not stop the commands after it.
fn set(scope: &[&str], option: &str, value: &str) -> Vec<String> {
    let setting: &[_] = if value.is_empty() { &["-u", option] } else { &[option, value] };
    [&["set-option", "-q"], scope, setting].concat().into_iter().map(str::to_owned).collect()
}
