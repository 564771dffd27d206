//! The values of a sort: all of them, and one to stand for any.

use omega_core::hash::HashMap;
use omega_core::{Id, Stop};

use super::{Engine, MAX_GROWTH};
use crate::data::{Arguments, FunctionId, Kind, Level, Op, Role, Sort, SortId, Term, deeper};

/// The most values of a sort that are ever listed.
const MAX_VALUES: usize = 1 << 16;

/// Every way to take one item of each factor, unless there are too many.
fn product(factors: &[Arguments]) -> Option<Vec<Arguments>> {
    let count = factors.iter().try_fold(1, |count: usize, factor| count.checked_mul(factor.len()));
    let choice = |mut number: usize| {
        let mut chosen = Arguments::new();
        for factor in factors {
            chosen.push(factor[number % factor.len()]);
            number /= factor.len();
        }
        chosen
    };
    Some((0..count.filter(|&count| count <= MAX_VALUES)?).map(choice).collect())
}

impl Engine<'_> {
    pub(super) fn fresh(&mut self, name: &str, sort: SortId) -> Result<Term, Stop> {
        let variable = self.data.new_variable(name.into(), sort)?;
        self.data.terms.variable(variable)
    }

    pub(super) fn constructors(&self, sort: SortId) -> Vec<FunctionId> {
        self.data.sorts.declaration(sort).map_or(Vec::new(), |sort| sort.constructors.clone())
    }

    /// A `Tuple` of all values, if the sort is finite and not huge.
    pub fn all_values(&mut self, sort: SortId) -> Result<Option<Term>, Stop> {
        if let Some(&known) = self.values.get(&sort) {
            return Ok(known);
        }
        // A sort that leads back to itself is infinite.
        self.values.insert(sort, None);
        let values = deeper(|| self.list_values(sort));
        let values = values.inspect_err(|_| _ = self.values.remove(&sort))?;
        let tuple = values.map(|values| self.node(Op::Tuple, &values)).transpose()?;
        self.values.insert(sort, tuple);
        Ok(tuple)
    }

    fn values_of_each(&mut self, sorts: &[SortId]) -> Result<Option<Vec<Arguments>>, Stop> {
        let each = sorts
            .iter()
            .map(|&sort| Ok(self.all_values(sort)?.map(|all| self.data.terms.parts(all).1)));
        each.collect()
    }

    fn list_values(&mut self, sort: SortId) -> Result<Option<Vec<Term>>, Stop> {
        let (kind, key, entry) = match self.data.sorts[sort].clone() {
            Sort::Bool => return Ok(Some(vec![Term::FALSE, Term::TRUE])),
            Sort::Collection { kind: Kind::Set, element, .. } => (Kind::Set, element, SortId::BOOL),
            Sort::Function(domain, result) if domain.len() == 1 => {
                (Kind::Function, domain[0], result)
            }
            _ => {
                let mut values = Vec::new();
                for constructor in self.constructors(sort) {
                    let fields = self.data.sorts.domain(self.data.function(constructor).sort);
                    let choices = self.values_of_each(&fields)?.and_then(|each| product(&each));
                    let Some(choices) = choices else { return Ok(None) };
                    for arguments in choices {
                        values.push(self.apply(self.data.op_of(constructor), &arguments)?);
                    }
                }
                return Ok((1..=MAX_VALUES).contains(&values.len()).then_some(values));
            }
        };
        let Some(each) = self.values_of_each(&[key, entry])? else { return Ok(None) };
        let choices = product(&vec![each[1].clone(); each[0].len().min(64)]);
        let base = if kind == Kind::Set { Some(Term::FALSE) } else { self.default(sort)? };
        let are_keys = each[0].iter().all(|key| key.is_exact());
        let (Some(choices), Some(base), true) = (choices, base, are_keys) else { return Ok(None) };
        let entries = |choice| each[0].iter().copied().zip(choice).collect();
        let tables = choices.into_iter().map(|choice| self.table(kind, base, entries(choice)));
        tables.collect::<Result<_, _>>().map(Some)
    }

    pub(super) fn is_surely_infinite(&self, sort: SortId) -> bool {
        self.grows(sort, &mut HashMap::default())
    }

    /// `known` has `true` for the sorts on the way here: one that leads back to itself is infinite.
    fn grows(&self, sort: SortId, known: &mut HashMap<SortId, bool>) -> bool {
        match self.data.sorts[sort] {
            Sort::Number(_) | Sort::List(_) | Sort::Collection { kind: Kind::Bag, .. } => true,
            Sort::Collection { element, .. } => deeper(|| self.grows(element, known)),
            _ if !self.data.sorts.is_free(sort) => false,
            _ if let Some(&grows) = known.get(&sort) => grows,
            _ => {
                known.insert(sort, true);
                let grows = self.constructors(sort).into_iter().any(|constructor| {
                    let fields = self.data.sorts.domain(self.data.function(constructor).sort);
                    fields.iter().any(|&field| deeper(|| self.grows(field, known)))
                });
                known.insert(sort, grows);
                grows
            }
        }
    }

    /// The value of a `glob` variable, and of a parameter that is reset.
    pub fn default(&mut self, sort: SortId) -> Result<Option<Term>, Stop> {
        self.default_without(sort, &mut Vec::new())
    }

    fn default_without(
        &mut self,
        sort: SortId,
        path: &mut Vec<SortId>,
    ) -> Result<Option<Term>, Stop> {
        if let Some(&known) = self.defaults.get(&sort) {
            return Ok(Some(known));
        } else if path.contains(&sort) {
            return Ok(None);
        }
        path.push(sort);
        let value = deeper(|| self.build_default(sort, path))?;
        let value = value.filter(|&value| self.data.terms.size(value) <= MAX_GROWTH);
        path.pop();
        self.defaults.extend(value.map(|value| (sort, value)));
        Ok(value)
    }

    fn build_default(
        &mut self,
        sort: SortId,
        path: &mut Vec<SortId>,
    ) -> Result<Option<Term>, Stop> {
        self.spend(16)?;
        Ok(Some(match self.data.sorts[sort].clone() {
            Sort::Bool => Term::FALSE,
            Sort::Number(Level::Pos) => Term::ONE,
            Sort::Number(_) => Term::ZERO,
            Sort::List(_) => Term::NIL,
            Sort::Collection { kind, .. } => self.table(kind, kind.absent(), Vec::new())?,
            Sort::Function(domain, result) => {
                let Some(result) = self.default_without(result, path)? else { return Ok(None) };
                let variables = domain.iter().map(|&sort| self.fresh("x", sort));
                let parts = variables.chain([Ok(result)]).collect::<Result<Vec<_>, _>>()?;
                self.node(Op::Lambda, &parts)?
            }
            Sort::Unknown | Sort::Declared(_) => {
                let mut makers = self.constructors(sort);
                makers.sort_by_key(|&maker| self.data.function(maker).sort != sort);
                makers.extend(FunctionId::range(self.data.functions.len()).filter(|&id| {
                    let function = self.data.function(id);
                    function.sort == sort && function.role == Role::Map && function.rules.is_empty()
                }));
                for maker in makers {
                    let fields = self.data.sorts.domain(self.data.function(maker).sort);
                    let fields = fields.iter().map(|&field| self.default_without(field, path));
                    if let Some(fields) = fields.collect::<Result<Option<Vec<_>>, _>>()? {
                        return self.apply(self.data.op_of(maker), &fields).map(Some);
                    }
                }
                return Ok(None);
            }
        }))
    }
}
