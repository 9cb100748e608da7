//! tmux: the server is in `TMUX`, and the pane is the one whose process is an ancestor.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::Duration;

use adapters::Pid;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::host::Host;
use super::machine::{Call, Facts, Lineage, Step};
use super::{Search, Seat};

pub(super) const HOST: Host = Host { is: is_tmux, find, title, text, ..Host::MUTE };

const PANES: &str = "pane\t#{pane_pid}\t#{session_id}\t#{window_id}\t#{pane_id}\t#{window_active}#{pane_active}\t\
                     #{session_name}:#{window_index}.#{pane_index}\t#{pane_title}";
const CLIENTS: &str = "client\t#{client_pid}\t#{session_id}\t#{client_activity}\t#{client_flags}\t#{client_name}\t\
                       #{client_termname}\t#{client_termtype}";
/// Where no window system can tell, the user is taken to be at a client for this long after a key.
const IN_USE: SignedDuration = SignedDuration::from_secs(30);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Server {
    socket: String,
    /// Tells it from a later server on the same socket.
    pid: Pid,
    /// The server's own executable speaks its protocol, and need not be on our `PATH`.
    program: String,
}

/// A server's panes and clients at one moment.
pub struct Listing(String);

/// A pane as one tmux session has it. A linked window is in several.
pub struct Pane<'a> {
    /// The process that tmux started in it.
    pub pid: Pid,
    session: &'a str,
    window: &'a str,
    id: &'a str,
    is_current: bool,
    label: &'a str,
    title: &'a str,
}

pub struct Client<'a> {
    pub pid: Pid,
    session: &'a str,
    used_at: Timestamp,
    flags: &'a str,
    /// Its terminal's device, unless it is a control client.
    name: &'a str,
    /// Its terminal's `TERM`, and what that terminal answered when tmux asked for its name.
    pub term: &'a str,
    pub term_type: &'a str,
}

impl Server {
    /// The server in whose pane a process runs.
    pub fn of(lineage: &Lineage) -> Option<Server> {
        let server = lineage.terminal().filter(|terminal| is_tmux(&terminal.name))?;
        Some(Server::new(socket(lineage.variable("TMUX")?)?, server.pid, &server.program))
    }

    /// The server from within which we were started.
    pub fn around_us(facts: &dyn Facts) -> Option<Server> {
        Server::named_by(facts, &facts.variable("TMUX")?)
    }

    /// The one that a plain `tmux` talks to.
    pub fn usual(facts: &dyn Facts) -> Option<Server> {
        let variable =
            facts.ask(&Call::new("tmux", &["-u", "display-message", "-p", "#{socket_path},#{pid},"]))?;
        Server::named_by(facts, &variable)
    }

    fn named_by(facts: &dyn Facts, variable: &str) -> Option<Server> {
        let server = facts.process(Pid(variable.rsplit(',').nth(1)?.parse().ok()?))?;
        is_tmux(&server.name).then_some(Server::new(socket(variable)?, server.pid, &server.program))
    }

    pub fn new(socket: &str, pid: Pid, program: &str) -> Server {
        // That is how Linux names an executable that has been upgraded since it was started.
        let program = program.trim_end_matches(" (deleted)");
        Server { socket: socket.to_owned(), pid, program: program.to_owned() }
    }

    pub fn is_running(&self, facts: &dyn Facts) -> bool {
        facts.process(self.pid).is_some_and(|process| is_tmux(&process.name))
    }

    /// Whether it is known to have no client. tmux keeps its socket executable for as long as it has one.
    pub fn is_deserted(&self, facts: &dyn Facts) -> bool {
        facts.is_executable(self.socket.as_ref()) == Some(false)
    }

    /// One call that runs these commands in turn. Each word stays one word.
    pub fn call<W: AsRef<str>>(&self, commands: &[impl AsRef<[W]>]) -> Call {
        let literal = |word: &W| match word.as_ref().strip_suffix(';') {
            Some(start) => format!("{start}\\;"),
            None => word.as_ref().to_owned(),
        };
        let commands: Vec<Vec<_>> =
            commands.iter().map(|it| it.as_ref().iter().map(literal).collect()).collect();
        Call::new(&self.program, &["-S", &self.socket]).with(&commands.join(&";".to_owned()))
    }

    /// What these commands print.
    pub fn ask(&self, facts: &dyn Facts, commands: &[&[&str]]) -> Option<String> {
        let mut call = self.call(commands);
        // Without this, and with no locale, tmux prints `_` for tabs and all that is not ASCII.
        call.arguments.insert(0, "-u".to_owned());
        facts.ask(&call)
    }

    pub fn list(&self, facts: &dyn Facts) -> Option<Listing> {
        self.ask(facts, &[&["list-panes", "-a", "-F", PANES], &["list-clients", "-F", CLIENTS]]).map(Listing)
    }
}

