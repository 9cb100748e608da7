//! Damage costs at most the record that it is in. A completion keeps its mark, and so alerts once.

use std::fs;

use yourturn_adapters::{Mark, Phase};

use crate::dialect::{ALL, CLAUDE, Dialect, line};
use crate::home::{Home, only};

/// Long enough to be abridged.
const LONG: usize = 300 << 10;

fn completed(mark: &str) -> Phase {
    Phase::Completed(Mark::new(mark))
}

/// Checks that `ending` completes an open turn, for a monitor that runs and for one that starts later.
/// Returns how many records were damaged and how many unknown.
fn check(dialect: &Dialect, name: &str, ending: &[u8]) -> (u64, u64) {
    let (mut home, name) = (Home::new(dialect), format!("{name} for {}", dialect.provider()));
    assert_eq!(only(home.append(dialect.transcript, &dialect.opening())).turn.phase, Phase::Open);
    let report = home.append(dialect.transcript, ending);
    let counts = (report.tally.damaged, report.tally.unknown.values().sum());
    let later = home.append(dialect.transcript, &line(dialect.bookkeeping, "", ""));
    for evidence in [report, later, home.read_afresh(dialect.transcript)].map(only) {
        assert_eq!(evidence.turn.phase, completed("end"), "{name}");
        assert_eq!(evidence.details.cwd.as_deref(), Some("/shop"), "{name}");
    }
    counts
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn the_completion_after_damage_is_read() {
    for dialect in ALL {
        let output = |text: &str| line(dialect.output, "call", text);
        let torn = |record: Vec<u8>| record[..record.len() - 30].to_vec();
        let many_objects = format!(r#"{{"type":"attachment","parts":[{}"#, r#"{"a":1},"#.repeat(500));
        let cases: &[(&str, Vec<u8>, (u64, u64))] = &[
            ("blank lines", b"\n\r\n  \t\n".into(), (0, 0)),
            ("a line of NULs", [&[0; 4096][..], b"\n"].concat(), (0, 0)),
            ("NULs before the record", vec![0; 4096], (0, 0)),
            ("a long run of NULs", vec![0; LONG], (0, 0)),
            ("a NUL in a message", output("a\0b"), (1, 0)),
            ("a BOM", "\u{feff}".into(), (0, 0)),
            ("invalid UTF-8", b"\xff\xfe\xc3(\n".into(), (1, 0)),
            ("plain text", b"Segmentation fault\n".into(), (1, 0)),
            ("JSON that is no record", b"[1]\nnull\n\"a\"\n".into(), (3, 0)),
            ("brackets that never close", ("[{\"a\":".repeat(LONG / 6) + "\n").into(), (1, 0)),
            ("unknown records", b"{\"type\":\"hologram\"}\n{}\n{\"type\":7}\n".into(), (0, 3)),
            ("fields of the wrong type", line(dialect.mistyped, "", ""), (0, 0)),
            ("a torn line", [torn(output(&"x".repeat(99))), b"\n".into()].concat(), (1, 0)),
            ("a torn line that runs into it", torn(output(&"x".repeat(99))), (0, 0)),
            ("a torn line of many objects that runs into it", many_objects.into(), (0, 0)),
            ("a long torn line that runs into it", torn(output(&"x".repeat(LONG))), (0, 0)),
        ];
        for (name, damage, counts) in cases {
            let ending = [damage.clone(), line(dialect.completion, "end", "Done.")].concat();
            assert_eq!(check(dialect, name, &ending), *counts, "{name} for {}", dialect.provider());
        }
    }
}

#[test]
fn an_odd_completion_is_read() {
    for dialect in ALL {
        let saying = |text: &[u8]| line(dialect.completion, "end", text);
        let plain = saying(b"Done.");
        let with_field = |value: String| [format!(r#"{{"extra":{value},"#).as_bytes(), &plain[1..]].concat();
        let fields: String = (0..LONG / 8).map(|number| format!(r#""{number}":1,"#)).collect();
        let cases: &[(&str, Vec<u8>)] = &[
            ("CRLF", [plain.trim_ascii_end(), b"\r\n"].concat()),
            ("no line break", plain.trim_ascii_end().into()),
            ("invalid UTF-8", saying(b"caf\xe9 \xf0\x9f")),
            ("lone surrogates", saying(br"cut \ud83d and \udc00")),
            ("a record quoted in it", saying(br#"{\"type\":\"user\"}\n"#)),
            ("a long message", saying(&vec![b'x'; LONG])),
            ("a long message of escapes", saying(r#"\ud83d\ude00\\\"é"#.repeat(LONG / 16).as_bytes())),
            ("deep nesting", with_field(nested(10_000))),
            ("long and deep nesting", with_field(nested(LONG))),
            ("a long list", with_field(format!("[{}1]", "1,".repeat(LONG)))),
            ("a long object", with_field(format!(r#"{{{fields}"last":1}}"#))),
            ("a number out of range", with_field("1e999".into())),
        ];
        for (name, ending) in cases {
            assert_eq!(check(dialect, name, ending), (0, 0), "{name} for {}", dialect.provider());
        }
    }
}

#[test]
fn a_torn_last_line_counts_once_it_is_finished() {
    for dialect in ALL {
        let completion = line(dialect.completion, "end", "Voilà");
        for cut in 1..completion.len() - 1 {
            let mut home = Home::new(dialect);
            let torn = home.append(dialect.transcript, &[&dialect.opening(), &completion[..cut]].concat());
            assert_eq!(only(torn).turn.phase, Phase::Open, "cut at {cut}");
            let finished = home.append(dialect.transcript, &completion[cut..]);
            assert_eq!((finished.tally.damaged, only(finished).turn.phase), (0, completed("end")));
        }
    }
}

#[test]
fn a_file_that_is_cut_short_or_replaced_is_read_again() {
    for dialect in ALL {
        let (mut home, file) = (Home::new(dialect), dialect.transcript);
        let turn = |mark, text| [dialect.opening(), line(dialect.completion, mark, text)].concat();
        let cases = [
            ("written", turn("one", "Done."), completed("one")),
            ("replaced by as much", turn("two", "Done."), completed("two")),
            ("replaced by more", turn("three", "Done at last."), completed("three")),
            ("cut short", dialect.opening(), Phase::Open),
            ("emptied", Vec::new(), Phase::Unknown),
            ("filled again", turn("four", "Done."), completed("four")),
        ];
        for (name, bytes, phase) in cases {
            assert_eq!(only(home.write(file, &bytes)).turn.phase, phase, "{name} for {}", dialect.provider());
        }
        home.append_unseen("draft", &turn("five", "Done."));
        fs::rename(home.path("draft"), home.path(file)).unwrap();
        assert_eq!(only(home.read(&[file])).turn.phase, completed("five"));
    }
}

#[test]
fn a_renamed_file_is_the_same_session_and_a_deleted_one_is_gone() {
    // The name of Copilot's folder is its session's id.
    for dialect in ALL.into_iter().filter(|dialect| dialect.name != "copilot") {
        let (mut home, old) = (Home::new(dialect), dialect.transcript);
        let new = &old.replace("shop/", "worktree/").replace("/02/", "/03/");
        let before =
            only(home.append(old, &[dialect.opening(), line(dialect.completion, "end", "")].concat()));
        fs::create_dir_all(home.path(new).parent().unwrap()).unwrap();
        fs::rename(home.path(old), home.path(new)).unwrap();
        let after = only(home.read(&[old, new]));
        assert_eq!((after.id, after.turn), (before.id, before.turn));
        fs::remove_file(home.path(new)).unwrap();
        assert_eq!(home.read(&[new]).evidence, []);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_could_not_be_read_is_reported_and_tried_again() {
    for dialect in ALL {
        let (mut home, file) = (Home::new(dialect), dialect.transcript);
        home.append(file, &dialect.opening());
        home.append_unseen(file, &line(dialect.completion, "end", ""));
        // A link to itself cannot be read even by root.
        fs::rename(home.path(file), home.path("aside")).unwrap();
        std::os::unix::fs::symlink(home.path(file), home.path(file)).unwrap();
        let report = home.read(&[file]);
        assert!(report.troubles.concat().contains("Cannot read"), "{report:?}");
        assert_eq!(only(report).turn.phase, Phase::Open);
        fs::rename(home.path("aside"), home.path(file)).unwrap();
        let report = home.read(&[]);
        assert_eq!((report.troubles.len(), only(report).turn.phase), (0, completed("end")));
    }
}

#[test]
fn a_fresh_file_with_old_records_is_cold() {
    let prompt = |year| format!(r#"{{"type":"user","timestamp":"{year}-01-01T00:00:00Z"}}"#);
    let mut home = Home::new(&CLAUDE);
    assert_eq!(home.write("projects/p/old.jsonl", prompt(2020).as_bytes()).evidence, []);
    assert_eq!(only(home.write("projects/p/new.jsonl", prompt(2027).as_bytes())).id.as_str(), "new");
}
