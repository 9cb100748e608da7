//! The first of a provider's two traits: what is known about an agent without reading a session.

use std::path::{Path, PathBuf};

use crate::ids::SessionId;
use crate::panes::Panes;
use crate::process::Processes;
use crate::source::Source;
use crate::whereabouts::{Sought, Whereabouts};

pub trait Agent: Sync {
    /// Its name in JSON and in the settings, which is also that of its program.
    fn name(&self) -> &'static str;

    /// Its name on screen.
    fn label(&self) -> &'static str;

    fn root(&self) -> Root;

    /// Whether the JSON's `providers` has it even where it is not installed, as scripts expect of some.
    fn is_always_listed(&self) -> bool {
        false
    }

    /// A reader of the sessions under `root`. Desktop apps keep their data in `applications`.
    fn source(&self, root: &Path, applications: &[PathBuf]) -> Box<dyn Source>;

    /// The arguments that reopen a session when its program is run in its folder.
    fn resume_arguments(&self, id: &SessionId) -> Vec<String>;

    /// Looks afresh for the process that shows a session.
    fn locate(&self, sought: &Sought, processes: &dyn Processes, _panes: &dyn Panes) -> Whereabouts {
        sought.by_its_owner(processes)
    }

    /// The variables by which it tells its commands that they run under it. A session that is started
    /// with one of them believes that it is nested.
    fn nesting_variables(&self) -> &'static [&'static str] {
        &[]
    }

    fn desktop_app(&self) -> Option<&'static DesktopApp> {
        None
    }

    /// What stands between an editor's scheme and a session's id in a link to that session.
    fn editor_link(&self) -> Option<&'static str> {
        None
    }
}

/// Where an agent keeps its files.
#[derive(Debug, Clone, Copy)]
pub struct Root {
    /// The usual folder, relative to the user's home.
    pub in_home: &'static str,
    /// The environment variable that moves it.
    pub variable: &'static str,
    /// The root's name within the folder that the variable names, unless that is the root itself.
    pub in_variable: Option<&'static str>,
}

pub struct DesktopApp {
    pub name: &'static str,
    pub bundle: &'static str,
    pub scheme: &'static str,
    /// What stands between the scheme and the id in a link to a conversation.
    pub conversation: &'static str,
    /// Whether that id is the app's own, and not the agent's.
    pub has_own_ids: bool,
}

impl Root {
    pub fn usual(&self, home: &Path) -> PathBuf {
        home.join(self.in_home)
    }

    /// The root when the variable has this value.
    pub fn moved_to(&self, value: &Path) -> PathBuf {
        self.in_variable.map_or_else(|| value.to_owned(), |name| value.join(name))
    }

    /// The value of the variable that gives this root. None if no value does.
    pub fn value_for<'a>(&self, root: &'a Path) -> Option<&'a Path> {
        match self.in_variable {
            Some(name) => root.parent().filter(|_| root.ends_with(name)),
            None => Some(root),
        }
    }
}
