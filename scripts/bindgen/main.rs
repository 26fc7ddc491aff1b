//! Writes the JavaScript bindings of a compiled module: `riskgrad-bindgen MODULE FOLDER`.
//!
//! The `wasm-bindgen` command does the same, but it comes with a test server and TLS, which take
//! minutes to compile.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = arguments.as_slice() else {
        return Err("usage: riskgrad-bindgen MODULE FOLDER".into());
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .omit_default_module_path(true)
        .generate(folder)?;
    Ok(())
}
