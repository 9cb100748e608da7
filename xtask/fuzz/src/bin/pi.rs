//! Any bytes as Pi's transcripts.

#![no_main]

/// `seed.sh` relies on this order and this id.
const FILES: &[&str] = &["sessions/shop/2027_01a00000-0000-7000-8000-000000000000.jsonl"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    yourturn_fuzz::write_and_parse("pi", FILES, input);
});
