//! Any bytes as another machine's event stream. A line that is no snapshot stands for a lost link.

#![no_main]

use std::time::Duration;

use aggregator::Host;
use yourturn::pipeline::snapshot_in;
use yourturn_fuzz::Downstream;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let host = Host::new("box");
    let mut downstream = Downstream::new(std::slice::from_ref(&host));
    for line in input.split(|&byte| byte == b'\n').take(64) {
        downstream.board.relay(&host, snapshot_in(line).as_ref(), downstream.now);
        downstream.wait(Duration::from_secs(1));
    }
    downstream.finish();
});
