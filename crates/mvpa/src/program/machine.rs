//! The steps of a program's threads, for the search.

use omega_core::{Budget, Id, SliceInterner, StateId, Stop, SymbolId, set};

use super::expression::Expression;
use super::{Action, Cause, Program, Slot, Statement, StatementId, Variable};
use crate::search::{Asked, Global, Local, Machine, Move, Point};
use crate::{StackId, StackSymbolId};

/// Values are stored as their distance from the low end of their type.
pub(super) struct Threads<'p> {
    pub program: &'p Program,
    /// A zero and the shared values. The first entry is a failure.
    globals: SliceInterner<Global, u32>,
    /// A statement and the values of its procedure. The first entry is a thread that has ended.
    /// A stack symbol is the frame of a caller.
    frames: SliceInterner<Local, u32>,
    /// By [`Slot`].
    values: Vec<i64>,
    packed: Vec<u32>,
    pending: Vec<i64>,
    /// The choices of an atomic block that were made already.
    choices: SliceInterner<StateId, i64>,
}

/// How far a step has come.
#[derive(Clone, Copy, Default)]
struct Path {
    at: Option<StatementId>,
    /// The value to take for the `*` there, if it is not the first.
    chosen: Option<i64>,
    /// Whether it has touched a shared variable, and whether it has written one.
    is_visible: bool,
    has_written: bool,
}

enum Outcome {
    Next(Option<StatementId>),
    Blocked,
    Failed(Cause),
}

/// The symbol of a failing move is its statement, twice, and one more for [`Cause::Range`].
fn failure(at: StatementId, cause: Cause) -> Result<Move, Stop> {
    let symbol = SymbolId::new(2 * at.index() + usize::from(cause == Cause::Range))?;
    Ok(Move { symbol, push: None, to: Global::default().into(), is_visible: true })
}

pub(super) fn explain(symbol: SymbolId) -> (StatementId, Cause) {
    (
        Id::at(symbol.index() / 2),
        if symbol.index() % 2 == 1 { Cause::Range } else { Cause::Assertion },
    )
}

fn step(to: Point, push: Option<StackSymbolId>, is_visible: bool) -> Move {
    Move { symbol: SymbolId::default(), push, to, is_visible }
}

fn pack(value: i64, variable: &Variable) -> u32 {
    value.abs_diff(variable.of.low) as u32
}

fn unpack<'a>(packed: &'a [u32], variables: &'a [Variable]) -> impl Iterator<Item = i64> + 'a {
    packed
        .iter()
        .skip(1)
        .zip(variables)
        .map(|(&offset, variable)| variable.of.low + i64::from(offset))
}

/// Counts through the values of the `free` variables. Tells whether there was a next one.
fn advance(values: &mut [i64], variables: &[Variable], free: &[usize]) -> bool {
    let Some(digit) = free.iter().position(|&it| values[it] < variables[it].of.high) else {
        return false;
    };
    values[free[digit]] += 1;
    free[..digit].iter().for_each(|&it| values[it] = variables[it].of.low);
    true
}

impl<'p> Threads<'p> {
    pub fn new(program: &'p Program) -> Result<Self, Stop> {
        let (mut globals, mut frames) = (SliceInterner::default(), SliceInterner::default());
        globals.intern(&[])?;
        frames.intern(&[])?;
        let (values, packed, pending, choices) = Default::default();
        Ok(Self { program, globals, frames, values, packed, pending, choices })
    }

    pub fn shared(&self, global: Global) -> impl Iterator<Item = i64> {
        unpack(&self.globals[global], &self.program.shared)
    }

    /// The next statement of a thread that has not ended, and the values of its procedure.
    pub fn frame(&self, local: Local) -> Option<(StatementId, impl Iterator<Item = i64>)> {
        let at = StatementId::from_raw(*self.frames[local].first()?);
        let procedure = &self.program.procedures[self.statement(at).procedure];
        Some((at, unpack(&self.frames[local], &procedure.variables)))
    }

