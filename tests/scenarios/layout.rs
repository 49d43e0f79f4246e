//! The code keeps to the layout that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::{Item, Type, UseTree};

const CRATES: [&str; 10] =
    ["rules", "lod", "save", "genii", "engine", "worlds", "api", "tools/batch", "tools/cli", "tools/inspector"];

/// A module's path within its crate.
type Module = Vec<String>;

fn read(folder: &Path, module: &Module, all: &mut BTreeMap<Module, Vec<Item>>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let own = if ["mod", "lib"].contains(&&*name) { module.clone() } else { [&module[..], &[name]].concat() };
        if path.is_dir() {
            read(&path, &own, all);
        } else if path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs") {
            all.insert(own, syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items);
        }
    }
}

fn modules_of(name: &str) -> BTreeMap<Module, Vec<Item>> {
    let mut all = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"), &Module::new(), &mut all);
    all
}

fn types_in(modules: &BTreeMap<Module, Vec<Item>>) -> Vec<(String, &Module)> {
    let name = |item: &Item| match item {
        Item::Struct(it) => Some(it.ident.to_string()),
        Item::Enum(it) => Some(it.ident.to_string()),
        Item::Trait(it) => Some(it.ident.to_string()),
        Item::Type(it) => Some(it.ident.to_string()),
        _ => None,
    };
    modules.iter().flat_map(|(module, items)| items.iter().filter_map(name).map(move |name| (name, module))).collect()
}

fn paths_in(tree: &UseTree) -> Vec<Module> {
    match tree {
        UseTree::Path(it) => {
            paths_in(&it.tree).into_iter().map(|rest| [vec![it.ident.to_string()], rest].concat()).collect()
        }
        UseTree::Group(it) => it.items.iter().flat_map(paths_in).collect(),
        UseTree::Name(it) => vec![vec![it.ident.to_string()]],
        UseTree::Rename(it) => vec![vec![it.ident.to_string()]],
        UseTree::Glob(_) => vec![Module::new()],
    }
}

/// Each module with one that it imports from. A type counts where it is declared, whoever passes it on.
fn imports_in(modules: &BTreeMap<Module, Vec<Item>>) -> BTreeSet<(&Module, Module)> {
    let (types, mut imports): (BTreeMap<_, _>, _) = (types_in(modules).into_iter().collect(), BTreeSet::new());
    for (module, items) in modules {
        for path in items.iter().flat_map(|item| if let Item::Use(it) = item { paths_in(&it.tree) } else { vec![] }) {
            let ups = path.iter().take_while(|segment| *segment == "super").count();
            let whole = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "super" => [&module[..module.len() - ups], &path[ups..]].concat(),
                _ => continue,
            };
            let declared = whole.iter().find_map(|name| types.get(name));
            imports.insert((module, declared.map_or(whole, |&home| home.clone())));
        }
    }
    imports
}

#[test]
fn no_two_types_in_a_crate_share_a_name() {
    for name in CRATES {
        let (modules, mut seen) = (modules_of(name), BTreeMap::new());
        for (type_name, module) in types_in(&modules) {
            assert_eq!(seen.insert(type_name.clone(), module), None, "{name} has `{type_name}` in {module:?} too");
        }
    }
}

#[test]
fn a_type_s_methods_are_in_its_own_file_or_folder() {
    for name in CRATES {
        let modules = modules_of(name);
        let homes: BTreeMap<_, _> = types_in(&modules).into_iter().collect();
        for (module, item) in modules.iter().flat_map(|(module, items)| items.iter().map(move |item| (module, item))) {
            if let Item::Impl(block) = item
                && let (None, Type::Path(subject)) = (&block.trait_, &*block.self_ty)
                && let subject = subject.path.segments.last().unwrap().ident.to_string()
                && let Some(home) = homes.get(&subject)
            {
                assert!(module.starts_with(home), "{name}: `{subject}` of {home:?} has methods in {module:?}");
            }
        }
    }
}

#[test]
fn no_import_circle_crosses_a_folder() {
    for name in CRATES {
        let modules = modules_of(name);
        let is_folder = |entry: &[String]| modules.keys().any(|it| it.len() > entry.len() && it.starts_with(entry));
        // An import counts between the two entries of the folder in which its ends part.
        let mut reaches = BTreeSet::new();
        for (from, to) in imports_in(&modules) {
            if let Some(depth) = from.iter().zip(&to).position(|(one, other)| one != other) {
                reaches.insert((from[..=depth].to_vec(), to[..=depth].to_vec()));
            }
        }
        for middle in modules.keys() {
            let onward: Vec<_> = reaches.iter().filter(|(from, _)| from == middle).map(|it| it.1.clone()).collect();
            let inward: Vec<_> = reaches.iter().filter(|(_, to)| to == middle).map(|it| it.0.clone()).collect();
            reaches.extend(inward.iter().flat_map(|from| onward.iter().map(|to| (from.clone(), to.clone()))));
        }
        let circling: Vec<_> = reaches.iter().filter(|(from, to)| from == to && is_folder(from)).collect();
        assert!(circling.is_empty(), "in {name}, these folders come back to themselves: {circling:?}");
    }
}
