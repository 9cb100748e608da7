use std::collections::BTreeSet;
use std::fs;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::*;

const PATIENCE: Duration = Duration::from_secs(30);

struct Listener {
    watches: SystemEvents,
    inbox: Inbox,
    woken: Receiver<()>,
}

/// Its areas are `folders`, and it watches `watched`.
fn listen(folders: &[&Path], watched: &[&Path]) -> Listener {
    let (wake, woken) = channel();
    let inbox = Inbox::new(move || _ = wake.send(()));
    let area =
        |folder: &&Path| Area { folder: folder.into(), depth: 0, accepts: |_| true, is_never_cold: false };
    let mut watches = SystemEvents::new(&Vec::from_iter(folders.iter().map(area)), inbox.clone());
    assert_eq!(watches.watch(watched), []);
    Listener { watches, inbox, woken }
}

impl Listener {
    fn await_paths(&self, count: usize) -> BTreeSet<PathBuf> {
        let (began, mut paths) = (Instant::now(), BTreeSet::new());
        while paths.len() < count {
            assert!(began.elapsed() < PATIENCE, "only these came: {paths:?}");
            paths.append(&mut self.inbox.take_paths());
            thread::sleep(Duration::from_millis(1));
        }
        paths
    }

    /// Returns once its thread is held, for far longer than any test takes.
    fn rest_after_an_event_in(&self, folder: &Path) {
        self.inbox.rest(Some(Duration::from_hours(1)));
        fs::create_dir(folder.join("busy")).unwrap();
        self.await_paths(1);
    }
}

/// Some systems report events under the real path.
fn new_folder() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    (folder, path)
}

#[test]
fn a_watcher_hears_only_of_its_own_areas() {
    let (_folder, home) = new_folder();
    let listener = listen(&[&home.join("a")], &[&home]);
    fs::create_dir(home.join("b")).unwrap();
    fs::create_dir(home.join("a")).unwrap();
    assert_eq!(listener.await_paths(1), BTreeSet::from([home.join("a")]));
}

#[test]
fn a_resting_watcher_holds_back_no_events_of_another() {
    let [(_one, busy), (_other, quiet)] = [(); 2].map(|()| new_folder());
    let (resting, waiting) = (listen(&[&busy], &[&busy]), listen(&[&quiet], &[&quiet]));
    resting.rest_after_an_event_in(&busy);
    fs::create_dir(quiet.join("a")).unwrap();
    waiting.woken.recv_timeout(PATIENCE).unwrap();
}

#[test]
fn a_resting_watcher_can_set_a_watch() {
    let (_folder, home) = new_folder();
    let mut resting = listen(&[&home], &[&home]);
    resting.rest_after_an_event_in(&home);
    let (done, is_done) = channel();
    thread::spawn(move || done.send(resting.watches.watch(&[&home.join("busy")])));
    assert_eq!(is_done.recv_timeout(PATIENCE), Ok(Vec::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_two_areas_share_through_a_link_is_heard_of_under_both_names() {
    let (_folder, home) = new_folder();
    let (real, link) = (home.join("real"), home.join("link"));
    fs::create_dir(&real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let listener = listen(&[&real, &link], &[&real, &link]);
    fs::write(real.join("file"), "").unwrap();
    assert_eq!(listener.await_paths(2), BTreeSet::from([real.join("file"), link.join("file")]));
}
