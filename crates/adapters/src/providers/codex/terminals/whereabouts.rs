//! Which terminal shows a thread.

use std::path::Path;

use super::title::Title;
use super::{SERVER, Terminal, Terminals};
use crate::details::Client;
use crate::panes::Panes;
use crate::process::Processes;
use crate::whereabouts::{Sought, Whereabouts};

pub(crate) fn locate(sought: &Sought, processes: &dyn Processes, panes: &dyn Panes) -> Whereabouts {
    let under_daemon = match sought.pid.and_then(|pid| processes.process(pid, &[])) {
        Some(writer) if sought.client == Client::Editor || !writer.has_argument(&[SERVER]) => {
            return Whereabouts::In(vec![writer.pid]);
        }
        None if sought.live == Some(false) => return Whereabouts::Closed,
        writer => writer.is_some(),
    };
    let terminals = Terminals::list(processes).unwrap_or_default();
    let candidates = terminals.all.iter().filter(|terminal| terminal.is_client || !under_daemon);
    among(candidates, sought.title, sought.cwd, panes)
}

pub(super) fn among<'a>(
    terminals: impl Iterator<Item = &'a Terminal>,
    name: Option<&str>,
    folder: Option<&Path>,
    panes: &dyn Panes,
) -> Whereabouts {
    let (near, far): (Vec<_>, Vec<_>) = terminals.partition(|terminal| terminal.is_in(folder));
    let (mut by_title, mut by_folder) = (Vec::new(), Vec::new());
    let names_it = |title: &Title| name.is_some_and(|name| title.names(name));
    for terminal in near {
        let text = panes.title(terminal.pid).unwrap_or_default();
        let title = Title(&text);
        if names_it(&title) {
            by_title.push(terminal.pid);
        } else if !(name.is_some() && title.has_name() && title.is_in(folder)) {
            by_folder.push(terminal.pid);
        }
    }
    // A terminal can show a thread of another folder, as with `codex -C`. Asking them all is slow.
    if by_title.is_empty() && name.is_some() {
        let shows_it = |text: String| names_it(&Title(&text)) && Title(&text).is_in(folder);
        by_title.extend(far.iter().map(|it| it.pid).filter(|&pid| panes.title(pid).is_some_and(shows_it)));
    }
    match (by_title.is_empty(), by_folder.is_empty()) {
        (false, _) => Whereabouts::In(by_title),
        (true, false) => Whereabouts::Likely(by_folder),
        // Resuming is safe even while the daemon has the thread: the new terminal attaches to it.
        (true, true) => Whereabouts::Closed,
    }
}
