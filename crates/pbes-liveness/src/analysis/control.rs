//! Which parameters are control flow, and which of them are one and the same across equations.

use omega_core::graph::Sccs;
use omega_core::hash::{HashMap, HashSet};
use omega_core::{Id, Rows, StateId, Stop};

use super::{Occurrence, Work};
use crate::EquationId;
use crate::pbes::callee;

/// A parameter of an equation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parameter {
    /// The equation.
    pub equation: EquationId,
    /// The position there, counted from 0.
    pub position: usize,
}

/// The control-flow parameters of a system. All others are data parameters.
#[derive(Clone, Debug, Default)]
pub struct ControlFlow {
    local: Vec<Vec<bool>>,
    global: Vec<Vec<bool>>,
    class: Vec<Vec<Option<usize>>>,
    classes: Vec<Vec<Parameter>>,
}

impl ControlFlow {
    /// No parameter is control flow.
    pub(super) fn none(work: &Work) -> Self {
        let class = work.equations.iter().map(|equation| vec![None; equation.arity()]).collect();
        Self { class, ..Self::default() }
    }

    pub(super) fn new(work: &Work, occurrences: &[Occurrence]) -> Result<Self, Stop> {
        let mut local = Vec::from_iter(work.equations.iter().map(|e| vec![true; e.arity()]));
        let (recursions, calls): (Vec<_>, Vec<_>) =
            occurrences.iter().partition(|o| o.caller == o.callee);
        for Occurrence { caller, source, target, copy, .. } in recursions {
            for (at, is_local) in local[caller.index()].iter_mut().enumerate() {
                *is_local &= source[at].is_some() && target[at].is_some() || copy[at] == Some(at);
            }
        }

        let (mut global, data) = (local.clone(), &work.engine.data);
        let initial = global[callee(data, work.init).index()].iter_mut();
        initial
            .zip(data.terms.arguments(work.init))
            .for_each(|(is, value)| *is &= value.is_exact());
        let arguments =
            calls.iter().flat_map(|&call| (0..call.copy.len()).map(move |at| (call, at)));
        // A parameter that is not global takes with it those that it is copied to.
        let (mut lost, mut copies) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for (call, at) in arguments.clone().filter(|&(call, at)| call.target[at].is_none()) {
            match call.copy[at].filter(|&from| global[call.caller.index()][from]) {
                Some(from) => {
                    copies.entry((call.caller, from)).or_default().push((call.callee, at))
                }
                None => lost.push((call.callee, at)),
            }
        }
        while let Some((equation, at)) = lost.pop() {
            global[equation.index()][at] = false;
            lost.extend(copies.remove(&(equation, at)).into_iter().flatten());
        }

        // The classes are the components of the graph of copies, with its edges both ways.
        let equations = EquationId::range(global.len()).zip(&global);
        let all = equations.flat_map(|(equation, own)| {
            (0..own.len()).map(move |position| Parameter { equation, position })
        });
        let all = Vec::from_iter(all.filter(|p| global[p.equation.index()][p.position]));
        let index = |equation, position| all.binary_search(&Parameter { equation, position }).ok();
        let links = arguments.filter_map(|(call, at)| {
            Some((index(call.caller, call.copy[at]?)?, index(call.callee, at)?))
        });
        let links =
            Vec::from_iter(links.flat_map(|(a, b)| [(a, StateId::at(b)), (b, StateId::at(a))]));
        let links = Rows::grouped(all.len(), links.iter().copied());
        let components =
            Sccs::new(all.len(), |p| links[p.index()].iter().copied(), work.engine.budget)?;

        let mut control = Self::none(work);
        for component in components.ids() {
            let mut class =
                Vec::from_iter(components.members(component).iter().map(|p| all[p.index()]));
            class.sort_unstable();
            if class.windows(2).all(|pair| pair[0].equation != pair[1].equation) {
                for parameter in &class {
                    control.class[parameter.equation.index()][parameter.position] =
                        Some(control.classes.len());
                }
                control.classes.push(class);
            }
        }
        Ok(Self { local, global, ..control })
    }

    /// The classes in groups, of which none has two parameters of one equation.
    ///
    /// The graph of a group is no larger than the graph of each class, taken together.
    pub(super) fn disjoint_groups(&self) -> Vec<Vec<usize>> {
        let (mut groups, mut taken) = (vec![Vec::new()], HashSet::default());
        // For each equation, the first group in which it has no parameter.
        let mut first_free = vec![0; self.class.len()];
        for (index, class) in self.classes.iter().enumerate() {
            let first = class.iter().map(|p| first_free[p.equation.index()]).max().unwrap_or(0);
            let is_free =
                |&group: &usize| class.iter().all(|p| !taken.contains(&(group, p.equation)));
            let group = (first..groups.len()).find(is_free).unwrap_or(groups.len());
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(index);
            for &Parameter { equation, .. } in class {
                taken.insert((group, equation));
                while taken.contains(&(first_free[equation.index()], equation)) {
                    first_free[equation.index()] += 1;
                }
            }
        }
        groups
    }

    /// Whether each self-recursion gives the parameter a source and a target, or copies it to itself.
    pub fn is_local(&self, equation: EquationId, position: usize) -> bool {
        self.local[equation.index()][position]
    }

    /// Whether it is local, and each other call gives it a target or copies a global one into it.
    pub fn is_global(&self, equation: EquationId, position: usize) -> bool {
        self.global[equation.index()][position]
    }

    /// The position in [`classes`](Self::classes) of a control-flow parameter.
    pub fn class(&self, equation: EquationId, position: usize) -> Option<usize> {
        self.class[equation.index()][position]
    }

    /// Whether it is global, and copies do not link it to another parameter of its equation.
    pub fn is_control(&self, equation: EquationId, position: usize) -> bool {
        self.class(equation, position).is_some()
    }

    /// The control-flow parameters, grouped by the copies that link them.
    pub fn classes(&self) -> &[Vec<Parameter>] {
        &self.classes
    }
}
