//! Completion scripts, which ask the program for the labels of the sessions.

use std::collections::BTreeSet;

use anyhow::Result;
use clap_complete::Shell;

use super::output::emit;
use crate::app::control::Client;
use crate::inbox::Inbox;

/// The generator knows only fixed values, so it is given this one, which is then replaced.
const PLACEHOLDER: &str = "SESSION_LABELS";
const LABELS: &str = "yourturn labels 2>/dev/null";

pub(super) fn script(shell: Shell, mut command: clap::Command) -> Result<()> {
    let takes_a_session =
        |command: &&clap::Command| command.get_arguments().any(|it| it.get_id() == "session");
    let names: Vec<_> =
        command.get_subcommands().filter(takes_a_session).map(|it| it.get_name().to_owned()).collect();
    for name in names.iter().filter(|_| matches!(shell, Shell::Bash | Shell::Zsh)) {
        command =
            command.mut_subcommand(name, |it| it.mut_arg("session", |it| it.value_parser([PLACEHOLDER])));
    }
    // Into memory, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "yourturn", &mut script);
    let mut script = String::from_utf8(script)?.replace(PLACEHOLDER, &format!("$({LABELS})"));
    if shell == Shell::Fish {
        script += &format!(
            "complete -c yourturn -n '__fish_seen_subcommand_from {}' -f -a '({LABELS})'",
            names.join(" ")
        );
    }
    Ok(emit(script)?)
}

/// Shells expand what they are offered, so a label with any of their syntax in it is left out.
pub(super) async fn labels(mut client: Client) -> Result<()> {
    let is_inert = |label: &String| label.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c));
    let rows = Inbox::new(client.snapshot(false).await?).rows;
    let labels: BTreeSet<_> = rows.into_iter().map(|row| row.label).filter(is_inert).collect();
    Ok(labels.into_iter().try_for_each(emit)?)
}
