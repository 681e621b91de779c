//! Output for the author. `wasmfold plugin test` turns on the `debug` feature, which sends it to
//! WASI's standard error. Without the feature a component has no such import.

/// Prints a line that `wasmfold plugin test` shows, as does `cargo test`. In the component that
/// `wasmfold plugin build` makes it does nothing.
///
/// ```
/// wasmfold_sdk::debug!("found {} manifests", 3);
/// ```
#[macro_export]
macro_rules! debug {
    ($($format:tt)*) => {
        if $crate::debug::ENABLED {
            $crate::debug::print(::std::format_args!($($format)*))
        }
    };
}

pub const ENABLED: bool = cfg!(any(feature = "debug", not(target_family = "wasm")));

#[cfg(not(all(feature = "debug", target_family = "wasm")))]
pub fn print(line: std::fmt::Arguments) {
    eprintln!("{line}");
}

#[cfg(all(feature = "debug", target_family = "wasm"))]
pub fn print(line: std::fmt::Arguments) {
    /// The most that WASI takes in one write.
    const CHUNK: usize = 4096;
    let stream = imports::wasi::cli::stderr::get_stderr();
    for chunk in format!("{line}\n").as_bytes().chunks(CHUNK) {
        _ = stream.blocking_write_and_flush(chunk);
    }
}

#[cfg(all(feature = "debug", target_family = "wasm"))]
mod imports {
    wit_bindgen::generate!({
        world: "wasmfold:debug/printing",
        generate_all,
        inline: "
            package wasmfold:debug;

            world printing {
                import wasi:cli/stderr@0.2.0;
            }

            package wasi:io@0.2.0 {
                interface error {
                    resource error;
                }
                interface streams {
                    use error.{error};
                    variant stream-error { last-operation-failed(error), closed }
                    resource output-stream {
                        blocking-write-and-flush: func(contents: list<u8>) -> result<_, stream-error>;
                    }
                }
            }

            package wasi:cli@0.2.0 {
                interface stderr {
                    use wasi:io/streams@0.2.0.{output-stream};
                    get-stderr: func() -> output-stream;
                }
            }
        ",
    });
}
