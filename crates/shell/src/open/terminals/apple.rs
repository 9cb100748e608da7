//! What the terminals that AppleScript drives have in common. Each script is constant text.

use std::path::Path;

use super::{Lineage, Search, Seat};
use crate::open::facts::Os;
use crate::open::only;
use crate::open::plan::{Call, Step};

pub(super) struct Scripts {
    pub app: &'static str,
    /// Returns a line for each pane: id, tty, whether it has the keyboard, folder and title. Its
    /// argument is the separator.
    pub list: &'static str,
    /// Brings forward the pane whose id is its argument.
    pub select: &'static str,
}

struct Pane<'a> {
    id: &'a str,
    tty: &'a str,
    focused: bool,
    folder: &'a str,
    title: &'a str,
}

impl Scripts {
    pub fn find(&self, search: &Search, lineage: &Lineage) -> Option<Seat> {
        let facts = Some(search.facts).filter(|facts| facts.os() == Os::Mac)?;
        let process = lineage.process();
        let tty = facts.ask(&Call::new("ps", &["-o", "tty=", "-p", &process.pid.to_string()]))?;
        let tty = format!("/dev/{}", tty.trim());
        let listing = facts.ask(&Call::new("osascript", &["-e", self.list, "\t"]))?;
        let panes: Vec<_> = listing.lines().filter_map(parse).collect();

        // A tab whose shell has exited keeps a tty that a later one reuses.
        let by_tty = only(panes.iter().filter(|pane| pane.tty == tty));
        let in_folder =
            |pane: &&Pane| pane.tty.is_empty() && process.cwd.as_deref() == Some(Path::new(pane.folder));
        let Some(pane) = by_tty.or_else(|| only(panes.iter().filter(in_folder))) else {
            let caveat = Some("Its tab could not be told from others.".to_owned());
            return Some(Seat { place: self.app.to_owned(), caveat, ..Seat::default() });
        };
        Some(Seat {
            place: format!("the {} tab on {tty}", self.app),
            steps: vec![Step::Run(Call::new("osascript", &["-e", self.select, pane.id]))],
            caveat: None,
            title: Some(pane.title.to_owned()),
            focused: pane.focused && by_tty.is_some(),
        })
    }
}

fn parse(line: &str) -> Option<Pane<'_>> {
    let [id, tty, focused, folder, title] = line.splitn(5, '\t').collect::<Vec<_>>().try_into().ok()?;
    Some(Pane { id, tty, focused: focused == "true", folder, title })
}
