use super::*;
use crate::time::Steady;
use crate::watches::WatchError;

/// Takes every folder, and reports nothing.
struct Silent;

impl Watches for Silent {
    fn watch(&mut self, _: &[&Path]) -> Vec<(PathBuf, WatchError)> {
        Vec::new()
    }

    fn unwatch(&mut self, _: &Path) {}

    fn reports_open_files(&self) -> bool {
        false
    }
}

fn now() -> Now {
    Now { wall: Timestamp::now(), steady: Steady::START }
}

fn scanner_of(folder: &Path) -> Scanner {
    let area = Area { folder: folder.to_owned(), depth: 1, accepts: |_| true, is_never_cold: false };
    Scanner::new(vec![area], Duration::from_hours(1), Some(Box::new(Silent)))
}

#[test]
fn a_copied_history_is_reported_once_and_then_left_alone_until_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let files: Vec<PathBuf> = (0..300).map(|number| folder.path().join(number.to_string())).collect();
    files.iter().for_each(|file| fs::write(file, "old").unwrap());
    let mut scanner = scanner_of(folder.path());
    assert_eq!(scanner.everything(now()).len(), files.len());
    assert!(scanner.warm.paths().count() < files.len());
    let shelved = files.iter().find(|file| !scanner.knows(file)).unwrap();
    // Enough recoveries for the sweep to list the folder again.
    let recoveries = |scanner: &mut Scanner| Vec::from_iter((0..24).flat_map(|_| scanner.recover(now())));

    assert_eq!(recoveries(&mut scanner), [] as [PathBuf; 0]);
    fs::write(shelved, "resumed").unwrap();
    assert_eq!(recoveries(&mut scanner), std::slice::from_ref(shelved));
}

/// A link to itself gives an error that even root cannot get past.
#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_looked_at_is_a_trouble_and_its_files_are_not_gone() {
    let home = tempfile::tempdir().unwrap();
    let [area, aside] = ["area", "aside"].map(|name| home.path().join(name));
    fs::create_dir(&area).unwrap();
    fs::write(area.join("a"), "").unwrap();
    let mut scanner = scanner_of(&area);
    scanner.everything(now());

    fs::rename(&area, &aside).unwrap();
    std::os::unix::fs::symlink(&area, &area).unwrap();
    assert_eq!(scanner.recover(now()), BTreeSet::new());
    assert!(scanner.troubles()[0].starts_with("Cannot read"));

    fs::remove_file(&area).unwrap();
    fs::write(aside.join("b"), "").unwrap();
    fs::rename(&aside, &area).unwrap();
    assert_eq!(scanner.recover(now()), BTreeSet::from([area.join("b")]));
    assert_eq!(scanner.troubles(), [""; 0]);
}
