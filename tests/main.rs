//! Runs the real binary in temporary repositories. All of it is one test binary, since linking is slow.

mod cases;
mod javascript;
mod lockfiles {
    mod cargo;
    mod node;
    mod python;
}
mod support;
