//! Which crystals an override is for. Thousands of files call their block `I`, so a name alone may not say.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use models::rules::{Outcome, Override, Rule, RuleSettings};
use system::paths::{path_text, real_path};

use crate::config::Config;
use store::{BlockAddress, CrystalFigures, Store};

/// How many crystals a message lists.
const MOST_LISTED: usize = 10;

/// Where a block stands, as far as an override can say.
#[derive(Clone, Copy)]
pub struct BlockPlace<'a> {
    pub file: &'a Path,
    /// Its file's name in an archive, or empty.
    pub member: &'a str,
    /// Of its text and that name.
    pub hash: i64,
}

impl BlockPlace<'_> {
    /// `rules` as they hold for the crystal that is called `identifier` here.
    pub fn rules<'a>(self, identifier: &str, rules: &'a RuleSettings) -> Cow<'a, RuleSettings> {
        rules.for_crystal(identifier, |set| fits(set, &self.real_path(), self.hash))
    }

    fn real_path(self) -> PathBuf {
        let file = real_path(self.file).unwrap_or_else(|_| self.file.to_owned());
        file.join(self.member).components().collect()
    }
}

fn checksum(hash: i64) -> String {
    format!("{hash:016x}")
}

/// An override that names an archive is for all its members.
fn fits(set: &Override, real_path: &Path, hash: i64) -> bool {
    set.file.as_ref().is_none_or(|file| real_path.starts_with(file))
        && set.checksum.as_ref().is_none_or(|stated| stated.trim() == checksum(hash))
}

/// One of the crystals that have an override's identifier.
pub struct Namesake {
    real_path: PathBuf,
    hash: i64,
    figures: CrystalFigures,
}

impl Namesake {
    pub fn new(place: BlockPlace<'_>, figures: CrystalFigures) -> Self {
        Self { real_path: place.real_path(), hash: place.hash, figures }
    }

    fn all_in(store: &Store, identifier: &str) -> Result<Vec<(i64, Self)>> {
        let namesake = |(entry_id, figures)| {
            let BlockAddress { file, member, hash, .. } = store.block_address(entry_id)?;
            let place = BlockPlace { file: &store.real_path(&file), member: &member, hash };
            Ok((entry_id, Self::new(place, figures)))
        };
        store.crystals_named(identifier)?.into_iter().map(namesake).collect()
    }

    /// The lines of an override that tell this crystal from the others of `all`.
    fn lines<'a>(&self, mut all: impl Iterator<Item = &'a Self>, config: &Config) -> String {
        let folder = real_path(config.file.as_ref().unwrap_or(&config.database));
        let relative =
            folder.ok().and_then(|file| self.real_path.strip_prefix(file.parent()?).ok());
        let file = toml::Value::from(path_text(relative.unwrap_or(&self.real_path)));
        let has_twin =
            all.any(|other| other.real_path == self.real_path && other.hash != self.hash);
        let checksum = has_twin.then(|| format!("checksum = \"{}\"\n", checksum(self.hash)));
        format!("file = {file}\n{}", checksum.unwrap_or_default())
    }
}

/// The overrides, sorted by how many crystals they fit.
#[derive(Default)]
pub struct Review {
    /// Those that fit one crystal at most.
    pub usable: Vec<Override>,
    /// A message for each that fits none.
    pub idle: Vec<String>,
    /// A message for each that fits several.
    pub refused: Vec<String>,
}

impl Review {
    /// Against the entries of a database.
    pub fn in_store(store: &Store, config: &Config) -> Result<Self> {
        let names = BTreeSet::from_iter(config.rules.overrides.iter().map(Override::name));
        let mut namesakes = BTreeMap::new();
        for name in names {
            let all = Namesake::all_in(store, &name)?.into_iter().map(|found| found.1);
            namesakes.insert(name, all.collect());
        }
        Ok(Self::among(&namesakes, config))
    }

    /// Against these crystals, which are listed by [`Override::name`].
    pub fn among(namesakes: &BTreeMap<String, Vec<Namesake>>, config: &Config) -> Self {
        let mut review = Self::default();
        for set in &config.rules.overrides {
            let (name, all) = (set.identifier.trim(), namesakes.get(&set.name()));
            let all = all.map_or(&[][..], Vec::as_slice);
            let fitting = Vec::from_iter(all.iter().filter(|it| fits(set, &it.real_path, it.hash)));
            let crystals = BTreeSet::from_iter(fitting.iter().map(|it| it.figures.to_string()));
            if crystals.len() > 1 {
                let choices = fitting.iter().take(MOST_LISTED).map(|it| {
                    format!("\n# {}\n{}", it.figures, it.lines(all.iter(), config).trim_end())
                });
                review.refused.push(format!(
                    "the override of {} for '{name}' fits {} different crystals, so it is not applied. \
                     Add to it the lines of the one that you mean, or take them from its page in the viewer:{}",
                    set.rule.name(),
                    crystals.len(),
                    choices.collect::<String>()
                ));
                continue;
            }
            if fitting.is_empty() {
                let place = if all.is_empty() { "" } else { " with that file and checksum" };
                review.idle.push(format!(
                    "no entry{place} is called '{name}', so its override does nothing"
                ));
            }
            review.usable.push(set.clone());
        }
        review
    }
}

/// Writes overrides that are for one entry and no other.
pub struct Snippets {
    head: String,
}

impl Snippets {
    pub fn of_entry(
        store: &Store,
        config: &Config,
        entry_id: i64,
        identifier: &str,
    ) -> Result<Self> {
        let all = Namesake::all_in(store, identifier)?;
        let own = all.iter().find(|found| found.0 == entry_id);
        let lines = own.map(|(_, own)| own.lines(all.iter().map(|found| &found.1), config));
        let identifier = toml::Value::from(identifier);
        let head = format!(
            "[[rules.overrides]]\nidentifier = {identifier}\n{}",
            lines.unwrap_or_default()
        );
        Ok(Self { head })
    }

    /// The text to paste. It has an empty line at each end, since a browser drops the last line end from a copy.
    pub fn text(&self, verdicts: impl IntoIterator<Item = (Rule, Outcome)>) -> String {
        let table = |(rule, outcome): (Rule, Outcome)| {
            let (rule, outcome, reason) = (rule.name(), outcome.name(), Override::PLACEHOLDER);
            format!(
                "\n{}rule = \"{rule}\"\noutcome = \"{outcome}\"\nreason = \"{reason}\"\n",
                self.head
            )
        };
        verdicts.into_iter().map(table).chain(["\n".to_owned()]).collect()
    }
}
