//! The 530 settings of the space groups, by symbol.
//!
//! Text from files is only looked up in moyo's table. Its Hall parser panics on some real spellings.

use std::sync::{LazyLock, OnceLock};

use moyo::data::{HallSymbol, HallSymbolEntry, hall_symbol_entry};
use rustc_hash::FxHashMap;

use super::{Group, Operator};

const SETTINGS: usize = 530;

/// Names from before the `e` glide was introduced in 1992, with today's.
#[rustfmt::skip]
const OLD_NAMES: [(&str, &str); 27] = [
    ("abm2", "aem2"), ("bma2", "bme2"), ("b2cm", "b2em"), ("c2mb", "c2me"), ("cm2a", "cm2e"), ("ac2m", "ae2m"),
    ("aba2", "aea2"), ("bba2", "bbe2"), ("b2cb", "b2eb"), ("c2cb", "c2ce"), ("cc2a", "cc2e"), ("ac2a", "ae2a"),
    ("cmca", "cmce"), ("ccmb", "ccme"), ("abma", "aema"), ("acam", "aeam"), ("bbcm", "bbem"), ("bmab", "bmeb"),
    ("cmma", "cmme"), ("cmmb", "cmme"), ("ccca", "ccce"), ("cccb", "ccce"), ("abaa", "aeaa"), ("acaa", "aeaa"),
    ("bbcb", "bbeb"), ("bbab", "bbeb"), ("bmam", "bmem"),
];

type Index = FxHashMap<String, Vec<usize>>;

static BY_HALL: LazyLock<Index> =
    LazyLock::new(|| index(|entry| vec![hall_key(entry.hall_symbol)]));
static BY_HERMANN_MAUGUIN: LazyLock<Index> = LazyLock::new(|| index(spellings));
static GROUPS: [OnceLock<Option<Group>>; SETTINGS] = [const { OnceLock::new() }; SETTINGS];

pub(super) fn by_hall(symbol: &str) -> Vec<&'static Group> {
    groups(BY_HALL.get(&hall_key(symbol)))
}

pub(super) fn by_hermann_mauguin(symbol: &str) -> Vec<&'static Group> {
    match (BY_HERMANN_MAUGUIN.get(&hermann_mauguin_key(symbol)), symbol.rsplit_once(" (")) {
        // The group's number may follow, as in "P -1 (2)".
        (None, Some((name, _))) if !name.contains(" (") => by_hermann_mauguin(name),
        (settings, _) => groups(settings),
    }
}

/// Spelt as in the COD: `P 1 21/n 1` or `P b c a`.
pub(super) fn symbol_of(wanted: &Group) -> Option<String> {
    let setting = (0..SETTINGS).find(|&setting| group(setting) == Some(wanted))?;
    let entry = hall_symbol_entry(setting as i32 + 1)?;
    let symbol = if (3..=15).contains(&entry.number) { entry.hm_full } else { entry.hm_short };
    Some(symbol.replace('_', ""))
}

/// The number of a group that equals a setting which some symbol has already named.
pub(super) fn number_if_named(wanted: &Group) -> Option<i32> {
    let is_wanted =
        |built: &OnceLock<Option<Group>>| built.get().is_some_and(|it| it.as_ref() == Some(wanted));
    Some(hall_symbol_entry(GROUPS.iter().position(is_wanted)? as i32 + 1)?.number)
}

fn group(setting: usize) -> Option<&'static Group> {
    GROUPS[setting].get_or_init(|| build(setting)).as_ref()
}

fn groups(settings: Option<&Vec<usize>>) -> Vec<&'static Group> {
    settings.into_iter().flatten().filter_map(|&setting| group(setting)).collect()
}

fn build(setting: usize) -> Option<Group> {
    let symbol = HallSymbol::from_hall_number(setting as i32 + 1)?;
    let rotations = symbol.generators.iter().map(|generator| Operator {
        rotation: generator.rotation.cast(),
        translation: generator.translation,
    });
    let centrings = symbol
        .centering_translations
        .iter()
        .map(|&translation| Operator { translation, ..Operator::IDENTITY });
    Group::generate(&rotations.chain(centrings).collect::<Vec<_>>())
}

