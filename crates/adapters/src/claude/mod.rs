use crate::provider::{Provider, Registration};
pub const PROVIDER: Provider = Provider(&Registration {
    name: "claude",
    label: "Claude",
    root_folder: ".claude",
    root_variable: "CLAUDE_CONFIG_DIR",
    resume_argument: "--resume",
});
