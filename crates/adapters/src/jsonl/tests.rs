use std::fs;

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;

/// A value of about `size` bytes, in any shape.
fn value(random: &mut Rng, size: usize) -> Value {
    let (shape, count) = (random.u8(..3), if random.bool() { random.usize(1..4) } else { size / 40 + 1 });
    let mut parts = (0..count).map(|_| value(random, size / count * 9 / 10));
    match shape {
        _ if size < 20 => json!([null, -1.5e-7, true]),
        0 => Value::from_iter(parts),
        1 => Value::from_iter((0..count).map(|number| format!("key \"{number}")).zip(&mut parts)),
        _ => "a \"]}\\é\u{1}😀".repeat(size / 20).into(),
    }
}

#[test]
fn an_abridged_line_is_bounded_valid_json_with_its_outer_fields() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let [outer, inner] = [(); 2].map(|()| value(&mut random, 300_000));
        let record = format!(r#"{{"a":1,"outer":{outer},"payload":{{"inner":{inner},"type":"b"}},"z":"c"}}"#);
        let (mut whole, mut pieced) = (Line::default(), Line::default());
        whole.push(record.as_bytes());
        record.as_bytes().chunks(random.usize(1..999)).for_each(|piece| pieced.push(piece));
        assert!(whole.bytes() == pieced.bytes(), "seed {seed}");
        assert!(whole.bytes().len() < 140 << 10, "seed {seed}");
        let kept: Value = serde_json::from_str(&decode(whole.bytes())).expect("valid JSON");
        assert_eq!(
            json!([kept["a"], kept["payload"]["type"], kept["z"]]),
            json!([1, "b", "c"]),
            "seed {seed}"
        );
    }
}

#[test]
fn a_huge_string_keeps_its_start_and_its_end() {
    let mut line = Line::default();
    line.push(
        json!({"text": format!("Done. {}\nShip it?", "é \"x\"\n".repeat(200_000))}).to_string().as_bytes(),
    );
    let kept: Value = serde_json::from_str(&decode(line.bytes())).unwrap();
    let text = kept["text"].as_str().unwrap();
    assert!(text.starts_with("Done. é") && text.ends_with("\nShip it?") && text.len() < 16 << 10);
}

/// Lists the names of the records that it is given, and crashes on one.
#[derive(Clone, Default)]
struct Brittle(Vec<String>);

impl Format for Brittle {
    fn read(&mut self, record: &Object, _: Timestamp) -> Result<(), Unknown> {
        self.0.extend(record.string("name"));
        assert_ne!(record.word("name"), "poison");
        Ok(())
    }

    fn has_head(&self) -> bool {
        true
    }

    fn skip_ahead(&mut self) {}

    fn footing(&self) -> Footing {
        Footing::Firm
    }
}

#[test]
fn a_record_that_crashes_the_format_is_tried_once_and_set_aside() {
    let (file, mut follower) = (tempfile::NamedTempFile::new().unwrap(), Follower::new(Brittle::default()));
    let mut text = String::new();
    for name in ["before", "poison", "after"] {
        text += &format!("{}\n", json!({"name": name}));
        fs::write(&file, &text).unwrap();
        follower.catch_up(file.path()).unwrap();
        follower.catch_up(file.path()).unwrap();
    }
    assert_eq!(follower.summary.0, ["before", "poison", "after"]);
    assert_eq!(follower.tally.damaged, 1);
}
