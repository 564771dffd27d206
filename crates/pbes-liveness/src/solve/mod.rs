//! From a system to a parity game, and to a verdict.

mod evidence;
mod explore;
mod formula;
mod layout;

use std::io::{self, Write};

use omega_core::{Budget, StateId, Stop};
use omega_parity::{Game, Method, Player, Solution, pgsolver};

pub use evidence::{Evidence, Refutation};

use crate::Pbes;
use crate::analysis::{Algorithm, Work};
use crate::data::{Data, Op, Term};
use crate::text::Printer;
use explore::{Explorer, Keys};
use layout::Layout;

/// How to solve or instantiate a system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The reduction that comes first. The default is the local one.
    pub reduction: Option<Algorithm>,
}

impl Default for Options {
    fn default() -> Self {
        Self { reduction: Some(Algorithm::Local) }
    }
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The budget ran out.
    #[error("{stop}{}", growing.as_ref().map_or(String::new(), |p| format!("; the parameter {p} keeps growing")))]
    Stop {
        /// The limit.
        stop: Stop,
        /// The parameter whose values were growing, as `n of X`.
        growing: Option<String>,
    },
    /// A quantifier has infinitely many cases, as far as could be seen. The verdict is unknown.
    #[error("cannot eliminate the quantifier `{quantifier}` in {instance}")]
    Quantifier {
        /// Its text.
        quantifier: String,
        /// The instance that needs it.
        instance: String,
    },
    /// No rule gives a term a value, and its truth is needed. The system is at fault.
    #[error("`{term}` is neither true nor false in {instance}: no rule applies")]
    Stuck {
        /// Its text.
        term: String,
        /// The instance that needs it.
        instance: String,
    },
    /// A term is stuck, and a rule for it has a pattern such as `n + 1`. The system is at fault.
    #[error(
        "`{term}` is neither true nor false in {instance}: the pattern `{pattern}` matches no value, as it is not made of constructors"
    )]
    Pattern {
        /// The text of the term.
        term: String,
        /// The instance that needs it.
        instance: String,
        /// The text of the pattern.
        pattern: String,
    },
}

impl From<Stop> for SolveError {
    fn from(stop: Stop) -> Self {
        Self::Stop { stop, growing: None }
    }
}

impl SolveError {
    fn stuck(data: &Data, mut printer: Printer, term: Term, instance: Term) -> Self {
        const LENGTH: usize = 300;
        let mut show = |term| match data.terms.size(term) {
            ..100_000 => {
                let text = printer.show(term);
                text.char_indices()
                    .nth(LENGTH)
                    .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
            }
            _ => "…".to_owned(),
        };
        let is_quantifier = |&part: &Term| matches!(data.terms.op(part), Op::Forall | Op::Exists);
        match data.terms.subterms([term]).find(is_quantifier) {
            Some(part) => Self::Quantifier { quantifier: show(part), instance: show(instance) },
            None => {
                let functions = data.terms.subterms([term]).filter_map(|part| data.spine(part));
                let mut rules = functions.flat_map(|(id, _)| &data.function(id).rules);
                let pattern = rules.find_map(|&rule| data.unmatchable(&data.rules[rule]));
                let (term, instance) = (show(term), show(instance));
                match pattern {
                    Some(pattern) => Self::Pattern { term, instance, pattern: show(pattern) },
                    None => Self::Stuck { term, instance },
                }
            }
        }
    }
}

/// The parity game of a system. Even wins the vertex of an instance exactly if it is true.
pub struct Instantiation {
    system: Pbes,
    layout: Layout,
    keys: Keys,
    instances: usize,
    /// The instances whose right-hand side is a truth value, in order. The game gives them a loop.
    constants: Vec<StateId>,
    game: Game,
}

impl Instantiation {
    fn new(explorer: Explorer, game: Game) -> Self {
        let Explorer { work, program, keys, instances, constants, .. } = explorer;
        Self { system: work.finish(), layout: program.layout, keys, instances, constants, game }
    }

    /// The game. It starts at the vertex of `init`.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The number of instances of predicate variables that were expanded.
    pub fn instances(&self) -> usize {
        self.instances
    }

