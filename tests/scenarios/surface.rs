//! The Rust APIs and the command's flags are as `tests/kept` lists them, so that a change to any is deliberate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Fields, ImplItem, Item, Type, UseTree, Visibility, parse_quote};

use crate::command::Desk;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The files of other crates from which `api/src/lib.rs` exports.
const BORROWED: [&str; 5] = [
    "lod/src/maps/space.rs",
    "engine/src/events/interest.rs",
    "save/src/patch/report.rs",
    "rules/src/native/extension.rs",
    "rules/src/native/specialist.rs",
];

#[track_caller]
pub fn assert_listed(file: &str, listing: &str) {
    let path = Path::new(ROOT).join("tests/kept").join(file);
    if std::env::var_os("UPDATE_LISTINGS").is_some() {
        fs::write(&path, listing).unwrap();
    }
    let kept = fs::read_to_string(path).unwrap();
    let change = kept.lines().zip(listing.lines()).find(|(old, new)| old != new);
    assert!(
        kept.lines().eq(listing.lines()),
        "{file} differs, first at {change:?}. If that is meant, and breaks no program, run this with UPDATE_LISTINGS=1."
    );
}

fn items_of(path: &Path) -> Vec<Item> {
    syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn names_in(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Path(path) => names_in(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(names_in).collect(),
        UseTree::Name(name) => vec![name.ident.to_string()],
        _ => panic!("an export that is renamed, or a glob, cannot be listed"),
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// Takes away what no program can depend on: comments, bodies, and whatever is private.
struct Strip;

impl VisitMut for Strip {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|it| ["derive", "non_exhaustive", "serde"].iter().any(|name| it.path().is_ident(name)));
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.clear();
    }

    fn visit_item_struct_mut(&mut self, item: &mut syn::ItemStruct) {
        if item.fields.iter().any(|field| !is_public(&field.vis)) {
            let public = item.fields.iter().filter(|field| is_public(&field.vis));
            let mut fields: syn::FieldsNamed = parse_quote!({ #(#public,)* });
            fields.named.push(parse_quote!(private: _));
            (item.fields, item.semi_token) = (Fields::Named(fields), None);
        }
        visit_mut::visit_item_struct_mut(self, item);
    }

    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        let is_shown = |member: &ImplItem| match member {
            ImplItem::Fn(function) => is_public(&function.vis),
            ImplItem::Const(constant) => is_public(&constant.vis),
            _ => true,
        };
        item.items.retain(is_shown);
        visit_mut::visit_item_impl_mut(self, item);
    }
}

/// The name that an item declares or adds to.
fn subject(item: &Item) -> Option<String> {
    let name = match item {
        Item::Struct(it) if is_public(&it.vis) => &it.ident,
        Item::Enum(it) if is_public(&it.vis) => &it.ident,
        Item::Trait(it) if is_public(&it.vis) => &it.ident,
        Item::Fn(it) if is_public(&it.vis) => &it.sig.ident,
        Item::Impl(it) => match &*it.self_ty {
            Type::Path(path) => &path.path.segments.last()?.ident,
            _ => return None,
        },
        _ => return None,
    };
    Some(name.to_string())
}

fn is_export(item: &Item) -> bool {
    match item {
        Item::Use(it) => is_public(&it.vis),
        Item::Mod(it) => is_public(&it.vis),
        _ => subject(item).is_some(),
    }
}

fn printed(items: Vec<Item>) -> String {
    prettyplease::unparse(&syn::File { shebang: None, attrs: Vec::new(), items })
}

/// What a crate's `src/lib.rs` exports, as declared in that crate or in the `borrowed` files.
fn api_of(package: &str, borrowed: &[&str]) -> String {
    printed(exports_of(&Path::new(ROOT).join(package).join("src/lib.rs"), borrowed))
}

/// Those of a crate's root or of a folder's `mod.rs`, and then its public modules.
fn exports_of(module: &Path, borrowed: &[&str]) -> Vec<Item> {
    let folder = module.parent().unwrap();
    let exports = |item: Item| match item {
        Item::Use(it) if is_public(&it.vis) && matches!(it.tree, UseTree::Path(_)) => names_in(&it.tree),
        _ => Vec::new(),
    };
    let exported: BTreeSet<_> = items_of(module).into_iter().flat_map(exports).collect();
    let files = sources(folder).into_iter().chain(borrowed.iter().map(|file| Path::new(ROOT).join(file)));
    let mut listed = BTreeMap::<String, Vec<Item>>::new();
    for mut item in files.flat_map(|file| items_of(&file)) {
        let Some(name) = subject(&item).filter(|name| exported.contains(name)) else { continue };
        Strip.visit_item_mut(&mut item);
        if !matches!(&item, Item::Impl(it) if it.trait_.is_none() && it.items.is_empty()) {
            listed.entry(name).or_default().push(item);
        }
    }
    listed.values_mut().for_each(|items| items.sort_by_key(|item| matches!(item, Item::Impl(_))));
    let is_declared = |name: &&String| listed.get(*name).is_some_and(|items| !matches!(items[0], Item::Impl(_)));
    assert_eq!(exported.iter().find(|name| !is_declared(name)), None, "it is declared in a file that is not read here");
    let modules = items_of(module).into_iter().filter_map(|item| match item {
        Item::Mod(syn::ItemMod { vis, ident, .. }) if is_public(&vis) => {
            let items = exports_of(&folder.join(ident.to_string()).join("mod.rs"), &[]);
            Some(parse_quote!(pub mod #ident { #(#items)* }))
        }
        _ => None,
    });
    listed.into_values().flatten().chain(modules).collect()
}

#[test]
fn the_rust_api_is_as_listed() {
    assert_listed("rust-api.txt", &api_of("api", &BORROWED));
    let exports: Vec<_> = items_of(&Path::new(ROOT).join("src/lib.rs")).into_iter().filter(is_export).collect();
    assert_eq!(
        printed(exports),
        "#[doc(inline)]\npub use loci_api::*;\n",
        "the package exports that crate, and no more"
    );
}

#[test]
fn the_bevy_plugin_is_as_listed() {
    assert_listed("bevy-api.txt", &api_of("bindings/bevy", &[]));
}

#[test]
fn the_commands_and_their_flags_are_as_listed() {
    let (desk, mut listing) = (Desk::new(), String::new());
    let help = desk.says("--help");
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in commands.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help") {
        for line in desk.says(&format!("{command} -h")).lines().map(str::trim) {
            if let Some(usage) = line.strip_prefix("Usage: ") {
                listing += &format!("{}\n", usage.replace(".exe", ""));
            } else if line.starts_with('-') && !line.starts_with("-h,") {
                let default = line.rfind("[default: ").map_or("", |at| &line[at..]);
                listing += format!("    {} {default}", line.split("  ").next().unwrap()).trim_end();
                listing += "\n";
            }
        }
    }
    assert_listed("command.txt", &listing);
}
