//! The settings that the build script and the host share, so that the two cannot disagree.

/// The component that runs JavaScript plugins. It is not an ecosystem by itself.
pub const JAVASCRIPT: &str = "javascript";

/// How far back the stream of all components may refer, in bytes.
pub const ARCHIVE_WINDOW: u32 = 24 << 20;

/// Settings for the baseline CPU of `target`: naming a target turns off detection of the CPU.
pub fn settings(target: &str) -> wasmtime::Result<wasmtime::Config> {
    let mut config = wasmtime::Config::new();
    config
        .target(target)?
        .epoch_interruption(true)
        .max_wasm_stack(1 << 20)
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true)
        .debug_symbols(false)
        .generate_address_map(false)
        .wasm_backtrace_details(wasmtime::WasmBacktraceDetails::Disable)
        .wasm_backtrace_max_frames(None);
    if !target.contains("windows") {
        config.native_unwind_info(false);
    }
    Ok(config)
}
