//! Tells Cargo about the folders that are embedded in the binary.

fn main() {
    println!("cargo::rerun-if-changed=asm");
    println!("cargo::rerun-if-changed=roms");
}