    /// The text of the instance at each vertex; `None` for a junction within a right-hand side.
    pub fn labels(&self) -> impl FnMut(StateId) -> Option<String> {
        let mut printer = Printer::new(&self.system.data, &self.system.equations);
        move |vertex| {
            let (equation, arguments) = self.layout.unpack(&self.keys[vertex])?;
            let name = &self.system.equations[equation].name;
            let arguments = Vec::from_iter(arguments.into_iter().map(|value| printer.show(value)));
            Some(if arguments.is_empty() {
                name.to_string()
            } else {
                format!("{name}({})", arguments.join(", "))
            })
        }
    }

    /// Writes the game in PGSolver's format, with the instances as labels.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        pgsolver::write_game(&self.game, self.labels(), out)
    }
}

/// A verdict, with the winner's strategy in as much of the game as it took.
pub struct Solved {
    instantiation: Instantiation,
    solution: Solution,
}

impl Solved {
    /// Whether `init` is true.
    pub fn verdict(&self) -> bool {
        self.solution.winner(self.instantiation.game.start()) == Player::Even
    }

    /// The number of instances of predicate variables that were expanded.
    pub fn instances(&self) -> usize {
        self.instantiation.instances
    }

    /// The system that was instantiated: the reduced one, if there was a reduction.
    pub fn system(&self) -> &Pbes {
        &self.instantiation.system
    }

    /// The winner's strategy, in the names of [`system`](Self::system).
    pub fn evidence(&self, budget: &Budget) -> Result<Evidence, Stop> {
        Evidence::new(self, budget)
    }
}

fn explorer<'b>(
    pbes: &Pbes,
    options: &Options,
    budget: &'b Budget,
) -> Result<Explorer<'b>, SolveError> {
    let mut work = Work::new(pbes, budget)?;
    if let Some(algorithm) = options.reduction {
        work.reduce(algorithm)?;
    }
    Explorer::new(work)
}

fn diagnosed(error: SolveError, explorer: &Explorer) -> SolveError {
    match error {
        SolveError::Stop { stop, .. } => SolveError::Stop { stop, growing: explorer.growing() },
        other => other,
    }
}

/// The whole game of a system.
pub fn instantiate(
    pbes: &Pbes,
    options: &Options,
    budget: &Budget,
) -> Result<Instantiation, SolveError> {
    let mut explorer = explorer(pbes, options, budget)?;
    explorer.advance(usize::MAX).map_err(|error| diagnosed(error, &explorer))?;
    let game = explorer.game(Player::Even)?;
    Ok(Instantiation::new(explorer, game))
}

/// Whether `init` is true. Instantiation stops early if one player wins within what is known.
pub fn solve(pbes: &Pbes, options: &Options, budget: &Budget) -> Result<Solved, SolveError> {
    let mut explorer = explorer(pbes, options, budget)?;
    let (game, solution) =
        decide(&mut explorer, budget).map_err(|error| diagnosed(error, &explorer))?;
    budget.log(format_args!(
        "expanded {} instances; the game has {} vertices",
        explorer.instances,
        game.vertex_count()
    ));
    Ok(Solved { instantiation: Instantiation::new(explorer, game), solution })
}

/// Solves the game each time that it has tripled, which adds little to solving it once.
fn decide(explorer: &mut Explorer, budget: &Budget) -> Result<(Game, Solution), SolveError> {
    let mut count = 1;
    loop {
        // An instance that cannot be expanded may not be needed.
        let fault = match explorer.advance(count) {
            Err(error @ SolveError::Stop { stop: Stop::States(_) | Stop::Capacity { .. }, .. }) => {
                Some(error)
            }
            Err(error @ SolveError::Stop { .. }) => return Err(error),
            result => result.err(),
        };
        for player in [Player::Odd, Player::Even] {
            // Without a choice, a player cannot keep a play from what is not expanded.
            let can_win = explorer.has_choice[player as usize]
                && (explorer.has_goal[player as usize] || explorer.favours(player));
            if can_win || explorer.is_complete() {
                let game = explorer.game(player)?;
                let solution = omega_parity::solve(&game, Method::Auto, budget)?;
                if explorer.is_complete() || solution.winner(game.start()) == player {
                    return Ok((game, solution));
                }
            }
        }
        fault.map_or(Ok(()), Err)?;
        count *= 3;
    }
}
