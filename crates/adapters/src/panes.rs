//! The port through which a provider looks at a terminal.

use crate::ids::Pid;

/// Each call may run another program, so callers ask only when a decision waits for the answer. None
/// means that the pane cannot be read, and never that it is empty.
pub trait Panes {
    /// The title of the pane in which this process runs.
    fn title(&self, pid: Pid) -> Option<String>;

    /// The same for a pane whose prompt is known to stand. It takes a key to answer that, so the title may be
    /// an old one for as long as none is typed.
    fn title_at_prompt(&self, pid: Pid) -> Option<String> {
        self.title(pid)
    }

    /// What that pane shows now, as plain lines.
    fn text(&self, pid: Pid) -> Option<String>;
}

/// For where no terminal can be asked.
#[derive(Debug, Clone, Copy, Default)]
pub struct NoPanes;

impl Panes for NoPanes {
    fn title(&self, _: Pid) -> Option<String> {
        None
    }

    fn text(&self, _: Pid) -> Option<String> {
        None
    }
}

/// Whether one part of a terminal's title is `name`, behind any spinner and perhaps cut short.
pub fn title_names(title: &str, name: &str) -> bool {
    fn bare(text: &str) -> &str {
        text.trim_start_matches(|c: char| !c.is_alphanumeric()).trim_end()
    }
    let name = bare(name);
    !name.is_empty()
        && title.split(" | ").map(bare).any(|part| {
            let cut_short = part.strip_suffix("...").or(part.strip_suffix('…'));
            part == name || cut_short.is_some_and(|start| name.starts_with(start))
        })
}
