//! The seed of `Math.random`. It is constant, so the same repository always gives the same plan.

/// The backend that `--cfg getrandom_backend="custom"` selects.
///
/// # Safety
///
/// `dest` must be valid for writes of `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    dest: *mut u8,
    len: usize,
) -> Result<(), getrandom::Error> {
    // SAFETY: getrandom passes a buffer of `len` bytes, and writing does not read them.
    unsafe { dest.write_bytes(0x5a, len) };
    Ok(())
}
