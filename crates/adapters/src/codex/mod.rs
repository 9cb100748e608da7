use crate::provider::{Provider, Registration};
pub const PROVIDER: Provider = Provider(&Registration {
    name: "codex",
    label: "Codex",
    root_folder: ".codex",
    root_variable: "CODEX_HOME",
    resume_argument: "resume",
});
