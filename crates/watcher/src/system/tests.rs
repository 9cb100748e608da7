use std::fs;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::*;

const PATIENCE: Duration = Duration::from_secs(30);

struct Listener<W> {
    watches: W,
    inbox: Inbox,
    woken: Receiver<()>,
}

/// Its area is `folder`, and it watches `watched`.
fn listen(events: &SystemEvents, folder: PathBuf, watched: &Path) -> Listener<impl Watches + use<>> {
    let (wake, woken) = channel();
    let inbox = Inbox::new(move || _ = wake.send(()));
    let area = Area { folder, depth: 0, accepts: |_| true, is_never_cold: false };
    let mut watches = events.subscribe(&[area], inbox.clone());
    assert_eq!(watches.watch(&[watched]), []);
    Listener { watches, inbox, woken }
}

#[test]
fn watchers_of_one_folder_hear_only_their_own_events_and_keep_it_when_others_leave() {
    let (events, folder) = (SystemEvents::default(), tempfile::tempdir().unwrap());
    let home = folder.path();
    let [stays, mut unwatches, ends] = ["a", "b", "c"].map(|name| listen(&events, home.join(name), home));
    unwatches.watches.unwatch(home);
    drop(ends);

    fs::create_dir(home.join("c")).unwrap();
    fs::create_dir(home.join("a")).unwrap();
    stays.woken.recv_timeout(PATIENCE).unwrap();
    assert_eq!(stays.inbox.take_paths(), BTreeSet::from([home.join("a")]));
}

#[test]
fn a_resting_watcher_keeps_no_other_from_setting_a_watch() {
    let (events, folders) = (SystemEvents::default(), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let [busy, other] = folders.each_ref().map(|folder| folder.path());
    let resting = listen(&events, busy.to_owned(), busy);
    resting.inbox.rest(Duration::from_hours(1));
    fs::create_dir(busy.join("a")).unwrap();
    let began = Instant::now();
    while !resting.inbox.has_paths() {
        assert!(began.elapsed() < PATIENCE, "no event came");
        thread::yield_now();
    }

    let (done, is_done) = channel();
    let other = other.to_owned();
    thread::spawn(move || done.send(listen(&events, other.clone(), &other).inbox.has_paths()));
    assert_eq!(is_done.recv_timeout(PATIENCE), Ok(false));
}
