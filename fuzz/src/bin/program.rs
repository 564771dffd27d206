#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = omega_fuzz::pushdown::program(bytes);
});
