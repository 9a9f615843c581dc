//! Which of the 230 space groups a set of operators is, in whatever cell, setting and origin.

use std::cell::RefCell;

use moyo::base::{Lattice, Operation};
use moyo::data::{Setting, hall_symbol_entry};
use moyo::identify::SpaceGroup;
use nalgebra::{Matrix3, Vector3};
use rustc_hash::FxHashMap;

use super::{Group, Operator, StatedSymmetry, table};

/// Far above the rounding of a stated translation, and far below a twelfth of an edge.
const TRANSLATION_TOLERANCE: f64 = 0.01;

/// Files list their operators in a few hundred ways, so each thread remembers that many answers.
const MOST_REMEMBERED: usize = 1024;

/// A space group of the International Tables, apart from its setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StandardGroup {
    /// From 1 to 230.
    pub number: i32,
    symbol: &'static str,
}

impl StandardGroup {
    /// The short Hermann-Mauguin symbol of the standard setting, as in `P 21/c`.
    pub fn symbol(self) -> String {
        self.symbol.replace('_', "")
    }
}

impl StatedSymmetry<'_> {
    /// The group, if the operators and symbols agree on it. Only atoms can settle a conflict.
    pub fn standard_group(&self) -> Option<StandardGroup> {
        let listed = self.listed_group();
        let named = self.hall_groups().into_iter().chain(self.hermann_mauguin_groups());
        let mut all = Vec::from_iter(listed.iter().map(Group::standard));
        all.extend(named.map(Group::standard));
        all.dedup();
        if let [only] = all[..] { only } else { None }
    }
}

impl Group {
    /// Which space group this is.
    pub fn standard(&self) -> Option<StandardGroup> {
        type Answers = FxHashMap<Vec<u64>, Option<StandardGroup>>;
        thread_local!(static ANSWERS: RefCell<Answers> = RefCell::default());
        let numbers = self.0.iter().flat_map(|it| it.rotation.iter().chain(&it.translation));
        let key = numbers.map(|number| number.to_bits()).collect();
        ANSWERS.with_borrow_mut(|answers| {
            if answers.len() >= MOST_REMEMBERED {
                answers.clear();
            }
            *answers.entry(key).or_insert_with(|| self.identify())
        })
    }

    fn identify(&self) -> Option<StandardGroup> {
        let number = table::number_if_named(self).or_else(|| self.search_number())?;
        let entry = hall_symbol_entry(Setting::Standard.hall_number(number)?)?;
        Some(StandardGroup { number, symbol: entry.hm_short })
    }

    /// Works in any cell and origin, but takes as long as reading a crystal.
    fn search_number(&self) -> Option<i32> {
        let edges = self.primitive_edges();
        let to_primitive = edges.try_inverse()?;
        let mut operations: Vec<Operation> = Vec::new();
        // moyo reduces a lattice first. Any that has the symmetry will do.
        let (unequal, mut metric) =
            (Matrix3::from_diagonal(&Vector3::new(1.0, 1.3, 1.7)), Matrix3::<f64>::zeros());
        for Operator { rotation, translation } in &self.0 {
            let rotation = to_primitive * rotation * edges;
            let whole = rotation.map(|entry| entry.round() as i32);
            if (rotation - whole.cast::<f64>()).amax() > 1e-6 {
                return None;
            } else if operations.iter().all(|known| known.rotation != whole) {
                operations.push(Operation::new(whole, to_primitive * translation));
                metric += rotation.transpose() * unequal * rotation;
            }
        }
        let lattice = Lattice::new(metric.cholesky()?.l());
        let found = SpaceGroup::from_lattice(
            &lattice,
            &operations,
            Setting::Standard,
            TRANSLATION_TOLERANCE,
        );
        Some(found.ok()?.number)
    }

    /// A right-handed primitive cell, as columns: the shortest step along a, then out of that line
    /// within the ab plane, then out of that plane.
    fn primitive_edges(&self) -> Matrix3<f64> {
        let centrings = || self.0.iter().filter(|it| it.rotation == Operator::IDENTITY.rotation);
        let count = centrings().count() as f64;
        let exact = |shift: f64| (shift * count).round().rem_euclid(count) / count;
        let mut edges = Matrix3::<f64>::identity();
        for step in centrings().map(|it| it.translation.map(exact)) {
            if let Some(axis) = (0..3).rfind(|&axis| step[axis] > 0.0)
                && step[axis] < edges[(axis, axis)]
            {
                edges.set_column(axis, &step);
            }
        }
        edges
    }
}

#[cfg(test)]
mod tests {
    use super::super::table::by_hall;
    use super::*;

    fn standard(operators: &str, hermann_mauguin: Option<&str>) -> Option<(i32, String)> {
        let operators = operators.split_whitespace().map(|it| Operator::parse(it).unwrap());
        let stated = StatedSymmetry { operators: operators.collect(), hall: None, hermann_mauguin };
        stated.standard_group().map(|group| (group.number, group.symbol()))
    }

    #[test]
    fn every_setting_has_its_number_from_any_origin_and_in_a_skewed_cell() {
        let change = Operator::parse("x+y+0.1372,y+0.2913,x+y+z+0.0719").unwrap();
        for entry in (1..=530).map(|number| hall_symbol_entry(number).unwrap()) {
            let group = by_hall(entry.hall_symbol)[0];
            let moved = group.0.iter().map(|it| change.after(it).after(&change.inverse()));
            for group in [group, &Group(moved.map(Operator::wrapped).collect())] {
                let number = group.standard().map(|it| it.number);
                assert_eq!(number, Some(entry.number), "{}", entry.hall_symbol);
            }
        }
    }

    #[test]
    fn symbols_and_operators_of_any_setting_give_the_standard_symbol() {
        let expected = Some((14, "P 21/c".to_owned()));
        for symbol in ["P 21/n", "P 1 21/c 1", "P21/a", "P 1 1 21/b"] {
            assert_eq!(standard("", Some(symbol)), expected, "{symbol}");
        }
        let centred = "-x,-y,-z x+1/2,y,z+1/2 -x+1/4,y+1/2,-z+1/4";
        assert_eq!(standard(centred, Some("B 21/d")), expected);
        assert_eq!(standard("-x,-y,-z x+1/2,y+1/2,z", Some("C -1")), Some((2, "P -1".into())));
        assert_eq!(standard("x+1/3,y,z", None), Some((1, "P 1".into())));
        assert_eq!(standard("-y,x,z+3/4", None), Some((78, "P 43".into())));
    }

    #[test]
    fn a_conflict_or_an_unknown_symbol_gives_no_group() {
        assert_eq!(standard("x,y,z", Some("P 21/c")), None);
        assert_eq!(standard("", Some("P 7")), None);
    }
}
