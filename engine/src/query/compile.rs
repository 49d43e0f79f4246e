//! Compiling what the host has written, in which things go by their full names.

use loci_lod::Blueprint;
use loci_rules::expr::Slot;
use loci_rules::syntax::{Alias, Compiler, Lexicon, SyntaxError};
use loci_rules::{Effect, Expr, Facts, Geography, KindId, TextId, ValueType};

use crate::realm::Realm;

/// An effect that names things by their full names.
#[derive(Clone, Debug)]
pub struct HostEffect {
    pub(crate) effects: Vec<Effect>,
    /// Those that are new to the realm, which must add them if the effect applies.
    pub(crate) texts: Vec<String>,
}

struct FullNames<'a> {
    realm: &'a Realm,
    world: &'a Blueprint,
    /// Those that are new to the realm, numbered on from its own.
    texts: Vec<String>,
    /// What every quoted text stands for.
    quoted: Option<&'a str>,
}

impl Lexicon for FullNames<'_> {
    fn thing(&mut self, name: &str, _: Slot) -> Option<(Expr, Vec<KindId>)> {
        let thing = self.realm.find(name)?;
        // A script is checked before the run, in which the thing may yet become something else, and again on resuming,
        // when it may have done so already.
        let own = [Facts::kind_of(self.realm, thing), self.world.atlas.kind_of(thing)];
        let kinds = self.world.rules.becomings.iter().copied().chain(own);
        // What rules have yet to spawn may be of any kind.
        let kinds = kinds.filter(|_| self.realm.has_had(thing) || self.world.rules.spawnings.is_empty());
        Some((Expr::Constant(thing.to_value()), kinds.collect()))
    }

    fn things_like(&self, name: &str) -> Vec<String> {
        self.world.atlas.names_like(name)
    }

    fn text(&mut self, text: &str) -> TextId {
        let text = self.quoted.unwrap_or(text);
        if let Some(known) = self.realm.find_text(text) {
            return known;
        }
        let nth = self.texts.iter().position(|other| other == text).unwrap_or(self.texts.len());
        if nth == self.texts.len() {
            self.texts.push(text.into());
        }
        TextId::at(self.world.rules.texts.len() + self.realm.texts.count() + nth)
    }
}

pub fn compile_effect(realm: &Realm, text: &str) -> Result<HostEffect, SyntaxError> {
    let (effects, texts) = with_full_names(realm, |compiler| compiler.effects(text))?;
    Ok(HostEffect { effects, texts })
}

pub fn compile_effect_quoting(realm: &Realm, effect: &str, text: &str) -> Result<HostEffect, SyntaxError> {
    let (effects, texts) = quoting(realm, Some(text), |compiler| compiler.effects(effect))?;
    Ok(HostEffect { effects, texts })
}

/// The tag of the thing that a `spawn` command brings.
pub const SPAWNED_TAG: u32 = 1;

/// The effects that give such a thing its own props and goods.
pub fn first_values(realm: &Realm, kind: KindId, values: &[(String, String)]) -> Result<HostEffect, String> {
    let (rules, it) = (&realm.world.rules, format!("new_{}", realm.world.rules.kind(kind).name));
    let alias =
        Alias { name: it.clone(), expr: Expr::Newborn(SPAWNED_TAG), value_type: ValueType::Thing, kinds: vec![kind] };
    let line = |(name, value): &(String, String)| match rules.goods.contains(name) {
        true => format!("make ({value}) {name} in {it}"),
        false => format!("{it}.{name} = {value}"),
    };
    let compiled = with_full_names(realm, |compiler| {
        let lines = values.iter().map(|value| compiler.line_of_effects(&line(value), &mut vec![alias.clone()]));
        lines.collect::<Result<Vec<_>, _>>()
    });
    compiled.map(|(lines, texts)| HostEffect { effects: lines.concat(), texts }).map_err(|error| error.to_string())
}

/// Compiles what the host has written. It comes with those of its texts that are new to the realm.
pub(crate) fn with_full_names<T>(
    realm: &Realm,
    compile: impl FnOnce(&mut Compiler) -> Result<T, SyntaxError>,
) -> Result<(T, Vec<String>), SyntaxError> {
    quoting(realm, None, compile)
}

fn quoting<T>(
    realm: &Realm,
    quoted: Option<&str>,
    compile: impl FnOnce(&mut Compiler) -> Result<T, SyntaxError>,
) -> Result<(T, Vec<String>), SyntaxError> {
    let mut names = FullNames { realm, world: &realm.world, texts: Vec::new(), quoted };
    let (rules, seen_from) = (&realm.world.rules, Slot::ACTOR);
    let compiled = compile(&mut Compiler { rules, lexicon: &mut names, participants: &[], aliases: &[], seen_from })?;
    Ok((compiled, names.texts))
}
