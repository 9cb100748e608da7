//! sway, through `swaymsg`.

use adapters::Pid;
use serde::Deserialize;

use super::Listing;
use crate::terminals::machine::{Call, Facts, Lineage, Step, Window};

#[derive(Deserialize)]
struct Node {
    id: u64,
    pid: Option<Pid>,
    name: Option<String>,
    window: Option<u64>,
    focused: bool,
    #[serde(default)]
    nodes: Vec<Node>,
    #[serde(default)]
    floating_nodes: Vec<Node>,
}

pub(super) fn windows(facts: &dyn Facts, lineage: &Lineage) -> Option<Listing> {
    let swaymsg = Call::new("swaymsg", &["-s", lineage.variable("SWAYSOCK")?]);
    let mut nodes: Vec<Node> = vec![facts.ask_json(&swaymsg.clone().with(&["-r", "-t", "get_tree"]))?];
    let mut listing = Listing::new();
    while let Some(Node { id, pid, name, window, focused, nodes: tiled, floating_nodes }) = nodes.pop() {
        nodes.extend(tiled.into_iter().chain(floating_nodes));
        if let Some(owner) = pid {
            let focus = Step::Run(swaymsg.clone().with(&[format!("[con_id={id}] focus")]));
            listing.push((
                Window { id, x11_id: window, owner, title: name.unwrap_or_default(), focused },
                focus,
            ));
        }
    }
    Some(listing)
}
