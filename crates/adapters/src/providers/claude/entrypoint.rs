use crate::details::Client;
use crate::jsonl::Object;

/// How Claude Code was started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Entrypoint {
    Terminal,
    Editor,
    Desktop,
    Automation,
    Other,
}

impl Entrypoint {
    /// Takes a transcript's record, or an entry of the registry.
    pub(super) fn of(record: &Object) -> Option<Entrypoint> {
        Some(match &*record.word("entrypoint") {
            "" => return None,
            "cli" => Entrypoint::Terminal,
            name if name.starts_with("sdk-") || name == "mcp" || name.contains("github-action") => {
                Entrypoint::Automation
            }
            name if name.contains("desktop") => Entrypoint::Desktop,
            name if name.contains("vscode") => Entrypoint::Editor,
            _ => Entrypoint::Other,
        })
    }

    pub(super) fn client(self) -> Client {
        match self {
            Entrypoint::Editor => Client::Editor,
            Entrypoint::Desktop => Client::Desktop,
            Entrypoint::Terminal | Entrypoint::Automation | Entrypoint::Other => Client::Terminal,
        }
    }
}
