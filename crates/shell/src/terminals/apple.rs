//! What the terminals that AppleScript drives have in common. Each script is constant text.

use std::path::Path;

use super::machine::{Call, Facts, Lineage, Os, Step};
use super::{Search, Seat, only};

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
        let (listing, process) = (self.list(search.facts)?, lineage.process());
        let panes: Vec<_> = listing.lines().filter_map(parse).collect();
        let tty = search.facts.tty(process.pid)?;
        let by_tty = on(&tty, &panes);
        let in_folder =
            |pane: &&Pane| pane.tty.is_empty() && process.cwd.as_deref() == Some(Path::new(pane.folder));
        let Some(pane) = by_tty.or_else(|| only(panes.iter().filter(in_folder))) else {
            let seat = Seat { place: self.app.to_owned(), ..Seat::default() };
            return Some(seat.out_of_reach("Its tab could not be told from others."));
        };
        Some(Seat {
            place: format!("the {} tab on {}", self.app, tty.display()),
            steps: vec![Step::Run(Call::new("osascript", &["-e", self.select, pane.id]))],
            focused: pane.focused && by_tty.is_some(),
            ..Seat::default()
        })
    }

    pub fn title(&self, facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
        let listing = self.list(facts)?;
        let panes: Vec<_> = listing.lines().filter_map(parse).collect();
        Some(on(&facts.tty(lineage.process().pid)?, &panes)?.title.to_owned())
    }

    fn list(&self, facts: &dyn Facts) -> Option<String> {
        (facts.os() == Os::Mac).then(|| facts.ask(&Call::new("osascript", &["-e", self.list, "\t"])))?
    }
}

/// A tab whose shell has exited keeps a tty that a later one reuses.
fn on<'a>(tty: &Path, panes: &'a [Pane]) -> Option<&'a Pane<'a>> {
    only(panes.iter().filter(|pane| Path::new(pane.tty) == tty))
}

fn parse(line: &str) -> Option<Pane<'_>> {
    let [id, tty, focused, folder, title] = line.splitn(5, '\t').collect::<Vec<_>>().try_into().ok()?;
    Some(Pane { id, tty, focused: focused == "true", folder, title })
}
