//! Writes the JavaScript and the types for a built module: `bindgen MODULE.wasm FOLDER`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a module and a folder".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).web(true)?.typescript(true).omit_default_module_path(false).remove_name_section(true);
    // A freed argument is then refused in JavaScript. Found in the module, it would leave `self` borrowed for good.
    Ok(bindgen.debug(true).generate(folder)?)
}