fn index(keys: impl Fn(&HallSymbolEntry) -> Vec<String>) -> Index {
    let mut index = Index::default();
    for setting in 0..SETTINGS {
        for key in hall_symbol_entry(setting as i32 + 1).as_ref().map(&keys).unwrap_or_default() {
            let settings = index.entry(key).or_default();
            if settings.last() != Some(&setting) {
                settings.push(setting);
            }
        }
    }
    index
}

/// The keys under which a setting is found.
fn spellings(entry: &HallSymbolEntry) -> Vec<String> {
    let mut names = vec![hermann_mauguin_key(entry.hm_full)];
    if (3..=15).contains(&entry.number) {
        // moyo's short symbol is that of the standard setting, so P21/n needs its own.
        names.push(hermann_mauguin_key(
            &entry.hm_full.split(' ').filter(|part| *part != "1").collect::<String>(),
        ));
    } else {
        names.push(hermann_mauguin_key(entry.hm_short));
    }
    if entry.number >= 200 && entry.hm_short.contains("-3") {
        names.push(hermann_mauguin_key(&entry.hm_short.replace('-', "")));
    }
    let suffixes: &[&str] = match entry.setting.chars().next() {
        Some('1') => &["", ":1", "s"],
        Some('2') => &["", ":2", "z"],
        Some('H') => &["", ":h", "h"],
        Some('R') => &["", ":r", "r"],
        _ => &[""],
    };
    names
        .iter()
        .flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}{suffix}")))
        .collect()
}

fn hermann_mauguin_key(symbol: &str) -> String {
    // A lost bar would turn P-1 into P1, so each way to write one is known, and other signs match nothing.
    let mut text =
        symbol.to_ascii_lowercase().replace("\\=", "-").replace(['\u{304}', '\u{305}'], "bar");
    text =
        text.replace(['\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2014}', '\u{2212}'], "-");
    // A remark may follow, as in "P 21/n (No. 14)".
    for remark in ["no.", "(no", "#", ",", "{"] {
        text.truncate(text.find(remark).unwrap_or(text.len()));
    }
    text.retain(|c| !c.is_whitespace() && !matches!(c, '(' | ')' | '_' | '~' | '\'' | '"'));
    // An origin choice may follow the name. moyo's table has one old name too.
    if let Some((old, new)) = OLD_NAMES.iter().find(|(old, _)| text.starts_with(*old)) {
        text.replace_range(..old.len(), new);
    }
    match text.split_once("bar") {
        Some((before, after)) if before.len() > 1 && before.is_ascii() => {
            let (lattice, axis) = before.split_at(before.len() - 1);
            format!("{lattice}-{axis}{after}")
        }
        _ => text,
    }
}

fn hall_key(symbol: &str) -> String {
    let words =
        symbol.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty());
    // moyo writes the double prime as `=`.
    words.collect::<Vec<_>>().join(" ").to_ascii_lowercase().replace('"', "=").replace("abc", "n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_symbol_of_every_setting_leads_back_to_it() {
        for group in (0..SETTINGS).map(|setting| group(setting).unwrap()) {
            let symbol = symbol_of(group).unwrap();
            assert!(by_hermann_mauguin(&symbol).contains(&group), "{symbol}");
        }
    }

    #[test]
    fn an_old_name_may_have_an_origin_choice() {
        assert!(by_hermann_mauguin("C c c a :2").contains(&by_hall("-C 2a 2ac")[0]));
        assert!(by_hermann_mauguin("B b e b :2").contains(&by_hall("-B 2ab 2b")[0]));
    }

    #[test]
    fn every_setting_has_moyos_number_of_operators() {
        for setting in 0..SETTINGS {
            let symbol = HallSymbol::from_hall_number(setting as i32 + 1).unwrap();
            let centrings = hall_symbol_entry(setting as i32 + 1).unwrap().centering.order();
            assert_eq!(
                build(setting).unwrap().operators().len(),
                symbol.traverse().len() * centrings,
                "{setting}"
            );
        }
    }
}
