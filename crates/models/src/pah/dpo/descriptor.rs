//! The truncated degree of pi-orbital overlap, and its substituent term, as polynomials.
//!
//! The core is cut into straight rows of rings. The longest is the reference, and ties are averaged. With
//! `L(n) = n - a n (n - 1) / 2` and `G(n) = 1 + d + ... + d^(n-1)`, a row of n fused bonds adds to DPO:
//!
//! - `L(n)` if it is the reference;
//! - `b G(n)` if it shares a ring with that;
//! - `d^m L(n)` if it lies beyond such a row of m fused bonds and is parallel to the reference;
//! - `c d^(m-1) G(n)` if it lies there and is not parallel.
//!
//! S counts 1 for each cyano group on a ring of the reference, and s for each other.

use serde::{Deserialize, Serialize};

use crate::pah::Pah;

/// The five numbers in the descriptors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parameters {
    /// What each further fused bond of a straight row adds less.
    pub a: f64,
    /// The weight of a segment that touches the reference.
    pub b: f64,
    /// The weight of a second-shell segment that is not parallel to it.
    pub c: f64,
    /// The damping for each ring of distance.
    pub d: f64,
    /// The weight of a cyano group off the reference.
    pub s: f64,
}

/// A maximal straight row of rings.
struct Segment {
    /// The direction of its fused bonds: 0, 1 or 2.
    direction: usize,
    rings: Vec<usize>,
}

impl Segment {
    /// The number of fused bonds.
    fn length(&self) -> usize {
        self.rings.len() - 1
    }

    fn touches(&self, other: &Self) -> bool {
        self.rings.iter().any(|ring| other.rings.contains(ring))
    }
}

/// The coefficients of 1, a, b and c.
#[derive(Clone, Copy, Debug, Default)]
struct Linear {
    one: f64,
    a: f64,
    b: f64,
    c: f64,
}

/// DPO and S, averaged over the longest segments.
#[derive(Clone, Debug)]
pub struct Descriptors {
    /// DPO by power of d.
    powers: Vec<Linear>,
    groups_on: f64,
    groups_off: f64,
}

impl Descriptors {
    pub fn new(pah: &Pah) -> Self {
        let rings = rings_of_bonds(pah);
        let segments = segments(pah, &rings);
        let longest = segments.iter().map(Segment::length).max().unwrap_or(0);
        let references =
            || (0..segments.len()).filter(|&index| segments[index].length() == longest);
        let weight = 1.0 / references().count() as f64;
        let mut descriptors = Self {
            powers: vec![Linear::default(); 2 * longest + 1],
            groups_on: 0.0,
            groups_off: 0.0,
        };
        for reference in references() {
            descriptors.add_overlap(&segments, reference, weight);
            for &carbon in &pah.substituted {
                match segments[reference].rings.contains(&rings[carbon]) {
                    true => descriptors.groups_on += weight,
                    false => descriptors.groups_off += weight,
                }
            }
        }
        descriptors
    }

    fn add_overlap(&mut self, segments: &[Segment], reference: usize, weight: f64) {
        let mut add_row = |segment: &Segment, power: usize| {
            let n = segment.length() as f64;
            self.powers[power].one += weight * n;
            self.powers[power].a -= weight * n * (n - 1.0) / 2.0;
        };
        let others =
            (0..segments.len()).filter(|&index| index != reference).map(|index| &segments[index]);
        let reference = &segments[reference];
        let (first_shell, further): (Vec<_>, Vec<_>) =
            others.partition(|other| other.touches(reference));
        let second_shell = further.into_iter().filter_map(|segment| {
            Some((segment, first_shell.iter().find(|bridge| bridge.touches(segment))?.length()))
        });
        let (parallel, angled): (Vec<_>, Vec<_>) =
            second_shell.partition(|(segment, _)| segment.direction == reference.direction);

        add_row(reference, 0);
        parallel.into_iter().for_each(|(segment, bridge)| add_row(segment, bridge));
        for segment in first_shell {
            (0..segment.length()).for_each(|k| self.powers[k].b += weight);
        }
        for (segment, bridge) in angled {
            (0..segment.length()).for_each(|k| self.powers[bridge - 1 + k].c += weight);
        }
    }

