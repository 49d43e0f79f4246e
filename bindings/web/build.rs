//! A module's stack is 1 MB unless it asks for more, and the limits on nesting are set for a thread's 2 MB.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 4 << 20);
    }
}