    pub fn statement(&self, at: StatementId) -> &'p Statement {
        &self.program.statements[at.index()]
    }

    /// Sets `values`, and gives the next statement.
    fn load(&mut self, point: Point, budget: &Budget) -> Result<Option<StatementId>, Stop> {
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        values.extend(self.shared(point.global));
        let at = self.frame(point.local).map(|(at, locals)| {
            values.extend(locals);
            at
        });
        self.values = values;
        budget.spend(8 + self.values.len()).map(|()| at)
    }

    fn save_shared(&mut self, budget: &Budget) -> Result<Global, Stop> {
        budget.spend(16 + self.program.shared.len())?;
        self.packed.clear();
        self.packed.push(0);
        self.packed
            .extend(self.values.iter().zip(&self.program.shared).map(|(&it, of)| pack(it, of)));
        budget.check_states(self.globals.len())?;
        self.globals.intern(&self.packed)
    }

    /// The frame at `at` with the current values, if `is_kept` says so of their positions.
    fn save_frame(
        &mut self,
        at: StatementId,
        is_kept: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Local, Stop> {
        let variables = &self.program.procedures[self.statement(at).procedure].variables;
        budget.spend(16 + variables.len())?;
        let values = self.values[self.program.shared.len()..].iter().zip(variables).enumerate();
        self.packed.clear();
        self.packed.push(at.raw());
        self.packed
            .extend(values.map(|(index, (&it, of))| if is_kept(index) { pack(it, of) } else { 0 }));
        budget.check_states(self.frames.len())?;
        self.frames.intern(&self.packed)
    }

    /// The point before `at`. The shared values are `unchanged`, or else the current ones.
    fn save(
        &mut self,
        at: Option<StatementId>,
        unchanged: Option<Global>,
        budget: &Budget,
    ) -> Result<Point, Stop> {
        let at = at.expect("a statement outside an atomic block has a successor");
        let live = &self.statement(at).live;
        let local = self.save_frame(at, |variable| set::contains(live, variable), budget)?;
        Ok(Point { global: unchanged.map_or_else(|| self.save_shared(budget), Ok)?, local })
    }

    fn evaluate(&mut self, expression: &Expression, budget: &Budget) -> Result<i64, Stop> {
        budget.spend(expression.0.len())?;
        Ok(expression.evaluate(&self.values, &mut self.pending))
    }

    fn is_shared(&self, slot: Slot) -> bool {
        slot < self.program.shared.len()
    }

    /// The frames in which `callee` may start.
    fn entries(
        &mut self,
        callee: usize,
        arguments: &[i64],
        budget: &Budget,
    ) -> Result<Vec<Local>, Stop> {
        let (procedure, shared) = (&self.program.procedures[callee], self.program.shared.len());
        let (first, variables) = (StatementId::at(procedure.body.start), &procedure.variables);
        let live = &self.statement(first).live;
        let locals = procedure.parameters..variables.len();
        self.values.resize(shared, 0);
        self.values.extend(arguments);
        self.values
            .extend(variables[locals.clone()].iter().map(|it| it.initial.unwrap_or(it.of.low)));
        let free: Vec<_> = locals
            .filter(|&it| variables[it].initial.is_none() && set::contains(live, it))
            .collect();
        let mut frames = Vec::new();
        loop {
            frames.push(self.save_frame(
                first,
                |variable| set::contains(live, variable),
                budget,
            )?);
            if !advance(&mut self.values[shared..], variables, &free) {
                return Ok(frames);
            }
        }
    }

    fn call(
        &mut self,
        from: Point,
        at: StatementId,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let statement = self.statement(at);
        let Action::Call { target, callee, ref arguments } = statement.action else {
            return Ok(());
        };
        let arguments: Vec<_> =
            arguments.iter().map(|it| self.evaluate(it, budget)).collect::<Result<_, _>>()?;
        let parameters = &self.program.procedures[callee].variables;
        if arguments.iter().zip(parameters).any(|(&value, parameter)| !parameter.of.holds(value)) {
            out.push(failure(at, Cause::Range)?);
            return Ok(());
        }
        let (after, shared) =
            (statement.next.map(|next| &self.statement(next).live), self.program.shared.len());
        let is_kept =
            |it| after.is_some_and(|live| set::contains(live, it)) && target != Some(shared + it);
        let caller = Some(StackSymbolId::from_raw(self.save_frame(at, is_kept, budget)?.raw()));
        let is_visible = statement.action.reads().any(|slot| slot < shared);
        let entries = self.entries(callee, &arguments, budget)?.into_iter();
        out.extend(entries.map(|local| step(Point { local, ..from }, caller, is_visible)));
        Ok(())
    }

    fn returns(
        &mut self,
        from: Point,
        at: StatementId,
        top: Option<StackSymbolId>,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let statement @ Statement { action: Action::Return(result), .. } = self.statement(at)
        else {
            return Ok(());
        };
        let result = result.as_ref().map(|result| self.evaluate(result, budget)).transpose()?;
        let of = self.program.procedures[statement.procedure].result;
        let is_visible = statement.action.reads().any(|slot| self.is_shared(slot));
        // Without a caller, the frame is that of a thread that has ended.
        let caller =
            Point { local: top.map_or(Local::default(), |top| Local::from_raw(top.raw())), ..from };
        let outcome = match self.load(caller, budget)? {
            _ if result.zip(of).is_some_and(|(result, of)| !of.holds(result)) => {
                failure(at, Cause::Range)?
            }
            None => step(caller, None, is_visible),
            Some(call) => {
                let (statement, target) =
                    (self.statement(call), self.statement(call).action.writes());
                let has_written = target.is_some_and(|slot| self.is_shared(slot));
                match target
                    .zip(result)
                    .map_or(Ok(()), |(slot, result)| self.store(statement, slot, result))
                {
                    Ok(()) => {
                        let to = self.save(
                            statement.next,
                            (!has_written).then_some(from.global),
                            budget,
                        )?;
                        step(to, None, is_visible || has_written)
                    }
                    Err(cause) => failure(at, cause)?,
                }
            }
        };
        out.push(outcome);
        Ok(())
    }

    /// Appends the outcomes of a step that leaves the stack alone: one statement, or an atomic block.
    fn run(
        &mut self,
        from: Point,
        start: StatementId,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let block = Some(self.statement(start)).filter(|it| matches!(it.action, Action::Atomic));
        if block.is_some() && !self.choices.is_empty() {
            self.choices = SliceInterner::default();
        }
        let mut path = Path { at: block.map_or(Some(start), |it| it.other), ..Path::default() };
        // The paths to come back to, each at a `*`, with their values.
        let mut forks = Vec::new();
        loop {
            let mut next = block.map(|block| block.next);
            while let Some(at) = path.at.take() {
                let statement = self.statement(at);
                path.has_written |=
                    statement.action.writes().is_some_and(|slot| self.is_shared(slot));
                path.is_visible |=
                    path.has_written || statement.action.reads().any(|slot| self.is_shared(slot));
                let chosen = match (self.alternatives(statement), path.chosen.take()) {
                    (None, _) => 0,
                    // Paths through a block that meet again go on as one.
                    (Some(_), None)
                        if block.is_some() && !self.is_new_choice(at, path, budget)? =>
                    {
                        next = None;
                        break;
                    }
                    (Some((first, last)), chosen) => {
                        let chosen = chosen.unwrap_or(first);
                        if chosen < last {
                            budget.spend(16 + self.values.len())?;
                            forks.push((
                                Path { at: Some(at), chosen: Some(chosen + 1), ..path },
                                self.values.clone(),
                            ));
                        }
                        chosen
                    }
                };
                match self.execute(statement, chosen, budget)? {
                    Outcome::Next(following) if block.is_some() => path.at = following,
                    Outcome::Next(following) => next = Some(following),
                    Outcome::Blocked => next = None,
                    Outcome::Failed(cause) => {
                        out.push(failure(at, cause)?);
                        return Ok(());
                    }
                }
            }
            if let Some(next) = next {
                let to = self.save(next, (!path.has_written).then_some(from.global), budget)?;
                out.push(step(to, None, path.is_visible));
            }
            let Some(fork) = forks.pop() else { return Ok(()) };
            (path, self.values) = fork;
        }
    }

    /// The first and last value of a `*`. One value is enough for a variable that is not read again.
    fn alternatives(&self, statement: &Statement) -> Option<(i64, i64)> {
        match statement.action {
            Action::Test(None) => Some((0, 1)),
            Action::Assign(slot, None) => {
                let (of, local) = (
                    self.program.variable(statement.procedure, slot).of,
                    slot.checked_sub(self.program.shared.len()),
                );
                let is_dead = |(next, local)| !set::contains(&self.statement(next).live, local);
                Some((
                    of.low,
                    if statement.next.zip(local).is_some_and(is_dead) { of.low } else { of.high },
                ))
            }
            _ => None,
        }
    }

    fn is_new_choice(
        &mut self,
        at: StatementId,
        path: Path,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        budget.spend(16 + self.values.len())?;
        let (known, program) = (self.choices.len(), self.program);
        // Paths that differ only in dead variables are one.
        let statement = &program.statements[at.index()];
        let locals = self.values[program.shared.len()..].iter_mut();
        for (local, (value, variable)) in
            locals.zip(&program.procedures[statement.procedure].variables).enumerate()
        {
            if !set::contains(&statement.live, local) {
                *value = variable.of.low;
            }
        }
        self.values.push(
            4 * i64::from(at.raw()) + 2 * i64::from(path.is_visible) + i64::from(path.has_written),
        );
        let id = self.choices.intern(&self.values);
        self.values.pop();
        Ok(id?.index() == known)
    }

    /// `chosen` is the value of a `*`.
    fn execute(
        &mut self,
        statement: &Statement,
        chosen: i64,
        budget: &Budget,
    ) -> Result<Outcome, Stop> {
        budget.spend(4)?;
        let value = match &statement.action {
            Action::Assign(_, Some(it))
            | Action::Test(Some(it))
            | Action::Assume(it)
            | Action::Assert(it) => self.evaluate(it, budget)?,
            _ => chosen,
        };
        let next = Outcome::Next(statement.next);
        Ok(match (&statement.action, value) {
            (Action::Assume(_), 0) => Outcome::Blocked,
            (Action::Assert(_), 0) => Outcome::Failed(Cause::Assertion),
            (Action::Test(_), 0) => Outcome::Next(statement.other),
            (&Action::Assign(slot, _), _) => {
                self.store(statement, slot, value).map_or_else(Outcome::Failed, |()| next)
            }
            _ => next,
        })
    }

    fn store(&mut self, statement: &Statement, slot: Slot, value: i64) -> Result<(), Cause> {
        self.values[slot] = value;
        self.program
            .variable(statement.procedure, slot)
            .of
            .holds(value)
            .then_some(())
            .ok_or(Cause::Range)
    }
}

