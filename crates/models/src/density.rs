//! Models of the crystal density at ambient pressure.

pub mod graph;
pub mod hofmann;
pub mod published;
mod refit;
pub mod saved;
pub mod seen;
pub mod thermal;

use std::fmt;
use std::str::FromStr;

use published::Equation;

/// A way to predict a density.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum DensityModel {
    /// The default, which needs no DFT.
    Graph,
    /// A sum of atomic volumes.
    Hofmann,
    /// One of the published equations, which need a surface.
    Equation(Equation),
}

impl DensityModel {
    /// How many [`Self::all`] gives.
    pub const COUNT: usize = Self::WITHOUT_SURFACE.len() + Equation::ALL.len();

    /// The models that need no DFT.
    pub const WITHOUT_SURFACE: [Self; 2] = [Self::Graph, Self::Hofmann];

    /// Every model, in the order that tables show them.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::WITHOUT_SURFACE.into_iter().chain(Equation::ALL.map(Self::Equation))
    }

    /// Where it stands in [`Self::all`].
    pub fn place(self) -> usize {
        match self {
            Self::Graph => 0,
            Self::Hofmann => 1,
            Self::Equation(equation) => Self::WITHOUT_SURFACE.len() + equation as usize,
        }
    }

    /// The name in SQL and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Hofmann => "hofmann",
            Self::Equation(equation) => equation.name(),
        }
    }
}

impl FromStr for DensityModel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|model| model.name() == name).ok_or_else(|| {
            format!("expected one of {}", Vec::from_iter(Self::all().map(Self::name)).join(", "))
        })
    }
}

impl TryFrom<String> for DensityModel {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl fmt::Display for DensityModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_model_knows_its_place() {
        assert!(DensityModel::all().map(DensityModel::place).eq(0..DensityModel::COUNT));
    }
}
