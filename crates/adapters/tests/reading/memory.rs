//! Memory grows neither with the length of a line nor with that of a file.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use yourturn_adapters::{Mark, Phase};

use crate::dialect::{ALL, line};
use crate::home::{Home, only};

const MOST_BYTES: isize = 1 << 20;

#[test]
fn a_completion_inside_30_mb_is_read_in_under_1_mb() {
    for dialect in ALL {
        let mut home = Home::new(dialect);
        home.append(dialect.transcript, &dialect.opening());
        home.append_unseen(dialect.transcript, &line(dialect.completion, "end", vec![b'x'; 30 << 20]));
        let (report, peak) = measure(|| home.read(&[dialect.transcript]));
        assert_eq!(only(report).turn.phase, Phase::Completed(Mark::new("end")));
        assert!(peak < MOST_BYTES, "{} took {peak} bytes", dialect.provider());
    }
}

#[test]
fn calls_that_never_return_and_records_of_ever_new_types_are_not_hoarded() {
    for dialect in ALL {
        let mut home = Home::new(dialect);
        let asking = r#"{\"cmd\":\"make\",\"sandbox_permissions\":\"require_escalated\"}"#;
        let records = |number: usize| {
            let kind = "a".repeat(number % 60) + &"b".repeat(number / 60 % 60);
            let unknown = line(r#"{"type":"MARK"}"#, &kind, "");
            [line(dialect.call, &number.to_string(), asking), line(dialect.call, "same", asking), unknown]
                .concat()
        };
        let mut grow = |numbers: std::ops::Range<usize>| {
            home.append_unseen(dialect.transcript, &numbers.flat_map(records).collect::<Vec<_>>());
            let before = USED.get();
            home.read(&[dialect.transcript]);
            USED.get() - before
        };
        grow(0..100);
        let kept = grow(100..2000);
        assert!(kept < 16 << 10, "{} kept {kept} more bytes", dialect.provider());
    }
}

/// The result of `work`, and the most bytes that it had at once.
fn measure<T>(work: impl FnOnce() -> T) -> (T, isize) {
    let before = USED.get();
    PEAK.set(before);
    (work(), PEAK.get() - before)
}

thread_local! {
    static USED: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

#[global_allocator]
static COUNTING: Counting = Counting;

struct Counting;

// SAFETY: Each call is passed to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        USED.set(USED.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(USED.get()));
        // SAFETY: The caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        USED.set(USED.get() - layout.size() as isize);
        // SAFETY: The caller's promises are the same.
        unsafe { System.dealloc(block, layout) }
    }
}
