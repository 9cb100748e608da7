//! A terminal can switch among sessions, and only its title says which one it shows.

use super::{is_headless, is_server, running};
use crate::pairing::is_same_folder;
use crate::panes::{Panes, title_names};
use crate::process::{Process, Processes};
use crate::whereabouts::{Sought, Whereabouts};

pub(super) fn locate(sought: &Sought, processes: &dyn Processes, panes: &dyn Panes) -> Whereabouts {
    let Some(running) = running(processes) else {
        return Whereabouts::Unsure("the running programs cannot be listed".to_owned());
    };
    let terminals = || running.iter().filter(|process| !is_server(process) && !is_headless(process));
    let is_nearby = |process: &&Process| {
        process.has_argument(&[sought.id.as_str()])
            || process.cwd.as_deref().zip(sought.cwd).is_some_and(|(its, ours)| is_same_folder(its, ours))
    };
    let owner = terminals().find(|process| Some(process.pid) == sought.pid);
    let candidates: Vec<_> =
        owner.map_or_else(|| terminals().filter(is_nearby).collect(), |owner| vec![owner]);

    // The title is `OC | <title>`, with the session's cut short.
    let is_titled = |process: &Process| {
        panes.title(process.pid).zip(sought.title).is_some_and(|(title, name)| title_names(&title, name))
    };
    let those = |is_wanted: &dyn Fn(&Process) -> bool| {
        let pids: Vec<_> =
            candidates.iter().filter(|process| is_wanted(process)).map(|process| process.pid).collect();
        Some(pids).filter(|pids| !pids.is_empty())
    };
    let has_ended = sought.live == Some(false);
    if let Some(pids) = those(&is_titled) {
        Whereabouts::In(pids)
    } else if let Some(pids) =
        those(&|it| it.has_argument(&[sought.id.as_str()])).or_else(|| those(&|_| !has_ended))
    {
        Whereabouts::Likely(pids)
    } else if has_ended || running.iter().any(is_server) {
        // A new terminal attaches to the service, so resuming is safe while that runs the turn.
        Whereabouts::Closed
    } else {
        Whereabouts::Unsure("the session may be open out of sight, as in a container".to_owned())
    }
}
