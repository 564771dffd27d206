//! `cargo xtask install`: what a new user does, from the packages and outside the checkout.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

const COMMAND: &str = "omega-verify";

/// Packages the workspace, installs the command in both ways, and runs each library's first example.
pub fn run() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("xtask has no workspace")?;
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    // One target folder serves every step. It is new, because Cargo takes a packaged version for
    // unchanging, and would reuse an older build of it.
    let target = scratch.path().join("target");
    sh.set_var("CARGO_TARGET_DIR", &target);
    sh.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    sh.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    sh.set_var("CARGO_INCREMENTAL", "0");

    sh.change_dir(root);
    cmd!(sh, "cargo package --workspace --locked --quiet").run()?;
    let metadata = cmd!(sh, "cargo metadata --no-deps --format-version 1").quiet().read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("Cargo lists no packages")?;
    let published = packages.iter().filter(|package| package["publish"].is_null());
    let names = Vec::from_iter(published.filter_map(|package| package["name"].as_str()));

    // The unpacked packages stand in for the registry.
    sh.change_dir(scratch.path());
    let version = env!("CARGO_PKG_VERSION");
    let mut patches = String::from("[patch.crates-io]\n");
    for name in &names {
        cmd!(sh, "tar -xzf {target}/package/{name}-{version}.crate").quiet().run()?;
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            ensure!(sh.path_exists(format!("{name}-{version}/{file}")), "{name} has no {file}");
        }
        patches += &format!("{name}.path = \"{name}-{version}\"\n");
    }
    // Paths in a configuration start from the folder above its own.
    let patched = scratch.path().join(".cargo/patches.toml");
    sh.write_file(&patched, patches)?;

    let install = || cmd!(sh, "cargo install --debug --quiet");
    let package = format!("{COMMAND}-{version}");
    install().args(["--root", "packaged", "--path", &package, "--config"]).arg(&patched).run()?;
    let url = format!("file://{}", root.display());
    install().args(["--root", "cloned", "--git", &url, COMMAND]).run()?;
    let example = root.join("examples/starvation.hoa");
    for prefix in ["packaged", "cloned"] {
        let omega = scratch.path().join(prefix).join("bin/omega");
        let complement = cmd!(sh, "{omega} buchi complement {example}").read()?;
        let either = cmd!(sh, "{omega} buchi union {example} -").stdin(&complement).read()?;
        let both = cmd!(sh, "{omega} buchi product {example} -").stdin(&complement).read()?;
        cmd!(sh, "{omega} buchi universal").stdin(either).run()?;
        cmd!(sh, "{omega} buchi empty").stdin(both).run()?;
    }

    for name in names.into_iter().filter(|&name| name != COMMAND) {
        let readme = sh.read_file(format!("{name}-{version}/README.md"))?;
        let (example, _) = (readme.split_once("```rust\n"))
            .and_then(|(_, rest)| rest.split_once("```"))
            .with_context(|| format!("the README of {name} has no example"))?;
        let manifest = format!(
            "[package]\nname = \"uses-{name}\"\nedition = \"2024\"\n[dependencies]\n{name} = \"{version}\"\n"
        );
        sh.write_file(format!("uses-{name}/Cargo.toml"), manifest)?;
        sh.write_file(format!("uses-{name}/src/main.rs"), example)?;
        cmd!(sh, "cargo run --quiet --manifest-path uses-{name}/Cargo.toml --config {patched}")
            .run()?;
    }
    println!("The command installs in both ways, and each library runs its example alone.");
    Ok(())
}