impl Listing {
    pub fn panes(&self) -> impl Iterator<Item = Pane<'_>> {
        self.rows("pane\t").map(|(pid, [session, window, id, active, label, title])| Pane {
            pid,
            session,
            window,
            id,
            is_current: active == "11",
            label,
            title,
        })
    }

    pub fn clients(&self) -> impl Iterator<Item = Client<'_>> {
        self.rows("client\t").map(|(pid, [session, activity, flags, name, term, term_type])| {
            let used_at = activity.parse().ok().and_then(|second| Timestamp::from_second(second).ok());
            Client { pid, session, used_at: used_at.unwrap_or_default(), flags, name, term, term_type }
        })
    }

    /// The [`Pane::pid`] of each pane that a client is in.
    pub fn current_panes(&self) -> Vec<Pid> {
        let is_attached = |pane: &Pane| self.clients().any(|client| client.session == pane.session);
        self.panes().filter(|pane| pane.is_current && is_attached(pane)).map(|pane| pane.pid).collect()
    }

    /// Whether there are clients, and no key has reached any for longer than a listing is ever kept.
    pub fn is_left_alone(&self, facts: &dyn Facts) -> bool {
        const UNTOUCHED: Duration = Duration::from_secs(30);
        let unused = self.clients().map(|client| facts.unused_for(client.name.as_ref()));
        unused.min().flatten().is_some_and(|unused| unused > UNTOUCHED)
    }

    fn rows(&self, kind: &'static str) -> impl Iterator<Item = (Pid, [&str; 6])> {
        self.0.lines().filter_map(move |line| {
            let mut fields = line.strip_prefix(kind)?.splitn(7, '\t');
            let pid = Pid(fields.next()?.parse().ok()?);
            Some((pid, std::array::from_fn(|_| fields.next().unwrap_or_default())))
        })
    }
}

impl Pane<'_> {
    fn target(&self) -> String {
        format!("{}:{}.{}", self.session, self.window, self.id)
    }
}

impl Client<'_> {
    /// `None` for a control client: another program draws its panes, and tmux does not know which is in
    /// front.
    pub fn tty(&self) -> Option<PathBuf> {
        (!self.has("control-mode")).then(|| self.name.into())
    }

    /// A client counts as focused until its terminal says otherwise, which takes `focus-events`.
    fn is_in_use(&self, now: Timestamp) -> bool {
        self.has("focused") && now.duration_since(self.used_at) < IN_USE
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.split(',').any(|it| it == flag)
    }
}

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let facts = search.facts;
    let server = Server::of(lineage)?;
    let listing = server.list(facts)?;
    let panes: Vec<_> = listing.panes().filter(|pane| lineage.includes(pane.pid.0)).collect();
    let first = panes.first()?;
    let pane_of = |client: &Client| panes.iter().find(|pane| pane.session == client.session);
    let seat =
        |pane: &Pane, steps| Seat { place: format!("tmux pane {}", pane.label), steps, ..Seat::default() };

    // Unless a window is to be raised, only the client that was typed into last is in front of the user.
    let called_from_inside = facts.variable("TMUX").is_some_and(|it| socket(&it) == Some(&server.socket));
    let must_raise = facts.has_desktop() && !called_from_inside;
    let mut clients: Vec<_> = listing.clients().collect();
    clients.sort_by_key(|client| Reverse((must_raise && pane_of(client).is_some(), client.used_at)));
    let mut shown: Vec<_> = clients
        .iter()
        .filter_map(|client| Some((client, search.seat_of(facts.process(client.pid)?))))
        .collect();
    shown.sort_by_key(|(_, outer)| must_raise && outer.stays_hidden);
    let focused = shown.iter().any(|(client, outer)| {
        let is_in_front = outer.focused || !has_desktop(facts, client) && client.is_in_use(facts.now());
        is_in_front && client.tty().is_some() && pane_of(client).is_some_and(|pane| pane.is_current)
    });

    let attach_here = !facts.has_desktop() && facts.has_terminal() && !called_from_inside;
    let found = match shown.into_iter().next().filter(|_| !attach_here) {
        Some((client, outer)) => {
            let pane = pane_of(client).unwrap_or(first);
            let switch = server.call(&[["switch-client", "-c", client.name, "-t", &pane.target()]]);
            let outer = match (must_raise, outer.stays_hidden) {
                (true, _) => outer,
                (false, true) => Seat::default(),
                (false, false) => Seat { caveat: None, ..outer },
            };
            seat(pane, vec![Step::Run(switch)]).within(outer)
        }
        None => {
            let attach = server.call(&[["attach", "-t", &first.target()]]);
            seat(first, Vec::new()).within(search.attached_by(attach))
        }
    };
    Some(Seat { focused, ..found })
}

fn title(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    let listing = Server::of(lineage)?.list(facts)?;
    listing.panes().find(|pane| lineage.includes(pane.pid.0)).map(|pane| pane.title.to_owned())
}

fn text(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    let pane = lineage.variable("TMUX_PANE")?;
    let commands: [&[_]; _] =
        [&["display-message", "-p", "-t", pane, "#{pane_pid}"], &["capture-pane", "-p", "-J", "-t", pane]];
    let answer = Server::of(lineage)?.ask(facts, &commands)?;
    let (pid, text) = answer.split_once('\n')?;
    lineage.includes(pid.parse().ok()?).then(|| text.to_owned())
}

/// Whether the client's terminal is a window on this machine's desktop.
fn has_desktop(facts: &dyn Facts, client: &Client) -> bool {
    facts.process(client.pid).is_none_or(|it| facts.os().has_desktop(|name| it.variable(name).is_some()))
}

fn is_tmux(name: &str) -> bool {
    name.starts_with("tmux")
}

/// `TMUX` is "socket,pid,session", and the socket's path can have commas of its own.
fn socket(variable: &str) -> Option<&str> {
    variable.rsplitn(3, ',').nth(2)
}