    /// DPO and S.
    pub fn at(&self, p: &Parameters) -> [f64; 2] {
        let dpo = self.powers.iter().rev().fold(0.0, |sum, term| sum * p.d + term.at(p));
        [dpo, self.groups_on + p.s * self.groups_off]
    }

    /// The derivatives of DPO by a, b, c and d, and of S by s.
    pub fn gradient(&self, p: &Parameters) -> Parameters {
        let mut gradient = Parameters { s: self.groups_off, ..Parameters::default() };
        let mut value = 0.0;
        for term in self.powers.iter().rev() {
            gradient.a = gradient.a * p.d + term.a;
            gradient.b = gradient.b * p.d + term.b;
            gradient.c = gradient.c * p.d + term.c;
            gradient.d = gradient.d * p.d + value;
            value = value * p.d + term.at(p);
        }
        gradient
    }
}

impl Linear {
    fn at(&self, p: &Parameters) -> f64 {
        self.one + self.a * p.a + self.b * p.b + self.c * p.c
    }
}

/// For each carbon, the ring of the edge bond that leaves it. A ring is named by its first bond.
fn rings_of_bonds(pah: &Pah) -> Vec<usize> {
    let mut rings = vec![usize::MAX; pah.carbons()];
    for start in 0..pah.carbons() {
        let mut carbon = start;
        while rings[carbon] == usize::MAX {
            rings[carbon] = start;
            let next = pah.next(carbon);
            carbon = pah.across(next).unwrap_or(next);
        }
    }
    rings
}

fn segments(pah: &Pah, rings: &[usize]) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    // The edge turns by 60 degrees at each carbon: outward at a fused bond, inward elsewhere.
    let mut heading = 0;
    for carbon in 0..pah.carbons() {
        let Some(other) = pah.across(carbon) else {
            heading += 1;
            continue;
        };
        let direction = (heading + 1) % 3;
        heading += 2;
        if carbon < other {
            // The walk meets each fused bond first from the ring that it has already entered.
            let (known, new) = (rings[pah.previous(carbon)], rings[carbon]);
            match segments.iter_mut().find(|s| s.direction == direction && s.rings.contains(&known))
            {
                Some(segment) => segment.rings.push(new),
                None => segments.push(Segment { direction, rings: vec![known, new] }),
            }
        }
    }
    segments
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pah::pah;

    const P: Parameters = Parameters { a: 0.07, b: -0.23, c: 0.41, d: 0.31, s: 0.59 };

    #[test]
    fn descriptors_follow_their_polynomials() {
        let Parameters { a, b, c, d, s } = P;
        for (core, smiles, dpo, substituents) in [
            ("naphthalene", "c1ccc2ccccc2c1", 1.0, 0.0),
            ("tetracene", "N#Cc1ccc2cc3cc4ccccc4cc3cc2c1", 3.0 - 3.0 * a, 1.0),
            ("phenanthrene", "N#Cc1cc2ccccc2c2cc(C#N)ccc12", 1.0 + b, 1.5 + s / 2.0),
            ("chrysene", "c1ccc2c(c1)ccc1c3ccccc3ccc21", 1.0 + (4.0 * b + 2.0 * d) / 3.0, 0.0),
            ("tetrahelicene", "c1ccc2ccc3ccc4ccccc4c3c2c1", 1.0 + (4.0 * b + 2.0 * c) / 3.0, 0.0),
            ("triphenylene", "c1ccc2c(c1)c1ccccc1c1ccccc21", 1.0 + 2.0 * b, 0.0),
            ("pentaphene", "c1ccc2cc3c(ccc4cc5ccccc5cc43)cc2c1", 2.0 - a + b + b * d, 0.0),
        ] {
            let [found_dpo, found_s] = Descriptors::new(&pah(smiles)).at(&P);
            assert!((found_dpo - dpo).abs() + (found_s - substituents).abs() < 1e-12, "{core}");
        }
    }

    #[test]
    fn the_gradient_matches_a_small_step() {
        let descriptors = Descriptors::new(&pah("c1ccc2cc3c(ccc4cc5c(ccc6ccccc65)cc43)cc2c1"));
        let slope =
            (descriptors.at(&Parameters { d: P.d + 1e-7, ..P })[0] - descriptors.at(&P)[0]) / 1e-7;
        assert!(slope.abs() > 0.01 && (descriptors.gradient(&P).d - slope).abs() < 1e-6);
    }
}
