//! The path to a session on another machine: through the connection that the user has, or else a new one.

use std::path::Path;

use aggregator::Host;

use super::plan::{Goal, Plan, in_folder};
use crate::storage::settings::Remote;
use crate::terminals::machine::{Call, Process, Step};
use crate::terminals::{Search, Seat};

/// Programs that give the user a terminal on another machine.
const CLIENTS: &[&str] = &["et", "mosh-client", "ssh"];
/// The options of `ssh` that take a value.
const WITH_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";

/// `id` must be a plain word.
pub fn plan(search: &Search, host: &Host, remote: Option<&Remote>, id: &str) -> Plan {
    let place = format!("the session on {host}");
    let words: Vec<_> =
        remote.iter().flat_map(|it| &it.attach).map(|word| word.replace("{id}", id)).collect();
    let attach = match Call::from_words(&words) {
        Some(call) => Plan::new(Goal::Go(place.clone()), vec![Step::Start(call)], None),
        None => Plan::stay(format!(
            "the session is on {host}{}, and that remote has no `attach` command",
            in_folder(search.session)
        )),
    };
    let command = remote.map_or_default(|remote| remote.command.words());
    let Some(switch) = open_there(&command, id) else { return attach };

    let destination = ssh_in(&command);
    let connections = connections(search, [Some(host.as_str()), destination.as_deref()]);
    let has_several = connections.len() > 1;
    let outer = match connections.into_iter().next() {
        Some(connection) => search.seat_of(connection),
        // Whoever is attached over there sits at another machine.
        None if destination.is_some() && attach.goes_somewhere() => return attach,
        None => Seat { caveat: Some("Its window here was not found.".to_owned()), ..Seat::default() },
    };
    let caveat = has_several.then(|| "Of several connections, that is the one used last.".to_owned());
    let seat = Seat { place, steps: vec![Step::Run(switch)], caveat, ..Seat::default() }.within(outer);
    Plan { otherwise: Some(attach.into()), ..Plan::to(seat, search) }
}

/// The command that prints the remote's events, changed to open a session there. With no terminal of its
/// own, that switches the tmux client that was used last, and fails if there is none.
fn open_there(command: &[String], id: &str) -> Option<Call> {
    let mut words = command.to_vec();
    match words.array_windows().position(|[first, second]| first == "watch" && second == "--json") {
        Some(at) => words[at..at + 2].clone_from_slice(&["open".to_owned(), id.to_owned()]),
        None => {
            let script = words.iter_mut().find(|word| word.contains("watch --json"))?;
            *script = script.replace("watch --json", &format!("open {id}"));
        }
    }
    Call::from_words(&words)
}

/// Where the `ssh` in a command or its script connects to.
fn ssh_in(command: &[String]) -> Option<String> {
    let words: Vec<_> =
        command.iter().flat_map(|word| shlex::split(word).unwrap_or_else(|| vec![word.clone()])).collect();
    let start =
        words.iter().position(|word| Path::new(word).file_stem().is_some_and(|name| name == "ssh"))?;
    Some(ClientArguments::of(&words[start..])?.destination)
}

/// The user's own logins to a machine that has one of these names, the one typed into last first.
fn connections(search: &Search, names: [Option<&str>; 2]) -> Vec<Process> {
    let facts = search.facts;
    let leads_there = |process: &Process| {
        ClientArguments::of(&process.arguments)
            .is_some_and(|it| it.has_terminal && names.contains(&Some(&it.destination)))
    };
    let clients = facts.processes().named(&|name| CLIENTS.contains(&name)).unwrap_or_default();
    let mut found: Vec<_> =
        clients.into_iter().filter_map(|pid| facts.process(pid)).filter(leads_there).collect();
    found.sort_by_cached_key(|it| facts.tty(it.pid).and_then(|tty| facts.unused_for(&tty)).ok_or(()));
    found
}

/// What the arguments of `ssh` say. Those of the other clients read alike.
struct ClientArguments {
    /// Without the user's name.
    destination: String,
    has_terminal: bool,
}

impl ClientArguments {
    fn of(arguments: &[String]) -> Option<ClientArguments> {
        let (program, arguments) = arguments.split_first()?;
        // mosh-client keeps what the user typed in its first argument, as "-# box |".
        let typed = arguments
            .first()
            .and_then(|first| first.strip_prefix("-#"))
            .filter(|_| program.ends_with("mosh-client"));
        let mut words: Box<dyn Iterator<Item = &str>> = match typed {
            Some(typed) => Box::new(typed.split_whitespace().filter(|word| !word.starts_with('-')).take(1)),
            None => Box::new(arguments.iter().map(String::as_str)),
        };
        let (mut flags, mut operands) = (String::new(), Vec::new());
        while let Some(word) = words.next().filter(|_| operands.len() < 2) {
            let Some(options) = word.strip_prefix('-') else {
                operands.push(word);
                continue;
            };
            let end = options.find(|option| WITH_VALUE.contains(option)).map(|at| at + 1);
            flags += &options[..end.unwrap_or(options.len())];
            if end == Some(options.len()) {
                words.next();
            }
        }
        Some(ClientArguments {
            destination: operands.first()?.rsplit('@').next()?.to_owned(),
            has_terminal: flags.contains('t') || operands.len() == 1 && !flags.contains(['N', 'T', 'W']),
        })
    }
}
