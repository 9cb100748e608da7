//! What the terminals that AppleScript drives have in common. Each script is constant text.

use std::path::Path;

use adapters::title_names;

use super::machine::{Call, Consent, Facts, Lineage, Step};
use super::{Search, Seat, only, window};

pub(super) struct Scripts {
    pub app: &'static str,
    pub bundle: &'static str,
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
        if search.facts.consent(self.bundle) == Consent::Denied {
            return Some(
                self.whole_app(format!("To have the tab selected too, {}.", how_to_consent(self.app))),
            );
        }
        let (listing, process) = (self.list(search.facts)?, lineage.process());
        let panes: Vec<_> = listing.lines().filter_map(parse).collect();
        let tty = search.facts.tty(process.pid)?;
        let by_tty = on(&tty, &panes);
        let without_tty =
            |fits: &dyn Fn(&Pane) -> bool| only(panes.iter().filter(|it| it.tty.is_empty() && fits(it)));
        let by_folder = || without_tty(&|pane| process.cwd.as_deref() == Some(Path::new(pane.folder)));
        let name = search.session.title.as_deref().unwrap_or_default();
        let Some(pane) =
            by_tty.or_else(by_folder).or_else(|| without_tty(&|pane| title_names(pane.title, name)))
        else {
            return Some(self.whole_app(window::PICK_THE_TAB.to_owned()));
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

    fn whole_app(&self, caveat: String) -> Seat {
        let steps = vec![Step::Run(Call::new("open", &["-b", self.bundle]))];
        Seat { place: self.app.to_owned(), steps, caveat: Some(caveat), ..Seat::default() }
    }

    fn list(&self, facts: &dyn Facts) -> Option<String> {
        (facts.consent(self.bundle) == Consent::Granted)
            .then(|| facts.ask(&Call::new("osascript", &["-e", self.list, "\t"])))?
    }
}

pub fn how_to_consent(app: &str) -> String {
    format!("allow yourturn to control {app} in System Settings > Privacy & Security > Automation")
}

/// A tab whose shell has exited keeps a tty that a later one reuses.
fn on<'a>(tty: &Path, panes: &'a [Pane]) -> Option<&'a Pane<'a>> {
    only(panes.iter().filter(|pane| Path::new(pane.tty) == tty))
}

fn parse(line: &str) -> Option<Pane<'_>> {
    let [id, tty, focused, folder, title] = line.splitn(5, '\t').collect::<Vec<_>>().try_into().ok()?;
    Some(Pane { id, tty, focused: focused == "true", folder, title })
}