impl Machine for Threads<'_> {
    const SYMMETRIC: bool = true;

    fn stacks(&self) -> usize {
        self.program.threads()
    }

    fn initial_globals(&mut self, budget: &Budget) -> Result<Vec<Global>, Stop> {
        let shared = &self.program.shared;
        let free: Vec<_> =
            (0..shared.len()).filter(|&slot| shared[slot].initial.is_none()).collect();
        self.values = shared.iter().map(|it| it.initial.unwrap_or(it.of.low)).collect();
        let mut globals = vec![self.save_shared(budget)?];
        while advance(&mut self.values, shared, &free) {
            globals.push(self.save_shared(budget)?);
        }
        Ok(globals)
    }

    fn initial_locals(&mut self, thread: StackId, budget: &Budget) -> Result<Vec<Local>, Stop> {
        let (callee, arguments) = &self.program.threads[thread.index()];
        self.entries(*callee, arguments, budget)
    }

    fn is_goal(&self, global: Global) -> bool {
        global == Global::default()
    }

    fn moves(
        &mut self,
        _: StackId,
        from: Point,
        asked: Asked,
        out: &mut Vec<Move>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let Some(at) = self.load(from, budget)? else { return Ok(false) };
        match (&self.statement(at).action, asked) {
            (Action::Return(_), Asked::Returns(top)) => self.returns(from, at, top, out, budget)?,
            (Action::Return(_), _) | (_, Asked::Returns(_)) => return Ok(true),
            (Action::Call { .. }, _) => self.call(from, at, out, budget)?,
            _ => self.run(from, at, out, budget)?,
        }
        Ok(false)
    }
}
